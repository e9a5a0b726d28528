/* gpulap record: runs a program with gpulap's modules in it, and reports on what they captured. */
#include "cli/record/record.h"

#include "cli/cli.h"
#include "cli/record/evidence.h"
#include "cli/record/inject.h"
#include "cli/record/output.h"
#include "cli/report/report.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* As in shells. */
enum {
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127
};

typedef struct record_request {
    char **arguments; /* of the program */
    const char *program_name;
    char *output_name;
    gpulap_detail detail;
} record_request;

/* NULL if it is unset or blank. */
static const char *read_variable(const char *name)
{
    const char *value = getenv(name);
    return value && value[strspn(value, " \t\r\n")] ? value : NULL;
}

/* Returns false, with the status to exit with, if there is nothing to run. */
static bool parse_request(int count, char **arguments, record_request *request, int *exit_status)
{
    const char *detail_variable = read_variable("GPULAP_DETAIL");
    const char *detail = detail_variable;
    const char *output = read_variable("GPULAP_OUTPUT");
    const gpulap_cli_option options[] = {
        {"output", 'o', "FILE", "the capture; PROGRAM.gpulap by default [GPULAP_OUTPUT]", &output},
        {"detail", 0, "LEVEL", "submit, pass (the default) or dispatch [GPULAP_DETAIL]", &detail},
        {0},
    };
    const gpulap_cli_command command = {
        .name = "record",
        .operands = "[--] PROGRAM [ARGS...]",
        .description =
            "Runs PROGRAM, times its GPU work, and prints the report on stderr. Exits as PROGRAM did.\n"
            "An earlier capture of the same name is kept as FILE.prev.\n\n"
            "Detail levels:\n"
            "  submit    each submitted batch; nearly free\n"
            "  pass      also render passes, and dispatches between barriers; the program as it really runs\n"
            "  dispatch  every dispatch, draw and copy, isolated by barriers; slows work that overlaps",
        .options = options,
        .stops_at_operand = true,
    };
    request->arguments = gpulap_cli_parse(&command, count, arguments, exit_status);
    if (!request->arguments) {
        return false;
    }

    /* A variable from a file with CRLF line ends has a CR at its end. */
    int output_length = output ? (int)strcspn(output, "\r\n") : 0;
    if (!request->arguments[0]) {
        *exit_status = gpulap_cli_usage_error("record", "no program to run");
    } else if (detail && !gpulap_detail_parse(detail, &request->detail)) {
        *exit_status = gpulap_cli_usage_error("record", "%s must be submit, pass or dispatch, not '%s'",
                                              detail == detail_variable ? "GPULAP_DETAIL" : "--detail", detail);
    } else if (output && (output_length == 0 || strcmp(output, "-") == 0 || strcmp(output, "--") == 0)) {
        *exit_status = gpulap_cli_usage_error("record", "-o needs a file's name, not '%s'", output);
    } else {
        request->program_name = basename(request->arguments[0]);
        request->output_name = output ? gpulap_cli_format("%.*s", output_length, output)
                                      : gpulap_cli_format("%s.gpulap", request->program_name);
        return true;
    }
    return false;
}

static int explain_failed_start(const char *program, int cause)
{
    bool is_missing = cause == ENOENT || cause == ENOTDIR;
    if (!is_missing || strchr(program, '/')) {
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

static void conclude(const record_request *request, gpulap_output *output, const gpulap_os_exit *outcome)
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
        } else {
            gpulap_cli_message("cannot read '%s' back: %s", output->name,
                               evidence.status == GPULAP_ERROR_IO ? strerror(errno)
                                                                  : gpulap_status_message(evidence.status));
        }
        settle_empty_capture(output, outcome);
    }
    gpulap_evidence_free(&evidence);
}

/* `output` is NULL to run the program without recording it. */
static int run_program(const record_request *request, gpulap_output *output)
{
    if (output && !gpulap_inject(output->path, request->detail)) {
        gpulap_output_undo(output);
        gpulap_cli_message("the program runs without being recorded");
        output = NULL;
    }
    gpulap_os_exit outcome = {0};
    int cause = gpulap_os_process_run(request->arguments, &outcome);
    if (output && cause) {
        gpulap_output_undo(output);
    } else if (output) {
        conclude(request, output, &outcome);
    }
    return cause ? explain_failed_start(request->arguments[0], cause) : outcome.status;
}

int gpulap_cli_record(int count, char **arguments)
{
    record_request request = {.detail = GPULAP_DETAIL_PASS};
    int exit_status = GPULAP_EXIT_USAGE;
    if (!parse_request(count, arguments, &request, &exit_status)) {
        return exit_status;
    }
    gpulap_os_process_prepare();
    gpulap_output output;
    gpulap_output_state state = gpulap_output_open(&output, request.output_name, request.program_name, request.detail);
    exit_status = state == GPULAP_OUTPUT_UNUSABLE ? GPULAP_EXIT_USAGE
                                                  : run_program(&request, state == GPULAP_OUTPUT_OPEN ? &output : NULL);
    gpulap_output_free(&output);
    free(request.output_name);
    return exit_status;
}
