/* The Chrome JSON, as read by the parser of Chrome DevTools. */
#include "scenes.h"

#include <stdlib.h>
#include <string.h>

static json_t *parsed;

static test_result run_node(const char *argument)
{
    const char *node = test_require_program("node");
    if (!test_file_exists(WEB_FOLDER "/node_modules/@paulirish/trace_engine")) {
        test_missing("DevTools' parser (run npm ci in web)");
    }
    const char *script = WEB_FOLDER "/tests/devtools.js";
    test_result result = test_run(TEST_COMMAND(.arguments = TEST_LIST(node, script, argument)));
    test_assert_status(&result, 0);
    return result;
}

static const json_t *read_in_devtools(const char *capture)
{
    test_result result = run_node(scene_export(capture, "trace.json"));
    json_decref(parsed);
    parsed = json_loads(result.out, 0, NULL);
    assert_non_null(parsed);
    return test_json_find(parsed, "entries");
}

static const json_t *drawn(const json_t *entries, const char *nesting, const char *track)
{
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        if (strcmp(test_json_string(entry, "nesting"), nesting) == 0) {
            assert_string_equal(test_json_string(entry, "track"), track);
            return entry;
        }
    }
    TEST_FAIL("DevTools does not draw %s", nesting);
}

static void everything_is_drawn_in_its_place(void **state)
{
    (void)state;
    const json_t *entries = read_in_devtools(scene_of_everything());
    assert_json_equal(drawn(entries, "post", "Test GPU: graphics"), "duration_ns", 3000);
    const json_t *blur = drawn(entries, "post/blur", "Test GPU: graphics");
    assert_json_equal(blur, "duration_ns", 2000);
    assert_string_equal(test_json_string(blur, "args.bytes"), "18446744073709551615");
    assert_string_equal(test_json_string(blur, "args.items"), "9007199254740993");
    assert_string_equal(test_json_string(blur, "args.unknown"), "workgroups");
    /* Neither is blur's child, though one lies within it. */
    assert_json_equal(drawn(entries, "inside", "Test GPU: graphics, lane 2"), "duration_ns", 100);
    assert_json_equal(drawn(entries, "tone", "Test GPU: graphics, lane 2"), "duration_ns", 2000);
    assert_null(test_json_find(drawn(entries, "tone (stale)", "Test GPU: graphics, untimed"), "args.duration_ns"));
    drawn(entries, "unused (not_run)", "untimed");
    drawn(entries, "5 spans (backlog)", "lost");
    drawn(entries, "late", "Test GPU: graphics, excluded");
    drawn(entries, "parent_shorter_than_child", "warnings");
    drawn(entries, "orphan", "Test GPU: graphics");
    drawn(entries, ODD_NAME_AS_UTF8, "Test GPU: graphics");
    assert_json_equal(drawn(entries, "tag", "Test GPU: graphics, tags"), "start_ns", 4500);
    assert_json_equal(drawn(entries, "update", "CPU: main thread"), "duration_ns", 400);
    assert_json_equal(drawn(entries, "frame 2", "frames"), "duration_ns", 7900);
    assert_json_equal(drawn(entries, "loaded", "marks"), "start_ns", 7500);
    assert_int_equal(json_array_size(test_json_find(parsed, "arrows")), 1);
    assert_json_equal(parsed, "arrows.0.from_ns", 500);
    assert_json_equal(parsed, "arrows.0.to_ns", 900);
}

/* Returns how many spans are drawn. */
static int64_t assert_nested_as_recorded(const json_t *entries)
{
    int64_t count = 0;
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        count += test_json_find(entry, "args.id") != NULL;
        if (test_json_find(entry, "args.duration_ns")) {
            assert_true(llabs(test_json_integer(entry, "duration_ns") - test_json_integer(entry, "args.duration_ns")) <=
                        1);
        }
        if (json_is_integer(test_json_find(entry, "drawn_parent_id"))) {
            assert_json_equal(entry, "drawn_parent_id", test_json_integer(entry, "args.parent_id"));
        }
    }
    return count;
}

static void spans_that_share_edges_all_nest_on_one_lane(void **state)
{
    (void)state;
    const json_t *entries = read_in_devtools(scene_of_shared_edges());
    assert_int_equal(assert_nested_as_recorded(entries), 4 * SCENE_BATCHES);
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        if (test_json_find(entry, "args.path")) {
            assert_string_equal(test_json_string(entry, "nesting"), test_json_string(entry, "args.path"));
        }
    }
    assert_int_equal(json_array_size(test_json_find(parsed, "arrows")), SCENE_BATCHES);
    assert_string_equal(test_json_string(parsed, "arrows.7.to"), "kernel");
}

static void names_that_chrome_uses_itself_are_only_names(void **state)
{
    (void)state;
    test_result listed = run_node("--names");
    fixture *f = fixture_open(NULL);
    int64_t count = 0;
    for (char *name = strtok(test_keep(strdup(listed.out)), "\n"); name; name = strtok(NULL, "\n"), count++) {
        fixture_run(f, fixture_path(f, NULL, GPULAP_KIND_RENDER_PASS, name), 1000);
    }
    const json_t *entries = read_in_devtools(fixture_end(f));
    assert_true(count > 100);
    assert_int_equal(assert_nested_as_recorded(entries), count);
    assert_string_equal(test_json_string(drawn(entries, "Paint ", "Test GPU: graphics"), "args.path"), "Paint");
    drawn(entries, "Layout", "Test GPU: graphics");
}

static void every_span_of_a_real_program_is_drawn(void **state)
{
    const char *capture = scene_of_vkcube(*state);
    int64_t count = assert_nested_as_recorded(read_in_devtools(capture));
    assert_true(count >= 60);
    assert_json_equal(test_report(capture, NULL), "spans.requested", count);
    assert_true(json_array_size(test_json_find(parsed, "arrows")) >= 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(everything_is_drawn_in_its_place),
        cmocka_unit_test(spans_that_share_edges_all_nest_on_one_lane),
        cmocka_unit_test(names_that_chrome_uses_itself_are_only_names),
        TEST_ON(every_span_of_a_real_program_is_drawn, system_lavapipe),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    json_decref(parsed);
    return failures;
}
