/* Processes on Linux. */
#include "support/system.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

const char *test_sanitizer_runtime(void)
{
    void *symbol = dlsym(RTLD_DEFAULT, "__asan_init");
    Dl_info runtime;
    return symbol && dladdr(symbol, &runtime) ? runtime.dli_fname : NULL;
}

/* A sanitized layer loads only into a process that started with the sanitizer's runtime. */
static const char *const *sanitizer_environment(const test_command *command)
{
    const char *runtime = test_sanitizer_runtime();
    if (!runtime) {
        return NULL;
    }
    /* The drivers and other people's programs are not ours to check, and some mix up malloc and delete. */
    return test_join(
        TEST_LIST(test_format("LD_PRELOAD=%s:%s", runtime, test_build_path("lib/libgpulap_keep_loaded.so")),
                  test_format("ASAN_OPTIONS=detect_leaks=%d:alloc_dealloc_mismatch=0:new_delete_type_mismatch=0:"
                              "protect_shadow_gap=0:intercept_tls_get_addr=0",
                              !command->ignores_leaks && test_is_ours(command->arguments[0])),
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

const char *const *test_system_environment(const test_command *command)
{
    const char *const *changes = sanitizer_environment(command);
    if (command->validates) {
        /* Recent validation layers complain of the old way to ask for synchronization validation. */
        changes = test_join(
            changes,
            TEST_LIST("VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation", "VK_KHRONOS_VALIDATION_VALIDATE_SYNC=true",
                      has_recent_validation(command->driver)
                          ? "VK_LAYER_ENABLES"
                          : "VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT"));
    }
    return changes;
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

void test_system_start(test_process *process, const char *const *arguments, const char *const *environment,
                       const char *folder, const char *in_path)
{
    process->id = fork();
    assert_true(process->id >= 0);
    setpgid(process->id, 0); /* on both sides, since either may run first */
    if (process->id == 0) {
        redirect(STDIN_FILENO, in_path, O_RDONLY);
        redirect(STDOUT_FILENO, process->out_path, O_WRONLY | O_APPEND);
        redirect(STDERR_FILENO, process->err_path, O_WRONLY | O_APPEND);
        become(arguments, environment, folder);
    }
}

/* Leaves it unreaped, so that its id cannot be given to another process. */
bool test_system_has_exited(const test_process *process)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)process->id, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

test_result test_system_end(const test_process *process)
{
    int status = 0;
    /* Helpers that outlive a program, such as an X server, get the chance to remove their lock files. */
    kill(-process->id, test_system_has_exited(process) ? SIGTERM : SIGKILL);
    waitpid(process->id, &status, 0);
    return (test_result){
        .status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status),
        .signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0,
    };
}
