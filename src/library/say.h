/* Messages from inside someone else's program. */
#ifndef GPULAP_LIBRARY_SAY_H
#define GPULAP_LIBRARY_SAY_H

enum {
    GPULAP_MAX_MESSAGE_BYTES = 6144 /* a path or a name, and the words around it */
};

/* Prints "gpulap: MESSAGE" and a newline on stderr, in one write. Control characters are escaped, so users' text can go
 * in as it is. */
void gpulap_say(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
