/* The exports that belong to no capture: memory for JavaScript to fill, and numbers as a report writes them. */
#ifndef GPULAP_INSPECT_PLAIN_H
#define GPULAP_INSPECT_PLAIN_H

#include "inspect/api.h"
#include "json/values.h"

#include <gpulap/words.h>

GPULAP_EXPORT(allocate) void *gpulap_inspect_allocate(size_t size_bytes);
GPULAP_EXPORT(release) void gpulap_inspect_release(void *bytes);

GPULAP_EXPORT(status_text) json_t *gpulap_status_json(gpulap_status status);
/* A negative value is unknown. */
GPULAP_EXPORT(time_text) json_t *gpulap_time_text_json(double time_ns);
GPULAP_EXPORT(share_text) json_t *gpulap_share_text_json(double ratio);
GPULAP_EXPORT(bytes_text) json_t *gpulap_bytes_text_json(double bytes);
GPULAP_EXPORT(count_text) json_t *gpulap_count_text_json(double count);

#endif
