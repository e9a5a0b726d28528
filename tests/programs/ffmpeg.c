/* ffmpeg's Vulkan filters: uploads, compute and downloads, ordered by timeline semaphores. */
#include "compare.h"

#include <string.h>

enum {
    FRAMES = 10
};

/* Prints a checksum of each filtered frame. Only the distribution's lavapipe has what its ffmpeg needs. */
static test_command ffmpeg(void)
{
    const char *const *arguments = TEST_LIST(
        test_require_program("ffmpeg"), "-nostdin", "-v", "warning", "-init_hw_device", "vulkan=gpu",
        "-filter_hw_device", "gpu", "-f", "lavfi", "-i", test_format("testsrc2=s=160x120:d=1:r=%d", FRAMES), "-vf",
        "format=yuv420p,hwupload,gblur_vulkan,hflip_vulkan,hwdownload,format=yuv420p", "-f", "framemd5", "-");
    return (test_command){.arguments = test_join(arguments, NULL), .driver = &test_system_lavapipe};
}

static void filters_give_the_same_frames_at_every_detail(void **state)
{
    (void)state;
    test_command command = ffmpeg();
    test_result alone = test_run(&command);
    test_assert_status(&alone, 0);
    assert_int_equal(test_count_matches(alone.out, "\n0, "), FRAMES);

    for (const char *const *detail = all_details; *detail; detail++) {
        test_capture capture = record_in_full(&command, *detail);
        assert_string_equal(capture.run.out, alone.out);
        assert_true(test_sum_rows(capture.report, "submit", "timed") >= FRAMES);
        if (strcmp(*detail, "dispatch") == 0) {
            /* Two passes of blur, and a flip. */
            assert_true(test_sum_rows(capture.report, "dispatch", "timed") >= 3 * FRAMES);
        }
    }
}

static void filters_gain_no_validation_message(void **state)
{
    (void)state;
    test_command command = ffmpeg();
    assert_no_new_validation_message(&command);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(filters_give_the_same_frames_at_every_detail),
        cmocka_unit_test(filters_gain_no_validation_message),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
