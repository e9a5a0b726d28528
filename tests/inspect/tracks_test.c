/* The inspector's timeline. */
#include "opened.h"

#include <string.h>

/* More than one block of items. */
#define MANY 20000

static json_t *item(const opened *capture, int64_t id)
{
    return test_keep(gpulap_tracks_item_json(capture->tracks, (uint32_t)id));
}

static json_t *match(const opened *capture, const char *text, uint32_t flags)
{
    return test_keep(gpulap_tracks_match(capture->tracks, NO_ROW, text, GPULAP_NO_INDEX, 0, flags, 0));
}

static json_t *first_match(const opened *capture, const char *text, uint32_t flags)
{
    return item(capture, test_json_integer(match(capture, text, flags), "first"));
}

/* Such as "gpu: work 0+0 x2; ": each lane's role, depth, overlap and count. */
static const char *describe_lanes(const json_t *layout)
{
    const char *text = "";
    const json_t *track;
    for (int i = 0; (track = test_json_find(layout, test_format("tracks.%d", i))); i++) {
        text = test_format("%s%s:", text, test_json_string(track, "type"));
        const json_t *lane;
        for (int j = 0; (lane = test_json_find(track, test_format("lanes.%d", j))); j++) {
            text = test_format("%s %s %d+%d x%d", text, test_json_string(lane, "role"),
                               (int)test_json_integer(lane, "depth"), (int)test_json_integer(lane, "overlap"),
                               (int)test_json_integer(lane, "count"));
        }
        text = test_format("%s; ", text);
    }
    return text;
}

static void nesting_overlap_and_instants_get_lanes_of_their_own(void **state)
{
    (void)state;
    opened capture = open_capture(scene_of_everything());
    assert_string_equal(describe_lanes(capture.layout),
                        "process: frames 0+0 x1 marks 0+0 x2 untimed 0+0 x1; cpu: work 0+0 x1; "
                        "gpu: batches 0+0 x1 work 0+0 x3 work 1+0 x3 work 1+1 x2 tags 0+0 x1 untimed 0+0 x1; ");
    assert_true(test_json_boolean(capture.layout, "tracks.2.lanes.0.has_arrows"));
    assert_false(test_json_boolean(capture.layout, "tracks.2.lanes.1.has_arrows"));
    assert_json_equal(capture.layout, "end_ns", 8000);
    double frames[3];
    gpulap_tracks_list_frames(capture.tracks, 0, frames);
    assert_true(frames[0] == 2 && frames[1] == 100 && frames[2] == 8000);
    close_capture(&capture);
}

static void spans_that_share_a_tick_share_a_lane(void **state)
{
    (void)state;
    opened capture = open_capture(scene_of_shared_edges());
    assert_string_equal(describe_lanes(capture.layout), "gpu: work 0+0 x300 work 1+0 x300 work 2+0 x600; ");
    close_capture(&capture);
}

static void a_span_tells_its_parent_ticks_and_status(void **state)
{
    (void)state;
    opened capture = open_capture(scene_of_everything());
    json_t *blur = first_match(&capture, "BLUR", 0);
    assert_string_equal(test_json_string(blur, "status"), "timed");
    assert_json_equal(blur, "duration_ns", 2000);
    assert_string_equal(test_json_string(blur, "ticks.end"), "3000");
    assert_json_null(blur, "workload.workgroups");
    assert_string_equal(test_json_string(item(&capture, test_json_integer(blur, "parent")), "name"), "post");
    assert_json_null(first_match(&capture, "orphan", 0), "parent");

    json_t *stale =
        item(&capture, test_json_integer(test_keep(gpulap_tracks_match(capture.tracks, NO_ROW, "tone", GPULAP_NO_INDEX,
                                                                       1U << GPULAP_UNTIMED_STALE, 0, 0)),
                                         "first"));
    assert_json_null(stale, "duration_ns");
    assert_json_equal(stale, "start_ns", 500);
    assert_string_equal(test_json_string(stale, "remarks.0.message"), "the slot still held an earlier value");

    json_t *late = first_match(&capture, "", GPULAP_FLAG_IMPLAUSIBLE);
    assert_string_equal(test_json_string(late, "name"), "late");
    assert_string_equal(test_json_string(late, "status"), "excluded");
    assert_string_equal(test_json_string(first_match(&capture, "[2J", 0), "full_name"), ODD_NAME_AS_UTF8);
    assert_true(json_is_null(gpulap_tracks_item_json(capture.tracks, 1000)));
    close_capture(&capture);
}

static void a_span_below_the_resolution_is_doubtful(void **state)
{
    (void)state;
    fixture *f = fixture_open(NULL);
    f->queues[0].resolution_ticks = 1000;
    fixture_run(f, fixture_path(f, NULL, GPULAP_KIND_DISPATCH, "long"), 50000);
    fixture_run(f, fixture_path(f, NULL, GPULAP_KIND_DISPATCH, "short"), 1000);
    opened capture = open_capture(fixture_end(f));
    assert_json_equal(match(&capture, "", GPULAP_FLAG_BELOW_RESOLUTION), "count", 1);
    assert_string_equal(test_json_string(first_match(&capture, "short", 0), "remarks.0.id"), "below_resolution");
    close_capture(&capture);
}

/* The longest span, mark or frame that the finding leads to. */
static json_t *follow_finding(const opened *capture, const char *id)
{
    int place = 0;
    while (strcmp(test_json_string(capture->overview, test_format("summary.report.findings.%d.id", place)), id) != 0) {
        place++;
    }
    const json_t *filter = test_json_find(capture->overview, test_format("summary.finding_spans.%d", place));
    const json_t *row = json_object_get(filter, "row");
    uint32_t queue = index_at(filter, "queue");
    uint32_t reasons = index_at(filter, "reasons");
    uint32_t flags = index_at(filter, "flags");
    double frame = json_number_value(json_object_get(filter, "frame"));
    json_t *matches =
        test_keep(row ? gpulap_tracks_match(capture->tracks, ROW_OF(row), "", queue, reasons, flags, frame)
                      : gpulap_tracks_match(capture->tracks, NO_ROW, "", queue, reasons, flags, frame));
    return item(capture, test_json_integer(matches, "longest"));
}

static void a_doubt_leads_to_its_spans(void **state)
{
    (void)state;
    opened capture = open_capture(scene_of_everything());
    assert_string_equal(test_json_string(follow_finding(&capture, "parent_shorter_than_child"), "name"), "late");
    assert_string_equal(test_json_string(follow_finding(&capture, "untimed"), "status"), "untimed");
    close_capture(&capture);
}

static void a_doubt_leads_to_a_span_that_is_also_excluded(void **state)
{
    (void)state;
    fixture *f = fixture_open(NULL);
    fixture_span(f, SPAN(fixture_path(f, NULL, GPULAP_KIND_DRAW, "odd"), 1000, 2000,
                         .flags = GPULAP_FLAG_CLOCK_UNALIGNED | GPULAP_FLAG_IMPLAUSIBLE));
    opened capture = open_capture(fixture_end(f));
    assert_string_equal(test_json_string(follow_finding(&capture, "clock_unaligned"), "status"), "excluded");
    close_capture(&capture);
}

static void a_doubt_leads_past_the_spans_of_other_doubts(void **state)
{
    (void)state;
    fixture *f = fixture_open(NULL);
    const struct {
        const char *name;
        uint32_t flags;
        gpulap_timing timing;
    } spans[] = {
        {"outside", GPULAP_FLAG_OUTSIDE_PARENT, GPULAP_TIMED},
        {"clock_unaligned", GPULAP_FLAG_CLOCK_UNALIGNED, GPULAP_TIMED},
        {"under_debugger", GPULAP_FLAG_UNDER_DEBUGGER, GPULAP_TIMED},
        {"empty label", 0, GPULAP_UNTIMED_NO_WORK},
        {"untimed", 0, GPULAP_UNTIMED_STALE},
        {"device_lost", 0, GPULAP_UNTIMED_DEVICE_LOST},
    };
    for (uint64_t i = 0; i < sizeof spans / sizeof *spans; i++) {
        fixture_span(f, SPAN(fixture_path(f, NULL, GPULAP_KIND_DRAW, spans[i].name), 10000 * i, 10000 * i + 9000 - i,
                             .flags = spans[i].flags, .timing = spans[i].timing));
    }
    opened capture = open_capture(fixture_end(f));
    for (const char *const *id = TEST_LIST("clock_unaligned", "under_debugger", "untimed", "device_lost"); *id; id++) {
        assert_string_equal(test_json_string(follow_finding(&capture, *id), "name"), *id);
    }
    close_capture(&capture);
}

/* Frames of 1 ms on the GPU and 2 ms on the CPU. Frame 2 warms up, and frame 30 stalls for less. */
static const char *scene_of_a_spike(bool is_on_gpu)
{
    fixture *f = fixture_open(NULL);
    const gpulap_path_info *shade = fixture_path(f, NULL, GPULAP_KIND_DISPATCH, "shade");
    uint64_t now = 1000;
    for (int frame = 1; frame <= 60; frame++) {
        uint64_t stall = frame == 2 ? 90000000 : frame == 30 ? 40000000 : 0;
        fixture_span(f, SPAN(shade, now, now + 1000000 + (is_on_gpu ? stall : 0), .submit_ns = (int64_t)now));
        now += 3000000 + stall;
        fixture_frame(f, (int64_t)now);
    }
    return fixture_end(f);
}

static void a_spike_leads_to_its_frame_and_not_to_the_warm_up(void **state)
{
    (void)state;
    for (int is_on_gpu = 0; is_on_gpu <= 1; is_on_gpu++) {
        opened capture = open_capture(scene_of_a_spike(is_on_gpu));
        json_t *found = follow_finding(&capture, "frame_spike");
        assert_string_equal(test_json_string(found, "name"), is_on_gpu ? "shade" : "frame");
        assert_json_equal(found, "frame", 30);
        assert_string_equal(test_json_string(follow_finding(&capture, "waits_for_cpu"), "name"), "shade");
        close_capture(&capture);
    }
}

/* Spans of very uneven lengths and gaps, written a little out of order. Every thousandth is called "rare". */
static const char *scene_of_many(uint64_t overlap_ticks)
{
    fixture *f = fixture_open(NULL);
    const gpulap_path_info *paths[] = {fixture_path(f, NULL, GPULAP_KIND_DISPATCH, "usual"),
                                       fixture_path(f, NULL, GPULAP_KIND_DISPATCH, "rare")};
    gpulap_span held = {0};
    for (uint64_t i = 0, begin = 1000; i < MANY; i++) {
        uint64_t end = begin + (i % 997 ? 10 + i * 7 % 90 : 300000);
        gpulap_span span = SPAN(paths[i % 1000 == 0], begin, end + overlap_ticks, PLAIN);
        begin = end + (i % 1201 ? i % 5 : 500000);
        if (i % 10 == 3) {
            held = span;
            continue;
        }
        fixture_span(f, span);
        if (i % 10 == 9) {
            fixture_span(f, held);
        }
    }
    return fixture_end(f);
}

static void slices_hold_every_span_once_at_any_zoom(void **state)
{
    (void)state;
    opened capture = open_capture(scene_of_many(0));
    assert_string_equal(describe_lanes(capture.layout), "gpu: work 0+0 x20000; ");
    const gpulap_slices *slices = gpulap_tracks_slices(capture.tracks);
    double end_ns = (double)test_json_integer(capture.layout, "end_ns");
    assert_json_equal(match(&capture, "rare", 0), "count", MANY / 1000);
    for (uint32_t pixels = 1; pixels < 1000000; pixels *= 7) {
        uint32_t length = gpulap_tracks_slice(capture.tracks, 0, 0, end_ns, end_ns / pixels);
        assert_in_range(length, 1, 2 * pixels + 1);
        uint32_t count = 0;
        uint32_t matching = 0;
        for (uint32_t i = 0; i < length; i++) {
            assert_true(i == 0 || slices->start_ns[i] >= slices->end_ns[i - 1]);
            assert_true(slices->fill[i] > 0 && slices->fill[i] <= 1);
            count += slices->count[i];
            matching += (slices->look[i] & GPULAP_LOOK_MATCHES) != 0;
        }
        assert_int_equal(count, MANY);
        assert_in_range(matching, pixels > 1000 ? MANY / 1000 : 1, MANY / 1000);
    }
    /* Inside the first span, which begins and ends out of view. */
    assert_int_equal(gpulap_tracks_slice(capture.tracks, 0, 2000, 3000, 1), 1);
    assert_true(slices->start_ns[0] == 1000 && slices->end_ns[0] == 301000 && slices->count[0] == 1);
    assert_int_equal(gpulap_tracks_slice(capture.tracks, 0, 400000, 500000, 1), 0);
    close_capture(&capture);
}

static void spans_that_all_overlap_take_a_bounded_number_of_lanes(void **state)
{
    (void)state;
    opened capture = open_capture(scene_of_many(100000000));
    uint32_t lane_count = (uint32_t)json_array_size(test_json_find(capture.layout, "tracks.0.lanes"));
    assert_in_range(lane_count, 2, 32);
    uint32_t count = 0;
    for (uint32_t lane = 0; lane < lane_count; lane++) {
        uint32_t length = gpulap_tracks_slice(capture.tracks, lane, 0, 2e8, 1e5);
        for (uint32_t i = 0; i < length; i++) {
            count += gpulap_tracks_slices(capture.tracks)->count[i];
        }
        assert_int_not_equal(gpulap_tracks_hit(capture.tracks, lane, 9e7, 0), 0);
    }
    assert_int_equal(count, MANY);
    close_capture(&capture);
}

static void matches_are_visited_in_order_and_round_again(void **state)
{
    (void)state;
    opened capture = open_capture(scene_of_many(0));
    uint32_t first = (uint32_t)test_json_integer(match(&capture, "r?re", 0), "first");
    uint32_t id = first;
    for (int i = 1; i < MANY / 1000; i++) {
        uint32_t next = gpulap_tracks_next_match(capture.tracks, id, 0, true);
        assert_true(test_json_integer(item(&capture, next), "start_ns") >
                    test_json_integer(item(&capture, id), "start_ns"));
        assert_int_equal(gpulap_tracks_next_match(capture.tracks, next, 0, false), id);
        id = next;
    }
    assert_int_equal(gpulap_tracks_next_match(capture.tracks, id, 0, true), first);
    assert_int_equal(gpulap_tracks_next_match(capture.tracks, 0, 0, false), id);
    assert_json_null(match(&capture, "", 0), "first");
    assert_int_equal(gpulap_tracks_next_match(capture.tracks, first, 0, true), 0);
    close_capture(&capture);
}

static void the_pointer_and_the_arrow_keys_find_spans(void **state)
{
    (void)state;
    opened capture = open_capture(scene_of_everything());
    json_t *post = first_match(&capture, "post", 0);
    uint32_t id = (uint32_t)test_json_integer(post, "id");
    uint32_t lane = (uint32_t)test_json_integer(post, "lane");
    assert_int_equal(gpulap_tracks_hit(capture.tracks, lane, 2500, 0), id);
    assert_int_equal(gpulap_tracks_hit(capture.tracks, lane, 4100, 50), 0);
    assert_int_equal(gpulap_tracks_hit(capture.tracks, lane, 4100, 150), id);
    assert_int_equal(gpulap_tracks_neighbour(capture.tracks, id, -1, 0), 0);
    assert_string_equal(test_json_string(item(&capture, gpulap_tracks_neighbour(capture.tracks, id, 1, 0)), "name"),
                        "late");
    assert_string_equal(test_json_string(item(&capture, gpulap_tracks_neighbour(capture.tracks, id, 0, 1)), "name"),
                        "blur");
    assert_string_equal(test_json_string(item(&capture, gpulap_tracks_neighbour(capture.tracks, id, 0, -1)), "name"),
                        "submit");
    close_capture(&capture);
}

static void a_histogram_spans_the_figures_of_its_row(void **state)
{
    (void)state;
    const char *path = scene_of_many(0);
    opened capture = open_capture(path);
    const json_t *row = test_row(test_report(path, NULL), "usual");
    const json_t *ref = json_object_get(first_match(&capture, "usual", 0), "row");
    json_t *histogram = test_keep(gpulap_tracks_histogram(capture.tracks, ROW_OF(ref), 10));
    assert_true(test_json_boolean(histogram, "logarithmic"));
    assert_json_equal(histogram, "edges_ns.0", test_json_integer(row, "min_ns"));
    assert_json_equal(histogram, "edges_ns.10", test_json_integer(row, "max_ns"));
    int64_t count = 0;
    for (int i = 0; i < 10; i++) {
        count += test_json_integer(histogram, test_format("counts.%d", i));
    }
    assert_int_equal(count, test_json_integer(row, "timed"));
    assert_json_equal(histogram, "counts.9", MANY / 997);
    close_capture(&capture);
}

static void a_capture_without_spans_has_no_tracks(void **state)
{
    (void)state;
    opened capture = open_capture(fixture_end(fixture_open(NULL)));
    assert_string_equal(describe_lanes(capture.layout), "");
    assert_int_equal(gpulap_tracks_slice(capture.tracks, 0, 0, 1, 1), 0);
    assert_json_equal(match(&capture, "*", 0), "count", 0);
    close_capture(&capture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nesting_overlap_and_instants_get_lanes_of_their_own),
        cmocka_unit_test(spans_that_share_a_tick_share_a_lane),
        cmocka_unit_test(a_span_tells_its_parent_ticks_and_status),
        cmocka_unit_test(a_span_below_the_resolution_is_doubtful),
        cmocka_unit_test(a_doubt_leads_to_its_spans),
        cmocka_unit_test(a_doubt_leads_past_the_spans_of_other_doubts),
        cmocka_unit_test(a_doubt_leads_to_a_span_that_is_also_excluded),
        cmocka_unit_test(a_spike_leads_to_its_frame_and_not_to_the_warm_up),
        cmocka_unit_test(slices_hold_every_span_once_at_any_zoom),
        cmocka_unit_test(spans_that_all_overlap_take_a_bounded_number_of_lanes),
        cmocka_unit_test(matches_are_visited_in_order_and_round_again),
        cmocka_unit_test(the_pointer_and_the_arrow_keys_find_spans),
        cmocka_unit_test(a_histogram_spans_the_figures_of_its_row),
        cmocka_unit_test(a_capture_without_spans_has_no_tracks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
