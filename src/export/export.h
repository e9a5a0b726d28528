/* The formats. Each reads its source to the end, in memory that does not grow with the number of spans, and returns
 * false with the cause in the source. The caller flushes `out`, and checks that. */
#ifndef GPULAP_EXPORT_EXPORT_H
#define GPULAP_EXPORT_EXPORT_H

#include "export/source.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

bool gpulap_export_perfetto(gpulap_source *source, FILE *out);
bool gpulap_export_chrome(gpulap_source *source, FILE *out);
bool gpulap_export_csv(gpulap_source *source, FILE *out);
/* The file must be empty. */
bool gpulap_export_sqlite(gpulap_source *source, const char *path);

/* Whether all that was written so far got through. */
static inline bool gpulap_export_check(gpulap_source *source, FILE *out)
{
    return !ferror(out) || gpulap_source_fail(source, strerror(errno));
}

#endif
