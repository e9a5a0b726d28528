/* A session from GPULAP_* variables. */
#include "core/options.h"
#include "core/typed.h"
#include "library/library.h"

#include <stdlib.h>
#include <string.h>

static const char blanks[] = GPULAP_BLANKS;

/* NULL if it is unset or blank. */
static const char *read_variable(const char *name)
{
    const char *value = gpulap_typed_skip_bom(getenv(name));
    return value && value[strspn(value, blanks)] ? value : NULL;
}

static bool read_limit(const char *name, bool is_size, uint64_t *limit)
{
    const char *value = read_variable(name);
    if (!value || (is_size ? gpulap_typed_bytes(value, limit) : gpulap_typed_count(value, limit))) {
        return true;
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
    gpulap_rules rules;
    char problem[GPULAP_RULE_PROBLEM_BYTES];
    if (!gpulap_options_read(&rules, NULL, getenv, problem)) {
        return gpulap_library_report(NULL, GPULAP_ERROR_INVALID_ARGUMENT, "%s. The program goes on, unrecorded.",
                                     problem);
    }
    if (!read_limit("GPULAP_FRAME_LIMIT", false, &desc.frame_limit) ||
        !read_limit("GPULAP_BUDGET_BYTES", true, &desc.budget_bytes)) {
        return GPULAP_ERROR_INVALID_ARGUMENT;
    }
    char *path = copy_path(output);
    desc.path = path;
    gpulap_status status =
        path ? gpulap_library_start(&desc, &rules, session)
             : gpulap_library_report(NULL, GPULAP_ERROR_OUT_OF_MEMORY, "cannot start a session: no memory");
    free(path);
    return status;
}
