/* Two studies, compared as `gpulap diff OLD NEW` does without options. */
#include "inspect/tables.h"

#include "analysis/compare/diff_print.h"
#include "analysis/compare/remarks.h"
#include "json/diff.h"

static json_t *change_json(const gpulap_device_diff *device, const gpulap_change *change)
{
    gpulap_text name = {0};
    gpulap_describe_change(&name, device, change);
    gpulap_word figures[GPULAP_FIGURE_COUNT];
    gpulap_change_figures(change, figures);
    json_t *line = OBJECT({"name", text_json(&name)});
    for (int i = 0; i < GPULAP_FIGURE_COUNT; i++) {
        line = with(line, gpulap_figure_headings[i], json_string(figures[i].text));
    }
    return line;
}

static json_t *diff_json(const gpulap_diff *diff)
{
    json_t *devices = json_array();
    for (uint32_t i = 0; i < diff->device_count; i++) {
        const gpulap_device_diff *device = &diff->devices[i];
        json_t *lines = appended(json_array(), change_json(device, &device->total));
        for (uint32_t row = 0; row < device->change_count; row++) {
            lines = appended(lines, change_json(device, &device->changes[row]));
        }
        devices = appended(devices, lines);
    }
    gpulap_text markdown = {0};
    gpulap_diff_print_markdown(&markdown, diff, false);
    return OBJECT({"report", gpulap_diff_json(diff)}, {"lines", devices}, {"markdown", text_json(&markdown)});
}

static bool add_run(gpulap_profiles *profiles, gpulap_study *study, const char *name)
{
    const gpulap_summary *summary = gpulap_study_summary(study, false);
    return summary && gpulap_profiles_add(profiles, summary, name);
}

json_t *gpulap_comparison_json(gpulap_study *old_study, const char *old_name, gpulap_study *new_study,
                               const char *new_name)
{
    gpulap_profiles old_runs = {0};
    gpulap_profiles new_runs = {0};
    const gpulap_diff_desc desc = {.margin = GPULAP_DIFF_MARGIN, .floor = GPULAP_DIFF_FLOOR};
    gpulap_diff *diff = add_run(&old_runs, old_study, old_name) && add_run(&new_runs, new_study, new_name)
                            ? gpulap_diff_create(&old_runs, &new_runs, &desc)
                            : NULL;
    json_t *comparison = diff ? diff_json(diff) : NULL;
    gpulap_diff_destroy(diff);
    gpulap_profiles_free(&old_runs);
    gpulap_profiles_free(&new_runs);
    return comparison;
}
