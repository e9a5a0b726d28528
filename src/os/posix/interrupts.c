#include "os/interrupts.h"

#include <signal.h>
#include <stddef.h>
#include <unistd.h>

static sigset_t mask_before_hold;

void gpulap_os_interrupts_hold(void)
{
    sigset_t interrupts;
    sigemptyset(&interrupts);
    sigaddset(&interrupts, SIGINT);
    sigaddset(&interrupts, SIGTERM);
    sigprocmask(SIG_BLOCK, &interrupts, &mask_before_hold);
}

void gpulap_os_interrupts_release(void)
{
    sigprocmask(SIG_SETMASK, &mask_before_hold, NULL);
}

bool gpulap_os_interrupts_are_pending(void)
{
    sigset_t pending;
    sigpending(&pending);
    return sigismember(&pending, SIGINT) || sigismember(&pending, SIGTERM);
}

static const char *volatile unfinished_path;

static void remove_and_stop(int number)
{
    if (unfinished_path) {
        unlink(unfinished_path);
    }
    signal(number, SIG_DFL);
    raise(number);
}

void gpulap_os_interrupts_remove_file(const char *path)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    unfinished_path = path;
    if (!path) {
        return;
    }
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        if (signal(numbers[i], remove_and_stop) == SIG_IGN) {
            signal(numbers[i], SIG_IGN);
        }
    }
    /* A limit on file size is then a failed write like any other. */
    signal(SIGXFSZ, SIG_IGN);
}
