/* Reads numbers as people type them: with white space around, in any letter case, and whatever the program's locale. */
#ifndef GPULAP_CORE_TYPED_H
#define GPULAP_CORE_TYPED_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define GPULAP_BLANKS " \t\r\n"

/* A value that was read from a file may start with the file's byte order mark. */
static inline const char *gpulap_typed_skip_bom(const char *text)
{
    return text && strncmp(text, "\xef\xbb\xbf", 3) == 0 ? text + 3 : text;
}

/* "1000", "1,000" or "1_000" */
bool gpulap_typed_count(const char *text, uint64_t *count);
/* "500000", "20M", "1.5 GiB": each prefix counts in 1,024s. */
bool gpulap_typed_bytes(const char *text, uint64_t *size_bytes);
/* "20ms", "1.5 s", "2min". A bare number is in `bare_unit_ns`, or refused if that is 0. */
bool gpulap_typed_duration(const char *text, int64_t bare_unit_ns, int64_t *duration_ns);
/* "5%" is 0.05. A bare number is refused: it could mean either. */
bool gpulap_typed_percent(const char *text, double *share);

#endif
