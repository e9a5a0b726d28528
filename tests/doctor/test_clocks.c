/* The note on GPU clocks that gpulap record writes, over a mock of NVML. */
#include "simulated.h"

/* The doctor's probe serves as a program with GPU work. */
static test_capture record(const char *behaviour, const char *work)
{
    const char *script = test_format("%s 3>/dev/null; until [ -e sampled ]; do sleep 0.05; done; exit 7", work);
    test_capture capture =
        test_record(TEST_COMMAND(.arguments = TEST_LIST("sh", "-c", script, test_build_path("lib/gpulap/probe")),
                                 .environment = simulated_environment(test_format("TEST_NVML=%s", behaviour)),
                                 .ignores_leaks = true),
                    NULL);
    test_assert_status(&capture.run, 7);
    assert_true(test_json_boolean(capture.report, "complete"));
    return capture;
}

static void assert_note(const char *behaviour, const char *message)
{
    test_capture capture = record(behaviour, "\"$0\" cuda work 0 100");
    assert_int_equal(test_count_matches(test_keep(json_dumps(capture.report, 0)), "gpu_clocks"), message != NULL);
    if (message) {
        assert_string_equal(test_json_string(test_find_finding(capture.report, "gpu_clocks"), "message"), message);
    }
}

static void note_has_the_medians_of_the_busy_samples_of_the_gpu_that_did_the_work(void **state)
{
    (void)state;
    assert_note("steady", "Simulated GPU 0: clock 1755 MHz, memory 3201 MHz");
}

static void note_has_the_highest_clock_if_no_sample_was_busy(void **state)
{
    (void)state;
    assert_note("idle", "Simulated GPU 0: clock 2100 MHz, memory 3201 MHz");
}

static void note_names_throttling_and_its_share_of_the_busy_time(void **state)
{
    (void)state;
    assert_note("throttled",
                "Simulated GPU 0: clock 1755 MHz, memory 3201 MHz, throttled by power and heat for 50% of the time");
}

static void nvml_that_fails_or_hangs_costs_only_the_note(void **state)
{
    (void)state;
    assert_note("failing", NULL);
    assert_note("hanging", NULL);
}

static void gpus_that_the_program_did_not_use_get_no_note(void **state)
{
    (void)state;
    test_capture capture = record("throttled", "true");
    assert_null(test_find_finding(capture.report, "gpu_clocks"));
    test_assert_lacks(capture.run.err, "MHz");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(note_has_the_medians_of_the_busy_samples_of_the_gpu_that_did_the_work),
        cmocka_unit_test(note_has_the_highest_clock_if_no_sample_was_busy),
        cmocka_unit_test(note_names_throttling_and_its_share_of_the_busy_time),
        cmocka_unit_test(nvml_that_fails_or_hangs_costs_only_the_note),
        cmocka_unit_test(gpus_that_the_program_did_not_use_get_no_note),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
