/* gpulap record: runs a program with gpulap's modules in it, and reports on what they captured. */
#include "cli/record/record.h"

#include "cli/cli.h"
#include "cli/control.h"
#include "cli/record/clocks.h"
#include "cli/record/evidence.h"
#include "cli/record/inject.h"
#include "cli/record/inject_debugger.h"
#include "cli/record/level_zero.h"
#include "cli/record/output.h"
#include "cli/record/request.h"
#include "cli/report/report.h"
#include "library/control_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* As in shells. */
enum {
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127
};

static int explain_failed_start(const char *program, int cause)
{
    bool is_missing = cause == ENOENT || cause == ENOTDIR;
    if (is_missing && program[strcspn(program, "=/ ")] == '=') {
        gpulap_cli_message(
            "cannot run '%s': set variables in front of gpulap, as in NAME=VALUE gpulap record -- PROGRAM", program);
    } else if (!is_missing || gpulap_os_path_name(program) != program) {
        gpulap_cli_message("cannot run '%s': %s", program, strerror(cause));
    } else if (strchr(program, ' ')) {
        gpulap_cli_message("cannot run '%s': not found on PATH; give the program and its arguments without quotes "
                           "around them",
                           program);
    } else {
        gpulap_cli_message("cannot run '%s': not found on PATH; for a program in this folder, write ./%s", program,
                           program);
    }
    return is_missing ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

static void settle_empty_capture(gpulap_output *output, const gpulap_os_exit *outcome)
{
    if (outcome->left_processes) {
        /* They write to this path, so an earlier capture must not move back to it. */
        gpulap_cli_message("processes that it started are still running; any GPU work of theirs will be added to %s",
                           output->name);
        gpulap_output_keep(output, false);
    } else if (output->previous_path) {
        gpulap_output_undo(output);
        gpulap_cli_message("%s is still the earlier capture", output->name);
    } else {
        gpulap_output_keep(output, false);
    }
}

static void conclude(const gpulap_record_request *request, gpulap_output *output, const gpulap_os_exit *outcome)
{
    bool has_ended = gpulap_output_end(output);
    if (output->is_device) {
        gpulap_cli_message("there is no report, because %s cannot be read back", output->name);
        return;
    }
    gpulap_evidence evidence = gpulap_evidence_read(output->path);
    if (evidence.has_work) {
        gpulap_output_keep(output, has_ended && (outcome->status == 0 || outcome->was_interrupted));
        gpulap_os_process_allow_interrupts();
        gpulap_cli_report_file(output->path, stderr);
        gpulap_cli_message("the capture is in %s", output->name);
    } else {
        if (evidence.status == GPULAP_END) {
            gpulap_evidence_explain(&evidence, request->arguments, outcome);
            if (request->rules.ring_ns && outcome->signal && !outcome->was_interrupted) {
                gpulap_cli_message("a ring is lost to a crash or a SIGKILL; run 'gpulap save %s' first", output->name);
            }
        } else {
            gpulap_cli_message("cannot read '%s' back: %s", output->name,
                               evidence.status == GPULAP_ERROR_IO ? strerror(errno)
                                                                  : gpulap_status_message(evidence.status));
        }
        settle_empty_capture(output, outcome);
    }
    gpulap_evidence_free(&evidence);
}

/* Held for the whole run, so that the window goes on from one process to the next. */
static void share_window(const gpulap_record_request *request, const gpulap_output *output, gpulap_os_shared **file)
{
    if (gpulap_rules_have_any(&request->rules) && !gpulap_control_file_open(output->path, &request->rules, file) &&
        !output->is_device) {
        gpulap_cli_message("cannot make %s.control: %s; each process counts its own window, and none can be steered",
                           output->name, strerror(errno));
    }
}

/* A program that does not handle the signal dies with its ring. */
static void save_before_stop(void *output)
{
    if (output) {
        gpulap_cli_save_any_ring(((gpulap_output *)output)->path);
    }
}

/* `output` is NULL to run the program without recording it. */
static int run_program(const gpulap_record_request *request, gpulap_output *output,
                       const gpulap_record_watcher *watcher)
{
    if (output && !gpulap_inject(output->path)) {
        gpulap_output_undo(output);
        gpulap_cli_message("the program runs without being recorded");
        output = NULL;
    }
    gpulap_os_shared *control_file = NULL;
    if (output) {
        gpulap_record_request_export(request);
        gpulap_inject_debugger(request->rules.debugger);
        share_window(request, output, &control_file);
        gpulap_level_zero_watch();
        gpulap_clocks_watch();
    }
    bool is_watched = watcher && output && !output->is_device;
    if (is_watched) {
        watcher->start(watcher->user, output->path);
    }
    gpulap_os_exit outcome = {0};
    int cause = gpulap_os_process_run(request->arguments, save_before_stop, output, &outcome);
    if (is_watched) {
        watcher->stop(watcher->user);
    }
    gpulap_clocks_stop(output);
    gpulap_level_zero_stop();
    gpulap_os_shared_close(control_file);
    if (output && cause) {
        gpulap_output_undo(output);
    } else if (output) {
        conclude(request, output, &outcome);
    }
    return cause ? explain_failed_start(request->arguments[0], cause) : outcome.status;
}

int gpulap_cli_record(int count, char **arguments)
{
    return gpulap_cli_record_watched(count, arguments, NULL);
}

int gpulap_cli_record_watched(int count, char **arguments, const gpulap_record_watcher *watcher)
{
    gpulap_record_request request;
    int exit_status = GPULAP_EXIT_USAGE;
    if (!gpulap_record_request_parse(count, arguments, &request, &exit_status)) {
        return exit_status;
    }
    gpulap_os_process_prepare();
    gpulap_output output;
    gpulap_output_state state = gpulap_output_open(&output, request.output_name, request.program_name, request.detail);
    exit_status = state == GPULAP_OUTPUT_UNUSABLE
                      ? GPULAP_EXIT_USAGE
                      : run_program(&request, state == GPULAP_OUTPUT_OPEN ? &output : NULL, watcher);
    gpulap_output_free(&output);
    free(request.output_name);
    return exit_status;
}
