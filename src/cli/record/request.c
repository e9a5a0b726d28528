#include "cli/record/request.h"

#include "core/typed.h"
#include "os/os.h"
#include "os/system.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char description[] =
    "Runs PROGRAM, times its Vulkan, CUDA and OpenCL work, and prints the report on stderr. Exits as PROGRAM did.\n"
    "An earlier capture of the same name is kept as FILE.prev. Each option has a variable: GPULAP_SKIP_FRAMES for\n"
    "--skip-frames, and so on.\n\n"
    "Detail levels, for Vulkan:\n"
    "  submit    each submitted batch; nearly free\n"
    "  pass      also render passes, and dispatches between barriers; the program as it really runs\n"
    "  dispatch  every dispatch, draw and copy, isolated by barriers; slows work that overlaps";

static bool is_blank(const char *text)
{
    return !text[strspn(text, GPULAP_BLANKS)];
}

/* NULL if it is unset or blank. */
static const char *read_variable(const char *name)
{
    const char *value = gpulap_typed_skip_bom(getenv(name));
    return value && !is_blank(value) ? value : NULL;
}

static int read_detail(gpulap_record_request *request, const char *flag)
{
    const char *detail = flag ? flag : read_variable("GPULAP_DETAIL");
    if (detail && !gpulap_detail_parse(detail, &request->detail)) {
        return gpulap_cli_usage_error("record", "%s must be submit, pass or dispatch, not '%s'",
                                      flag ? "--detail" : "GPULAP_DETAIL", detail);
    }
    const gpulap_rules *rules = &request->rules;
    if (gpulap_rules_pick_dispatches(rules)) {
        if (flag && request->detail != GPULAP_DETAIL_DISPATCH) {
            return gpulap_cli_usage_error("record", "--%s picks single dispatches, so it cannot go with --detail %s",
                                          rules->limit ? "limit" : "kernel", gpulap_detail_name(request->detail));
        }
        request->detail = GPULAP_DETAIL_DISPATCH;
    }
    if (request->detail == GPULAP_DETAIL_SUBMIT && (*rules->after || *rules->until || request->frame_mark)) {
        gpulap_cli_message(
            "at --detail submit, Vulkan's only marks are inserted labels, and a window holds only whole batches");
    }
    return GPULAP_EXIT_OK;
}

static int read_output(gpulap_record_request *request, const char *flag)
{
    const char *output = flag ? flag : read_variable("GPULAP_OUTPUT");
    output = output && !flag ? output + strspn(output, GPULAP_BLANKS) : output;
    int length = output ? (int)strcspn(output, "\r\n") : 0;
    while (length && !flag && strchr(GPULAP_BLANKS, output[length - 1])) {
        length--;
    }
    if (output && (length == 0 || strcmp(output, "-") == 0 || strcmp(output, "--") == 0)) {
        return gpulap_cli_usage_error("record", "-o needs a file's name, not '%s'", output);
    }
    request->program_name = gpulap_os_path_name(request->arguments[0]);
    size_t name_length = strlen(request->program_name);
    size_t suffix_length = strlen(GPULAP_OS_PROGRAM_SUFFIX);
    if (name_length > suffix_length &&
        strcasecmp(request->program_name + name_length - suffix_length, GPULAP_OS_PROGRAM_SUFFIX) == 0) {
        name_length -= suffix_length;
    }
    request->output_name = output ? gpulap_cli_format("%.*s", length, output)
                                  : gpulap_cli_format("%.*s.gpulap", (int)name_length, request->program_name);
    return GPULAP_EXIT_OK;
}

void gpulap_record_list_options(gpulap_cli_option *options, const char **given)
{
    static const gpulap_cli_option own[] = {
        [GPULAP_RECORD_OPTION_OUTPUT] = {"output", 'o', "FILE", "the capture; PROGRAM.gpulap by default", NULL},
        [GPULAP_RECORD_OPTION_DETAIL] = {"detail", 0, "LEVEL", "submit, pass (the default) or dispatch", NULL},
        [GPULAP_RECORD_OPTION_FRAME_MARK] = {"frame-mark", 0, "NAME",
                                             "end a frame with each label, range, mark or kernel of this name", NULL},
    };
    memcpy(options, own, sizeof own);
    for (size_t i = 0; i < GPULAP_OPTION_COUNT; i++) {
        const gpulap_option *rule = &gpulap_options[i];
        options[GPULAP_RECORD_OPTION_FIRST_RULE + i] =
            (gpulap_cli_option){rule->name, 0, rule->value_name, rule->help, NULL};
    }
    for (size_t i = 0; i < GPULAP_RECORD_OPTION_COUNT; i++) {
        options[i].value = &given[i];
    }
}

bool gpulap_record_request_parse(int count, char **arguments, gpulap_record_request *request, int *exit_status)
{
    *request = (gpulap_record_request){.detail = GPULAP_DETAIL_PASS};
    const char *given[GPULAP_RECORD_OPTION_COUNT] = {[GPULAP_RECORD_OPTION_FRAME_MARK] =
                                                         read_variable("GPULAP_FRAME_MARK")};
    gpulap_cli_option options[GPULAP_RECORD_OPTION_COUNT + 1] = {0};
    gpulap_record_list_options(options, given);
    const gpulap_cli_command command = {"record", "[--] PROGRAM [ARGS...]", description, options, true};
    request->arguments = gpulap_cli_parse(&command, count, arguments, exit_status);
    if (!request->arguments) {
        return false;
    }
    request->frame_mark = given[GPULAP_RECORD_OPTION_FRAME_MARK];
    memcpy(request->rule_flags, &given[GPULAP_RECORD_OPTION_FIRST_RULE], sizeof request->rule_flags);
    char problem[GPULAP_RULE_PROBLEM_BYTES];
    if (!gpulap_options_read(&request->rules, request->rule_flags, getenv, problem)) {
        *exit_status = gpulap_cli_usage_error("record", "%s", problem);
    } else if (request->frame_mark && is_blank(request->frame_mark)) {
        *exit_status = gpulap_cli_usage_error("record", "--frame-mark needs a name");
    } else if (!request->arguments[0]) {
        *exit_status = gpulap_cli_usage_error("record", "no program to run");
    } else {
        *exit_status = read_detail(request, given[GPULAP_RECORD_OPTION_DETAIL]);
        *exit_status =
            *exit_status == GPULAP_EXIT_OK ? read_output(request, given[GPULAP_RECORD_OPTION_OUTPUT]) : *exit_status;
    }
    return *exit_status == GPULAP_EXIT_OK;
}

void gpulap_record_request_export(const gpulap_record_request *request)
{
    setenv("GPULAP_DETAIL", gpulap_detail_name(request->detail), 1);
    if (request->frame_mark) {
        setenv("GPULAP_FRAME_MARK", request->frame_mark, 1);
    }
    for (size_t i = 0; i < GPULAP_OPTION_COUNT; i++) {
        if (request->rule_flags[i]) {
            setenv(gpulap_options[i].variable, request->rule_flags[i], 1);
        }
    }
}
