/* Every way to make a render pass, and the newer kinds of pipeline. */
#include "harness.h"

#include <string.h>

/* The scenario ran one pass of three draws in the label "scene", and then "after", twice. */
static void assert_scene(const recording *capture)
{
    const char *pass = row_name(only_row(capture, "render_pass"));
    test_assert_contains(pass, "48x32");
    assert_timed(capture, test_format("scene/%s", pass), "render_pass", 2);
    assert_in_sequence(capture, pass);
    assert_amount(capture, pass, GPULAP_AMOUNT_DRAWS, 3);
    assert_amount(capture, pass, GPULAP_AMOUNT_VERTICES, 12);
    assert_amount(capture, pass, GPULAP_AMOUNT_INSTANCES, 4);
    assert_timed(capture, "scene", "scope", 2);
    assert_timed(capture, "after", "dispatch", 2);
}

static void assert_pass_is_timed(void **state, const char *name, const char *variant)
{
    recording capture = RECORD(name, .variant = variant);
    assert_scene(&capture);
    assert_nothing_untimed(&capture);
}

static void assert_pass_and_draws_are_timed(void **state, const char *name, const char *variant)
{
    assert_pass_is_timed(state, name, variant);
    recording capture = RECORD(name, .variant = variant, .detail = "dispatch");
    assert_scene(&capture);
    assert_draws(&capture, "paint", 6);
    assert_string_equal(test_json_string(only_row(&capture, "draw"), "path.1"),
                        row_name(only_row(&capture, "render_pass")));
}

static void multiview_pass_is_timed_once_for_all_views(void **state)
{
    assert_pass_and_draws_are_timed(state, "render_pass", "multiview");
}

static void render_pass2_is_timed_over_all_its_subpasses(void **state)
{
    assert_pass_is_timed(state, "render_pass2", "khr");
    assert_pass_and_draws_are_timed(state, "render_pass2", "multiview");
}

static void subpass_of_secondaries_counts_their_draws(void **state)
{
    assert_pass_and_draws_are_timed(state, "subpass_of_secondaries", "multiview");
}

static void draws_in_simultaneous_secondaries_are_unsupported_in_a_timed_pass(void **state)
{
    assert_pass_is_timed(state, "subpass_of_secondaries", "simultaneous");
    recording capture = RECORD("subpass_of_secondaries", .variant = "simultaneous", .detail = "dispatch");
    assert_scene(&capture);
    assert_timing(&capture, "paint", GPULAP_UNTIMED_UNSUPPORTED, 6);
}

static void dynamic_rendering_is_timed(void **state)
{
    assert_pass_is_timed(state, "dynamic_rendering", "khr");
    assert_pass_and_draws_are_timed(state, "dynamic_rendering", "multiview");
}

static void pass_suspended_within_a_command_buffer_is_one_span(void **state)
{
    assert_pass_is_timed(state, "suspended", "in_one_buffer");
}

static void pass_suspended_across_command_buffers_is_one_span(void **state)
{
    assert_pass_and_draws_are_timed(state, "suspended", "core");
    recording capture = RECORD("suspended", .variant = "khr", .detail = "submit");
    assert_timed(&capture, "submit", "submit", 3);
}

static void draw_count_that_is_in_a_buffer_is_unknown(void **state)
{
    for (const char *const *variant = TEST_LIST("core", "khr"); *variant; variant++) {
        recording capture = RECORD("indirect_count", .variant = *variant);
        assert_timed(&capture, "counted pass", "render_pass", 1);
        assert_amount(&capture, "counted pass", GPULAP_AMOUNT_DRAWS, UNKNOWN_AMOUNT);
        assert_amount(&capture, "counted pass", GPULAP_AMOUNT_VERTICES, UNKNOWN_AMOUNT);
    }
}

static void mesh_draws_carry_their_grid_and_workgroup_size(void **state)
{
    recording capture = RECORD("mesh_shaders", .detail = "dispatch");
    assert_timed(&capture, "mesh pass", "render_pass", 1);
    assert_amount(&capture, "mesh pass", GPULAP_AMOUNT_DRAWS, 2);
    assert_amount(&capture, "mesh pass", GPULAP_AMOUNT_WORKGROUPS, UNKNOWN_AMOUNT);
    assert_workgroup_size(assert_timed(&capture, "mesh pass/meshlets", "draw", 2), 2, 1, 1);
    assert_int_equal(first_span(&capture, "meshlets")->workload.amounts[GPULAP_AMOUNT_WORKGROUPS], 6);
}

static void traced_rays_are_a_dispatch_of_their_own_pipeline(void **state)
{
    recording capture = RECORD("ray_tracing");
    assert_timed(&capture, "rays", "dispatch", 1);
    assert_amount(&capture, "rays", GPULAP_AMOUNT_GRID_X, 8);
    assert_amount(&capture, "rays", GPULAP_AMOUNT_GRID_Y, 4);
    assert_amount(&capture, "rays", GPULAP_AMOUNT_GRID_Z, 2);
    assert_timed(&capture, "denoise", "dispatch", 1);
}

static void shader_object_is_named_like_a_pipeline(void **state)
{
    recording capture = RECORD("shader_objects");
    assert_timed(&capture, "pipeline", "dispatch", 1);
    assert_workgroup_size(assert_timed(&capture, "shader object", "dispatch", 1), 64, 1, 1);
}

static void linked_pipeline_takes_its_identity_from_its_libraries(void **state)
{
    recording capture = RECORD("pipeline_library", .detail = "dispatch");
    const char *name = row_name(only_row(&capture, "draw"));
    assert_memory_equal(name, "main", strlen("main"));
    assert_int_not_equal(first_span(&capture, name)->code_hash, 0);
    assert_timed(&capture, test_format("linked pass/%s", name), "draw", 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_ON_EACH_DRIVER(multiview_pass_is_timed_once_for_all_views),
        TEST_ON_EACH_DRIVER(render_pass2_is_timed_over_all_its_subpasses),
        TEST_ON_EACH_DRIVER(subpass_of_secondaries_counts_their_draws),
        TEST_ON_EACH_DRIVER(draws_in_simultaneous_secondaries_are_unsupported_in_a_timed_pass),
        TEST_ON_EACH_DRIVER(dynamic_rendering_is_timed),
        TEST_ON_EACH_DRIVER(pass_suspended_within_a_command_buffer_is_one_span),
        TEST_ON_EACH_DRIVER(pass_suspended_across_command_buffers_is_one_span),
        TEST_ON_LAVAPIPES(draw_count_that_is_in_a_buffer_is_unknown),
        TEST_ON_RECENT_DRIVER(mesh_draws_carry_their_grid_and_workgroup_size),
        TEST_ON_RECENT_DRIVER(traced_rays_are_a_dispatch_of_their_own_pipeline),
        TEST_ON_RECENT_DRIVER(shader_object_is_named_like_a_pipeline),
        TEST_ON_RECENT_DRIVER(linked_pipeline_takes_its_identity_from_its_libraries),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
