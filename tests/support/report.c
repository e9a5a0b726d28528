/* Look-ups in the output of `gpulap report --json`. */
#include "support/support.h"

#include <stdlib.h>
#include <string.h>

json_t *test_report(const char *path, const char *const *options)
{
    static json_t *reports;
    const char *const *arguments =
        test_join(TEST_LIST(test_build_path("bin/gpulap"), "report", "--json", path), options);
    test_result result = test_run(TEST_COMMAND(.arguments = arguments));
    test_assert_status(&result, 0);

    json_error_t error;
    json_t *report = json_loads(result.out, JSON_REJECT_DUPLICATES, &error);
    if (!report) {
        TEST_FAIL("the report is not JSON: line %d: %s\n%s", error.line, error.text, result.out);
    }
    if (!reports) {
        reports = json_array();
    }
    json_array_append_new(reports, report);
    return report;
}

json_t *test_json_find(const json_t *value, const char *path)
{
    char *keys = test_keep(strdup(path));
    for (const char *key; value && (key = strsep(&keys, "."));) {
        value = json_is_array(value) ? json_array_get(value, strtoul(key, NULL, 10)) : json_object_get(value, key);
    }
    return (json_t *)value;
}

static const char *as_text(const json_t *value)
{
    return value ? test_keep(json_dumps(value, JSON_ENCODE_ANY | JSON_INDENT(1))) : "nothing";
}

static const json_t *require_types(const json_t *value, const char *path, unsigned types, const char *wanted)
{
    const json_t *found = test_json_find(value, path);
    if (!found || !(types >> json_typeof(found) & 1)) {
        TEST_FAIL("expected %s at \"%s\" in %s", wanted, path, as_text(value));
    }
    return found;
}

int64_t test_json_integer(const json_t *value, const char *path)
{
    return json_integer_value(require_types(value, path, 1U << JSON_INTEGER, "an integer"));
}

double test_json_number(const json_t *value, const char *path)
{
    return json_number_value(require_types(value, path, 1U << JSON_INTEGER | 1U << JSON_REAL, "a number"));
}

const char *test_json_string(const json_t *value, const char *path)
{
    return json_string_value(require_types(value, path, 1U << JSON_STRING, "a string"));
}

bool test_json_boolean(const json_t *value, const char *path)
{
    return json_typeof(require_types(value, path, 1U << JSON_TRUE | 1U << JSON_FALSE, "a boolean")) == JSON_TRUE;
}

bool test_json_has_string(const json_t *array, const char *text)
{
    for (size_t i = 0; i < json_array_size(array); i++) {
        const char *item = json_string_value(json_array_get(array, i));
        if (item && strcmp(item, text) == 0) {
            return true;
        }
    }
    return false;
}

static const char *row_path(const json_t *row)
{
    const char *path = test_json_string(row, "path.0");
    const json_t *names = json_object_get(row, "path");
    for (size_t i = 1; i < json_array_size(names); i++) {
        path = test_format("%s/%s", path, json_string_value(json_array_get(names, i)));
    }
    return path;
}

json_t *test_find_row(const json_t *report, const char *name)
{
    const json_t *rows = json_object_get(report, "rows");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i);
        if (strcmp(test_json_string(row, "name"), name) == 0 || strcmp(row_path(row), name) == 0) {
            return row;
        }
    }
    return NULL;
}

json_t *test_row(const json_t *report, const char *name)
{
    json_t *row = test_find_row(report, name);
    if (!row) {
        TEST_FAIL("no row \"%s\" in %s", name, as_text(report));
    }
    return row;
}

int64_t test_sum_rows(const json_t *report, const char *kind, const char *field)
{
    const json_t *rows = require_types(report, "rows", 1U << JSON_ARRAY, "an array");
    int64_t sum = 0;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        if (strcmp(test_json_string(row, "kind"), kind) == 0) {
            sum += test_json_integer(row, field);
        }
    }
    return sum;
}

json_t *test_find_finding(const json_t *report, const char *id)
{
    const json_t *findings = require_types(report, "findings", 1U << JSON_ARRAY, "an array");
    for (size_t i = 0; i < json_array_size(findings); i++) {
        json_t *finding = json_array_get(findings, i);
        if (strcmp(test_json_string(finding, "id"), id) == 0) {
            return finding;
        }
    }
    return NULL;
}

int64_t test_untimed(const json_t *report, const char *reason)
{
    json_t *untimed = (json_t *)require_types(report, "spans.untimed", 1U << JSON_OBJECT, "an object");
    int64_t sum = 0;
    for (void *entry = json_object_iter(untimed); entry; entry = json_object_iter_next(untimed, entry)) {
        const char *key = json_object_iter_key(entry);
        if (!reason || strcmp(key, reason) == 0) {
            sum += test_json_integer(untimed, key);
        }
    }
    return sum;
}

void test_assert_accounted(const json_t *report)
{
    if (test_json_integer(report, "spans.requested") !=
        test_json_integer(report, "spans.timed") + test_untimed(report, NULL)) {
        TEST_FAIL("requested is not timed + untimed: %s", as_text(json_object_get(report, "spans")));
    }
}
