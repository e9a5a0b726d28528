/* An output file that takes its name only once it is whole, so that a failure leaves an earlier file as it was. */
#ifndef GPULAP_CLI_EXPORT_DRAFT_H
#define GPULAP_CLI_EXPORT_DRAFT_H

#include <stdbool.h>
#include <stdio.h>

typedef struct gpulap_draft {
    const char *name; /* as the user gave it */
    char *final_path;
    char *path; /* NULL for stdout, a pipe or a device, which are written directly */
    FILE *file;
} gpulap_draft;

/* "-" is stdout. Only one may be open at a time. False after a message. */
bool gpulap_draft_open(gpulap_draft *draft, const char *name);
/* Gives it its name if it is whole, and otherwise removes it. Returns whether it was kept; if it was whole and could
 * not be, that is after a message. */
bool gpulap_draft_close(gpulap_draft *draft, bool is_whole);

#endif
