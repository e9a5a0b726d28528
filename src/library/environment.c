/* A session from GPULAP_* variables. */
#include "library/library.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char blanks[] = " \t\r\n";

/* NULL if it is unset or blank. */
static const char *read_variable(const char *name)
{
    const char *value = getenv(name);
    return value && value[strspn(value, blanks)] ? value : NULL;
}

/* Takes "", "B", or K, M or G with or without "B" or "iB", which all count in 1,024s. */
static const char *read_unit(const char *text, double *number)
{
    static const char prefixes[] = "kmg";
    const char *prefix = *text ? strchr(prefixes, tolower((unsigned char)*text)) : NULL;
    if (prefix) {
        *number *= (double)(1U << 10 * (prefix - prefixes + 1));
        text += strncasecmp(text + 1, "ib", 2) == 0 ? 2 : 1;
    }
    return text + (tolower((unsigned char)*text) == 'b');
}

/* Not by strtod, which would take the program's own locale. */
static const char *read_decimal(const char *text, double *number)
{
    double scale = 0;
    for (*number = 0; isdigit((unsigned char)*text) || (*text == '.' && scale == 0); text++) {
        if (*text == '.') {
            scale = 1;
        } else {
            *number = *number * 10 + (*text - '0');
            scale *= 10;
        }
    }
    *number /= scale == 0 ? 1 : scale;
    return text;
}

static bool read_limit(const char *name, bool is_size, uint64_t *limit)
{
    const char *value = read_variable(name);
    if (!value) {
        return true;
    }
    const char *digits = value + strspn(value, blanks);
    double number;
    const char *rest = read_decimal(digits, &number);
    rest += strspn(rest, blanks);
    rest = is_size ? read_unit(rest, &number) : rest;
    if (isdigit((unsigned char)*digits) && !rest[strspn(rest, blanks)] && number < 0x1p63) {
        *limit = (uint64_t)number;
        if ((double)*limit == number || (is_size && *limit > 0)) {
            return true;
        }
    }
    gpulap_library_report(NULL, GPULAP_ERROR_INVALID_ARGUMENT,
                          "%s must be %s, not '%s'. The program goes on, unrecorded.", name,
                          is_size ? "a size, such as 500000 or 20M" : "a whole number", value);
    return false;
}

/* Without the blanks around it, such as the CR from a file with CRLF line ends, unless `gpulap record` chose it. */
static char *copy_path(const char *value)
{
    const char *record_path = getenv("GPULAP_RECORD");
    if (record_path && strcmp(value, record_path) == 0) {
        return strdup(value);
    }
    value += strspn(value, blanks);
    size_t length = strlen(value);
    while (strchr(blanks, value[length - 1])) {
        length--;
    }
    return strndup(value, length);
}

gpulap_status gpulap_session_start_from_environment_call(gpulap_session **session)
{
    *session = NULL;
    const char *output = read_variable("GPULAP_OUTPUT");
    gpulap_session_desc desc = GPULAP_SESSION_DESC(.frame_mark = read_variable("GPULAP_FRAME_MARK"));
    if (!output) {
        return GPULAP_OK;
    }
    if (!read_limit("GPULAP_FRAME_LIMIT", false, &desc.frame_limit) ||
        !read_limit("GPULAP_BUDGET_BYTES", true, &desc.budget_bytes)) {
        return GPULAP_ERROR_INVALID_ARGUMENT;
    }
    char *path = copy_path(output);
    desc.path = path;
    gpulap_status status = path ? gpulap_session_start_call(&desc, session) : GPULAP_ERROR_OUT_OF_MEMORY;
    free(path);
    return status;
}
