/* Other people's programs. */
#include "harness.h"

static void clpeak_has_all_of_its_kernels_timed(void **state)
{
    test_command command = {.arguments = TEST_LIST(test_require_program("clpeak"), "--kernel-latency"),
                            .driver = *state};
    test_capture capture = record_checked(&command);
    test_assert_status(&capture.run, 0);
    test_assert_contains(capture.run.out, "Kernel launch latency");
    assert_int_equal(test_sum_rows(capture.report, "dispatch", "timed"), 20002);
    assert_int_equal(test_json_integer(capture.report, "spans.requested"), 20002);
    assert_int_equal(test_json_integer(capture.report, "spans.excluded"), 0);
}

static void ffmpeg_filters_give_the_same_frames(void **state)
{
    test_command command = {
        .arguments = TEST_LIST(
            test_require_program("ffmpeg"), "-nostdin", "-v", "warning", "-init_hw_device", "opencl=gpu",
            "-filter_hw_device", "gpu", "-f", "lavfi", "-i", "testsrc2=s=160x120:d=1:r=10", "-vf",
            "format=yuv420p,hwupload,avgblur_opencl=3,unsharp_opencl,hwdownload,format=yuv420p", "-f", "framemd5", "-"),
        .driver = *state};
    test_capture capture = record_unchanged(&command);
    assert_int_equal(test_count_matches(capture.run.out, "\n0, "), 10);
    /* Ten frames of three planes. */
    assert_timed(capture.report, "avgblur_horiz", 30);
    assert_timed(capture.report, "avgblur_vert", 30);
    assert_timed(capture.report, "unsharp_local", 30);
    assert_timed(capture.report, "clEnqueueWriteImage", 30);
    assert_timed(capture.report, "clEnqueueReadImage", 30);
    assert_int_equal(test_untimed(capture.report, NULL), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_ON(clpeak_has_all_of_its_kernels_timed, pocl),
        ON_REAL_DRIVERS(ffmpeg_filters_give_the_same_frames),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
