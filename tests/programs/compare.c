#include "compare.h"

#include <string.h>

const char *const all_details[] = {"submit", "pass", "dispatch", NULL};

test_capture record_in_full(const test_command *command, const char *detail)
{
    test_capture capture = test_record(command, detail);
    test_assert_status(&capture.run, 0);
    const json_t *report = capture.report;
    assert_true(test_json_boolean(report, "complete"));
    test_assert_accounted(report);
    assert_true(test_json_integer(report, "spans.timed") > 0);
    assert_true(test_json_integer(report, "gpu_busy_ns") > 0);

    /* These reasons say that there was nothing to time by itself, and are no loss. */
    int64_t harmless =
        test_untimed(report, "not_run") + test_untimed(report, "no_work") + test_untimed(report, "shared");
    /* An old lavapipe's stamps are wrong inside a pass, so its draws get none. */
    if (command->driver == &test_system_lavapipe &&
        test_untimed(report, "unsupported") <= test_sum_rows(report, "draw", "count")) {
        harmless += test_untimed(report, "unsupported");
    }
    if (test_untimed(report, NULL) != harmless) {
        TEST_FAIL("spans were lost at --detail %s:\n%s", detail, capture.run.err);
    }
    return capture;
}

static const char *validation_output(const test_result *result)
{
    test_assert_status(result, 0);
    /* Silence means something only if the layer was there. The loader names the device's layers, then the device. */
    const char *device_layers = strstr(result->err, "vkCreateDevice layer callstack");
    test_assert_contains(device_layers ? device_layers : "", "VK_LAYER_KHRONOS_validation");
    return test_format("%s%s", result->out, result->err);
}

/* A message starts like "Validation Error: [ VUID-vkCmdDraw-None-02699 ]". */
static void assert_none_more_often(const char *recorded, const char *alone, const char *detail)
{
    for (const char *at = recorded; (at = strstr(at, "Validation ")); at++) {
        size_t length = strcspn(at, "]\n");
        const char *heading = test_format("%.*s", (int)length, at);
        if (at[length] == ']' && strstr(heading, ": [ ") &&
            test_count_matches(recorded, heading) > test_count_matches(alone, heading)) {
            TEST_FAIL("--detail %s adds this message:\n%.2000s", detail, at);
        }
    }
}

void assert_no_new_validation_message(const test_command *command)
{
    test_command validated = *command;
    validated.validates = true;
    validated.environment =
        test_join(command->environment, TEST_LIST("VK_LOADER_DEBUG=layer", "VK_LAYER_DUPLICATE_MESSAGE_LIMIT=0"));
    test_result alone = test_run(&validated);
    const char *alone_output = validation_output(&alone);
    for (const char *const *detail = all_details; *detail; detail++) {
        test_capture capture = record_in_full(&validated, *detail);
        assert_none_more_often(validation_output(&capture.run), alone_output, *detail);
    }
}
