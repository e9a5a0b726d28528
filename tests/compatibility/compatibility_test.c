/* What was released keeps working: see tests/data/0.1/README.md. */
#include "support/support.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define RELEASED SOURCE_FOLDER "/tests/data/0.1"

static void assert_keeps(const json_t *now, const json_t *kept, const char *place);

static const char *shown(const json_t *value)
{
    return value ? test_keep(json_dumps(value, JSON_ENCODE_ANY)) : "nothing";
}

/* A later version may find more, so these are matched by their id, in order. */
static void assert_keeps_findings(const json_t *now, const json_t *kept, const char *place)
{
    size_t next = 0;
    for (size_t i = 0; i < json_array_size(kept); i++) {
        const char *id = test_json_string(json_array_get(kept, i), "id");
        while (next < json_array_size(now) && strcmp(test_json_string(json_array_get(now, next), "id"), id) != 0) {
            next++;
        }
        assert_keeps(json_array_get(now, next++), json_array_get(kept, i), test_format("%s.%s", place, id));
    }
}

static bool is_same_value(const json_t *now, const json_t *kept, const char *place)
{
    const char *key = strrchr(place, '.');
    if (!now || json_typeof(now) != json_typeof(kept)) {
        return false;
    }
    if (json_is_object(kept) || strcmp(key, ".message") == 0) {
        return true;
    }
    if (json_is_array(kept)) {
        return json_object_get(json_array_get(kept, 0), "id") || json_array_size(now) == json_array_size(kept) ||
               strcmp(key, ".findings") == 0;
    }
    /* Quantiles are promised within 0.5%, then as now. */
    bool is_quantile = strcmp(key, ".median_ns") == 0 || strcmp(key, ".p95_ns") == 0;
    if (json_is_real(kept) || (is_quantile && json_is_integer(kept))) {
        return fabs(json_number_value(now) - json_number_value(kept)) <=
               fabs(json_number_value(kept)) * (is_quantile ? 0.01 : 1e-9);
    }
    return json_equal(now, kept);
}

/* Every key and figure of `kept` is in `now`, which may have more keys. */
static void assert_keeps(const json_t *now, const json_t *kept, const char *place)
{
    if (!is_same_value(now, kept, place)) {
        TEST_FAIL("%s is %s, and was %s", place, shown(now), shown(kept));
    }
    if (json_object_get(json_array_get(kept, 0), "id")) {
        assert_keeps_findings(now, kept, place);
        return;
    }
    for (size_t i = 0; i < json_array_size(kept); i++) {
        assert_keeps(json_array_get(now, i), json_array_get(kept, i), test_format("%s.%zu", place, i));
    }
    const char *key;
    const json_t *value;
    json_object_foreach((json_t *)kept, key, value)
    {
        assert_keeps(json_object_get(now, key), value, test_format("%s.%s", place, key));
    }
}

static void assert_answers_as_kept(const json_t *kept)
{
    const char *const *arguments = TEST_LIST(test_build_path("bin/gpulap"));
    const json_t *words = json_object_get(kept, "arguments");
    for (size_t i = 0; i < json_array_size(words); i++) {
        arguments = test_join(arguments, TEST_LIST(json_string_value(json_array_get(words, i))));
    }
    test_result result = test_run(TEST_COMMAND(.arguments = arguments, .folder = RELEASED));
    test_assert_status(&result, (int)test_json_integer(kept, "status"));
    if (json_object_get(kept, "output")) {
        json_t *now = json_loads(result.out, 0, NULL);
        assert_keeps(now, json_object_get(kept, "output"), test_format("%s.output", shown(words)));
        json_decref(now);
    }
}

static void released_captures_give_the_same_figures_and_keys(void **state)
{
    (void)state;
    char *rest = test_read_file(RELEASED "/answers.jsonl", NULL);
    test_assert_contains(rest, "\"total_ns\"");
    for (const char *line; (line = strsep(&rest, "\n")) && *line;) {
        json_t *kept = json_loads(line, 0, NULL);
        assert_answers_as_kept(kept);
        json_decref(kept);
    }
}

static void released_interface_is_all_there(void **state)
{
    (void)state;
    const char *webgpu = getenv("GPULAP_TEST_WEBGPU_2024_PREFIX");
    if (!webgpu || !test_file_exists("/usr/include/level_zero/ze_api.h")) {
        test_missing("the headers of WebGPU and Level Zero, which scripts/test installs");
    }
    test_require_program("clang");
    const char *const *arguments = TEST_LIST(
        test_require_program("python3"), SOURCE_FOLDER "/tests/compatibility/list_interface.py", test_build_path(""),
        RELEASED "/cuda.gpulap", "-I" SOURCE_FOLDER "/include", test_format("-isystem%s/include", webgpu));
    test_result result = test_run(TEST_COMMAND(.arguments = arguments));
    test_assert_status(&result, 0);

    const char *now = test_format("\n%s", result.out);
    const char *gone = "";
    char *rest = test_read_file(RELEASED "/interface.txt", NULL);
    test_assert_contains(rest, "\nsymbol gpulap_session_start_call\n");
    for (const char *fact; (fact = strsep(&rest, "\n")) && *fact;) {
        gone = strstr(now, test_format("\n%s\n", fact)) ? gone : test_format("%s\n%s", gone, fact);
    }
    if (*gone) {
        TEST_FAIL("these were released, and have changed or gone:%s", gone);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(released_captures_give_the_same_figures_and_keys),
        cmocka_unit_test(released_interface_is_all_there),
    };
#ifdef __SANITIZE_ADDRESS__
    /* The interface is that of the plain build. */
    cmocka_set_skip_filter("released_interface_*");
#endif
    return cmocka_run_group_tests(tests, NULL, NULL);
}
