/* Tells the program of misuse and failures. */
#include "analysis/text.h"
#include "library/library.h"

#include <stdio.h>

enum {
    MAX_PRINTED_ERRORS = 10
};

void gpulap_library_on_error(void *library, gpulap_status status, const char *message)
{
    gpulap_library *own = library;
    if (own && own->desc.on_error) {
        own->desc.on_error(own->desc.user, status, message);
        return;
    }
    bool is_misuse = own && status >= GPULAP_ERROR_UNCLOSED_SCOPE && status <= GPULAP_ERROR_MISSED_RESOLVE;
    if (is_misuse && atomic_load(&own->printed_errors) >= MAX_PRINTED_ERRORS) {
        return;
    }
    bool is_last = is_misuse && atomic_fetch_add(&own->printed_errors, 1) + 1 == MAX_PRINTED_ERRORS;
    gpulap_text text = {0};
    gpulap_text_add_escaped(&text, message);
    /* The program's own stream locks may be held by a thread that waits for us, so this goes around them. */
    dprintf(2, "gpulap: %s%s\n", gpulap_text_string(&text), is_last ? "; no more misuse will be printed" : "");
    gpulap_text_free(&text);
}

gpulap_status gpulap_library_report(gpulap_library *library, gpulap_status status, const char *format, ...)
{
    gpulap_text text = {0};
    va_list arguments;
    va_start(arguments, format);
    gpulap_text_vprintf(&text, format, arguments);
    va_end(arguments);
    gpulap_library_on_error(library, status, text.failed ? gpulap_status_message(status) : gpulap_text_string(&text));
    gpulap_text_free(&text);
    return status;
}

gpulap_status gpulap_session_report_call(gpulap_session *session, gpulap_status status, const char *message)
{
    gpulap_library_on_error(gpulap_library_of(session), status, message);
    return status;
}
