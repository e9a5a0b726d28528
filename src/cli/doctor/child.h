/* Runs the probe in a process of its own, so that a driver that crashes or hangs is only a result. */
#ifndef GPULAP_CLI_DOCTOR_CHILD_H
#define GPULAP_CLI_DOCTOR_CHILD_H

#include "doctor/protocol.h"

#include <string.h>

/* Which probe, on which device. */
typedef struct gpulap_doctor_target {
    const char *probe_path;
    int64_t limit_ns;
    const char *api;
    const char *index;
} gpulap_doctor_target;

/* `arguments` runs the probe, directly or under gpulap record. Returns all that it reported as one new object, with
 * "error" if it did not end well, and "messages" for what gpulap said on stderr. A blocked SIGINT or SIGTERM
 * ends the child at once. */
json_t *gpulap_doctor_run(const gpulap_doctor_target *target, const char *const *arguments);

/* "" if the object has no such string. */
static inline const char *gpulap_doctor_string(const json_t *object, const char *key)
{
    const char *string = json_string_value(json_object_get(object, key));
    return string ? string : "";
}

static inline double gpulap_doctor_number(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static inline bool gpulap_doctor_is(const json_t *object, const char *verdict)
{
    return strcmp(gpulap_doctor_string(object, "verdict"), verdict) == 0;
}

#endif
