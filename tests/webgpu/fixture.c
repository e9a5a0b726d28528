#include "fixture.h"

test_capture play_program(void **state, const char *program, const char *const *words)
{
    test_capture capture = {.path = test_scratch_path("scene.gpulap")};
    capture.run = test_run(
        TEST_COMMAND(.arguments = test_join(TEST_LIST(test_build_path(program), words[0], capture.path), words + 1),
                     .driver = *state, .limit_s = 120));
    test_assert_status(&capture.run, 0);
    test_result check =
        test_run(TEST_COMMAND(.arguments = TEST_LIST(test_build_path("bin/gpulap"), "check", capture.path)));
    test_assert_status(&check, 0);
    capture.report = test_report(capture.path, NULL);
    test_assert_accounted(capture.report);
    return capture;
}

int64_t row_integer(const json_t *report, const char *path, const char *key)
{
    return test_json_integer(test_row(report, path), key);
}

void assert_spans(const json_t *report, const char *path, int64_t count, const char *reason)
{
    const json_t *row = test_row(report, path);
    const json_t *counted = test_json_find(row, reason ? test_format("untimed.%s", reason) : "timed");
    if (test_json_integer(row, "count") != count || json_integer_value(counted) != count) {
        TEST_FAIL("expected %lld spans, all %s: %s", (long long)count, reason ? reason : "timed",
                  (const char *)test_keep(json_dumps(row, 0)));
    }
}

void assert_unknown(const json_t *report, const char *path, const char *key)
{
    if (!json_is_null(test_json_find(test_row(report, path), key))) {
        TEST_FAIL("%s of %s is not unknown", key, path);
    }
}

bool has_late_timestamps(const json_t *report)
{
    return test_find_finding(report, "late_timestamps") != NULL;
}
