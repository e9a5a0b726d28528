#include "os/thread.h"

#include "os/posix/flavour.h"

#include <stdlib.h>

bool gpulap_thread_start(gpulap_thread *thread, void *(*run)(void *argument), void *argument)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool is_started = pthread_create(thread, NULL, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (is_started) {
        gpulap_flavour_name_thread(*thread, "gpulap");
    }
    return is_started;
}

static _Thread_local void (*exit_handler)(void);

static void register_again(void *unused)
{
    (void)unused;
    (void)atexit(exit_handler);
}

/* Handlers run newest first, and C++ registers one whenever a local static is first used, which may be at any time. */
void gpulap_thread_before_exit_handlers(void (*handler)(void))
{
    (void)atexit(handler);
    /* exit() runs its own thread's destructors before any handler, so from there ours is the newest. */
    if (!exit_handler) {
        exit_handler = handler;
        gpulap_flavour_at_thread_exit(register_again);
    }
}

void gpulap_thread_on_fork(void (*forget)(void))
{
    pthread_atfork(NULL, NULL, forget);
}
