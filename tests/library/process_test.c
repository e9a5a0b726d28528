/* The library in a whole process: variables, exit, fork, a full disk, `gpulap record`, and no library at all. */
#include "library_rig.h"

static const char *probe(void)
{
    return test_build_path("bin/gpulap-test-library-probe");
}

static test_result run_probe(const char *mode, const char *path, int status)
{
    test_result result =
        test_run(TEST_COMMAND(.arguments = TEST_LIST(probe(), mode, path), .ignores_leaks = strcmp(mode, "fork") == 0));
    test_assert_status(&result, status);
    return result;
}

static test_result run_with(const char *output, const char *variable, int status)
{
    test_result result =
        test_run(TEST_COMMAND(.arguments = TEST_LIST(probe(), "plain"),
                              .environment = TEST_LIST(test_format("GPULAP_OUTPUT=%s", output), variable)));
    test_assert_status(&result, status);
    return result;
}

static int64_t frames_with(const char *variable)
{
    const char *path = test_scratch_path("my run.gpulap");
    assert_string_equal(run_with(test_format(" %s \r", path), variable, 0).err, "");
    test_rig *rig = library_read(path);
    assert_int_equal(test_untimed(rig->report, NULL), 0);
    return rig_total(rig, "frames");
}

static void variables_work_as_people_type_and_save_them(void **state)
{
    (void)state;
    assert_int_equal(frames_with(NULL), 10);
    assert_int_equal(frames_with("GPULAP_FRAME_LIMIT= 4 \r"), 4);
    assert_int_equal(frames_with("GPULAP_FRAME_LIMIT=\357\273\2774\r"), 4);
    assert_int_equal(frames_with("GPULAP_FRAME_MARK=\357\273\277step\r"), 5);
    assert_int_equal(frames_with("GPULAP_FRAME_LIMIT=0"), 10);
    assert_int_equal(frames_with("GPULAP_FRAME_LIMIT=\r"), 10);
    assert_int_equal(frames_with("GPULAP_FRAME_MARK= STEP\r"), 5);
    assert_int_equal(frames_with("GPULAP_FRAME_MARK=\r"), 10);
    assert_int_equal(frames_with("GPULAP_BUDGET_BYTES=1.5 mib\r"), 10);
    assert_int_equal(frames_with("GPULAP_BUDGET_BYTES=20MB"), 10);
}

static void blank_output_starts_no_session(void **state)
{
    (void)state;
    assert_string_equal(run_with(" \r", "GPULAP_FRAME_LIMIT=many", 0).err, "");
}

static void bad_variable_is_named_and_the_earlier_capture_stays(void **state)
{
    (void)state;
    const char *path = test_scratch_path("run.gpulap");
    test_write_file(path, "earlier", 7);
    const char *const bad[][2] = {
        {"GPULAP_FRAME_LIMIT", "ten"},
        {"GPULAP_FRAME_LIMIT", "-1"},
        {"GPULAP_FRAME_LIMIT", "2.5"},
        {"GPULAP_FRAME_LIMIT", "1 000"},
        {"GPULAP_FRAME_LIMIT", "99999999999999999999"},
        {"GPULAP_BUDGET_BYTES", "5 parsecs"},
        {"GPULAP_BUDGET_BYTES", "M"},
        {"GPULAP_BUDGET_BYTES", "0.1"},
    };
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        const char *message =
            run_with(path, test_format("%s=%s", bad[i][0], bad[i][1]), GPULAP_ERROR_INVALID_ARGUMENT).err;
        test_assert_contains(message, bad[i][0]);
        test_assert_contains(message, test_format("'%s'", bad[i][1]));
    }
    assert_string_equal(test_read_file(path, NULL), "earlier");
    test_assert_contains(run_with(test_scratch_path("absent/run"), NULL, GPULAP_ERROR_IO).err, "No such file");
}

static void exit_without_a_stop_drains_and_ends_the_capture(void **state)
{
    (void)state;
    const char *path = test_scratch_path("run.gpulap");
    run_probe("exit", path, 0);
    test_rig *rig = library_read(path);
    assert_true(test_json_boolean(rig->report, "complete"));
    assert_int_equal(rig_count(rig, "work", GPULAP_TIMED), 10);
}

static void forked_child_leaves_the_capture_and_the_driver_alone(void **state)
{
    (void)state;
    const char *path = test_scratch_path("run.gpulap");
    run_probe("fork", path, 0);
    test_rig *rig = library_read(path);
    assert_int_equal(rig_total(rig, "spans.requested"), 20);
    assert_int_equal(rig_count(rig, "work", GPULAP_TIMED), 20);
}

static void full_disk_stops_the_session_says_so_once_and_leaves_a_capture_that_opens(void **state)
{
    (void)state;
    const char *path = test_scratch_path("run.gpulap");
    const char *message = run_probe("fill", path, GPULAP_ERROR_IO).err;
    assert_int_equal(test_count_matches(message, test_format("cannot write %s: File too large", path)), 1);
    json_t *report = test_report(path, NULL);
    assert_false(test_json_boolean(report, "complete"));
    test_assert_accounted(report);
}

static void misuse_is_printed_a_few_times_and_as_plain_text(void **state)
{
    (void)state;
    const char *message = run_probe("misuse", test_scratch_path("run.gpulap"), 0).err;
    assert_int_equal(test_count_matches(message, "gpulap: scope \"red"), 10);
    assert_int_equal(test_count_matches(message, "no more misuse"), 1);
    test_assert_lacks(message, "\033");
}

static void session_lands_once_in_the_capture_of_gpulap_record(void **state)
{
    (void)state;
    const char *own_path = test_scratch_path("own.gpulap");
    const char *const paths[] = {own_path, NULL};
    for (size_t i = 0; i < 2; i++) {
        test_capture capture = test_record(TEST_COMMAND(.arguments = TEST_LIST(probe(), "plain", paths[i])), NULL);
        test_assert_status(&capture.run, 0);
        test_rig *rig = library_read(capture.path);
        assert_true(test_json_boolean(rig->report, "complete"));
        assert_int_equal(rig_total(rig, "spans.requested"), 10);
        assert_int_equal(rig_total(rig, "frames"), 10);
        assert_false(test_file_exists(test_format("%s.prev", capture.path)));
    }
    assert_int_equal(rig_count(library_read(own_path), "work", GPULAP_TIMED), 10);
}

static void assert_does_nothing(const char *program, const char *variable)
{
    test_result result =
        test_run(TEST_COMMAND(.arguments = TEST_LIST(test_build_path(program)), .environment = TEST_LIST(variable)));
    test_assert_status(&result, 0);
}

static void null_session_does_nothing_and_allocates_nothing(void **state)
{
    (void)state;
    assert_does_nothing("bin/gpulap-test-library-off", "GPULAP_OUTPUT");
}

static void disabled_program_needs_no_library_and_writes_no_file(void **state)
{
    (void)state;
    const char *path = test_scratch_path("run.gpulap");
    assert_does_nothing("bin/gpulap-test-library-disabled", test_format("GPULAP_OUTPUT=%s", path));
    assert_false(test_file_exists(path));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(variables_work_as_people_type_and_save_them),
        cmocka_unit_test(blank_output_starts_no_session),
        cmocka_unit_test(bad_variable_is_named_and_the_earlier_capture_stays),
        cmocka_unit_test(exit_without_a_stop_drains_and_ends_the_capture),
        cmocka_unit_test(forked_child_leaves_the_capture_and_the_driver_alone),
        cmocka_unit_test(full_disk_stops_the_session_says_so_once_and_leaves_a_capture_that_opens),
        cmocka_unit_test(misuse_is_printed_a_few_times_and_as_plain_text),
        cmocka_unit_test(session_lands_once_in_the_capture_of_gpulap_record),
        cmocka_unit_test(null_session_does_nothing_and_allocates_nothing),
        cmocka_unit_test(disabled_program_needs_no_library_and_writes_no_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
