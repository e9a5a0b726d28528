#include "os/screen.h"

#include "os/windows/console.h"
#include "os/windows/win32.h"

#include <stdatomic.h>

static HANDLE screen;
static HANDLE keys;
static DWORD found_mode;
static atomic_bool is_entered;

static void put(const char *text)
{
    wchar_t *wide = gpulap_win32_widen(text);
    DWORD count = 0;
    if (wide) {
        WriteConsoleW(screen, wide, (DWORD)wcslen(wide), &count, NULL);
    }
    free(wide);
}

static void leave(void)
{
    if (atomic_exchange(&is_entered, false)) {
        put(GPULAP_SCREEN_LEAVE);
        SetConsoleMode(screen, found_mode);
    }
}

bool gpulap_screen_open(void)
{
    if (!GetConsoleMode(gpulap_win32_handle_of(STDOUT_FILENO), &found_mode)) {
        return false;
    }
    screen = gpulap_win32_open("CONOUT$", GENERIC_READ | GENERIC_WRITE, OPEN_EXISTING, 0);
    if (!SetConsoleMode(screen, found_mode | ENABLE_PROCESSED_OUTPUT | ENABLE_VIRTUAL_TERMINAL_PROCESSING)) {
        CloseHandle(screen);
        return false;
    }
    keys = gpulap_win32_open("CONIN$", GENERIC_READ | GENERIC_WRITE, OPEN_EXISTING, 0);
    gpulap_win32_console_on_end(leave);
    is_entered = true;
    put(GPULAP_SCREEN_ENTER);
    return true;
}

void gpulap_screen_close(void)
{
    leave();
    gpulap_win32_console_on_end(NULL);
    CloseHandle(keys);
    CloseHandle(screen);
}

static gpulap_screen_size measure(HANDLE console, gpulap_screen_size otherwise)
{
    CONSOLE_SCREEN_BUFFER_INFO facts;
    if (!GetConsoleScreenBufferInfo(console, &facts)) {
        return otherwise;
    }
    SMALL_RECT window = facts.srWindow;
    return (gpulap_screen_size){window.Right - window.Left + 1, window.Bottom - window.Top + 1};
}

gpulap_screen_size gpulap_screen_measure(void)
{
    return measure(screen, (gpulap_screen_size){80, 24});
}

int gpulap_screen_columns_of(FILE *out)
{
    return measure(gpulap_win32_handle_of(fileno(out)), (gpulap_screen_size){0}).columns;
}

void gpulap_screen_write(const char *text)
{
    if (is_entered) {
        put(text);
    }
}

/* A console has no Ctrl-Z. */
void gpulap_screen_take_suspension(bool takes_it)
{
    (void)takes_it;
}

char gpulap_screen_read_key(int wait_ms)
{
    DWORD outcome = is_entered ? WaitForSingleObject(keys, (DWORD)wait_ms) : WAIT_FAILED;
    INPUT_RECORD input = {0};
    DWORD count = 0;
    if (outcome == WAIT_FAILED || (outcome == WAIT_OBJECT_0 && !ReadConsoleInputW(keys, &input, 1, &count))) {
        Sleep((DWORD)wait_ms);
    }
    const KEY_EVENT_RECORD *key = &input.Event.KeyEvent;
    return (char)(input.EventType == KEY_EVENT && key->bKeyDown && key->uChar.UnicodeChar < 0x80
                      ? key->uChar.UnicodeChar
                      : 0);
}

/* The program writes straight to the file. */

static int originals[STDERR_FILENO + 1]; /* -1 for one that is no console */

bool gpulap_screen_divert_output(int file)
{
    /* Opened again, so that its position is its own. */
    char *path = gpulap_win32_path_of(gpulap_win32_handle_of(file));
    int output = path ? open(path, O_WRONLY) : -1;
    int nothing = output >= 0 ? open("NUL", O_RDONLY) : -1;
    int cause = errno;
    for (int standard = STDIN_FILENO; nothing >= 0 && standard <= STDERR_FILENO; standard++) {
        DWORD mode = 0;
        originals[standard] = GetConsoleMode(gpulap_win32_handle_of(standard), &mode) ? dup(standard) : -1;
        if (originals[standard] >= 0) {
            SetHandleInformation(gpulap_win32_handle_of(originals[standard]), HANDLE_FLAG_INHERIT, 0);
            dup2(standard == STDIN_FILENO ? nothing : output, standard);
        }
    }
    close(nothing);
    close(output);
    free(path);
    errno = cause;
    return nothing >= 0;
}

int gpulap_screen_restore_output(void)
{
    for (int standard = STDIN_FILENO; standard <= STDERR_FILENO; standard++) {
        if (originals[standard] >= 0) {
            dup2(originals[standard], standard);
            close(originals[standard]);
        }
    }
    return 0;
}
