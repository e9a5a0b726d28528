/* POSIX's calls on the environment and on libraries. */
#include "os/windows/win32.h"

#include <dlfcn.h>

typedef struct kept_value {
    struct kept_value *next;
    char text[];
} kept_value;

/* Callers do not free a value, so each distinct one is kept for good. */
static char *keep(const char *text)
{
    static SRWLOCK lock = SRWLOCK_INIT;
    static kept_value *values;
    AcquireSRWLockExclusive(&lock);
    kept_value *value = values;
    while (value && strcmp(value->text, text) != 0) {
        value = value->next;
    }
    if (!value && (value = malloc(sizeof *value + strlen(text) + 1))) {
        stpcpy(value->text, text);
        value->next = values;
        values = value;
    }
    ReleaseSRWLockExclusive(&lock);
    return value ? value->text : NULL;
}

char *getenv(const char *name)
{
    wchar_t *wide_name = gpulap_win32_widen(name);
    DWORD count = wide_name ? GetEnvironmentVariableW(wide_name, NULL, 0) : 0;
    wchar_t *wide = count ? calloc(count, sizeof *wide) : NULL;
    char *text = wide && GetEnvironmentVariableW(wide_name, wide, count) < count ? gpulap_win32_narrow(wide) : NULL;
    char *value = text ? keep(text) : NULL;
    free(text);
    free(wide);
    free(wide_name);
    return value;
}

static int change_variable(const char *name, const char *value)
{
    wchar_t *wide_name = gpulap_win32_widen(name);
    wchar_t *wide = value ? gpulap_win32_widen(value) : NULL;
    bool is_changed = wide_name && (wide || !value) && SetEnvironmentVariableW(wide_name, wide);
    int result = is_changed ? 0 : gpulap_win32_fail();
    free(wide);
    free(wide_name);
    return result;
}

int setenv(const char *name, const char *value, int overwrites)
{
    return overwrites || !getenv(name) ? change_variable(name, value) : 0;
}

int unsetenv(const char *name)
{
    return getenv(name) ? change_variable(name, NULL) : 0;
}

static _Thread_local char load_error[256];

void *dlopen(const char *name, int flags)
{
    wchar_t *wide = gpulap_win32_widen(name);
    HMODULE library = NULL;
    if (wide && !GetModuleHandleExW(0, wide, &library) && !(flags & RTLD_NOLOAD)) {
        /* Not from the working folder, where anyone's file may lie. */
        library = LoadLibraryExW(wide, NULL, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
    }
    if (!library) {
        DWORD error = GetLastError();
        snprintf(load_error, sizeof load_error, error == ERROR_MOD_NOT_FOUND ? "%s was not found" : "%s: error %lu",
                 name, error);
    }
    free(wide);
    return library;
}

void *dlsym(void *library, const char *name)
{
    return (void *)(uintptr_t)GetProcAddress(library, name);
}

int dlclose(void *library)
{
    return FreeLibrary(library) ? 0 : -1;
}

const char *dlerror(void)
{
    return load_error;
}
