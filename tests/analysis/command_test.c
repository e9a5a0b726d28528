/* The options of gpulap report, and how its text treats a terminal. */
#include "fixture.h"

#include "analysis/text.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

/* Frame N has: shadows (N us), and Post with Blur (1 us of grid 4, and 2 us of grid 8) and tone[1] (2.9 us). */
static const char *game(void)
{
    fixture *capture = fixture_open(NULL);
    const gpulap_path_info *shadows = fixture_path(capture, NULL, GPULAP_KIND_RENDER_PASS, "shadows");
    const gpulap_path_info *post = fixture_path(capture, NULL, GPULAP_KIND_SCOPE, "Post");
    const gpulap_path_info *blur = fixture_path(capture, post, GPULAP_KIND_DISPATCH, "Blur");
    const gpulap_path_info *final = fixture_path(capture, post, GPULAP_KIND_DISPATCH, "tone[1]");
    for (uint64_t frame = 1; frame <= 10; frame++) {
        fixture_run(capture, shadows, 1000 * frame);
        uint64_t begin = capture->next_ticks;
        for (uint64_t size = 1; size <= 2; size++) {
            const gpulap_workload workload = {.amounts = {1, 0, 0, 4 * size, 1, 1, 4 * size}};
            uint64_t now = capture->next_ticks;
            fixture_span(capture, SPAN(blur, now, now + 1000 * size, .parent_link = 1, .workload = &workload));
        }
        fixture_span(capture, SPAN(final, capture->next_ticks, capture->next_ticks + 2900, .parent_link = 1));
        fixture_span(capture, SPAN(post, begin, capture->next_ticks, .link = 1));
        fixture_frame(capture, (int64_t)frame * 1000000);
    }
    return fixture_end(capture);
}

static const char *names_with(const char *file, const char *option)
{
    return fixture_row_names(test_report(file, TEST_LIST(option)));
}

static void rows_sort_within_the_tree(void **state)
{
    (void)state;
    const char *file = game();
    assert_string_equal(names_with(file, NULL), "Post Blur tone[1] shadows");
    assert_string_equal(names_with(file, "--sort=self"), "shadows Post Blur tone[1]");
    assert_string_equal(names_with(file, "--sort= Mean\r"), "Post tone[1] Blur shadows");
    assert_string_equal(names_with(file, "--sort=P95"), "shadows Post tone[1] Blur");
    assert_string_equal(names_with(file, "--sort=order"), "shadows Post Blur tone[1]");
    assert_string_equal(fixture_row_names(test_report(file, TEST_LIST("--flat", "--sort", "name"))),
                        "Blur Post shadows tone[1]");
}

static void filter_takes_text_or_a_glob_in_any_case(void **state)
{
    (void)state;
    const char *file = game();
    assert_string_equal(names_with(file, "--filter=LUR"), "Post Blur");
    assert_string_equal(names_with(file, "--filter=s*S"), "shadows");
    assert_string_equal(names_with(file, "--filter=post/t*[1]"), "Post tone[1]");
    assert_string_equal(names_with(file, "--filter=p?st"), "Post Blur tone[1]");
    assert_string_equal(names_with(file, "--filter= s*S \r\n"), "shadows");
    assert_string_equal(names_with(file, "--filter= "), names_with(file, "--all"));
    test_assert_contains(fixture_text(file, 80, TEST_LIST("--filter", "water")), "No row matches \"water\"");
}

static void frame_ranges_work_as_people_type_them(void **state)
{
    (void)state;
    static const struct {
        const char *range;
        int frames;
        int shadows_us;
    } cases[] = {{"2-4", 3, 9},
                 {" 2 - 4\r\n", 3, 9},
                 {"2..4", 3, 9},
                 {"2:4", 3, 9},
                 {"2\xe2\x80\x93"
                  "4",
                  3, 9},
                 {"7", 1, 7},
                 {"9-", 2, 19},
                 {"-2", 2, 3},
                 {"0-2", 2, 3},
                 {"9-500", 2, 19}};
    const char *file = game();
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        json_t *report = test_report(file, TEST_LIST("--frames", cases[i].range));
        assert_json_equal(report, "frames", cases[i].frames);
        assert_json_equal(test_row(report, "shadows"), "total_ns", 1000 * cases[i].shadows_us);
        assert_json_equal(report, "gpu_busy_ns", 1000 * cases[i].shadows_us + 5900 * cases[i].frames);
        test_assert_accounted(report);
    }
}

static void bad_usage_names_its_cause(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"--frames=5-2", "ends before it begins"},
        {"--frames=0", "counted from 1"},
        {"--frames=two", "--frames 'two'"},
        {"--frames=99999999999999999999", "write 100-200"},
        {"--frames=11-12", "ends with frame 10"},
        {"--sort=speed", "--sort 'speed'"},
        {"second.gpulap", "one FILE"},
    };
    const char *file = game();
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        test_result result = fixture_gpulap(80, TEST_LIST("report", file, cases[i][0]));
        test_assert_status(&result, 2);
        test_assert_contains(result.err, cases[i][1]);
        assert_string_equal(result.out, "");
    }
}

static void flat_report_joins_a_site_from_every_path(void **state)
{
    (void)state;
    fixture *capture = fixture_open(NULL);
    for (int i = 0; i < 2; i++) {
        const gpulap_path_info *layer = fixture_path(capture, NULL, GPULAP_KIND_SCOPE, i ? "one" : "two");
        fixture_run(capture, fixture_path(capture, layer, GPULAP_KIND_DISPATCH, "matmul"), 100);
    }
    json_t *report = test_report(fixture_end(capture), TEST_LIST("--flat"));
    assert_string_equal(fixture_row_names(report), "matmul");
    assert_json_equal(report, "rows.0.total_ns", 200);
    assert_string_equal(test_json_string(report, "rows.0.path.0"), "matmul");
}

static void rows_split_by_workload(void **state)
{
    (void)state;
    const char *file = game();
    assert_true(test_json_boolean(test_row(test_report(file, NULL), "Blur"), "workload.varies"));
    json_t *report = test_report(file, TEST_LIST("--by-workload"));
    assert_string_equal(fixture_row_names(report), "Post tone[1] Blur Blur shadows");
    assert_json_equal(report, "rows.2.workload.grid.0", 8);
    assert_json_equal(report, "rows.2.mean_ns", 2000);
    assert_json_equal(report, "rows.3.workload.grid.0", 4);
    assert_string_not_equal(test_json_string(report, "rows.2.key"), test_json_string(report, "rows.3.key"));
}

static void endless_workloads_are_capped_and_small_rows_fold(void **state)
{
    (void)state;
    fixture *capture = fixture_open(NULL);
    const gpulap_path_info *upload = fixture_path(capture, NULL, GPULAP_KIND_COPY, "upload");
    for (uint64_t i = 0; i < 1000; i++) {
        const gpulap_workload workload = {.amounts = {[GPULAP_AMOUNT_BYTES] = i}};
        fixture_span(capture, SPAN(upload, i * 10, i * 10 + 10, .workload = &workload));
    }
    const char *file = fixture_end(capture);
    assert_int_equal(test_sum_rows(test_report(file, TEST_LIST("--by-workload")), "copy", "total_ns"), 10000);
    const char *text = fixture_text(file, 120, TEST_LIST("--by-workload"));
    test_assert_contains(text, "all other workloads");
    test_assert_contains(text, "(227 more rows)");
    assert_int_equal(test_count_matches(fixture_text(file, 120, TEST_LIST("--by-workload", "--all")), "upload"), 257);
}

static void many_scopes_are_shown_closed(void **state)
{
    (void)state;
    fixture *capture = fixture_open(NULL);
    for (uint64_t i = 0; i < 40; i++) {
        const gpulap_path_info *layer = fixture_path(capture, NULL, GPULAP_KIND_SCOPE, test_format("layer %d", (int)i));
        fixture_run(capture, fixture_path(capture, layer, GPULAP_KIND_DISPATCH, "matmul"), 100 + i);
        fixture_run(capture, fixture_path(capture, layer, GPULAP_KIND_DISPATCH, "norm"), 100);
    }
    const char *text = fixture_text(fixture_end(capture), 80, NULL);
    test_assert_contains(text, "layer 39 [+2]");
    test_assert_contains(text, "(30 more rows)");
    test_assert_lacks(text, "matmul");
}

/* Fails on invalid UTF-8 and on control characters. */
static int columns_between(const char *begin, const char *end)
{
    const char *line = test_format("%.*s", (int)(end - begin), begin);
#ifdef _WIN32 /* which has no second opinion */
    return gpulap_text_width(line);
#else
    assert_non_null(setlocale(LC_CTYPE, "C.UTF-8"));
    wchar_t characters[1024];
    assert_in_range(mbstowcs(characters, line, 1024), 0, 1023);
    int columns = wcswidth(characters, 1024);
    assert_true(columns >= 0);
    return columns;
#endif
}

static void assert_fits(const char *text, int columns)
{
    for (const char *end = strchr(text, '\n'); end; text = end + 1, end = strchr(text, '\n')) {
        assert_in_range(columns_between(text, end), 0, columns);
    }
}

#define RIGHT_TO_LEFT_OVERRIDE "%c%c%c", 0xe2, 0x80, 0xae
#define WIDE_NAME "\xe5\xbd\xb1\xe3\x81\xae\xe6\x8f\x8f\xe7\x94\xbb"

static const char *awkward_names(void)
{
    fixture *capture = fixture_open(NULL);
    capture->device.name = "GPU\x1b[2J";
    const char *names[] = {
        "\x1b]0;title\a\n", "bad\xff\xed\xa0\x80\xc2\x9b",     test_format(RIGHT_TO_LEFT_OVERRIDE), WIDE_NAME,
        "caf\xc3\x89 %s%n", test_format("%0900d" WIDE_NAME, 1)};
    const gpulap_path_info *path = NULL;
    for (size_t i = 0; i < 40; i++) {
        path = fixture_path(capture, i < 6 ? NULL : path, GPULAP_KIND_SCOPE, names[i % 6]);
        fixture_run(capture, path, i < 6 ? 777 : 1);
    }
    gpulap_writer_note(capture->writer, &(gpulap_note){.id = names[1], .message = names[0]});
    fixture_frame(capture, 1);
    return fixture_end(capture);
}

static void report_fits_every_width(void **state)
{
    (void)state;
    const char *files[] = {game(), awkward_names()};
    for (int columns = 40; columns <= 160; columns += 20) {
        assert_fits(fixture_text(files[0], columns, NULL), columns);
        assert_fits(fixture_text(files[1], columns, TEST_LIST("--all")), columns);
    }
    test_assert_lacks(fixture_text(files[0], 120, NULL), "Too narrow");
}

static void wide_characters_keep_the_columns_aligned(void **state)
{
    (void)state;
    const char *text = fixture_text(awkward_names(), 160, NULL);
    const char *wide = strstr(text, "\n" WIDE_NAME);
    const char *narrow = strstr(text, "\nbad");
    assert_true(wide && narrow);
    assert_int_equal(columns_between(wide + 1, strstr(wide, "777ns")),
                     columns_between(narrow + 1, strstr(narrow, "777ns")));
}

static void names_stay_text_in_the_terminal_and_in_json(void **state)
{
    (void)state;
    const char *file = awkward_names();
    const char *text = fixture_text(file, 160, NULL);
    test_assert_contains(text, "\\x1b]0;title\\x07\\x0a");
    test_assert_contains(text, "bad\\xff\\xed\\xa0\\x80\\u009b");
    test_assert_contains(text, "\\u202e");
    test_assert_lacks(text, "\x1b");
    test_assert_lacks(fixture_text(file, 160, TEST_LIST("--json")), test_format(RIGHT_TO_LEFT_OVERRIDE));

    json_t *report = test_report(file, NULL);
    assert_non_null(test_find_row(report, "\x1b]0;title\a\n"));
    assert_non_null(test_find_row(report, "bad\xef\xbf\xbd\xef\xbf\xbd\xef\xbf\xbd\xef\xbf\xbd\xc2\x9b"));
    assert_non_null(test_find_row(test_report(file, TEST_LIST("--flat", "--filter=CAF\xc3\xa9")), "caf\xc3\x89 %s%n"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_sort_within_the_tree),
        cmocka_unit_test(filter_takes_text_or_a_glob_in_any_case),
        cmocka_unit_test(frame_ranges_work_as_people_type_them),
        cmocka_unit_test(bad_usage_names_its_cause),
        cmocka_unit_test(flat_report_joins_a_site_from_every_path),
        cmocka_unit_test(rows_split_by_workload),
        cmocka_unit_test(endless_workloads_are_capped_and_small_rows_fold),
        cmocka_unit_test(many_scopes_are_shown_closed),
        cmocka_unit_test(report_fits_every_width),
        cmocka_unit_test(wide_characters_keep_the_columns_aligned),
        cmocka_unit_test(names_stay_text_in_the_terminal_and_in_json),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
