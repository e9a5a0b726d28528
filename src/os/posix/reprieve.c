#include "os/reprieve.h"

#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>

static const int numbers[] = {SIGINT, SIGTERM};
static struct sigaction earlier_actions[2];
/* A later handler may call ours, so going in front of that one too would make a loop. */
static bool is_in_chain[2];
static void (*_Atomic last_wait)(void);

static void wait_and_pass_on(int number, siginfo_t *info, void *context);

static bool is_ours(const struct sigaction *action)
{
    return action->sa_flags & SA_SIGINFO && action->sa_sigaction == wait_and_pass_on;
}

static struct sigaction action_of(int number)
{
    struct sigaction action = {0};
    sigaction(number, NULL, &action);
    return action;
}

static void wait_and_pass_on(int number, siginfo_t *info, void *context)
{
    int cause = errno;
    const struct sigaction *earlier = &earlier_actions[number == SIGTERM];
    const struct sigaction current = action_of(number);
    /* Otherwise a later handler of the program's is calling the one that it replaced, and expects to live. */
    bool is_from_system = is_ours(&current) || current.sa_handler == earlier->sa_handler;
    if (is_from_system) {
        last_wait();
        sigaction(number, earlier, NULL);
    }
    errno = cause;
    if (is_from_system && (earlier->sa_handler == SIG_DFL || (unsigned)earlier->sa_flags & SA_RESETHAND)) {
        raise(number);
    } else if (earlier->sa_handler != SIG_DFL && earlier->sa_flags & SA_SIGINFO) {
        earlier->sa_sigaction(number, info, context);
    } else if (earlier->sa_handler != SIG_DFL) {
        earlier->sa_handler(number);
    }
}

void gpulap_os_reprieve_begin(void (*wait)(void))
{
    last_wait = wait;
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        struct sigaction own = action_of(numbers[i]);
        if (own.sa_handler != SIG_IGN && !is_in_chain[i]) {
            is_in_chain[i] = true;
            earlier_actions[i] = own;
            own.sa_sigaction = wait_and_pass_on;
            own.sa_flags = (own.sa_flags & SA_RESTART) | SA_SIGINFO | SA_ONSTACK;
            sigaction(numbers[i], &own, NULL);
        }
    }
}

void gpulap_os_reprieve_end(void)
{
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        const struct sigaction current = action_of(numbers[i]);
        if (is_ours(&current)) {
            sigaction(numbers[i], &earlier_actions[i], NULL);
            is_in_chain[i] = false;
        }
    }
}
