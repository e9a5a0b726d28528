/* What gpulap check says of sound and of faulty captures. */
#include "fixture.h"

static void assert_check(const char *file, int status, const char *message)
{
    test_result result = fixture_gpulap(80, TEST_LIST("check", file));
    test_assert_status(&result, status);
    test_assert_contains(status == 2 ? result.err : result.out, message);
}

/* A scope around a dispatch, and an untimed span. */
static fixture *sound_capture(void)
{
    fixture *capture = fixture_open(NULL);
    const gpulap_path_info *scope = fixture_path(capture, NULL, GPULAP_KIND_SCOPE, "scope");
    const gpulap_path_info *job = fixture_path(capture, scope, GPULAP_KIND_DISPATCH, "job");
    fixture_span(capture, SPAN(job, 10, 20, .parent_link = 1));
    fixture_span(capture, SPAN(scope, 5, 25, .link = 1));
    fixture_span(capture, SPAN(scope, 0, 0, .timing = GPULAP_UNTIMED_STALE));
    return capture;
}

static const char *with_extra_span(gpulap_span span)
{
    fixture *capture = sound_capture();
    span.path = fixture_path(capture, NULL, GPULAP_KIND_DISPATCH, "extra");
    fixture_span(capture, span);
    return fixture_end(capture);
}

static void sound_capture_passes(void **state)
{
    (void)state;
    assert_check(fixture_end(sound_capture()), 0, "3 requested = 2 timed + 1 untimed");
}

static void stream_that_never_ended_fails(void **state)
{
    (void)state;
    assert_check(fixture_abandon(sound_capture()), 1, "never ended");
}

static void counts_that_do_not_add_up_fail(void **state)
{
    (void)state;
    fixture *capture = sound_capture();
    capture->stream.requested++;
    assert_check(fixture_end(capture), 1, "4 requested is not 2 timed + 1 untimed");
}

static void child_without_its_parent_fails(void **state)
{
    (void)state;
    assert_check(with_extra_span(SPAN(NULL, 30, 40, .parent_link = 3)), 1, "missing or wrong parent");
}

static void start_before_submit_fails_unless_it_is_flagged(void **state)
{
    (void)state;
    assert_check(with_extra_span(SPAN(NULL, 30, 40, .submit_ns = 35)), 1, "does not hold for 1 span");
    assert_check(with_extra_span(SPAN(NULL, 30, 40, .submit_ns = 35, .flags = GPULAP_FLAG_CLOCK_UNALIGNED)), 0,
                 "leaving out 1");
}

static void cut_or_damaged_file_fails_and_still_has_a_report(void **state)
{
    (void)state;
    fixture *capture = sound_capture();
    gpulap_writer_flush(capture->writer, 0);
    const char *file = fixture_end(capture);
    size_t size_bytes = 0;
    char *bytes = test_read_file(file, &size_bytes);

    test_write_file(file, bytes, size_bytes - 1);
    assert_check(file, 1, "truncated");
    json_t *report = test_report(file, NULL);
    assert_json_equal(test_row(report, "job"), "total_ns", 10);
    test_assert_contains(fixture_finding(report, "truncated"), "further losses are unknown");

    bytes[size_bytes / 3] ^= 1;
    test_write_file(file, bytes, size_bytes);
    assert_check(file, 1, "damaged");
    test_assert_contains(fixture_finding(test_report(file, NULL), "damaged"), "further losses are unknown");
}

static void unreadable_file_is_a_usage_error(void **state)
{
    (void)state;
    const char *file = test_scratch_path("notes.txt");
    assert_check(file, 2, "No such file");
    test_write_file(file, "These are notes, and no capture at all.", 39);
    assert_check(file, 2, "not a gpulap capture");
    assert_check(test_scratch_folder(), 2, "Is a directory");
    assert_check(NULL, 2, "needs a capture FILE");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sound_capture_passes),
        cmocka_unit_test(stream_that_never_ended_fails),
        cmocka_unit_test(counts_that_do_not_add_up_fail),
        cmocka_unit_test(child_without_its_parent_fails),
        cmocka_unit_test(start_before_submit_fails_unless_it_is_flagged),
        cmocka_unit_test(cut_or_damaged_file_fails_and_still_has_a_report),
        cmocka_unit_test(unreadable_file_is_a_usage_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
