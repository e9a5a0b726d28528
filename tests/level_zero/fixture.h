/* A context on the simulated driver, reached through the real loader and its validation layer, and what a session
 * captured on it. A test passes only if it broke no rule of Level Zero, leaked no object and left no error unread. */
#ifndef GPULAP_TESTS_LEVEL_ZERO_FIXTURE_H
#define GPULAP_TESTS_LEVEL_ZERO_FIXTURE_H

#include "driver/control.h"
#include "support/support.h"

#include <gpulap/level_zero.h>
#include <gpulap/reader.h>

#define ZE(call) assert_int_equal(call, ZE_RESULT_SUCCESS)
#define ZE_TEST(test) cmocka_unit_test_setup_teardown(test, fixture_set_up, fixture_tear_down)

/* As on many Intel GPUs. The counter starts above 2^32, so that a kernel's stamps are not its whole value. */
#define ZE_SETTINGS(...)                                                                                               \
    (&(test_ze_settings){                                                                                              \
        .ticks_per_s = 19200000, .global_bits = 36, .kernel_bits = 32, .ticks = 0x540000000, __VA_ARGS__})

typedef struct fixture {
    const test_ze_control *control;
    ze_driver_handle_t driver;
    ze_device_handle_t device;
    ze_context_handle_t context;
    gpulap_ze *recorder;
    gpulap_session *session;
    const char *path;
} fixture;

extern fixture ze;

/* The variables that select the driver and the validation layer. */
const char *const *fixture_environment(void);
/* Runs a program with those, and fails unless it succeeds and breaks no rule. `environment` may be NULL. */
test_result run_on_driver(const char *const *arguments, const char *const *environment);
int fixture_set_up(void **state);
int fixture_tear_down(void **state);

/* Makes the recorder, without a session. `settings` may be NULL. */
void create_recorder(const test_ze_settings *settings, uint32_t max_events);
/* Attaches a new session. `desc` may be NULL. */
void start_session(const gpulap_session_desc *desc);
/* Both. */
void start(const test_ze_settings *settings);
/* Ends a frame, and waits until the session's own thread has all of its results. */
void await_frame(void);
/* The errors that the session has reported since the last call, one a line. */
const char *take_errors(void);

/* These are added to the recorder, and last until `destroy` or the end of the test. */
ze_command_list_handle_t make_immediate_list(bool is_in_order);
ze_command_list_handle_t make_list(bool is_in_order, uint32_t ordinal);
ze_command_queue_handle_t make_queue(uint32_t ordinal);
/* Its group size is 64 x 2 x 1. */
ze_kernel_handle_t make_kernel(const char *name);
/* It takes timestamps. */
ze_event_handle_t make_event(void);
void destroy(void *handle);

/* A kernel that takes so long. `wait` may be NULL. */
void launch_with(ze_command_list_handle_t list, ze_kernel_handle_t kernel, uint32_t duration_us,
                 ze_event_handle_t signal, ze_event_handle_t wait);
void launch(ze_command_list_handle_t list, ze_kernel_handle_t kernel, uint32_t duration_us);
void execute(ze_command_queue_handle_t queue, ze_command_list_handle_t list);
void await_queue(ze_command_queue_handle_t queue);
void await_list(ze_command_list_handle_t immediate);

typedef struct span {
    gpulap_span is; /* but for its pointers */
    gpulap_workload workload;
    gpulap_site_info site;
    const char *path; /* "outer/inner" */
} span;

typedef struct capture {
    span *spans;
    size_t span_count;
    const char *notes; /* their ids */
    double period_ns;
    uint32_t valid_bits;
    gpulap_clock_source clock_source;
    json_t *report;
} capture;

/* Stops and destroys the session, which stays attached. Fails unless the capture passes `gpulap check`. */
capture finish_session(void);
/* Fails if there is no such span. */
const span *nth_span(const capture *from, const char *path, size_t index);
size_t count_spans(const capture *from, const char *path, gpulap_timing timing);
/* Timed to within two ticks, with no flag of doubt, and not before its submit. */
void assert_lasts(const span *timed, int64_t duration_ns);
/* So many timed spans, each of which lasts so long. */
void assert_all_last(const capture *from, const char *path, size_t count, int64_t duration_ns);
void assert_within(const span *inner, const span *outer);
void assert_before(const span *first, const span *second);

#endif
