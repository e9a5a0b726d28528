/* Look-ups and assertions on a recorded scenario. */
#include "harness.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

const span *next_span(const recording *capture, const char *name, const span *previous)
{
    for (size_t i = previous ? (size_t)(previous - capture->spans) + 1 : 0; i < capture->span_count; i++) {
        if (strcmp(capture->spans[i].name, name) == 0) {
            return &capture->spans[i];
        }
    }
    return NULL;
}

/* With the report as the user saw it, which says more than a number. */
static noreturn void fail_with_report(const recording *capture, const char *problem)
{
    TEST_FAIL("%s\n%.6000s", problem, capture->run.err);
}

const span *first_span(const recording *capture, const char *name)
{
    const span *found = next_span(capture, name, NULL);
    if (!found) {
        fail_with_report(capture, test_format("no span is named \"%s\"", name));
    }
    return found;
}

json_t *only_row(const recording *capture, const char *kind)
{
    const json_t *rows = json_object_get(capture->report, "rows");
    json_t *found = NULL;
    int count = 0;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        if (strcmp(test_json_string(json_array_get(rows, i), "kind"), kind) == 0) {
            found = json_array_get(rows, i);
            count++;
        }
    }
    if (count != 1) {
        fail_with_report(capture, test_format("%d rows are of the kind %s, not 1", count, kind));
    }
    return found;
}

const char *row_name(const json_t *row)
{
    return test_json_string(row, "name");
}

json_t *assert_timed(const recording *capture, const char *path, const char *kind, int64_t count)
{
    json_t *row = test_find_row(capture->report, path);
    if (!row || strcmp(test_json_string(row, "kind"), kind) != 0 || test_json_integer(row, "count") != count ||
        test_json_integer(row, "timed") != count || test_json_integer(row, "excluded") != 0) {
        fail_with_report(capture, test_format("expected %d timed of the %s \"%s\", but its row is %s", (int)count, kind,
                                              path, row ? (char *)test_keep(json_dumps(row, 0)) : "missing"));
    }
    return row;
}

void assert_timing(const recording *capture, const char *name, gpulap_timing timing, int64_t count)
{
    int64_t found = 0;
    for (const span *item = first_span(capture, name); item; item = next_span(capture, name, item)) {
        found += item->timing == timing;
    }
    if (found != count) {
        fail_with_report(capture, test_format("%d spans of \"%s\" are %s, not %d", (int)found, name,
                                              gpulap_timing_name(timing), (int)count));
    }
}

void assert_nothing_untimed(const recording *capture)
{
    if (test_untimed(capture->report, NULL) != 0) {
        fail_with_report(capture, "some spans are untimed");
    }
}

bool has_flag(const json_t *row, const char *flag)
{
    return test_json_has_string(json_object_get(row, "flags"), flag);
}

void assert_amount(const recording *capture, const char *name, gpulap_amount amount, int64_t expected)
{
    for (const span *item = first_span(capture, name); item; item = next_span(capture, name, item)) {
        int64_t found = item->workload.unknown >> amount & 1 ? UNKNOWN_AMOUNT : (int64_t)item->workload.amounts[amount];
        if (found != expected) {
            TEST_FAIL("\"%s\" has %s = %lld, not %lld (-1 is unknown)", name, gpulap_amount_name(amount),
                      (long long)found, (long long)expected);
        }
    }
}

void assert_workgroup_size(const json_t *row, int64_t x, int64_t y, int64_t z)
{
    assert_int_equal(test_json_integer(row, "workgroup_size.0"), x);
    assert_int_equal(test_json_integer(row, "workgroup_size.1"), y);
    assert_int_equal(test_json_integer(row, "workgroup_size.2"), z);
}

void assert_in_sequence(const recording *capture, const char *name)
{
    const span *previous = NULL;
    for (const span *item = first_span(capture, name); item; item = next_span(capture, name, item)) {
        if (previous && (item->begin_ticks <= previous->begin_ticks || item->begin_ticks < previous->end_ticks)) {
            TEST_FAIL("\"%s\" ran from tick %llu to %llu, and next from %llu", name,
                      (unsigned long long)previous->begin_ticks, (unsigned long long)previous->end_ticks,
                      (unsigned long long)item->begin_ticks);
        }
        previous = item;
    }
}

void assert_draws(const recording *capture, const char *name, int64_t count)
{
    const span *first = first_span(capture, name);
    assert_int_equal(first->kind, GPULAP_KIND_DRAW);
    assert_false(first->flags & GPULAP_FLAG_ISOLATED);
    /* Lavapipe 22 is known to be wrong. Those from 23 to 25 have not been measured, so they may go either way. */
    const char *version = strstr(capture->driver_version, "Mesa ");
    long major = version ? strtol(version + strlen("Mesa "), NULL, 10) : LONG_MAX;
    bool is_wrong = major <= 22 || (major < 26 && first->timing == GPULAP_UNTIMED_UNSUPPORTED);
    assert_timing(capture, name, is_wrong ? GPULAP_UNTIMED_UNSUPPORTED : GPULAP_TIMED, count);
}

void assert_heavy_is_ten_times_light(const recording *capture)
{
    const json_t *light = assert_timed(capture, "light", "dispatch", 15);
    const json_t *heavy = assert_timed(capture, "heavy", "dispatch", 15);
    /* Wide, for a loaded machine. Times that are swapped, shifted by one or shared out give 1 or less. */
    double ratio = test_json_number(heavy, "median_ns") / test_json_number(light, "median_ns");
    if (!(ratio > 3 && ratio < 40)) {
        fail_with_report(capture, test_format("heavy takes %.2f times as long as light", ratio));
    }
    /* A median hides the one dispatch after each render pass, whose time a late stamp gives to the pass. */
    if (test_json_number(heavy, "min_ns") > 200 * test_json_number(light, "min_ns")) {
        fail_with_report(capture, "a light dispatch took next to no time");
    }
}
