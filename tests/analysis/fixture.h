/* Captures made span by span through the real writer. */
#ifndef GPULAP_TESTS_ANALYSIS_FIXTURE_H
#define GPULAP_TESTS_ANALYSIS_FIXTURE_H

#include "capture/writer.h"
#include "os/os.h"
#include "support/support.h"

#define FIXTURE_QUEUES 2

/* One stream. Its queues start with ticks of 1 ns that equal host time; change any field before the first span. */
typedef struct fixture {
    const char *file_path;
    gpulap_stream_info stream;
    gpulap_device_info device;
    gpulap_queue_info queues[FIXTURE_QUEUES];
    gpulap_os_file *file;
    gpulap_writer *writer;
    uint32_t path_count;
    uint64_t next_ticks; /* the latest end so far */
} fixture;

/* Adds a stream to the capture at `file_path`, or to a new one if that is NULL. */
fixture *fixture_open(const char *file_path);
/* The same, in a process that all such streams share. */
fixture *fixture_open_as(const char *file_path, const char *producer, const char *api);
/* A new capture that, like a ring's, lacks what is written while it is set to drop. */
fixture *fixture_open_ring(void);
void fixture_set_dropping(fixture *capture, bool drops, int64_t now_ns);
/* Makes the second queue a thread of the host. */
const gpulap_queue_info *fixture_thread(fixture *capture);
/* Both return the capture's path. An abandoned stream never ends, as if its process was killed. */
const char *fixture_end(fixture *capture);
const char *fixture_abandon(fixture *capture);

const gpulap_path_info *fixture_site(fixture *capture, const gpulap_path_info *parent, gpulap_site_info site);
#define SITE(...) ((gpulap_site_info){__VA_ARGS__})
/* A site that the user named. */
const gpulap_path_info *fixture_path(fixture *capture, const gpulap_path_info *parent, gpulap_kind kind,
                                     const char *name);

/* Fills in the first queue, the current frame and an empty workload where the span has none, and counts it. */
void fixture_span(fixture *capture, gpulap_span span);
#define SPAN(span_path, begin, end, ...)                                                                               \
    ((gpulap_span){.path = (span_path), .begin_ticks = (begin), .end_ticks = (end), __VA_ARGS__})
#define PLAIN .flags = 0
/* A span that begins where the latest one ended. */
void fixture_run(fixture *capture, const gpulap_path_info *path, uint64_t duration_ticks);
void fixture_frame(fixture *capture, int64_t host_ns);

/* Runs `gpulap ARGUMENTS...` with COLUMNS set. */
test_result fixture_gpulap(int columns, const char *const *arguments);
/* The text report, which must succeed. `options` may be NULL. */
const char *fixture_text(const char *file_path, int columns, const char *const *options);

/* The names of a report's rows, in order, with a space between them. */
const char *fixture_row_names(const json_t *report);
bool fixture_has_flag(const json_t *row, const char *flag);
#define assert_json_equal(value, key, expected) assert_int_equal(test_json_integer(value, key), expected)
#define assert_json_null(value, key) assert_true(json_is_null(test_json_find(value, key)))
/* The message of a finding that must be there. */
const char *fixture_finding(const json_t *report, const char *id);

#endif
