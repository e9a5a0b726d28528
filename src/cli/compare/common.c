#include "cli/compare/common.h"

#include "analysis/compare/diff_print.h"
#include "analysis/map.h"
#include "capture/hash.h"
#include "cli/report/input.h"
#include "core/typed.h"

#include <string.h>

/* A comparison sets each model against every other. */
#define MAX_MODELS 1024

int gpulap_compare_out_of_memory(void)
{
    gpulap_cli_message("cannot compare: %s", gpulap_status_message(GPULAP_ERROR_OUT_OF_MEMORY));
    return GPULAP_EXIT_USAGE;
}

int gpulap_compare_read_flags(const char *command, const gpulap_compare_flags *flags, gpulap_diff_desc *desc)
{
    *desc = (gpulap_diff_desc){
        .has_gate = flags->fail_above != NULL,
        .margin = GPULAP_DIFF_MARGIN,
        .floor = GPULAP_DIFF_FLOOR,
        .is_strict = flags->strict != NULL,
    };
    if (flags->fail_above && !gpulap_typed_percent(flags->fail_above, &desc->margin)) {
        return gpulap_cli_usage_error(command, "--fail-above must be a percentage, such as 5%%, not '%s'",
                                      flags->fail_above);
    }
    if (flags->floor && !(gpulap_typed_percent(flags->floor, &desc->floor) && desc->floor <= 1)) {
        return gpulap_cli_usage_error(command, "--floor must be a percentage from 0%% to 100%%, not '%s'",
                                      flags->floor);
    }
    if (flags->strict && !flags->fail_above) {
        return gpulap_cli_usage_error(command, "--strict goes with a gate: give --fail-above as well");
    }
    if (flags->json && flags->markdown) {
        return gpulap_cli_usage_error(command, "give --json or --markdown, not both");
    }
    return GPULAP_EXIT_OK;
}

static bool has_too_many_models(const gpulap_summary *summary)
{
    gpulap_index_map models = {0};
    for (uint32_t i = 0; i < summary->gpu_count; i++) {
        const char *name = summary->devices[i].info->name;
        gpulap_index_map_add(&models, gpulap_hash(name, strlen(name), 0), i);
    }
    bool is_too_many = models.count > MAX_MODELS;
    gpulap_index_map_free(&models);
    return is_too_many;
}

int gpulap_compare_read_run(const char *path, const char *source, gpulap_profiles *profiles)
{
    gpulap_reader *reader = NULL;
    gpulap_analysis *analysis = NULL;
    gpulap_status status = gpulap_cli_analyse(path, &(gpulap_analysis_desc){0}, &analysis, &reader);
    gpulap_summary *summary =
        status == GPULAP_OK ? gpulap_summary_create(analysis, gpulap_reader_capture(reader), false) : NULL;
    int exit_status = GPULAP_EXIT_OK;
    if (summary && has_too_many_models(summary)) {
        gpulap_cli_message("cannot compare '%s': it has more models of GPU than the limit of %d", path, MAX_MODELS);
        exit_status = GPULAP_EXIT_USAGE;
    } else if (!summary || !gpulap_profiles_add(profiles, summary, source)) {
        exit_status = gpulap_cli_read_error(path, status == GPULAP_OK ? GPULAP_ERROR_OUT_OF_MEMORY : status);
    }
    gpulap_summary_destroy(summary);
    gpulap_analysis_destroy(analysis);
    gpulap_reader_close(reader);
    return exit_status;
}

int gpulap_compare_print(const gpulap_diff *diff, const gpulap_compare_flags *flags, const char *title)
{
    gpulap_text text = {0};
    gpulap_text escaped = {0};
    gpulap_text_add_escaped(&escaped, title ? title : "");
    if (flags->markdown) {
        gpulap_text_add(&text, title ? "### " : "");
        gpulap_markdown_add(&text, gpulap_text_string(&escaped));
        gpulap_text_add(&text, title ? "\n\n" : "");
        gpulap_diff_print_markdown(&text, diff, flags->all);
    } else {
        gpulap_text_printf(&text, "%s%s", gpulap_text_string(&escaped), title ? "\n" : "");
        gpulap_diff_print_text(&text, diff, flags->all, gpulap_cli_width(stdout));
    }
    bool has_memory = !text.failed && !escaped.failed;
    fputs(has_memory ? gpulap_text_string(&text) : "", stdout);
    gpulap_text_free(&text);
    gpulap_text_free(&escaped);
    return has_memory ? GPULAP_EXIT_OK : gpulap_compare_out_of_memory();
}
