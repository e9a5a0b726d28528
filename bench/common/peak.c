/* gpulap-bench-peak PROGRAM ARGUMENTS...: runs a program, then replies with its peak resident bytes and its peak
 * anonymous bytes. Placed between `gpulap record` and the program, it sees the program's memory and not the report's.
 */
#include "bench.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/os.h"

#define SAMPLE_PERIOD_NS 10000000

/* The kernel keeps no peak of this figure, so it is sampled. 0 if it is not there. */
static long read_anonymous_kib(const char *status_path)
{
    static const char key[] = "RssAnon:";
    long kib = 0;
    FILE *status = fopen(status_path, "r");
    if (status) {
        char line[256];
        while (fgets(line, sizeof line, status)) {
            if (strncmp(line, key, strlen(key)) == 0) {
                kib = strtol(line + strlen(key), NULL, 10);
            }
        }
        fclose(status);
    }
    return kib;
}

static pid_t start(char **arguments)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    pid_t child = 0;
    int error = posix_spawnp(&child, arguments[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) {
        bench_fail("cannot run %s: %s", arguments[0], strerror(error));
    }
    return child;
}

int main(int argument_count, char **arguments)
{
    if (argument_count < 2) {
        bench_fail("name a program to run");
    }
    pid_t child = start(arguments + 1);
    const char *status_path = bench_text("/proc/%d/status", child);
    long anonymous_kib = 0;
    int outcome = 0;
    struct rusage usage;
    pid_t ended = 0;
    while ((ended = wait4(child, &outcome, WNOHANG, &usage)) == 0) {
        long kib = read_anonymous_kib(status_path);
        anonymous_kib = kib > anonymous_kib ? kib : anonymous_kib;
        gpulap_os_sleep_ns(SAMPLE_PERIOD_NS);
    }
    if (ended < 0) {
        bench_fail("cannot wait for %s: %s", arguments[1], strerror(errno));
    }
    if (WIFSIGNALED(outcome)) {
        bench_fail("%s was killed by signal %d", arguments[1], WTERMSIG(outcome));
    }
    if (WEXITSTATUS(outcome) != 0) {
        bench_fail("%s exited with status %d", arguments[1], WEXITSTATUS(outcome));
    }
    printf(BENCH_REPLY "%ld\n" BENCH_REPLY "%ld\n", usage.ru_maxrss * 1024, anonymous_kib * 1024);
    return 0;
}
