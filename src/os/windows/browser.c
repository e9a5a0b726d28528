#include "os/browser.h"

#include "os/windows/win32.h"

/* Loaded only now, since shell32.dll and all that it needs would slow the start of every command. */
bool gpulap_os_browser_open(const char *absolute_path)
{
    typedef INT_PTR(WINAPI * execute_call)(HWND, LPCWSTR verb, LPCWSTR file, LPCWSTR, LPCWSTR, int show);
    const INT_PTR last_error_code = 32;
    HMODULE shell = LoadLibraryExW(L"shell32.dll", NULL, LOAD_LIBRARY_SEARCH_SYSTEM32);
    execute_call execute = shell ? (execute_call)(void (*)(void))GetProcAddress(shell, "ShellExecuteW") : NULL;
    wchar_t *wide = gpulap_win32_widen(absolute_path);
    bool is_open = execute && wide && execute(NULL, L"open", wide, NULL, NULL, SW_SHOWNORMAL) > last_error_code;
    free(wide);
    return is_open;
}
