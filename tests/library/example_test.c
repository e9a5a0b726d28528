/* The worked example of a back end. */
#include "library_rig.h"

static void custom_backend_times_every_scope_on_a_counter_that_wraps(void **state)
{
    (void)state;
    const char *path = test_scratch_path("toy.gpulap");
    test_result result =
        test_run(TEST_COMMAND(.arguments = TEST_LIST(test_build_path("bin/gpulap-example-custom-backend"), path)));
    test_assert_status(&result, 0);
    assert_string_equal(result.err, "");
    test_assert_contains(result.out, "Frame 30:");
    test_assert_contains(result.out, "6 of 6 spans timed");
    test_rig *rig = library_read(path);
    assert_int_equal(rig_total(rig, "spans.requested"), 30 * 6);
    assert_int_equal(rig_count(rig, "post/blur", GPULAP_TIMED), 30 * 4);
    assert_in_range(rig_figure(rig, "post/blur", "total_ns"), 30 * 4 * US, rig_figure(rig, "post", "total_ns"));
    assert_true(rig_find(rig, "simulate", 0)->start_ns < rig_find(rig, "post", 29)->start_ns);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(custom_backend_times_every_scope_on_a_counter_that_wraps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
