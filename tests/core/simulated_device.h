/* A GPU that exists to go wrong in known ways. It plugs into a session through backend.h alone.
 *
 * Any thread may call these, except where noted, with backend.h's own rules: commands belong to one thread until
 * they are first submitted or included, and a queue takes one submit at a time. Nothing blocks on simulated work.
 * The device notes what would harm a real one, such as a slot that is handed out while it is live, and
 * simulated_device_destroy then fails the test. */
#ifndef GPULAP_TESTS_SIMULATED_DEVICE_H
#define GPULAP_TESTS_SIMULATED_DEVICE_H

#include <gpulap/backend.h>

#define SIMULATED_MAX_QUEUES 8

typedef struct simulated_device simulated_device;
typedef struct simulated_commands simulated_commands;

/* All zero is a sound device with one queue, a 64-bit counter of nanoseconds, and no calibration. */
typedef struct simulated_device_desc {
    /* The host's clock, for a session that reads a real one. By default time moves only by simulated_advance. */
    int64_t (*now_ns)(void);
    uint32_t queue_count;

    double period_ns;
    bool hides_period;
    uint32_t valid_bits;
    uint64_t first_ticks; /* the counter when the device is created */
    uint64_t step_ticks;  /* the counter moves in multiples of this */
    double clock_rate;    /* device time over host time */

    bool calibrates;
    int64_t calibration_offset_ns; /* added to the host time that a calibration reports */
    double calibration_drift;      /* and so is this share of the device's age */

    uint32_t page_slots;
    uint32_t max_slots;

    /* No stamps inside passes. A stamp on the encoder waits for only 60% of the pass before it, and reads 0 if it
     * ends a scope and follows no work. A pass without work leaves its slots as they were. */
    bool is_metal_like;
} simulated_device_desc;
#define SIMULATED_DEVICE(...) (&(simulated_device_desc){__VA_ARGS__})

/* `desc` may be NULL. */
simulated_device *simulated_device_create(const simulated_device_desc *desc);
/* Registers the device and its queues with a session, which must be destroyed before the device is. */
void simulated_device_attach(simulated_device *device, gpulap_session *session);
/* Pump only. Does what a back end does when the program destroys its device. */
void simulated_close(simulated_device *device);
/* On the test's thread. Fails the test if the device was misused, or still has pages, commands or batches. */
void simulated_device_destroy(simulated_device *device);

gpulap_device *simulated_handle(const simulated_device *device);
gpulap_queue *simulated_queue(const simulated_device *device, uint32_t index);
/* The site that commands use for this name. */
const gpulap_site *simulated_site(const simulated_device *device, gpulap_kind kind, const char *name);

int64_t simulated_now(const simulated_device *device);
uint64_t simulated_counter(simulated_device *device);
void simulated_advance(simulated_device *device, int64_t duration_ns);

/* Faults that begin now */

void simulated_refuse_pages(simulated_device *device, bool refuses);
/* The counter reads `ticks` from when the work submitted so far has ended. */
void simulated_reset_counter(simulated_device *device, uint64_t ticks);
/* Batches that have not ended by now report a lost device. */
void simulated_lose_device(simulated_device *device);

typedef struct simulated_counts {
    uint32_t pages; /* created */
    uint32_t page_requests;
    uint64_t slots_read;
    uint64_t batches_run;
    uint64_t batches_held; /* by the core: submitted and not yet released */
} simulated_counts;
simulated_counts simulated_count(simulated_device *device);

/* Command buffers */

/* What is wrong with one stamp. */
typedef struct simulated_fault {
    bool is_unwritten; /* the slot keeps its old value */
    bool is_fixed;     /* it reads `ticks` */
    uint64_t ticks;
    int64_t shift_ns; /* it is taken this much later than it should be */
} simulated_fault;
#define SIMULATED_SOUND ((simulated_fault){0})
#define SIMULATED_UNWRITTEN ((simulated_fault){.is_unwritten = true})
#define SIMULATED_READS(value) ((simulated_fault){.is_fixed = true, .ticks = (value)})
#define SIMULATED_SHIFTED(duration_ns) ((simulated_fault){.shift_ns = (duration_ns)})

simulated_commands *simulated_commands_create(simulated_device *device);
/* May be called while the commands are in flight or included. */
void simulated_commands_free(simulated_commands *commands);
/* For the calls of backend.h that need nothing of the device. */
gpulap_recording *simulated_recording(const simulated_commands *commands);

gpulap_stamp simulated_stamp(simulated_commands *commands, simulated_fault fault);
void simulated_drop_stamps(simulated_commands *commands, gpulap_timing reason);
/* One dispatch of one workgroup, without stamps of its own. */
void simulated_work(simulated_commands *commands, const char *name, int64_t duration_ns);
/* The same as a group of one, between two stamps. */
void simulated_dispatch(simulated_commands *commands, const char *name, int64_t duration_ns);
void simulated_faulty_dispatch(simulated_commands *commands, const char *name, int64_t duration_ns,
                               simulated_fault begin, simulated_fault end);

void simulated_begin_group(simulated_commands *commands);
void simulated_end_group(simulated_commands *commands);
void simulated_begin_pass(simulated_commands *commands, const char *name);
void simulated_end_pass(simulated_commands *commands);
/* A scope has stamps of its own, and a label has none. */
void simulated_begin_scope(simulated_commands *commands, const char *name);
void simulated_end_scope(simulated_commands *commands);
void simulated_begin_label(simulated_commands *commands, const char *name);
void simulated_end_label(simulated_commands *commands);

/* The user's scopes. A derived one has no stamps, and takes its time from the spans in it. */
gpulap_scope simulated_begin(simulated_commands *commands, const gpulap_scope_desc *desc);
gpulap_scope simulated_begin_derived(simulated_commands *commands, const gpulap_scope_desc *desc);
gpulap_scope simulated_begin_user_pass(simulated_commands *commands, const gpulap_scope_desc *desc);
/* Ends any of the three. */
gpulap_status simulated_end(simulated_commands *commands, gpulap_scope scope);
/* One dispatch of one workgroup in a user's pass. `site` may be NULL. */
void simulated_pass_work(simulated_commands *commands, const gpulap_site *site, int64_t duration_ns);
void simulated_tag(simulated_commands *commands, const char *name);

void simulated_include(simulated_commands *commands, simulated_commands *inner);
/* `inner` must have no stamps. */
void simulated_include_between(simulated_commands *commands, simulated_commands *inner, const char *name);

/* Submitting */

#define SIMULATED_MAX_PARTS 4

typedef struct simulated_batch_desc {
    simulated_commands *parts[SIMULATED_MAX_PARTS];
    gpulap_timing timings[SIMULATED_MAX_PARTS]; /* why a part runs without its stamps */
    uint32_t queue;
    int64_t wait_ns; /* for a semaphore, before it starts */
    int64_t late_ns; /* from its end until the host can see that */
    bool never_ends;
    bool plans; /* asks the window first, and runs without stamps if it is skipped */
} simulated_batch_desc;
#define SIMULATED_BATCH(...) (&(simulated_batch_desc){__VA_ARGS__})

/* What really happened, on the host's clock. */
typedef struct simulated_execution {
    gpulap_status status; /* of gpulap_queue_submit; the work runs whatever it is */
    int64_t submit_ns;
    int64_t start_ns;
    int64_t end_ns;
} simulated_execution;

simulated_execution simulated_submit_batch(simulated_device *device, const simulated_batch_desc *desc);
/* Submits the commands alone to the first queue, and frees them. */
simulated_execution simulated_submit(simulated_commands *commands);

#endif
