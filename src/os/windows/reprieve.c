#include "os/reprieve.h"

#include "os/windows/win32.h"

#include <stdatomic.h>

static void (*_Atomic current_wait)(void);

/* Handlers run newest first, on a thread of their own, until one returns TRUE. The last ends the process. */
static BOOL WINAPI wait_and_pass_on(DWORD event)
{
    (void)event;
    void (*wait)(void) = atomic_exchange(&current_wait, NULL);
    if (wait) {
        wait();
    }
    return FALSE;
}

void gpulap_os_reprieve_begin(void (*wait)(void))
{
    static bool has_handler;
    current_wait = wait;
    has_handler = has_handler || SetConsoleCtrlHandler(wait_and_pass_on, TRUE);
}

/* The handler stays: removing it would wait for its call, which waits for this thread. */
void gpulap_os_reprieve_end(void)
{
    atomic_store(&current_wait, NULL);
}
