/* The ring under `gpulap record`, on a real driver. */
#include "support/support.h"

#include <signal.h>

#define GPULAP test_build_path("bin/gpulap")
#define HITCH test_build_path("bin/gpulap-test-hitch")

static void one_slow_frame_among_100000_is_in_the_saved_ring(void **state)
{
    (void)state;
    const char *path = test_scratch_path("run.gpulap");
    test_result result =
        test_run(TEST_COMMAND(.arguments = TEST_LIST(GPULAP, "record", "-o", path, "--frame-mark", "step", "--ring",
                                                     "200ms", "--trigger", "frame>1s", HITCH, "100000", "61803"),
                              .driver = &test_conda_lavapipe, .limit_s = 900));
    test_assert_status(&result, 0);
    json_t *report = test_report(path, NULL);
    test_assert_accounted(report);
    assert_true(test_json_boolean(report, "complete"));
    assert_int_equal(test_json_integer(test_row(report, "step/planted"), "timed"), 1);
    assert_in_range(test_json_integer(test_row(report, "step/usual"), "count"), 100, 60000);
    test_assert_contains(result.err, "in frame 61803");
}

static void ring_is_saved_on_request_and_outlives_a_kill(void **state)
{
    (void)state;
    const char *path = test_scratch_path("run.gpulap");
    test_process process =
        test_start(TEST_COMMAND(.arguments = TEST_LIST(GPULAP, "record", "-o", path, "--ring", "1min", HITCH, "0", "0"),
                                .driver = &test_conda_lavapipe, .ignores_leaks = true));
    test_wait_for_output(&process, "heap");
    assert_int_equal(test_json_integer(test_report(path, NULL), "spans.timed"), 0);

    test_result saved = test_run(TEST_COMMAND(.arguments = TEST_LIST(GPULAP, "save", path)));
    test_assert_status(&saved, 0);
    kill(-process.id, SIGKILL);
    test_wait(&process);
    assert_true(test_json_integer(test_row(test_report(path, NULL), "step/usual"), "timed") >= 999);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_slow_frame_among_100000_is_in_the_saved_ring),
        cmocka_unit_test(ring_is_saved_on_request_and_outlives_a_kill),
    };
#ifdef __SANITIZE_ADDRESS__
    /* It would take minutes, and ring_test has as many frames on the simulated device. */
    cmocka_set_skip_filter("one_slow_frame_among_100000_*");
#endif
    return cmocka_run_group_tests(tests, NULL, NULL);
}
