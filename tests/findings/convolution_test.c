/* What `gpulap record` alone says of the WebGPU convolution, whose work both the library and the layer see. */
#include "support/support.h"

#include <string.h>

#ifdef GPULAP_TEST_GPU
#define IMAGE_SIZE "4000x1000"
#else
#define IMAGE_SIZE "256x16"
#endif

static test_capture record(void **state, const char *workgroup_size)
{
    const char *program = test_build_path("bin/webgpu-convolution");
    if (!test_file_exists(program)) {
        test_missing("wgpu-native");
    }
    test_capture capture = test_record(
        TEST_COMMAND(.arguments = TEST_LIST(program, "--size", IMAGE_SIZE, "--workgroup-size", workgroup_size),
                     .driver = *state, .ignores_leaks = true),
        NULL);
    test_assert_status(&capture.run, 0);
    return capture;
}

static void size_of_1_is_named_once(void **state)
{
    test_capture capture = record(state, "1");
    assert_int_equal(test_count_matches(capture.run.err, "has a workgroup size of 1,"), 1);
    const char *message = test_json_string(test_find_finding(capture.report, "small_workgroup"), "message");
    test_assert_contains(message, "convolution");
    test_assert_contains(message, "Try a workgroup size of 64");
}

static void size_of_64_gets_no_advice(void **state)
{
    test_capture capture = record(state, "64");
    assert_null(test_find_finding(capture.report, "small_workgroup"));
    assert_null(test_find_finding(capture.report, "small_grid"));
    assert_null(test_find_finding(capture.report, "tiny_dispatches"));
    assert_null(test_find_finding(capture.report, "waits_for_cpu"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_ON_EACH_DRIVER(size_of_1_is_named_once),
        TEST_ON_EACH_DRIVER(size_of_64_gets_no_advice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
