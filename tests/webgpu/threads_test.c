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

int main(void)
{
    const struct CMUnitTest tests[] = {TEST_ON_ONE_DRIVER(eight_threads_record_and_submit_while_frames_end)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
