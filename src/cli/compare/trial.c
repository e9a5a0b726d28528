#include "cli/compare/trial.h"

#include "cli/compare/common.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    SHOWN_LOG_BYTES = 2048
};

static volatile sig_atomic_t interruption;

static void interrupt(int number)
{
    interruption = number;
}

int gpulap_trials_open(gpulap_trials *trials, const char *kept_folder)
{
    const char *temporary = getenv("TMPDIR");
    trials->keeps = kept_folder != NULL;
    trials->folder = kept_folder
                         ? gpulap_cli_format("%s", kept_folder)
                         : gpulap_cli_format("%s/gpulap-ab-XXXXXX", temporary && *temporary ? temporary : "/tmp");
    if (kept_folder ? mkdir(kept_folder, 0777) != 0 && errno != EEXIST : !mkdtemp(trials->folder)) {
        gpulap_cli_message("cannot make the folder '%s': %s", trials->folder, strerror(errno));
        trials->keeps = true;
        return GPULAP_EXIT_USAGE;
    }
    const struct sigaction action = {.sa_handler = interrupt};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    return GPULAP_EXIT_OK;
}

void gpulap_trials_close(gpulap_trials *trials)
{
    if (trials->folder && !trials->keeps) {
        rmdir(trials->folder);
    }
    free(trials->folder);
}

/* Returns the status as a shell gives it, or -1 with the cause in errno. */
static int record(const gpulap_trials *trials, const char *command, const char *path, FILE *log)
{
    char *detail = gpulap_cli_format("--detail=%s", trials->detail ? trials->detail : "");
    const char *arguments[] = {"gpulap",  "record", "-o",    path, trials->detail ? detail : "--",
                               "/bin/sh", "-c",     command, NULL};
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&files, fileno(log), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, fileno(log), STDERR_FILENO);
    pid_t child;
    int cause = posix_spawn(&child, "/proc/self/exe", &files, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&files);
    free(detail);
    int status = 0;
    while (cause == 0 && waitpid(child, &status, 0) < 0 && errno == EINTR) {
        /* Ctrl-C has reached it already, from the terminal. */
        kill(child, SIGTERM);
    }
    errno = cause;
    if (cause) {
        return -1;
    }
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

static void show_end(FILE *log)
{
    if (fseek(log, -SHOWN_LOG_BYTES, SEEK_END) != 0) {
        rewind(log);
    }
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, log) > 0) {
        gpulap_cli_message("| %.*s", (int)strcspn(line, "\r\n"), line);
    }
    free(line);
}

static int take_run(const char *command, const char *path, const char *name, FILE *log, gpulap_profiles *profiles)
{
    uint32_t earlier_count = profiles->count;
    int status = gpulap_compare_read_run(path, name, profiles);
    if (status == GPULAP_EXIT_OK && profiles->items[earlier_count].row_count == 0) {
        gpulap_cli_message("no GPU work was captured from '%s':", command);
        show_end(log);
        return GPULAP_EXIT_USAGE;
    }
    return status;
}

int gpulap_trials_run(gpulap_trials *trials, const char *command, const char *name, gpulap_profiles *profiles)
{
    FILE *log = tmpfile();
    char *path = gpulap_cli_format("%s/%s.gpulap", trials->folder, name);
    int outcome = log && !interruption ? record(trials, command, path, log) : -1;
    int status = GPULAP_EXIT_USAGE;
    gpulap_profiles warm_up = {0};
    if (interruption) {
        trials->was_interrupted = true;
        status = GPULAP_EXIT_OK;
    } else if (outcome < 0) {
        gpulap_cli_message("cannot run '%s': %s", command, strerror(errno));
    } else if (outcome > 0) {
        gpulap_cli_message("'%s' failed with exit status %d:", command, outcome);
        show_end(log);
    } else {
        status = take_run(command, path, name, log, profiles ? profiles : &warm_up);
    }
    if (!trials->keeps || !profiles || interruption) {
        unlink(path);
    }
    gpulap_profiles_free(&warm_up);
    free(path);
    if (log) {
        fclose(log);
    }
    return status;
}
