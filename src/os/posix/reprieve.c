#include "os/reprieve.h"

#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct watch {
    int number;
    struct sigaction earlier;
    /* A later handler may call ours, so going in front of that one too would make a loop. */
    bool is_in_chain;
    _Atomic bool has_stepped_back;
} watch;

static watch watches[] = {{.number = SIGINT}, {.number = SIGTERM}};
static void (*_Atomic last_wait)(void);

static void wait_and_pass_on(int number, siginfo_t *info, void *context);

/* By its address alone: a program that puts our handler back with signal() drops SA_SIGINFO. */
static bool is_ours(const struct sigaction *action)
{
    return action->sa_sigaction == wait_and_pass_on;
}

static struct sigaction action_of(int number)
{
    struct sigaction action = {0};
    sigaction(number, NULL, &action);
    return action;
}

/* Yields to a handler that another thread has set since `seen` was read. */
static bool replace(int number, const struct sigaction *seen, const struct sigaction *wanted)
{
    struct sigaction found = *seen;
    sigaction(number, wanted, &found);
    if (found.sa_handler != seen->sa_handler) {
        sigaction(number, &found, NULL);
    }
    return found.sa_handler == seen->sa_handler;
}

static bool step_back(watch *own)
{
    const struct sigaction current = action_of(own->number);
    if (!is_ours(&current)) {
        return false;
    }
    own->has_stepped_back = true;
    return replace(own->number, &current, &own->earlier);
}

static void wait_and_pass_on(int number, siginfo_t *info, void *context)
{
    int cause = errno;
    watch *own = &watches[number == SIGTERM];
    const struct sigaction *earlier = &own->earlier;
    const struct sigaction current = action_of(number);
    /* Otherwise a later handler of the program's is calling the one that it replaced, and expects to live. */
    bool is_from_system = is_ours(&current) || (own->has_stepped_back && current.sa_handler == earlier->sa_handler);
    if (is_from_system) {
        last_wait();
        step_back(own);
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
    for (watch *own = watches; own < watches + sizeof watches / sizeof *watches; own++) {
        struct sigaction action = action_of(own->number);
        if (action.sa_handler != SIG_IGN && !own->is_in_chain) {
            own->earlier = action;
            own->has_stepped_back = false;
            /* The program's handler runs inside ours, so ours has its stack and its mask. */
            int flags = action.sa_handler == SIG_DFL ? SA_RESTART | SA_ONSTACK : action.sa_flags;
            action.sa_flags = (flags & (SA_RESTART | SA_ONSTACK | SA_NODEFER)) | SA_SIGINFO;
            action.sa_sigaction = wait_and_pass_on;
            own->is_in_chain = replace(own->number, &own->earlier, &action);
        }
    }
}

void gpulap_os_reprieve_end(void)
{
    for (watch *own = watches; own < watches + sizeof watches / sizeof *watches; own++) {
        if (step_back(own)) {
            own->is_in_chain = false;
        }
    }
}
