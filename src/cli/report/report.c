/* gpulap report */
#include "cli/report/report.h"

#include "analysis/print.h"
#include "cli/report/input.h"
#include "cli/report/json.h"
#include "cli/report/options.h"

#include <inttypes.h>

#define DEFAULT_ROW_LIMIT 30

static bool print_text(const gpulap_view *view, FILE *out)
{
    gpulap_text text = {0};
    gpulap_print_report(&text, view, gpulap_cli_width(out));
    bool has_memory = !text.failed;
    fputs(has_memory ? gpulap_text_string(&text) : "", out);
    gpulap_text_free(&text);
    return has_memory;
}

static int print_summary(const gpulap_summary *summary, const gpulap_report_options *options, FILE *out)
{
    if (options->analysis.first_frame > summary->last_frame) {
        if (summary->last_frame) {
            gpulap_cli_message("--frames: '%s' ends with frame %" PRIu64, options->path, summary->last_frame);
        } else {
            gpulap_cli_message("--frames: '%s' has no frames", options->path);
        }
        return GPULAP_EXIT_USAGE;
    }
    const gpulap_view_desc desc = {
        .sort = options->sort,
        .filter = options->filter,
        .row_limit = options->all || options->json ? 0 : DEFAULT_ROW_LIMIT,
        .shows_full_names = options->full_names,
        .shows_source = options->source,
    };
    gpulap_view view;
    bool has_memory = gpulap_view_build(&view, summary, &desc) &&
                      (options->json ? gpulap_report_print_json(&view, out) : print_text(&view, out));
    gpulap_view_free(&view);
    return has_memory ? GPULAP_EXIT_OK : gpulap_cli_read_error(options->path, GPULAP_ERROR_OUT_OF_MEMORY);
}

static int report(const gpulap_report_options *options, FILE *out)
{
    gpulap_reader *reader = NULL;
    gpulap_analysis *analysis = NULL;
    gpulap_status status = gpulap_cli_analyse(options->path, &options->analysis, &analysis, &reader);
    gpulap_summary *summary = NULL;
    if (status == GPULAP_OK) {
        summary = gpulap_summary_create(analysis, gpulap_reader_capture(reader), options->flat);
        status = summary ? GPULAP_OK : GPULAP_ERROR_OUT_OF_MEMORY;
    }
    int exit_status = summary ? print_summary(summary, options, out) : gpulap_cli_read_error(options->path, status);
    gpulap_summary_destroy(summary);
    gpulap_analysis_destroy(analysis);
    gpulap_reader_close(reader);
    return exit_status;
}

int gpulap_cli_report(int argc, char **argv)
{
    gpulap_report_options options;
    int exit_status = GPULAP_EXIT_OK;
    return gpulap_report_parse_options(argc, argv, &options, &exit_status) ? report(&options, stdout) : exit_status;
}

int gpulap_cli_report_file(const char *path, FILE *out)
{
    return report(&(gpulap_report_options){.path = path}, out);
}
