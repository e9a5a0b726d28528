/* POSIX's calls on text. */
#include "os/windows/win32.h"

#include <fnmatch.h>

int dprintf(int descriptor, const char *format, ...)
{
    char *text = NULL;
    va_list values;
    va_start(values, format);
    int length = vasprintf(&text, format, values);
    va_end(values);
    if (length < 0) {
        return -1;
    }
    /* A console's code page is the program's to choose, so it is passed by. */
    HANDLE file = gpulap_win32_handle_of(descriptor);
    DWORD count = 0;
    wchar_t *wide = GetConsoleMode(file, &count) ? gpulap_win32_widen(text) : NULL;
    bool is_written = wide ? WriteConsoleW(file, wide, (DWORD)wcslen(wide), &count, NULL)
                           : WriteFile(file, text, (DWORD)length, &count, NULL);
    free(wide);
    free(text);
    return is_written ? length : -1;
}

ssize_t getline(char **line, size_t *capacity, FILE *file)
{
    size_t length = 0;
    for (int byte = 0; byte != '\n' && (byte = getc(file)) != EOF;) {
        if (length + 2 > *capacity) {
            char *longer = realloc(*line, 2 * length + 128);
            if (!longer) {
                return -1;
            }
            *line = longer;
            *capacity = 2 * length + 128;
        }
        (*line)[length++] = (char)byte;
        (*line)[length] = '\0';
    }
    return length ? (ssize_t)length : -1;
}

char *stpcpy(char *to, const char *from)
{
    size_t length = strlen(from);
    return (char *)memcpy(to, from, length + 1) + length;
}

char *strndup(const char *text, size_t limit)
{
    size_t length = strnlen(text, limit);
    char *copy = calloc(length + 1, 1);
    return copy ? memcpy(copy, text, length) : NULL;
}

char *strsep(char **rest, const char *separators)
{
    char *first = *rest;
    *rest = first ? strpbrk(first, separators) : NULL;
    if (*rest) {
        *(*rest)++ = '\0';
    }
    return first;
}

#undef strerror
/* msvcrt.dll has no words for the later causes. */
char *gpulap_posix_strerror(int cause)
{
    switch (cause) {
    case EBUSY:
        return "Another program has the file open";
    case ENOTSUP:
        return "Operation not supported";
    case EPROTO:
        return "Protocol error";
    case ETIMEDOUT:
        return "Timed out";
    case EWOULDBLOCK:
        return "Another program has locked the file";
    default:
        return strerror(cause);
    }
}

int fnmatch(const char *pattern, const char *text, int flags)
{
    for (; *pattern != '*'; pattern++, text++) {
        if (!*pattern || !*text) {
            return *pattern || *text;
        }
        bool matches = *pattern == '?' || (flags & FNM_CASEFOLD ? strnicmp(pattern, text, 1) == 0 : *pattern == *text);
        if (*pattern == '[' && strnlen(pattern, 5) == 5 && pattern[2] == '-' && pattern[4] == ']') {
            matches = *text >= pattern[1] && *text <= pattern[3];
            pattern += 4;
        }
        if (!matches) {
            return 1;
        }
    }
    while (fnmatch(pattern + strspn(pattern, "*"), text, flags) != 0) {
        if (!*text++) {
            return 1;
        }
    }
    return 0;
}

int wcwidth(uint32_t code)
{
    /* The blocks that Unicode calls wide: Chinese, Japanese, Korean and emoji. */
    static const uint32_t wide[][2] = {{0x1100, 0x115f},   {0x2e80, 0xa4cf},   {0xac00, 0xd7a3},  {0xf900, 0xfaff},
                                       {0xfe30, 0xfe6f},   {0xff01, 0xff60},   {0xffe0, 0xffe6},  {0x1f300, 0x1f64f},
                                       {0x1f680, 0x1f6ff}, {0x1f900, 0x1faff}, {0x20000, 0x3fffd}};
    WORD type = 0;
    if (code >= 0x300 && code <= WCHAR_MAX) {
        GetStringTypeW(CT_CTYPE3, &(wchar_t){(wchar_t)code}, 1, &type);
    }
    if ((type & C3_NONSPACING && !(type & C3_ALPHA)) || (code >= 0x200b && code <= 0x200f)) {
        return 0;
    }
    for (size_t i = 0; i < sizeof wide / sizeof *wide && code >= wide[i][0]; i++) {
        if (code <= wide[i][1]) {
            return 2;
        }
    }
    return 1;
}

uint32_t towlower(uint32_t code)
{
    wchar_t lower = 0;
    bool is_mapped = code <= WCHAR_MAX &&
                     LCMapStringW(LOCALE_INVARIANT, LCMAP_LOWERCASE, &(wchar_t){(wchar_t)code}, 1, &lower, 1) == 1;
    return is_mapped ? lower : code;
}
