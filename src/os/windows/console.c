#include "os/windows/console.h"

#include "os/interrupts.h"
#include "os/windows/win32.h"

#include <stdatomic.h>

static atomic_uint found_code_page;
static void (*_Atomic current_catcher)(void);
static void (*_Atomic current_clean_up)(void);
static atomic_bool is_held;
static atomic_bool is_pending;
static SRWLOCK path_lock = SRWLOCK_INIT;
static const char *unfinished_path;

static void put_console_back(void)
{
    void (*clean_up)(void) = current_clean_up;
    if (clean_up) {
        clean_up();
    }
    gpulap_win32_console_use_utf8(false);
}

static void end_by_interrupt(void)
{
    AcquireSRWLockExclusive(&path_lock);
    if (unfinished_path) {
        unlink(unfinished_path);
    }
    put_console_back();
    ExitProcess(CONTROL_C_EXIT);
}

static BOOL WINAPI take_interrupt(DWORD event)
{
    void (*catcher)(void) = current_catcher;
    bool is_key = event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT;
    if (is_key && catcher) {
        catcher();
        return TRUE;
    }
    is_pending = true;
    if (!is_key || !is_held) {
        end_by_interrupt();
    }
    return TRUE;
}

static void watch_for_end(void)
{
    static bool is_watching;
    if (!is_watching) {
        is_watching = true;
        SetConsoleCtrlHandler(take_interrupt, TRUE);
        (void)atexit(put_console_back);
    }
}

void gpulap_win32_console_use_utf8(bool uses_it)
{
    UINT found = atomic_exchange(&found_code_page, 0);
    if (found) {
        fflush(stdout);
        fflush(stderr);
        SetConsoleOutputCP(found);
    }
    DWORD mode = 0;
    if (uses_it && (GetConsoleMode(GetStdHandle(STD_OUTPUT_HANDLE), &mode) ||
                    GetConsoleMode(GetStdHandle(STD_ERROR_HANDLE), &mode))) {
        watch_for_end();
        found_code_page = GetConsoleOutputCP();
        SetConsoleOutputCP(CP_UTF8);
    }
}

void gpulap_win32_console_catch(void (*catcher)(void))
{
    watch_for_end();
    current_catcher = catcher;
}

void gpulap_win32_console_on_end(void (*clean_up)(void))
{
    watch_for_end();
    current_clean_up = clean_up;
}

void gpulap_os_interrupts_hold(void)
{
    watch_for_end();
    is_held = true;
}

void gpulap_os_interrupts_release(void)
{
    is_held = false;
    if (is_pending) {
        end_by_interrupt();
    }
}

bool gpulap_os_interrupts_are_pending(void)
{
    return is_pending;
}

void gpulap_os_interrupts_remove_file(const char *path)
{
    watch_for_end();
    AcquireSRWLockExclusive(&path_lock);
    unfinished_path = path;
    ReleaseSRWLockExclusive(&path_lock);
}
