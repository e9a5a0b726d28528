#include "library/say.h"

#include "capture/escape.h"

#include <stdarg.h>
#include <stdio.h>

void gpulap_say(const char *format, ...)
{
    char raw[GPULAP_MAX_MESSAGE_BYTES];
    va_list values;
    va_start(values, format);
    vsnprintf(raw, sizeof raw, format, values);
    va_end(values);
    char escaped[GPULAP_MAX_MESSAGE_BYTES];
    gpulap_escape(escaped, sizeof escaped, raw);
    /* The program's own stream locks may be held by a thread that waits for us, so this goes around them. */
    dprintf(2, "gpulap: %s\n", escaped);
}
