/* SQLite and CSV. */
#include "scenes.h"

#include <inttypes.h>
#include <sqlite3.h>

/* The first column of the first row, or "NULL". */
static const char *query(const char *path, const char *sql)
{
    sqlite3 *connection = NULL;
    sqlite3_stmt *statement = NULL;
    assert_int_equal(sqlite3_open_v2(path, &connection, SQLITE_OPEN_READONLY, NULL), SQLITE_OK);
    assert_int_equal(sqlite3_prepare_v2(connection, sql, -1, &statement, NULL), SQLITE_OK);
    assert_int_equal(sqlite3_step(statement), SQLITE_ROW);
    const char *text = (const char *)sqlite3_column_text(statement, 0);
    text = test_format("%s", text ? text : "NULL");
    sqlite3_finalize(statement);
    sqlite3_close(connection);
    return text;
}

static void assert_same(const char *path, const char *sql, const json_t *value)
{
    assert_non_null(value);
    assert_string_equal(query(path, sql),
                        json_is_null(value) ? "NULL" : test_format("%lld", json_integer_value(value)));
}

static const char *assert_totals_equal_the_report(const char *capture)
{
    const char *path = scene_export(capture, "run.sqlite");
    const json_t *report = test_report(capture, NULL);
    const json_t *rows = test_json_find(report, "rows");
    assert_true(json_array_size(rows) > 1);
    assert_string_equal(query(path, "SELECT count(*) FROM totals"), test_format("%zu", json_array_size(rows)));
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        for (const char *const *column = TEST_LIST("total_ns", "count", "timed", "excluded"); *column; column++) {
            assert_same(path,
                        test_format("SELECT %s FROM totals WHERE key = '%s' AND view = '%s' AND device = %" PRId64,
                                    *column, test_json_string(row, "key"), test_json_string(row, "view"),
                                    test_json_integer(row, "device")),
                        test_json_find(row, *column));
        }
    }
    assert_same(path, "SELECT count(*) + (SELECT ifnull(sum(spans), 0) FROM lost) FROM spans",
                test_json_find(report, "spans.requested"));
    assert_same(path, "SELECT count(*) FROM spans WHERE status = 'excluded'", test_json_find(report, "spans.excluded"));
    return path;
}

static void database_has_every_span_and_the_reports_totals(void **state)
{
    (void)state;
    const char *path = assert_totals_equal_the_report(scene_of_everything());
    assert_string_equal(query(path, "SELECT excluded FROM totals WHERE name = 'late'"), "1");
    assert_string_equal(query(path, "SELECT duration_ns FROM spans WHERE status = 'stale'"), "NULL");
    assert_string_equal(query(path, "SELECT name FROM paths WHERE kind = 'copy'"), ODD_NAME_AS_UTF8);
    assert_string_equal(query(path, "SELECT bytes || ' ' || items FROM spans WHERE workgroups IS NULL"),
                        "18446744073709551615 9007199254740993");
    assert_string_equal(query(path, "SELECT count(*) FROM spans JOIN spans AS up ON up.id = spans.parent_id"), "5");
    assert_string_equal(query(path, "SELECT group_concat(time_ns) FROM marks"), "100,7500,8000");
}

static void totals_of_fractional_ticks_are_rounded_once(void **state)
{
    (void)state;
    assert_totals_equal_the_report(scene_of_shared_edges());
}

static void two_views_and_a_clock_found_wrong_at_the_end_match_the_report(void **state)
{
    (void)state;
    const char *capture = NULL;
    for (const char *const *producer = TEST_LIST("library", "vulkan layer"); *producer; producer++) {
        fixture *f = fixture_open_as(capture, *producer, "vulkan");
        const gpulap_path_info *blur = fixture_path(f, NULL, GPULAP_KIND_DISPATCH, "blur");
        fixture_run(f, blur, 100);
        fixture_span(f, SPAN(blur, 0, 7000, .queue = &f->queues[1]));
        fixture_span(f, SPAN(fixture_path(f, NULL, GPULAP_KIND_SUBMIT, "submit"), 0, 110, PLAIN));
        gpulap_writer_flush(f->writer, 0);
        f->queues[1].wrong_clock_rate = 0.024;
        capture = fixture_end(f);
    }
    const char *path = assert_totals_equal_the_report(capture);
    assert_string_equal(query(path, "SELECT group_concat(total_ns) FROM totals WHERE name = 'blur'"), "100,100");
}

static void totals_of_a_real_program_equal_the_report(void **state)
{
    assert_totals_equal_the_report(scene_of_vkcube(*state));
}

static void csv_leaves_unknown_cells_empty(void **state)
{
    (void)state;
    const char *text = test_read_file(scene_export(scene_of_everything(), "RUN.CSV"), NULL);
    assert_memory_equal(text, "\xef\xbb\xbftype,program,", 16);
    test_assert_contains(text, "\"tone\",\"dispatch\",2000,4000,2000,0,\"timed\",");
    test_assert_contains(text, "\"tone\",\"dispatch\",,,,500,\"stale\",");
    test_assert_contains(text, ",,0,0,18446744073709551615,9007199254740993,0\r\n");
    test_assert_contains(text, "\"a \"\"b\"\"\\\\x0a\\x1b[2J \\xff \xc3\xa9 ");
    assert_int_equal(test_count_matches(text, "\r\n\"span\","), 13);
    assert_int_equal(test_count_matches(text, "\r\n\"lost\","), 1);
}

static void csv_names_stay_text_in_a_spreadsheet(void **state)
{
    (void)state;
    const char *const *risky = TEST_LIST("=1+1", "+a", "-a", "@a", " =a", "007", "1e5", "1/2", "$5", "(3)", "MARCH1",
                                         "Sep-2", "true", "#N/A", "'quoted", "\uff1da", "\u20ac5");
    const char *const *plain = TEST_LIST("blur 2", "marching cubes", "decode", "_Z3add", "\xc3\xa9t\xc3\xa9", "a,b");
    fixture *f = fixture_open(NULL);
    for (const char *const *name = test_join(risky, plain); *name; name++) {
        fixture_run(f, fixture_path(f, NULL, GPULAP_KIND_COPY, *name), 10);
    }
    const char *text = fixture_gpulap(120, TEST_LIST("export", fixture_end(f), "--format", " CSV", "-o", "-")).out;
    assert_memory_equal(text, "type,", 5);
    for (const char *const *name = risky; *name; name++) {
        test_assert_contains(text, test_format(",\"'%s\",\"copy\"", *name));
    }
    for (const char *const *name = plain; *name; name++) {
        test_assert_contains(text, test_format(",\"%s\",\"copy\"", *name));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(database_has_every_span_and_the_reports_totals),
        cmocka_unit_test(totals_of_fractional_ticks_are_rounded_once),
        cmocka_unit_test(two_views_and_a_clock_found_wrong_at_the_end_match_the_report),
        TEST_ON(totals_of_a_real_program_equal_the_report, system_lavapipe),
        cmocka_unit_test(csv_leaves_unknown_cells_empty),
        cmocka_unit_test(csv_names_stay_text_in_a_spreadsheet),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
