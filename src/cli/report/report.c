/* gpulap report */
#include "cli/report/report.h"

#include "analysis/print.h"
#include "cli/report/input.h"
#include "cli/report/json.h"
#include "cli/report/options.h"

#include <inttypes.h>
#include <locale.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#define DEFAULT_WIDTH 120
#define MAX_WIDTH 2000
#define DEFAULT_ROW_LIMIT 30

static int width_of(FILE *out)
{
    struct winsize window = {0};
    const char *columns = getenv("COLUMNS");
    long width = ioctl(fileno(out), TIOCGWINSZ, &window) == 0 ? window.ws_col : 0;
    if (!width && columns) {
        width = strtol(columns, NULL, 10);
    }
    return width > 0 ? (int)gpulap_max(GPULAP_MIN_WIDTH, gpulap_min(width, MAX_WIDTH)) : DEFAULT_WIDTH;
}

static bool print_text(const gpulap_view *view, FILE *out)
{
    gpulap_text text = {0};
    gpulap_print_report(&text, view, width_of(out));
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

/* `analysis` is NULL if there was no memory for it. */
static gpulap_status read_file(const char *path, gpulap_analysis *analysis, gpulap_reader **reader)
{
    gpulap_status status = analysis ? gpulap_reader_open_file(path, reader) : GPULAP_ERROR_OUT_OF_MEMORY;
    return status == GPULAP_OK ? gpulap_analysis_read(analysis, *reader) : status;
}

/* The caller frees the analysis and the reader, also after a failure. */
static gpulap_status analyse(const gpulap_report_options *options, gpulap_analysis **analysis, gpulap_reader **reader)
{
    *analysis = gpulap_analysis_create(&options->analysis);
    gpulap_status status = read_file(options->path, *analysis, reader);
    struct stat file;
    if (status != GPULAP_OK || !gpulap_analysis_needs_second_reading(*analysis, gpulap_reader_capture(*reader)) ||
        stat(options->path, &file) != 0 || !S_ISREG(file.st_mode)) {
        return status;
    }
    gpulap_analysis *second = gpulap_analysis_create_second(*analysis, gpulap_reader_capture(*reader));
    gpulap_analysis_destroy(*analysis);
    gpulap_reader_close(*reader);
    *analysis = second;
    *reader = NULL;
    return read_file(options->path, second, reader);
}

static int report(const gpulap_report_options *options, FILE *out)
{
    /* Names are UTF-8 whatever the user's locale, and their widths and letter case need a locale that knows it. */
    setlocale(LC_CTYPE, "C.UTF-8");

    gpulap_reader *reader = NULL;
    gpulap_analysis *analysis = NULL;
    gpulap_status status = analyse(options, &analysis, &reader);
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
