/* What a program says of its device, scopes and pipelines, on the null driver. */
#include "null_driver.h"

#include "guards.h"
#include "support/support.h"

static void keep_message(void *kept, gpulap_status status, const char *message)
{
    (void)status;
    *(const char **)kept = test_format("%s", message);
}

/* Returns the report of one command buffer. `message` gets the last error. */
static json_t *play(void (*record)(gpulap_vk *recorder, VkCommandBuffer commands), const char **message)
{
    const char *path = test_scratch_path("null.gpulap");
    gpulap_session *session;
    gpulap_session_start(&GPULAP_SESSION_DESC(.path = path, .on_error = keep_message, .user = message), &session);
    gpulap_vk *recorder;
    gpulap_vk_desc desc = null_driver_desc(session);
    assert_int_equal(gpulap_vk_create(&desc, &recorder), GPULAP_OK);
    VkCommandBuffer commands = (VkCommandBuffer)(void *)&desc;
    gpulap_vk_begin_commands(recorder, commands, &(VkCommandBufferBeginInfo){0});
    record(recorder, commands);
    gpulap_vk_end_commands(recorder, commands);
    gpulap_vk_submit(recorder, null_driver_queue(0), 1,
                     &(VkSubmitInfo){.commandBufferCount = 1, .pCommandBuffers = &commands}, VK_NULL_HANDLE);
    gpulap_vk_destroy(recorder);
    gpulap_session_destroy(session);
    return test_report(path, NULL);
}

static void guards_end_their_scopes_with_the_block(void **state)
{
    (void)state;
    const char *message = "";
    const json_t *report = play(record_with_guards, &message);
    assert_string_equal(message, "");
    assert_int_equal(test_json_integer(test_row(report, "outer/light 0/upload"), "timed"), 1);
    assert_int_equal(test_json_integer(test_row(report, "outer/light 1/upload"), "timed"), 1);
}

static void scope_without_bytes_has_those_of_its_children(void **state)
{
    (void)state;
    const char *message = "";
    const json_t *outer = test_row(play(record_with_guards, &message), "outer");
    assert_int_equal(test_json_integer(outer, "workload.bytes"), 2000);
    assert_true(json_is_null(test_json_find(outer, "workload.copies")));
}

static void dispatch_without_code(gpulap_vk *recorder, VkCommandBuffer commands)
{
    VkPipeline pipeline = (VkPipeline)(void *)recorder;
    const gpulap_vk_pipeline_desc desc = GPULAP_VK_PIPELINE_DESC(.entry_point = "reduce");
    assert_int_equal(gpulap_vk_describe_pipeline(recorder, pipeline, &desc), GPULAP_OK);
    assert_int_equal(gpulap_vk_describe_pipeline(recorder, VK_NULL_HANDLE, &desc), GPULAP_ERROR_INVALID_ARGUMENT);
    gpulap_vk_dispatch(recorder, commands, pipeline, 1, 1, 1);
}

static void pipeline_without_code_has_no_hash_and_a_null_one_is_refused(void **state)
{
    (void)state;
    const char *message = "";
    const json_t *report = play(dispatch_without_code, &message);
    assert_string_equal(test_json_string(test_row(report, "reduce"), "name"), "reduce");
    assert_string_equal(message, "cannot describe a null pipeline");
}

static void bad_descriptor_is_refused_with_its_cause(void **state)
{
    (void)state;
    const char *message = "";
    gpulap_session *session;
    gpulap_session_start(&GPULAP_SESSION_DESC(.to_memory = true, .on_error = keep_message, .user = &message), &session);
    gpulap_vk *recorder;
    gpulap_vk_desc desc = null_driver_desc(session);
    desc.queue_family = 1;
    assert_int_equal(gpulap_vk_create(&desc, &recorder), GPULAP_ERROR_INVALID_ARGUMENT);
    assert_null(recorder);
    test_assert_contains(message, "queue_family");
    assert_int_equal(gpulap_vk_create(&GPULAP_VK_DESC(.session = session), &recorder), GPULAP_ERROR_INVALID_ARGUMENT);
    test_assert_contains(message, "needs get_instance_proc_addr");
    gpulap_session_destroy(session);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(guards_end_their_scopes_with_the_block),
        cmocka_unit_test(scope_without_bytes_has_those_of_its_children),
        cmocka_unit_test(pipeline_without_code_has_no_hash_and_a_null_one_is_refused),
        cmocka_unit_test(bad_descriptor_is_refused_with_its_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
