add_library(gpulap_analysis STATIC
    # Events in
    analysis.c timeline.c instants.c cells.c nesting.c family.c links.c cover.c histogram.c keys.c map.c
    # Partial recordings
    stretches.c sample.c sampling.c slowdown.c pending.c
    # The summary
    summary.c devices.c load.c rows.c figures.c
    # Findings
    findings.c doubts.c notes.c hints.c advice.c kernels.c feeding.c spikes.c
    # Live trees
    frame.c frame_feed.c frame_tree.c frame_format.c
    # Text out
    view.c print.c table.c columns.c describe.c text.c path_text.c units.c verify.c)
target_link_libraries(gpulap_analysis PUBLIC gpulap_capture m)
add_subdirectory(compare)
