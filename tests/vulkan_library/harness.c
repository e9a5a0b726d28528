#include "harness.h"

#include <stdlib.h>
#include <string.h>

enum {
    STATUS_LACKS_FEATURE = 77
};

static const char *layer_folder(const test_driver *driver)
{
    const char *folder = getenv("VK_LAYER_PATH");
    for (const char *const *entry = driver->environment(); *entry; entry++) {
        folder = strstr(*entry, "VK_LAYER_PATH=") ? strchr(*entry, '=') + 1 : folder;
    }
    return folder ? folder : "/usr/share/vulkan/explicit_layer.d";
}

static const char *const *environment_of(const play_desc *desc)
{
    const char *folder = layer_folder(desc->driver);
    const char *manifest = test_format("%s/VkLayer_khronos_validation.json", folder);
    /* A recent validation layer complains of the old way to turn its checks on. */
    bool is_recent = test_file_exists(manifest) && strstr(test_read_file(manifest, NULL), "\"validate_sync\"");
    const char *const *faults =
        TEST_LIST(test_format("TEST_VULKAN_FAULT=%s", desc->fault ? desc->fault : ""),
                  "VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation:VK_LAYER_GPULAP_test_faults",
                  test_format("VK_LAYER_PATH=%s:%s", folder, test_build_path("lib/tests/faults")));
    return test_join(is_recent ? TEST_LIST("VK_LAYER_ENABLES") : NULL, desc->fault ? faults : NULL);
}

outcome play(const play_desc *desc)
{
    const char *path = test_scratch_path("scenario.gpulap");
    test_command command = {
        .arguments =
            test_join(TEST_LIST(test_build_path("bin/vulkan_library_scenario"), desc->name, path, desc->variant), NULL),
        .environment = environment_of(desc),
        .driver = desc->driver,
        .validates = !desc->is_invalid,
    };
    if (desc->recording) {
        command = test_under_record(&command, path, desc->recording);
    }
    test_result result = test_run(&command);
    if (result.status == STATUS_LACKS_FEATURE && desc->driver == &test_real_gpu) {
        print_message("%s", result.err);
        skip();
    }
    test_assert_status(&result, 0);
    if (test_count_matches(result.out, "\n") != test_count_matches(result.out, "scenario: ")) {
        TEST_FAIL("the validation layer has something to say:\n%.3000s", result.out);
    }
    test_assert_lacks(result.err, "Validation");
    if (!desc->is_misuse) {
        test_assert_lacks(result.out, "error");
    }
    json_t *report = test_report(path, NULL);
    assert_true(test_json_boolean(report, "complete"));
    test_assert_accounted(report);
    return (outcome){result.out, path, report};
}

json_t *assert_row(const json_t *report, const char *path, int64_t count, int64_t timed)
{
    json_t *row = test_row(report, path);
    if (test_json_integer(row, "count") != count || test_json_integer(row, "timed") != timed ||
        test_json_integer(row, "excluded") != 0) {
        TEST_FAIL("expected %d of %d timed:\n%s", (int)timed, (int)count, (char *)test_keep(json_dumps(row, 0)));
    }
    return row;
}
