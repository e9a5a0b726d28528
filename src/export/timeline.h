/* Lays a capture out as processes, tracks and strictly nested slices, for a format to write down. */
#ifndef GPULAP_EXPORT_TIMELINE_H
#define GPULAP_EXPORT_TIMELINE_H

#include "export/export.h"
#include "export/fields.h"

/* Times are not negative. Names are anyone's bytes. */
typedef struct gpulap_slice {
    uint32_t process_id;
    uint32_t track;
    const char *name;
    const char *category;
    int64_t start_ns;
    int64_t end_ns;
    bool is_instant;
    uint64_t arrow_out; /* the ids of arrows that start and end here, or 0 */
    uint64_t arrow_in;
    const gpulap_fields *fields; /* may be NULL */
} gpulap_slice;

/* A process or track is declared before its first use. Tracks count from 1, in the order to show them in. A track's
 * slices begin and end in the order of time. */
typedef struct gpulap_timeline_format {
    void (*process)(void *user, uint32_t process_id, const char *name);
    void (*track)(void *user, uint32_t process_id, uint32_t track, const char *name);
    void (*begin)(void *user, const gpulap_slice *slice);
    void (*end)(void *user, uint32_t track, int64_t end_ns); /* not for an instant; may be NULL */
} gpulap_timeline_format;

/* `out` is where the format writes. */
bool gpulap_timeline_write(gpulap_source *source, FILE *out, const gpulap_timeline_format *format, void *user);

#endif
