/* Captures that hold part of a run: windows, what a ring saved, and work that never finished. */
#include "fixture.h"

#include <string.h>

#define MS 1000000LL

static void edge(fixture *capture, const char *name, int64_t host_ns)
{
    const char *api = capture->device.api;
    capture->device.api = GPULAP_OWN_API;
    const gpulap_site_info *site = fixture_path(capture, NULL, GPULAP_KIND_CPU, name)->site;
    capture->device.api = api;
    gpulap_writer_mark(capture->writer,
                       &(gpulap_mark){.site = site, .frame = capture->stream.frames + 1, .host_ns = host_ns});
}

static void note(fixture *capture, const char *id, const char *message)
{
    gpulap_writer_note(capture->writer, &(gpulap_note){.id = id, .message = message});
}

static void work(fixture *capture, const gpulap_path_info *path, int queue, int64_t begin_ms, int64_t end_ms)
{
    fixture_span(capture, SPAN(path, (uint64_t)(begin_ms * MS), (uint64_t)(end_ms * MS), .submit_ns = begin_ms * MS,
                               .queue = &capture->queues[queue]));
}

/* Frame N lasts from (N - 1) * 10 ms to N * 10 ms, and has 4 ms of work. */
static void play_frame(fixture *capture, const gpulap_path_info *path, int64_t frame)
{
    capture->stream.frames = (uint64_t)frame - 1;
    work(capture, path, 0, frame * 10 - 9, frame * 10 - 5);
    fixture_frame(capture, frame * 10 * MS);
}

static void play_window(fixture *capture, const gpulap_path_info *path, int64_t first, int64_t last)
{
    capture->stream.frames = (uint64_t)first - 1;
    edge(capture, GPULAP_MARK_WINDOW_OPENS, (first - 1) * 10 * MS);
    for (int64_t frame = first; frame <= last; frame++) {
        play_frame(capture, path, frame);
    }
    edge(capture, GPULAP_MARK_WINDOW_CLOSES, last * 10 * MS);
}

static void time_between_windows_is_in_no_figure(void **state)
{
    (void)state;
    fixture *capture = fixture_open(NULL);
    const gpulap_path_info *blur = fixture_path(capture, NULL, GPULAP_KIND_DISPATCH, "blur");
    play_window(capture, blur, 11, 13);
    play_window(capture, blur, 51, 53);
    capture->stream.frames = 100;
    const char *file = fixture_end(capture);

    json_t *report = test_report(file, NULL);
    assert_json_equal(report, "frames", 6);
    assert_json_equal(report, "frame_times.count", 4);
    assert_json_equal(report, "frame_times.max_ns", 10 * MS);
    assert_json_equal(report, "devices.0.idle_ns", 24 * MS);
    assert_json_equal(report, "recorded.windows", 2);
    assert_json_equal(report, "recorded.frames.1.first", 51);
    assert_json_equal(test_row(report, "blur"), "per_frame_ns", 4 * MS);
    assert_int_equal(json_array_size(test_json_find(report, "marks")), 0);
    test_assert_contains(fixture_text(file, 100, NULL), "2 windows; frames 11-13, 51-53 of 100");
    assert_json_equal(test_report(file, TEST_LIST("--frames", "13-51")), "frames", 2);
}

static void frame_that_a_window_cut_off_is_in_the_total_only(void **state)
{
    (void)state;
    fixture *capture = fixture_open(NULL);
    const gpulap_path_info *blur = fixture_path(capture, NULL, GPULAP_KIND_DISPATCH, "blur");
    edge(capture, GPULAP_MARK_WINDOW_OPENS, 0);
    play_frame(capture, blur, 1);
    work(capture, blur, 0, 11, 12);
    edge(capture, GPULAP_MARK_WINDOW_CLOSES, 12 * MS);
    fixture_frame(capture, 500 * MS);
    play_window(capture, blur, 61, 62);

    json_t *report = test_report(fixture_end(capture), NULL);
    assert_json_equal(report, "frames", 3);
    assert_json_equal(report, "frame_times.max_ns", 10 * MS);
    assert_json_equal(test_row(report, "blur"), "total_ns", 13 * MS);
    assert_json_equal(test_row(report, "blur"), "per_frame_ns", 4 * MS);
    assert_json_equal(report, "devices.0.busy_per_frame_ns", 4 * MS);
}

static void device_is_idle_between_its_queues_only_within_a_window(void **state)
{
    (void)state;
    fixture *capture = fixture_open(NULL);
    const gpulap_path_info *blur = fixture_path(capture, NULL, GPULAP_KIND_DISPATCH, "blur");
    for (int64_t start_ms = 0; start_ms < 300; start_ms += 100) {
        edge(capture, GPULAP_MARK_WINDOW_OPENS, start_ms * MS);
        edge(capture, GPULAP_MARK_WINDOW_CLOSES, (start_ms + 10) * MS);
    }
    for (int64_t start_ms = 0; start_ms < 300; start_ms += 100) {
        work(capture, blur, 0, start_ms + 1, start_ms + 2);
        work(capture, blur, 1, start_ms + 5, start_ms + 6);
    }
    json_t *report = test_report(fixture_end(capture), NULL);
    assert_json_equal(report, "devices.0.idle_ns", 9 * MS);
    assert_json_equal(report, "devices.0.queues.0.idle_ns", 0);
}

static void windows_within_one_batch_leave_idle_time_unknown(void **state)
{
    (void)state;
    fixture *capture = fixture_open(NULL);
    const gpulap_path_info *blur = fixture_path(capture, NULL, GPULAP_KIND_DISPATCH, "blur");
    for (int i = 0; i < 2; i++) {
        edge(capture, GPULAP_MARK_WINDOW_OPENS, MS);
        edge(capture, GPULAP_MARK_WINDOW_CLOSES, MS);
    }
    fixture_span(capture, SPAN(blur, 2 * MS, 3 * MS, .submit_ns = MS));
    fixture_span(capture, SPAN(blur, 8 * MS, 9 * MS, .submit_ns = MS));
    json_t *report = test_report(fixture_end(capture), NULL);
    assert_json_equal(report, "recorded.windows", 2);
    assert_json_null(report, "devices.0.idle_ns");
}

static void window_of_a_module_takes_only_its_own_of_the_librarys_frames(void **state)
{
    (void)state;
    fixture *library = fixture_open_as(NULL, "library", "vulkan");
    const gpulap_path_info *scope = fixture_path(library, NULL, GPULAP_KIND_SCOPE, "scope");
    for (int64_t frame = 1; frame <= 6; frame++) {
        play_frame(library, scope, frame);
    }
    fixture *layer = fixture_open_as(fixture_end(library), "vulkan layer", "vulkan");
    const gpulap_path_info *blur = fixture_path(layer, NULL, GPULAP_KIND_DISPATCH, "blur");
    edge(layer, GPULAP_MARK_WINDOW_OPENS, 20 * MS);
    work(layer, blur, 0, 21, 25);
    work(layer, blur, 0, 31, 35);
    edge(layer, GPULAP_MARK_WINDOW_CLOSES, 40 * MS);
    const char *file = fixture_end(layer);
    json_t *report = test_report(file, NULL);
    assert_json_equal(test_row(report, "blur"), "per_frame_ns", 4 * MS);
    assert_json_equal(test_row(report, "scope"), "per_frame_ns", 4 * MS);
    assert_json_equal(report, "devices.0.busy_per_frame_ns", 4 * MS);
    test_assert_contains(fixture_text(file, 100, NULL), "1 window; frames 3-4 of 6");
}

static void empty_window_is_told_once_and_only_if_nothing_was_recorded(void **state)
{
    (void)state;
    const char *file = NULL;
    for (int i = 0; i < 2; i++) {
        fixture *capture = fixture_open(file);
        note(capture, "empty_window", test_format("Process %d saw no mark.", i));
        note(capture, "unseen_frame_mark", test_format("Process %d saw no frame.", i));
        file = fixture_end(capture);
    }
    assert_int_equal(json_array_size(test_json_find(test_report(file, NULL), "findings")), 2);
    fixture *capture = fixture_open(file);
    play_window(capture, fixture_path(capture, NULL, GPULAP_KIND_DISPATCH, "blur"), 1, 1);
    assert_int_equal(json_array_size(test_json_find(test_report(fixture_end(capture), NULL), "findings")), 0);
}

static void debugger_misuse_and_a_wrapped_label_are_each_explained(void **state)
{
    (void)state;
    fixture *capture = fixture_open(NULL);
    const gpulap_path_info *level = fixture_path(capture, NULL, GPULAP_KIND_SCOPE, "level");
    const gpulap_path_info *blur = fixture_path(capture, level, GPULAP_KIND_DISPATCH, "blur");
    fixture_span(capture, SPAN(blur, 10, 20, .flags = GPULAP_FLAG_UNDER_DEBUGGER, .parent_link = 1));
    fixture_span(capture, SPAN(level, 10, 20, .flags = GPULAP_FLAG_DERIVED | GPULAP_FLAG_IMPLAUSIBLE, .link = 1));
    fixture_span(capture, SPAN(blur, 0, 0, .timing = GPULAP_UNTIMED_OUTSIDE_WINDOW));
    note(capture, "misuse", "scope \"sky\" was never ended");
    const char *file = fixture_end(capture);
    json_t *report = test_report(file, NULL);
    test_assert_contains(fixture_finding(report, "under_debugger"), "without the debugger");
    test_assert_contains(fixture_finding(report, "implausible"), "counter wrapped");
    test_assert_contains(fixture_finding(report, "misuse"), "wrongly: scope \"sky\" was never ended.");
    test_assert_contains(fixture_text(file, 200, NULL), "1 outside_window: begun or ended outside the window");
}

static void lost_work_is_listed_oldest_first(void **state)
{
    (void)state;
    fixture *capture = fixture_open(NULL);
    const gpulap_path_info *submit = fixture_path(capture, NULL, GPULAP_KIND_SUBMIT, "submit");
    fixture_span(capture, SPAN(submit, 0, 0, .timing = GPULAP_UNTIMED_DEVICE_LOST, .submit_ns = MS));
    for (int i = 10; i > 0; i--) {
        const gpulap_path_info *step = fixture_path(capture, NULL, GPULAP_KIND_DISPATCH, test_format("step %d", i));
        fixture_span(capture, SPAN(step, 0, 0, .timing = GPULAP_UNTIMED_DEVICE_LOST, .submit_ns = i * MS));
    }
    fixture_span(capture, SPAN(submit, 0, 0, .timing = GPULAP_UNTIMED_UNFINISHED, .queue = &capture->queues[1]));
    json_t *report = test_report(fixture_end(capture), NULL);
    test_assert_contains(fixture_finding(report, "device_lost"), "oldest first: \"step 1\", \"step 2\",");
    test_assert_contains(fixture_finding(report, "device_lost"), "\"step 8\" (graphics) and 2 more");
    test_assert_contains(fixture_finding(report, "unfinished"), "\"submit\" (compute)");
}

static void ring_pairs_nothing_across_its_gap(void **state)
{
    (void)state;
    fixture *capture = fixture_open_ring();
    const gpulap_path_info *blur = fixture_path(capture, NULL, GPULAP_KIND_DISPATCH, "blur");
    const gpulap_path_info *post = fixture_path(capture, NULL, GPULAP_KIND_SCOPE, "post");
    const gpulap_path_info *tick = fixture_path(capture, NULL, GPULAP_KIND_SCOPE, "tick");
    play_frame(capture, blur, 1);
    play_frame(capture, blur, 2);
    fixture_span(capture, SPAN(fixture_path(capture, post, GPULAP_KIND_DRAW, "glow"), 21 * MS, 25 * MS,
                               .submit_ns = 21 * MS, .parent_link = 1));
    fixture_frame(capture, 30 * MS);
    fixture_frame(capture, 40 * MS);
    fixture_set_dropping(capture, true, 40 * MS);
    play_frame(capture, blur, 50);
    fixture_set_dropping(capture, false, 900 * MS);
    capture->stream.frames = 90;
    fixture_span(capture, SPAN(tick, 905 * MS, 906 * MS, .submit_ns = 905 * MS, .link = 1));
    fixture_frame(capture, 910 * MS);
    play_frame(capture, blur, 92);
    note(capture, "ring_saved", "The ring was saved on request.");
    const char *file = fixture_end(capture);

    json_t *report = test_report(file, NULL);
    assert_json_equal(test_row(report, "tick"), "excluded", 0);
    assert_json_equal(report, "frames", 3);
    assert_json_equal(test_row(report, "blur"), "per_frame_ns", 4 * MS);
    assert_json_equal(report, "devices.0.idle_ns", 17 * MS);
    assert_json_equal(report, "recorded.ring.stretches", 2);
    assert_json_equal(report, "recorded.ring.overwritten", 1);
    const char *text = fixture_text(file, 100, NULL);
    test_assert_contains(text, "Note        The ring was saved on request.");
    assert_null(strstr(text, "Warning"));
    test_result check = fixture_gpulap(80, TEST_LIST("check", file));
    test_assert_status(&check, 0);
}

static void sampled_rows_are_marked_and_the_first_call_stands_for_itself(void **state)
{
    (void)state;
    fixture *capture = fixture_open(NULL);
    const gpulap_path_info *blur = fixture_path(capture, NULL, GPULAP_KIND_DISPATCH, "blur");
    const gpulap_path_info *rare = fixture_path(capture, NULL, GPULAP_KIND_DISPATCH, "rare");
    work(capture, blur, 0, 0, 500);
    work(capture, rare, 0, 500, 501);
    for (int64_t i = 1; i <= 100; i++) {
        if (i % 10) {
            fixture_span(capture,
                         SPAN(blur, 0, 0, .timing = GPULAP_UNTIMED_SAMPLED_OUT, .submit_ns = (600 + 5 * i) * MS));
        } else {
            work(capture, blur, 0, 600 + 5 * i, 602 + 5 * i);
        }
    }
    fixture_span(capture, SPAN(rare, 0, 0, .timing = GPULAP_UNTIMED_SAMPLED_OUT, .submit_ns = 2000 * MS));
    const char *file = fixture_end(capture);
    json_t *report = test_report(file, NULL);
    assert_json_equal(test_row(report, "blur"), "total_ns", 520 * MS);
    assert_json_equal(test_row(report, "blur"), "estimated_total_ns", 700 * MS);
    assert_json_equal(test_row(report, "blur"), "estimated_total_interval_ns.1", 700 * MS);
    assert_json_null(test_row(report, "rare"), "estimated_total_ns");
    assert_json_equal(report, "estimated_gpu_busy_ns", 703 * MS);
    const char *text = fixture_text(file, 100, NULL);
    test_assert_contains(text, "~700ms");
    test_assert_contains(text, "1 of 2 timed: too few for a total");
    assert_null(strstr(text, "Warning"));
    test_result check = fixture_gpulap(80, TEST_LIST("check", file));
    test_assert_status(&check, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(time_between_windows_is_in_no_figure),
        cmocka_unit_test(frame_that_a_window_cut_off_is_in_the_total_only),
        cmocka_unit_test(device_is_idle_between_its_queues_only_within_a_window),
        cmocka_unit_test(windows_within_one_batch_leave_idle_time_unknown),
        cmocka_unit_test(window_of_a_module_takes_only_its_own_of_the_librarys_frames),
        cmocka_unit_test(empty_window_is_told_once_and_only_if_nothing_was_recorded),
        cmocka_unit_test(debugger_misuse_and_a_wrapped_label_are_each_explained),
        cmocka_unit_test(lost_work_is_listed_oldest_first),
        cmocka_unit_test(ring_pairs_nothing_across_its_gap),
        cmocka_unit_test(sampled_rows_are_marked_and_the_first_call_stands_for_itself),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
