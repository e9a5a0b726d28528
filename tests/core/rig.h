/* A session on the simulated device, pumped by the test, and its capture read back. */
#ifndef GPULAP_TESTS_RIG_H
#define GPULAP_TESTS_RIG_H

#include "simulated_device.h"

#include "support/support.h"

#include <gpulap/reader.h>

#include <stdio.h>

#define US 1000LL
#define MS (1000 * US)
#define SECOND (1000 * MS)

/* A span as the reader gave it. Its pointers are cleared. */
typedef struct rig_span {
    const char *path; /* "post/blur" */
    gpulap_span is;
} rig_span;

typedef struct test_rig {
    simulated_device *device;
    gpulap_session *session;
    const char *path;
    FILE *file;
    bool is_disk_full;
    uint32_t refused_writes;

    /* After rig_close */
    gpulap_status end_status;
    rig_span *spans;
    size_t span_count;
    json_t *report;
} test_rig;

/* `desc` may be NULL. The rig lasts until the test program exits. */
test_rig *rig_open(const simulated_device_desc *desc);
test_rig *rig_open_with_backlog(const simulated_device_desc *desc, size_t backlog_bytes);
/* Fills in where the capture goes, the stream and the time. */
test_rig *rig_open_with(const simulated_device_desc *desc, gpulap_core_desc core);

/* Lets time pass, then pumps once. Returns whether a batch is in flight. */
bool rig_pump_after(test_rig *rig, int64_t duration_ns);
/* Pumps each millisecond until nothing is in flight. */
void rig_drain(test_rig *rig);

/* A command buffer with one timed dispatch. */
simulated_commands *rig_commands(test_rig *rig, const char *name, int64_t duration_ns);
/* Submits and frees the commands, and drains. */
simulated_execution rig_run(test_rig *rig, simulated_commands *commands);
simulated_execution rig_run_dispatch(test_rig *rig, const char *name, int64_t duration_ns);
void rig_begin_queue_label(test_rig *rig, const char *name);
void rig_end_queue_label(test_rig *rig);

/* Ends the session as it is, destroys the device, and reads the capture. Unless a write failed, the capture must
 * pass `gpulap check`. */
void rig_close(test_rig *rig);
/* The reading and the check alone. */
void rig_read(test_rig *rig);

/* The span with this path that comes after `index` others. Fails if there is none. */
const gpulap_span *rig_find(const test_rig *rig, const char *path, size_t index);
size_t rig_count(const test_rig *rig, const char *path, gpulap_timing timing);
/* Of the first span with this path, which must be timed. */
int64_t rig_duration_ns(const test_rig *rig, const char *path);

/* From the report. Each fails if what it names is absent. */
int64_t rig_total(const test_rig *rig, const char *field);
int64_t rig_figure(const test_rig *rig, const char *path, const char *field);
bool rig_is_null(const test_rig *rig, const char *path, const char *field);
bool rig_has_flag(const test_rig *rig, const char *path, const char *flag);
const char *rig_finding(const test_rig *rig, const char *id);

#define assert_timing(rig, path, expected)                                                                             \
    assert_string_equal(gpulap_timing_name(rig_find(rig, path, 0)->timing), expected)
#define assert_near(value, expected, tolerance)                                                                        \
    assert_in_range(value, (expected) - (tolerance), (expected) + (tolerance))

#endif
