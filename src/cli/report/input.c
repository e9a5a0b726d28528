#include "cli/report/input.h"

#include "cli/report/relay.h"

#include "analysis/print.h"
#include "os/screen.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define DEFAULT_WIDTH 120
#define MAX_WIDTH 2000

const char *gpulap_cli_parse_capture(const gpulap_cli_command *command, int argc, char **argv, int *exit_status)
{
    char **operands = gpulap_cli_parse(command, argc, argv, exit_status);
    if (!operands) {
        return NULL;
    }
    if (!operands[0]) {
        *exit_status = gpulap_cli_usage_error(command->name, "%s needs a capture FILE", command->name);
        return NULL;
    }
    if (operands[1]) {
        *exit_status = gpulap_cli_usage_error(command->name, "%s reads one FILE, but got '%s' and '%s'", command->name,
                                              operands[0], operands[1]);
        return NULL;
    }
    return operands[0];
}

int gpulap_cli_read_error(const char *path, gpulap_status status)
{
    gpulap_cli_message("cannot read '%s': %s", path,
                       status == GPULAP_ERROR_IO ? strerror(errno) : gpulap_status_message(status));
    return GPULAP_EXIT_USAGE;
}

/* `analysis` is NULL if there was no memory for it. */
static gpulap_status read_file(const char *path, gpulap_analysis *analysis, gpulap_reader **reader)
{
    gpulap_status status = analysis ? gpulap_reader_open_file(path, reader) : GPULAP_ERROR_OUT_OF_MEMORY;
    return status == GPULAP_OK ? gpulap_cli_relay(analysis, *reader) : status;
}

gpulap_status gpulap_cli_analyse(const char *path, const gpulap_analysis_desc *desc, gpulap_analysis **analysis,
                                 gpulap_reader **reader)
{
    *analysis = gpulap_analysis_create(desc);
    gpulap_status status = read_file(path, *analysis, reader);
    struct stat file;
    if (status != GPULAP_OK || !gpulap_analysis_needs_second_reading(*analysis, gpulap_reader_capture(*reader)) ||
        stat(path, &file) != 0 || !S_ISREG(file.st_mode)) {
        return status;
    }
    gpulap_analysis *second = gpulap_analysis_create_second(*analysis, gpulap_reader_capture(*reader));
    gpulap_analysis_destroy(*analysis);
    gpulap_reader_close(*reader);
    *analysis = second;
    *reader = NULL;
    return read_file(path, second, reader);
}

int gpulap_cli_width(FILE *out)
{
    const char *columns = getenv("COLUMNS");
    long width = gpulap_screen_columns_of(out);
    if (!width && columns) {
        width = strtol(columns, NULL, 10);
    }
    return width > 0 ? (int)gpulap_max(GPULAP_MIN_WIDTH, gpulap_min(width, MAX_WIDTH)) : DEFAULT_WIDTH;
}

bool gpulap_cli_is_capture(const char *path)
{
    struct stat file;
    gpulap_reader *reader = NULL;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode) || !file.st_size) {
        return false;
    }
    gpulap_status status = gpulap_reader_open_file(path, &reader);
    gpulap_reader_close(reader);
    return status == GPULAP_OK || status == GPULAP_ERROR_NEWER_FORMAT;
}
