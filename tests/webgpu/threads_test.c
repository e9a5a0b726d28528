#include "fixture.h"

static void eight_threads_record_and_submit_while_frames_end(void **state)
{
    for (const char *const *resolve = TEST_LIST("at-once", "late"); *resolve; resolve++) {
        test_capture capture = PLAY(state, "threads", "holds", *resolve);
        test_assert_lacks(capture.run.out, "error");
        assert_spans(capture.report, "job", 8 * 50, NULL);
        assert_spans(capture.report, "job/pass", 8 * 50, NULL);
        assert_spans(capture.report, "job/pass/step", 8 * 50 * 10, NULL);
    }
}

/* With a hold of 1 ms, frames end with encoders overdue whose threads then go on with them. */
static void encoders_can_be_given_up_while_their_threads_use_them(void **state)
{
    test_capture capture = PLAY(state, "threads", "hasty");
    test_assert_contains(capture.run.out, "error: scope \"job\"");
    assert_int_equal(row_integer(capture.report, "job", "count"), 8 * 50);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_ON_ONE_DRIVER(eight_threads_record_and_submit_while_frames_end),
        TEST_ON_ONE_DRIVER(encoders_can_be_given_up_while_their_threads_use_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
