/* Processes on Windows, and its one Vulkan driver: Wine's, over the lavapipe that scripts/test chose. */
#include "support/system.h"

#include "os/windows/spawn.h"

enum {
    MAX_RUNNING = 16
};

static gpulap_win32_job jobs[MAX_RUNNING];

static const char *const *no_variables(void)
{
    return NULL;
}

const test_driver test_system_lavapipe = {"lavapipe under Wine", no_variables};

const char *const *test_system_environment(const test_command *command)
{
    (void)command;
    return NULL;
}

static void change_folder(const char *folder)
{
    assert_true(SetCurrentDirectoryW(test_keep(gpulap_win32_widen(folder))));
}

/* Returns the changes that undo these. */
static const char *const *change_environment(const char *const *changes)
{
    const char *const *undoing = NULL;
    for (; changes && *changes; changes++) {
        const char *name = test_format("%.*s", (int)strcspn(*changes, "="), *changes);
        undoing = test_join(TEST_LIST(getenv(name) ? test_format("%s=%s", name, getenv(name)) : name), undoing);
        const char *equals = strchr(*changes, '=');
        assert_int_equal(equals ? setenv(name, equals + 1, 1) : unsetenv(name), 0);
    }
    return undoing;
}

void test_system_start(test_process *process, const char *const *arguments, const char *const *environment,
                       const char *folder, const char *in_path)
{
    while (jobs[process->id].process) {
        assert_true(++process->id < MAX_RUNNING);
    }
    gpulap_win32_spawn_desc desc = {arguments,
                                    {gpulap_win32_open(in_path, GENERIC_READ, OPEN_EXISTING, 0),
                                     gpulap_win32_open(process->out_path, GENERIC_WRITE, OPEN_EXISTING, 0),
                                     gpulap_win32_open(process->err_path, GENERIC_WRITE, OPEN_EXISTING, 0)},
                                    .is_tied = true};
    const char *own_folder = test_keep(getcwd(NULL, 0));
    change_folder(folder);
    const char *const *undoing = change_environment(environment);
    int cause = gpulap_win32_spawn(&desc, &jobs[process->id]);
    change_environment(undoing);
    change_folder(own_folder);
    for (int standard = STDIN_FILENO; standard <= STDERR_FILENO; standard++) {
        CloseHandle(desc.files[standard]);
    }
    if (cause) {
        TEST_FAIL("cannot run %s: %s", arguments[0], strerror(cause));
    }
}

bool test_system_has_exited(const test_process *process)
{
    return gpulap_win32_job_wait(&jobs[process->id], 0);
}

test_result test_system_end(const test_process *process)
{
    if (!test_system_has_exited(process)) {
        gpulap_win32_job_kill(&jobs[process->id]);
    }
    return (test_result){.status = (int)gpulap_win32_job_close(&jobs[process->id])};
}
