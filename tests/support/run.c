/* Runs programs, alone or under `gpulap record`. Their output goes to files, so that no pipe can fill up. */
#include "support/system.h"

#include "os/os.h"

#include <string.h>

enum {
    DEFAULT_LIMIT_S = 300,
    POLL_NS = 2000000
};

bool test_is_ours(const char *program)
{
    const char *build_folder = test_build_path("");
    return strncmp(program, build_folder, strlen(build_folder)) == 0;
}

static const char *const *whole_environment(const test_command *command)
{
    /* The caller's own settings must not reach the program under test. */
    const char *const *changes = test_join(TEST_LIST("GPULAP_OUTPUT", "GPULAP_DETAIL", "GPULAP_VULKAN", "COLUMNS"),
                                           test_system_environment(command));
    if (command->driver) {
        changes = test_join(changes, command->driver->environment());
    }
    return test_join(changes, command->environment);
}

test_process test_start(const test_command *command)
{
    const char *const *environment = whole_environment(command);
    const char *folder = command->folder ? command->folder : test_scratch_folder();
    const char *input = command->input ? command->input : "";
    const char *in_path = test_scratch_path("in");
    test_process process = {
        .name = command->arguments[0],
        .out_path = test_format("%s.out", in_path),
        .err_path = test_format("%s.err", in_path),
        .limit_s = command->limit_s ? command->limit_s : DEFAULT_LIMIT_S,
    };
    test_write_file(in_path, input, strlen(input));
    test_write_file(process.out_path, "", 0);
    test_write_file(process.err_path, "", 0);

    test_system_start(&process, command->arguments, environment, folder, in_path);
    return process;
}

static test_result end_process(const test_process *process)
{
    test_result result = test_system_end(process);
    result.out = test_read_file(process->out_path, NULL);
    result.err = test_read_file(process->err_path, NULL);
    return result;
}

static noreturn void fail_with_output(const test_result *result, const char *problem)
{
    TEST_FAIL("%s\n--- stdout\n%s--- stderr\n%s", problem, result->out, result->err);
}

/* Waits for `text` on stdout, or for the exit if it is NULL. */
static void wait_until(const test_process *process, const char *text)
{
    int64_t deadline_ns = gpulap_os_now_ns() + (int64_t)process->limit_s * 1000000000;
    for (bool exited = false; !exited && gpulap_os_now_ns() < deadline_ns; gpulap_os_sleep_ns(POLL_NS)) {
        exited = test_system_has_exited(process);
        if (text ? strstr(test_read_file(process->out_path, NULL), text) != NULL : exited) {
            return;
        }
    }
    test_result result = end_process(process);
    fail_with_output(&result, text ? test_format("%s never printed \"%s\"", process->name, text)
                                   : test_format("%s ran for more than %d s", process->name, process->limit_s));
}

void test_wait_for_output(const test_process *process, const char *text)
{
    wait_until(process, text);
}

test_result test_wait(const test_process *process)
{
    wait_until(process, NULL);
    test_result result = end_process(process);
    if (strstr(result.err, "ERROR: AddressSanitizer") || strstr(result.err, "ERROR: LeakSanitizer") ||
        strstr(result.err, "WARNING: ThreadSanitizer") || strstr(result.err, ": runtime error: ")) {
        fail_with_output(&result, "a sanitizer found a fault");
    }
    return result;
}

test_result test_run(const test_command *command)
{
    test_process process = test_start(command);
    return test_wait(&process);
}

void test_assert_status(const test_result *result, int status)
{
    if (result->status != status) {
        fail_with_output(result, test_format("expected exit status %d, not %d", status, result->status));
    }
}

test_command test_under_record(const test_command *command, const char *path, const char *detail)
{
    const char *const *record = test_join(TEST_LIST(test_build_path("bin/gpulap"), "record", "-o", path),
                                          detail ? TEST_LIST("--detail", detail, "--") : TEST_LIST("--"));
    test_command recorded = *command;
    recorded.arguments = test_join(record, command->arguments);
    recorded.ignores_leaks = command->ignores_leaks || !test_is_ours(command->arguments[0]);
    return recorded;
}

test_capture test_record(const test_command *command, const char *detail)
{
    test_capture capture = {.path = test_scratch_path("capture.gpulap")};
    test_command recorded = test_under_record(command, capture.path, detail);
    capture.run = test_run(&recorded);
    if (!test_file_exists(capture.path)) {
        fail_with_output(&capture.run, "gpulap record left no capture");
    }
    capture.report = test_report(capture.path, NULL);
    return capture;
}
