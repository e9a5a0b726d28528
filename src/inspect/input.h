/* A capture in memory, and the origin of its times. */
#ifndef GPULAP_INSPECT_INPUT_H
#define GPULAP_INSPECT_INPUT_H

#include "analysis/links.h"
#include "inspect/api.h"

#include <gpulap/reader.h>

typedef struct gpulap_input {
    const uint8_t *bytes;
    size_t size_bytes;
    size_t read_bytes;
    gpulap_reader *reader;
} gpulap_input;

/* Opens a reader at the first byte, in place of any earlier one. The input must then stay where it is. */
gpulap_status gpulap_input_rewind(gpulap_input *input);
/* From 0 to 1. */
double gpulap_input_progress(const gpulap_input *input);
/* Whether a file that starts with these bytes can be opened. */
GPULAP_EXPORT(input_check) gpulap_status gpulap_input_check(const uint8_t *bytes, size_t size_bytes);

/* A span whose own times are missing, or known to be wrong, stands where it was submitted. */
static inline gpulap_interval gpulap_span_shown_ns(const gpulap_span *span)
{
    if (span->timing == GPULAP_TIMED && span->queue && !(span->flags & GPULAP_FLAG_IMPLAUSIBLE)) {
        return gpulap_span_drawn_ns(span);
    }
    return (gpulap_interval){gpulap_span_known_ns(span), gpulap_span_known_ns(span)};
}

/* The start of the earliest stream. */
int64_t gpulap_origin_ns(const gpulap_capture_info *capture);

/* From the origin to the host's clock. It goes in halves, because two times can be twice the limit apart. */
static inline int64_t gpulap_host_ns(int64_t origin_ns, double time_ns)
{
    int64_t half_ns = gpulap_round(time_ns / 2);
    return origin_ns + half_ns + gpulap_round(time_ns - (double)half_ns);
}

#endif
