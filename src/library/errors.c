/* Tells the program of misuse and failures, also when there is no memory. */
#include "library/library.h"
#include "library/say.h"

#include <stdarg.h>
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
    gpulap_say("%s%s", message, is_last ? "; no more misuse will be printed" : "");
}

gpulap_status gpulap_library_report(gpulap_library *library, gpulap_status status, const char *format, ...)
{
    char message[GPULAP_MAX_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    gpulap_library_on_error(library, status, message);
    return status;
}

gpulap_status gpulap_session_report_call(gpulap_session *session, gpulap_status status, const char *message)
{
    gpulap_library_on_error(gpulap_library_of(session), status, message);
    return status;
}
