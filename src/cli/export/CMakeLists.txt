target_sources(gpulap PRIVATE draft.c export.c)
target_link_libraries(gpulap PRIVATE gpulap_export)
