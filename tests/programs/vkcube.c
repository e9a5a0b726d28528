/* vkcube: a swapchain, and command buffers that are recorded once and submitted every few frames. */
#include "compare.h"

static test_command vkcube(const test_driver *driver, const char *frames)
{
    const char *const *arguments = TEST_LIST(test_require_program("xvfb-run"), "-a", test_require_program("vkcube"),
                                             "--c", frames, "--width", "128", "--height", "128");
    return (test_command){
        .arguments = test_join(arguments, NULL),
        .environment = test_join(TEST_LIST("WAYLAND_DISPLAY"), NULL),
        .driver = driver,
    };
}

static void vkcube_gives_300_frames_with_a_render_pass_each(void **state)
{
    test_command command = vkcube(*state, "300");
    const json_t *report = record_in_full(&command, "pass").report;
    assert_int_equal(test_json_integer(report, "frames"), 300);
    /* It records a pass for each image of the swapchain, and some drivers never hand out them all. */
    assert_int_equal(test_sum_rows(report, "render_pass", "count"), 300 + test_untimed(report, "not_run"));
    assert_int_equal(test_sum_rows(report, "render_pass", "timed"), 300);
}

static void vkcube_gains_no_validation_message(void **state)
{
    test_command command = vkcube(*state, "20");
    assert_no_new_validation_message(&command);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_ON_EACH_DRIVER(vkcube_gives_300_frames_with_a_render_pass_each),
        TEST_ON_EACH_DRIVER(vkcube_gains_no_validation_message),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
