#include "os/reprieve.h"

#include <stdbool.h>
#include <windows.h>

static void (*_Atomic last_wait)(void);
static bool is_set;

/* The newest handler runs first, on a thread of its own. */
static BOOL WINAPI wait_and_pass_on(DWORD event)
{
    (void)event;
    last_wait();
    return FALSE;
}

void gpulap_os_reprieve_begin(void (*wait)(void))
{
    last_wait = wait;
    is_set = is_set || SetConsoleCtrlHandler(wait_and_pass_on, TRUE);
}

void gpulap_os_reprieve_end(void)
{
    is_set = is_set && !SetConsoleCtrlHandler(wait_and_pass_on, FALSE);
}
