#include "cli/compare/trial.h"

#include "cli/compare/common.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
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

static volatile sig_atomic_t has_signal;
static volatile sig_atomic_t running_group;

/* A run has a process group of its own, since a shell passes no signal on to its commands. */
static void interrupt(int number)
{
    (void)number;
    int cause = errno;
    if (running_group) {
        kill(-running_group, has_signal ? SIGKILL : SIGTERM);
    }
    has_signal = 1;
    errno = cause;
}

static void catch_signals(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGQUIT, SIGHUP, SIGPIPE};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        struct sigaction earlier;
        sigaction(numbers[i], NULL, &earlier);
        if (earlier.sa_handler != SIG_IGN) {
            sigaction(numbers[i], &(struct sigaction){.sa_handler = interrupt, .sa_flags = SA_RESTART}, NULL);
        }
    }
    /* While it is ignored, the kernel throws exit statuses away. */
    signal(SIGCHLD, SIG_DFL);
}

/* An earlier contest's captures would be displaced, or later be taken for runs of this one. */
static int check_kept_folder(const char *folder)
{
    DIR *entries = opendir(folder);
    if (!entries) {
        gpulap_cli_message("cannot keep the captures in '%s': %s", folder, strerror(errno));
        return GPULAP_EXIT_USAGE;
    }
    const struct dirent *entry = readdir(entries);
    while (entry && fnmatch("[A-Z]-[0-9]*.gpulap", entry->d_name, 0) != 0) {
        entry = readdir(entries);
    }
    if (entry) {
        gpulap_cli_message("'%s' has captures already, such as %s; give --keep another folder", folder, entry->d_name);
    }
    int status = entry ? GPULAP_EXIT_USAGE : GPULAP_EXIT_OK;
    closedir(entries);
    return status;
}

int gpulap_trials_open(gpulap_trials *trials, const char *kept_folder)
{
    catch_signals();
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
    return kept_folder ? check_kept_folder(kept_folder) : GPULAP_EXIT_OK;
}

void gpulap_trials_close(gpulap_trials *trials)
{
    if (trials->folder && !trials->keeps) {
        rmdir(trials->folder);
    }
    free(trials->folder);
}

/* Returns the status as a shell gives it. */
static int wait_for_group(pid_t leader)
{
    running_group = leader;
    if (has_signal) {
        kill(-leader, SIGTERM);
    }
    /* The leader is reaped last, so that its number cannot be another's by the time of a kill. */
    siginfo_t end = {0};
    waitid(P_PID, (id_t)leader, &end, WEXITED | WNOWAIT);
    running_group = 0;
    if (has_signal) {
        kill(-leader, SIGKILL);
    }
    waitpid(leader, NULL, 0);
    return end.si_code == CLD_EXITED ? end.si_status : 128 + end.si_status;
}

/* The same, or -1 with the cause in errno. */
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
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    pid_t child;
    int cause = posix_spawn(&child, "/proc/self/exe", &files, &attributes, (char *const *)arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    free(detail);
    errno = cause;
    return cause ? -1 : wait_for_group(child);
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
    bool has_capture = access(path, F_OK) == 0;
    int status = has_capture ? gpulap_compare_read_run(path, name, profiles) : GPULAP_EXIT_OK;
    if (status == GPULAP_EXIT_OK && (!has_capture || profiles->items[earlier_count].row_count == 0)) {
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
    int outcome = log && !has_signal ? record(trials, command, path, log) : -1;
    int status = GPULAP_EXIT_USAGE;
    gpulap_profiles warm_up = {0};
    if (has_signal) {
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
    if (!trials->keeps || !profiles || has_signal) {
        unlink(path);
    }
    gpulap_profiles_free(&warm_up);
    free(path);
    if (log) {
        fclose(log);
    }
    return status;
}
