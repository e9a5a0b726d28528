#include "cli/merge/merge.h"

#include "analysis/units.h"
#include "cli/export/draft.h"
#include "cli/merge/ranking.h"
#include "cli/report/input.h"
#include "os/os.h"
#include "os/process.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* `written` is what was being written. Returns false. */
static bool complain(const gpulap_merge *merge, const char *written, gpulap_status status)
{
    if (merge->failed_path) {
        gpulap_cli_read_error(merge->failed_path, status);
    } else {
        gpulap_cli_message("cannot write '%s': %s", written,
                           status == GPULAP_ERROR_IO ? strerror(errno) : gpulap_status_message(status));
    }
    return false;
}

/* Its own capture gives it exactly the figures of `gpulap report`. */
static gpulap_status rank_process(gpulap_merge *merge, uint32_t process, gpulap_ranking *ranking)
{
    FILE *own = tmpfile();
    if (!own) {
        return GPULAP_ERROR_IO;
    }
    gpulap_reader *reader = NULL;
    gpulap_analysis *analysis = NULL;
    char *path = gpulap_os_process_path_of(fileno(own));
    gpulap_status status = path ? gpulap_merge_write(merge, process, own) : GPULAP_ERROR_IO;
    status = status == GPULAP_OK ? gpulap_cli_analyse(path, &(gpulap_analysis_desc){0}, &analysis, &reader) : status;
    int cause = errno;
    if (status == GPULAP_OK) {
        gpulap_summary *summary = gpulap_summary_create(analysis, gpulap_reader_capture(reader), false);
        bool has_memory = summary && gpulap_ranking_add(ranking, &merge->processes[process], summary);
        status = has_memory ? GPULAP_OK : GPULAP_ERROR_OUT_OF_MEMORY;
        gpulap_summary_destroy(summary);
    }
    gpulap_analysis_destroy(analysis);
    gpulap_reader_close(reader);
    free(path);
    (void)fclose(own);
    errno = cause;
    return status;
}

static bool print_processes(gpulap_merge *merge, bool as_json)
{
    gpulap_ranking ranking = {0};
    gpulap_status status = GPULAP_OK;
    for (uint32_t i = 0; i < merge->process_count && status == GPULAP_OK; i++) {
        status = rank_process(merge, i, &ranking);
    }
    if (status == GPULAP_OK && !(gpulap_ranking_finish(&ranking) &&
                                 (as_json ? gpulap_ranking_print_json : gpulap_ranking_print)(&ranking, stdout))) {
        status = GPULAP_ERROR_OUT_OF_MEMORY;
    }
    bool is_done = status == GPULAP_OK || complain(merge, "a temporary file", status);
    gpulap_ranking_free(&ranking);
    return is_done;
}

static void warn_of_inputs(const gpulap_merge *merge)
{
    for (uint32_t i = 0; i < merge->input_count; i++) {
        const gpulap_merge_input *input = &merge->inputs[i];
        bool is_incomplete = gpulap_merge_input_is_damaged(input);
        for (uint32_t stream = 0; stream < input->stream_count; stream++) {
            is_incomplete |= !input->streams[stream].ended;
        }
        if (input->repeated_count) {
            gpulap_cli_message("left out %s of '%s' that another input has too",
                               gpulap_word_counted(input->repeated_count, "stream").text, input->path);
        }
        if (is_incomplete) {
            gpulap_cli_message("warning: '%s' is incomplete; 'gpulap check' says how", input->path);
        }
    }
}

static bool write_merged(gpulap_merge *merge, const char *output)
{
    gpulap_draft draft;
    if (!gpulap_draft_open(&draft, output)) {
        return false;
    }
    gpulap_status status = gpulap_merge_write(merge, GPULAP_ALL_PROCESSES, draft.file);
    return gpulap_draft_close(&draft, status == GPULAP_OK || complain(merge, output, status));
}

static int run_merge(char **paths, uint32_t count, const char *output, bool is_one_host, bool as_json)
{
    gpulap_merge merge = {
        .inputs = calloc(count, sizeof *merge.inputs), .input_count = count, .is_one_host = is_one_host};
    if (!merge.inputs) {
        return gpulap_cli_read_error(paths[0], GPULAP_ERROR_OUT_OF_MEMORY);
    }
    for (uint32_t i = 0; i < count; i++) {
        merge.inputs[i].path = paths[i];
    }
    gpulap_status status = gpulap_merge_plan(&merge);
    if (status == GPULAP_OK) {
        warn_of_inputs(&merge);
    } else {
        gpulap_cli_read_error(merge.failed_path ? merge.failed_path : paths[0], status);
    }
    bool is_done = status == GPULAP_OK && (!output || write_merged(&merge, output)) && print_processes(&merge, as_json);
    gpulap_merge_free(&merge);
    free(merge.inputs);
    return is_done ? GPULAP_EXIT_OK : GPULAP_EXIT_USAGE;
}

int gpulap_cli_merge(int argc, char **argv)
{
    const char *output = NULL;
    const char *one_host = NULL;
    const char *json = NULL;
    const gpulap_cli_option options[] = {
        {"output", 'o', "OUT", "the merged capture; without it, only the report is printed", &output},
        {"same-host", 0, NULL, "the captures share one clock and their GPUs: one host, one boot", &one_host},
        {"json", 0, NULL, "print the report as JSON, with every row", &json},
        {0},
    };
    const gpulap_cli_command command = {
        .name = "merge",
        .operands = "FILE... [-o OUT]",
        .description = "Joins captures from several processes or hosts, and lists the processes, slowest first.",
        .options = options,
    };
    int exit_status = GPULAP_EXIT_OK;
    char **paths = gpulap_cli_parse(&command, argc, argv, &exit_status);
    if (!paths) {
        return exit_status;
    }
    if (output && (!*output || strcmp(output, "-") == 0)) {
        return gpulap_cli_usage_error("merge", "the report goes to stdout, so -o must name a file");
    }
    uint32_t count = 0;
    for (; paths[count]; count++) {
        struct stat file;
        if (stat(paths[count], &file) == 0 && !S_ISREG(file.st_mode) && !S_ISDIR(file.st_mode)) {
            return gpulap_cli_usage_error("merge", "'%s' is read twice, so it must be a file and not a pipe",
                                          paths[count]);
        }
        if (output && gpulap_os_file_is_same(paths[count], output)) {
            return gpulap_cli_usage_error("merge", "'%s' is an input, which a merge never replaces", output);
        }
    }
    /* "-o rank-*.gpulap" would make the first of them the output. */
    if (count && output && gpulap_cli_is_capture(output)) {
        return gpulap_cli_usage_error(
            "merge", "'%s' is a capture, which a merge never replaces: remove it, or give -o another name", output);
    }
    return count ? run_merge(paths, count, output, one_host, json)
                 : gpulap_cli_usage_error("merge", "merge needs at least one capture FILE");
}
