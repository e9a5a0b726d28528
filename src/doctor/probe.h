/* Known work on one device of any API, with the API's own timestamps and none of gpulap's code. A probe is a process
 * for one question, so whatever fails reports that and exits. */
#ifndef GPULAP_DOCTOR_PROBE_H
#define GPULAP_DOCTOR_PROBE_H

#include "doctor/protocol.h"
#include "os/system.h"

#include <stdnoreturn.h>

enum {
    GPULAP_PROBE_MAX_DEVICES = 64,
    GPULAP_PROBE_MAX_JOBS = 256,
    GPULAP_PROBE_MAX_STAMPS = 2 * GPULAP_PROBE_MAX_JOBS + 2
};

/* One submission. */
typedef struct gpulap_probe_batch {
    uint32_t job_count;
    uint32_t rounds[2];     /* of the even and the odd jobs; a job's time is in proportion */
    bool is_timed;          /* a stamp goes first, then two around each job, then one last */
    bool may_overlap;       /* no barrier follows a job */
    bool flushes_at_stamps; /* a barrier follows each stamp */
} gpulap_probe_batch;

static inline uint32_t gpulap_probe_stamp_count(const gpulap_probe_batch *batch)
{
    return batch->is_timed ? 2 * batch->job_count + 2 : 0;
}

typedef struct gpulap_probe_outcome {
    int64_t submit_ns; /* on the host, before the device can have started */
    int64_t done_ns;
    uint64_t ticks[GPULAP_PROBE_MAX_STAMPS];
} gpulap_probe_outcome;

typedef struct gpulap_probe_device {
    double period_ns;
    uint32_t valid_bits; /* 0 if it has no timestamps */
    bool is_software;
    bool is_in_order;              /* jobs never overlap, with barriers or without */
    void (*run_render_pass)(void); /* NULL if it has none; from then on, each timed batch starts with one too */
} gpulap_probe_device;

typedef struct gpulap_probe_api {
    const char *name;
    /* Loads the API, and calls gpulap_probe_add_device for each device. */
    void (*list)(void);
    gpulap_probe_device (*open)(uint32_t index);
    /* Blocks until the batch is done. */
    void (*run)(const gpulap_probe_batch *batch, gpulap_probe_outcome *outcome);
    void (*close)(void);
} gpulap_probe_api;

extern const gpulap_probe_api gpulap_probe_vulkan;
extern const gpulap_probe_api gpulap_probe_opencl;
extern const gpulap_probe_api gpulap_probe_cuda;
extern const gpulap_probe_api gpulap_probe_level_zero;

/* Takes over the value. */
void gpulap_probe_report(const char *key, json_t *value);
/* Names what a crash or a hang from here on would have been in. */
void gpulap_probe_enter(const char *stage);
void gpulap_probe_add_device(const char *name, const char *driver, bool is_software);
/* The API is not on this machine, which is no fault. */
noreturn void gpulap_probe_absent(const char *cause, const char *cure);
noreturn void gpulap_probe_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Success is 0 in every API. */
void gpulap_probe_check(long result, const char *call);
#define PROBE_CHECK(call) gpulap_probe_check((long)(call), #call)

void *gpulap_probe_load(const char *library, const char *cure);
void gpulap_probe_find(void *library, const char *name, void *function_pointer);
/* For a list of functions: its members in a struct, and their look-up into the struct `api` from `library`. */
#define PROBE_MEMBER(name) __typeof__(name) *(name);
#define PROBE_FIND(name) gpulap_probe_find(library, #name, &api.name);

void gpulap_probe_measure(const gpulap_probe_api *api, const gpulap_probe_device *device);
void gpulap_probe_work(const gpulap_probe_api *api, const gpulap_probe_device *device, uint32_t rounds);

#endif
