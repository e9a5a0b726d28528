/* What befalls a program, on any API: fault-API module|library SCENARIO.
 * As `library` it records itself to GPULAP_OUTPUT. Where it says "waiting", it goes on once there is a file `go`. */
#include "api.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static gpulap_session *session;
static struct sigaction replaced;

static void work(uint32_t count)
{
    gpulap_scope scope = gpulap_cpu_begin(session, "host");
    api_work(count);
    gpulap_cpu_end(session, scope);
    gpulap_frame(session);
}

static void await_go(void)
{
    puts("waiting");
    while (access("go", F_OK) != 0) {
        usleep(1000);
    }
}

static void work_in_two_halves(void)
{
    api_open(session);
    work(5);
    await_go();
    work(5);
}

static void varied(void)
{
    api_open(session);
    work(5);
    api_vary();
    work(5);
    api_close();
}

static void halves(void)
{
    work_in_two_halves();
    api_close();
}

static void exits_at_once(void)
{
    work_in_two_halves();
    _exit(7);
}

static void executes(void)
{
    work_in_two_halves();
    execlp("ls", "ls", "-l", "/proc/self/fd/", (char *)NULL);
    abort();
}

static void forks(void)
{
    api_open(session);
    for (int i = 0; i < 20; i++) {
        work(1);
        pid_t child = fork();
        if (child == 0) {
            gpulap_session_destroy(session);
            exit(3);
        }
        int status = 0;
        if (waitpid(child, &status, 0) != child || !WIFEXITED(status) || WEXITSTATUS(status) != 3) {
            abort();
        }
    }
    api_close();
}

static void work_hard(int rounds)
{
    api_open(session);
    for (int i = 0; i < rounds; i++) {
        work(200);
    }
    await_go();
    api_close();
}

static void floods(void)
{
    work_hard(100);
}

static void drowns(void)
{
    work_hard(2000);
}

static void cycles(void)
{
    for (int i = 0; i < 1000; i++) {
        api_open(session);
        work(1);
        api_close();
    }
}

static void reloads(void)
{
    for (int i = 0; i < 10; i++) {
        api_open(session);
        work(1);
        api_close();
        api_unload();
    }
}

static void say_handled(int number)
{
    if (replaced.sa_flags & SA_SIGINFO) {
        replaced.sa_sigaction(number, NULL, NULL);
    }
    (void)!write(STDOUT_FILENO, "handled\n", 8);
}

/* Returns the handler that gpulap sets once there is work. */
static struct sigaction work_until_watched(void)
{
    api_open(session);
    struct sigaction before;
    struct sigaction action;
    sigaction(SIGINT, NULL, &before);
    work(5);
    while (sigaction(SIGINT, NULL, &action) == 0 && action.sa_handler == before.sa_handler) {
        usleep(1000);
    }
    return action;
}

static void fills_ring(void)
{
    work_until_watched();
    await_go();
    abort();
}

/* signal() puts a handler back without its flags. */
static void ignores_ctrl_c_for_a_while(void)
{
    work_until_watched();
    signal(SIGINT, signal(SIGINT, SIG_IGN));
    await_go();
    abort();
}

static void go_on(void)
{
    await_go();
    work(5);
    api_close();
}

static void handles_ctrl_c_at_once(void)
{
    signal(SIGINT, say_handled);
    work_until_watched();
    go_on();
}

static void handles_ctrl_c_later(void)
{
    replaced = work_until_watched();
    signal(SIGINT, say_handled);
    go_on();
}

static void handles_one_ctrl_c_later(void)
{
    replaced = work_until_watched();
    sigaction(SIGINT, &(struct sigaction){.sa_handler = say_handled, .sa_flags = (int)SA_RESETHAND}, NULL);
    go_on();
}

int main(int argument_count, char **arguments)
{
#define ENTRY(name)                                                                                                    \
    {                                                                                                                  \
#name, name                                                                                                    \
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {ENTRY(varied),
                     ENTRY(halves),
                     ENTRY(exits_at_once),
                     ENTRY(executes),
                     ENTRY(forks),
                     ENTRY(floods),
                     ENTRY(drowns),
                     ENTRY(cycles),
                     ENTRY(reloads),
                     ENTRY(fills_ring),
                     ENTRY(ignores_ctrl_c_for_a_while),
                     ENTRY(handles_ctrl_c_at_once),
                     ENTRY(handles_ctrl_c_later),
                     ENTRY(handles_one_ctrl_c_later)};

    setvbuf(stdout, NULL, _IOLBF, 0);
    for (size_t i = 0; argument_count == 3 && i < sizeof scenarios / sizeof *scenarios; i++) {
        if (strcmp(arguments[2], scenarios[i].name) == 0) {
            if (strcmp(arguments[1], "library") == 0) {
                gpulap_session_start_from_environment(&session);
            }
            scenarios[i].run();
            gpulap_session_destroy(session);
            api_unload();
            puts("done");
            return 0;
        }
    }
    fputs("no such scenario\n", stderr);
    return 2;
}
