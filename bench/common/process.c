#include "bench.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_ARGUMENTS 256

static _Noreturn void fail_with_log(const bench_process *process, const char *what_happened)
{
    fflush(stdout);
    FILE *log = fopen(process->log_path, "r");
    if (log) {
        for (int byte = getc(log); byte != EOF; byte = getc(log)) {
            putc(byte, stderr);
        }
        fclose(log);
    }
    bench_fail("%s %s", process->name, what_happened);
}

static size_t append_arguments(const char **command, size_t count, const char *const *arguments)
{
    for (; *arguments; arguments++) {
        if (count == MAX_ARGUMENTS) {
            bench_fail("a command has more than %d arguments", MAX_ARGUMENTS);
        }
        command[count++] = *arguments;
    }
    return count;
}

static void spawn(bench_process *process, const char *const *command)
{
    int input[2];
    int output[2];
    if (pipe2(input, O_CLOEXEC) != 0 || pipe2(output, O_CLOEXEC) != 0) {
        bench_fail("cannot make a pipe: %s", strerror(errno));
    }
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input[0], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output[1], STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, process->log_path, O_WRONLY | O_CREAT, 0600);
    int error = posix_spawn(&process->id, command[0], &actions, NULL, (char *const *)command, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) {
        bench_fail("cannot run %s: %s", command[0], strerror(error));
    }
    close(input[0]);
    close(output[1]);
    process->requests = fdopen(input[1], "w");
    process->replies = fdopen(output[0], "r");
    if (!process->requests || !process->replies) {
        bench_fail("out of memory");
    }
}

bench_process bench_start_with(const char *const *arguments, const char *const *options)
{
    bench_process process = {.name = basename(arguments[0]), .log_path = bench_scratch_path("stderr.txt")};
    const char *command[MAX_ARGUMENTS + 1] = {0};
    size_t count = 0;
    if (options) {
        process.name = bench_text("%s, under gpulap with %s %s,", process.name, options[0], options[1]);
        process.capture_path = bench_scratch_path(bench_text("%s.gpulap", options[1]));
        count = append_arguments(command, count,
                                 BENCH_LIST(bench_program_path("gpulap"), "record", "-o", process.capture_path));
        count = append_arguments(command, count, options);
        count = append_arguments(command, count, BENCH_LIST("--"));
    }
    append_arguments(command, count, arguments);
    spawn(&process, command);
    return process;
}

bench_process bench_start(const char *const *arguments, const char *detail)
{
    return bench_start_with(arguments, detail ? BENCH_LIST("--detail", detail) : NULL);
}

const char *bench_try_reply(bench_process *process)
{
    while (fgets(process->line, sizeof process->line, process->replies)) {
        if (strncmp(process->line, BENCH_REPLY, strlen(BENCH_REPLY)) == 0) {
            process->line[strcspn(process->line, "\n")] = '\0';
            return process->line + strlen(BENCH_REPLY);
        }
        fputs(process->line, stderr);
    }
    return NULL;
}

const char *bench_reply(bench_process *process)
{
    const char *reply = bench_try_reply(process);
    if (!reply) {
        fail_with_log(process, "stopped early");
    }
    return reply;
}

const char *bench_ask(bench_process *process, const char *request)
{
    /* A worker that has died is reported, with its log, when the reply fails to come. */
    sighandler_t previous = signal(SIGPIPE, SIG_IGN);
    dprintf(fileno(process->requests), "%s\n", request);
    signal(SIGPIPE, previous);
    return bench_reply(process);
}

double bench_ask_number(bench_process *process, const char *request)
{
    const char *reply = bench_ask(process, request);
    char *end = NULL;
    double number = strtod(reply, &end);
    if (end == reply) {
        fail_with_log(process, bench_text("answered \"%s\" with \"%s\"", request, reply));
    }
    return number;
}

void bench_finish(bench_process *process, int expected_status)
{
    fclose(process->requests);
    while (bench_try_reply(process)) {
    }
    fclose(process->replies);
    int outcome = 0;
    if (waitpid(process->id, &outcome, 0) < 0) {
        bench_fail("cannot wait for %s: %s", process->name, strerror(errno));
    }
    int status = WIFSIGNALED(outcome) ? 128 + WTERMSIG(outcome) : WEXITSTATUS(outcome);
    if (status != expected_status) {
        fail_with_log(process, bench_text("exited with status %d", status));
    }
}
