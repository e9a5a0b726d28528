/* A capture, through the reader and the analysis to the report, the check, top's page and a diff. */
#include "fuzz.h"

#include "analysis/compare/diff_print.h"
#include "analysis/print.h"
#include "analysis/verify.h"
#include "cli/report/json.h"
#include "cli/top/page.h"
#include "json/diff.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

static void check_text(gpulap_text *text, int width)
{
    FUZZ_REQUIRE(!text->failed);
    fuzz_check_terminal(gpulap_text_string(text), width);
    gpulap_text_free(text);
}

static bool has_finding(const gpulap_summary *summary, const char *id)
{
    for (uint32_t i = 0; i < summary->finding_count; i++) {
        if (strcmp(summary->findings[i].id, id) == 0) {
            return true;
        }
    }
    return false;
}

static void check_accounts(const gpulap_summary *summary, bool is_sound)
{
    FUZZ_REQUIRE(!summary->capture.damaged_chunks || (has_finding(summary, "damaged") && !is_sound));
    FUZZ_REQUIRE(!summary->capture.truncated || (has_finding(summary, "truncated") && !is_sound));
    const gpulap_counts *all = &summary->counts;
    FUZZ_REQUIRE(!is_sound || all->requested == all->timed + gpulap_counts_untimed(all));
    for (uint32_t i = 0; i < summary->row_count; i++) {
        const gpulap_counts *counts = &summary->rows[i].counts;
        FUZZ_REQUIRE(counts->requested == counts->timed + gpulap_counts_untimed(counts));
        FUZZ_REQUIRE(counts->excluded <= counts->timed);
    }
}

static void print_report(const gpulap_summary *summary, int width, uint64_t *choices)
{
    gpulap_view_desc desc = {.sort = (gpulap_sort)fuzz_below(choices, GPULAP_SORT_END)};
    desc.filter = fuzz_below(choices, 4) ? NULL : "*a?*";
    desc.row_limit = fuzz_below(choices, 3) * 4;
    desc.shows_full_names = fuzz_below(choices, 2);
    desc.shows_source = fuzz_below(choices, 2);
    gpulap_view view;
    FUZZ_REQUIRE(gpulap_view_build(&view, summary, &desc));
    gpulap_text text = {0};
    gpulap_print_report(&text, &view, width);
    check_text(&text, width);
    if (!desc.row_limit) {
        char *json = NULL;
        size_t size_bytes;
        FILE *out = open_memstream(&json, &size_bytes);
        FUZZ_REQUIRE(out && gpulap_report_print_json(&view, out) && fclose(out) == 0);
        fuzz_check_json(json);
        free(json);
    }
    gpulap_view_free(&view);
}

/* Against the input before it there would be no way to repeat a failure, so the other side is its own flat summary. */
static void print_diff(const gpulap_summary *old_summary, const gpulap_summary *new_summary, int width,
                       uint64_t *choices)
{
    gpulap_profiles sides[2] = {0};
    for (uint32_t runs = 1 + fuzz_below(choices, 3); runs > 0; runs--) {
        FUZZ_REQUIRE(gpulap_profiles_add(&sides[0], old_summary, "old"));
        FUZZ_REQUIRE(gpulap_profiles_add(&sides[1], runs == 2 ? old_summary : new_summary, "new"));
    }
    const gpulap_diff_desc desc = {
        .has_gate = fuzz_below(choices, 2), .margin = GPULAP_DIFF_MARGIN, .floor = GPULAP_DIFF_FLOOR};
    gpulap_diff *diff = gpulap_diff_create(&sides[0], &sides[1], &desc);
    FUZZ_REQUIRE(diff && (old_summary->capture.complete || diff->has_lost_data));
    gpulap_text text = {0};
    gpulap_diff_print_text(&text, diff, fuzz_below(choices, 2), width);
    check_text(&text, width >= 120 ? width : 0); /* it never drops a figure to fit */
    gpulap_diff_print_markdown(&text, diff, false);
    check_text(&text, 0);
    json_t *json = gpulap_diff_json(diff);
    FUZZ_REQUIRE(json);
    json_decref(json);
    gpulap_diff_destroy(diff);
    gpulap_profiles_free(&sides[0]);
    gpulap_profiles_free(&sides[1]);
}

static void print_top(gpulap_reader *reader, int width, uint64_t *choices)
{
    gpulap_top_tallies tallies = {0};
    FUZZ_REQUIRE(gpulap_top_tallies_advance(&tallies, 0));
    for (const gpulap_event *event; gpulap_reader_next(reader, &event) == GPULAP_OK;) {
        FUZZ_REQUIRE(gpulap_top_tallies_add(&tallies, event));
    }
    gpulap_top_page_desc desc = {.tallies = &tallies, .capture = gpulap_reader_capture(reader), .columns = width};
    desc.choices.is_since_start = fuzz_below(choices, 2);
    desc.rows = (int)fuzz_below(choices, 30);
    gpulap_text text = {0};
    FUZZ_REQUIRE(!desc.capture->stream_count || gpulap_top_page_print(&text, &desc));
    check_text(&text, width);
    gpulap_top_tallies_free(&tallies);
}

static void summarize(const gpulap_analysis *analysis, gpulap_reader *reader, bool is_sound, int width,
                      uint64_t *choices)
{
    gpulap_summary *tree = gpulap_summary_create(analysis, gpulap_reader_capture(reader), false);
    gpulap_summary *flat = gpulap_summary_create(analysis, gpulap_reader_capture(reader), true);
    FUZZ_REQUIRE(tree && flat);
    check_accounts(tree, is_sound);
    uint32_t way = fuzz_below(choices, 4);
    if (way) {
        print_report(way == 1 ? flat : tree, width, choices);
    } else {
        print_diff(tree, flat, width, choices);
    }
    gpulap_summary_destroy(tree);
    gpulap_summary_destroy(flat);
}

static void analyse(fuzz_file *file, bool is_sound, int width, uint64_t *choices)
{
    gpulap_analysis_desc desc = {.by_workload = !fuzz_below(choices, 4)};
    desc.first_frame = fuzz_below(choices, 4) ? 0 : 2;
    desc.last_frame = desc.first_frame * fuzz_below(choices, 3);
    gpulap_reader *reader = fuzz_open(file);
    gpulap_analysis *analysis = gpulap_analysis_create(&desc);
    FUZZ_REQUIRE(analysis && gpulap_analysis_read(analysis, reader) == GPULAP_OK);
    if (gpulap_analysis_needs_second_reading(analysis, gpulap_reader_capture(reader))) {
        gpulap_analysis *second = gpulap_analysis_create_second(analysis, gpulap_reader_capture(reader));
        gpulap_analysis_destroy(analysis);
        gpulap_reader_close(reader);
        analysis = second;
        reader = fuzz_open(file);
        FUZZ_REQUIRE(analysis && gpulap_analysis_read(analysis, reader) == GPULAP_OK);
    }
    summarize(analysis, reader, is_sound, width, choices);
    gpulap_analysis_destroy(analysis);
    gpulap_reader_close(reader);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size_bytes)
{
    FUZZ_REQUIRE(setlocale(LC_CTYPE, "C.UTF-8"));
    uint64_t choices = fuzz_choices(bytes, size_bytes);
    int width = GPULAP_MIN_WIDTH + (int)fuzz_below(&choices, 140);
    fuzz_file file = {.bytes = bytes, .size_bytes = size_bytes};
    gpulap_reader *reader = fuzz_open(&file);
    gpulap_text text = {0};
    bool is_sound = false;
    bool is_readable = reader && gpulap_verify(reader, &text, &is_sound) == GPULAP_OK;
    check_text(&text, 0);
    gpulap_reader_close(reader);
    if (is_readable && fuzz_below(&choices, 8)) {
        analyse(&file, is_sound, width, &choices);
    } else if (is_readable) {
        reader = fuzz_open(&file);
        print_top(reader, width, &choices);
        gpulap_reader_close(reader);
    }
    return 0;
}
