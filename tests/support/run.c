/* Runs programs, alone or under `gpulap record`. Their output goes to files, so that no pipe can fill up. */
#include "support/support.h"

#include "os/os.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    DEFAULT_LIMIT_S = 300,
    POLL_NS = 2000000
};

static bool is_ours(const char *program)
{
    const char *build_folder = test_build_path("");
    return strncmp(program, build_folder, strlen(build_folder)) == 0;
}

/* A sanitized layer loads only into a process that started with the sanitizer's runtime. */
static const char *const *sanitizer_environment(const test_command *command)
{
    void *symbol = dlsym(RTLD_DEFAULT, "__asan_init");
    Dl_info runtime;
    if (!symbol || !dladdr(symbol, &runtime)) {
        return NULL;
    }
    /* The drivers and other people's programs are not ours to check, and some mix up malloc and delete. */
    return test_join(
        TEST_LIST(test_format("LD_PRELOAD=%s:%s", runtime.dli_fname, test_build_path("lib/libgpulap_keep_loaded.so")),
                  test_format("ASAN_OPTIONS=detect_leaks=%d:alloc_dealloc_mismatch=0:new_delete_type_mismatch=0:"
                              "protect_shadow_gap=0:intercept_tls_get_addr=0",
                              !command->ignores_leaks && is_ours(command->arguments[0])),
                  test_format("LSAN_OPTIONS=print_suppressions=0:suppressions='%s'",
                              test_build_path("share/tests/driver-leaks.supp")),
                  "UBSAN_OPTIONS=print_stacktrace=1"),
        NULL);
}

/* A GPU may come with a validation layer of any age. */
static bool has_recent_validation(const test_driver *driver)
{
    const char *folder = getenv("VK_LAYER_PATH");
    const char *manifest =
        test_format("%s/VkLayer_khronos_validation.json", folder ? folder : "/usr/share/vulkan/explicit_layer.d");
    return driver == &test_conda_lavapipe ||
           (test_file_exists(manifest) && strstr(test_read_file(manifest, NULL), "\"validate_sync\""));
}

static const char *const *whole_environment(const test_command *command)
{
    /* The caller's own settings must not reach the program under test. */
    const char *const *changes = test_join(TEST_LIST("GPULAP_OUTPUT", "GPULAP_DETAIL", "GPULAP_VULKAN", "COLUMNS"),
                                           sanitizer_environment(command));
    if (command->driver) {
        changes = test_join(changes, command->driver->environment());
    }
    if (command->validates) {
        /* Recent validation layers complain of the old way to ask for synchronization validation. */
        changes = test_join(
            changes,
            TEST_LIST("VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation", "VK_KHRONOS_VALIDATION_VALIDATE_SYNC=true",
                      has_recent_validation(command->driver)
                          ? "VK_LAYER_ENABLES"
                          : "VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT"));
    }
    return test_join(changes, command->environment);
}

static void redirect(int descriptor, const char *path, int flags)
{
    int opened = open(path, flags);
    if (opened < 0 || dup2(opened, descriptor) < 0) {
        _exit(126);
    }
    close(opened);
}

static noreturn void become(const char *const *arguments, const char *const *environment, const char *folder)
{
    for (; *environment; environment++) {
        if (strchr(*environment, '=')) {
            putenv((char *)*environment);
        } else {
            unsetenv(*environment);
        }
    }
    /* A shell starts background jobs with some signals ignored. */
    for (int number = 1; number < NSIG; number++) {
        signal(number, SIG_DFL);
    }
    if (chdir(folder) == 0) {
        execvp(arguments[0], (char *const *)arguments);
    }
    perror(arguments[0]);
    _exit(127);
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

    process.id = fork();
    assert_true(process.id >= 0);
    setpgid(process.id, 0); /* on both sides, since either may run first */
    if (process.id == 0) {
        redirect(STDIN_FILENO, in_path, O_RDONLY);
        redirect(STDOUT_FILENO, process.out_path, O_WRONLY | O_APPEND);
        redirect(STDERR_FILENO, process.err_path, O_WRONLY | O_APPEND);
        become(command->arguments, environment, folder);
    }
    return process;
}

/* Leaves it unreaped, so that its id cannot be given to another process. */
static bool has_exited(const test_process *process)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)process->id, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

static test_result end_process(const test_process *process)
{
    int status = 0;
    /* Helpers that outlive a program, such as an X server, get the chance to remove their lock files. */
    kill(-process->id, has_exited(process) ? SIGTERM : SIGKILL);
    waitpid(process->id, &status, 0);
    return (test_result){
        .status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status),
        .signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0,
        .out = test_read_file(process->out_path, NULL),
        .err = test_read_file(process->err_path, NULL),
    };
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
        exited = has_exited(process);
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
    recorded.ignores_leaks = command->ignores_leaks || !is_ours(command->arguments[0]);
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
