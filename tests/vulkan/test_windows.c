/* Recording a part of a run, and leaving the rest alone. scenarios/windows.c describes the program. */
#include "harness.h"

#define TEN_AFTER_SECOND_RESET TEST_LIST("--after", "reset:2", "--until", "reset", "--limit", "10")
#define UNTOUCHED_SUBMIT "spy: submits 1 buffers with 0 stamps"

/* The numbers of the steps in the capture, as in "3-9 25-39". All must be timed. */
static const char *recorded_steps(const recording *capture)
{
    const char *text = "";
    for (const span *item = first_span(capture, "step"); item;) {
        const uint64_t first = item->workload.amounts[GPULAP_AMOUNT_GRID_X];
        uint64_t next = first;
        for (; item && item->workload.amounts[GPULAP_AMOUNT_GRID_X] == next; next++) {
            assert_int_equal(item->timing, GPULAP_TIMED);
            item = next_span(capture, "step", item);
        }
        text = test_format("%s%s%d-%d", text, *text ? " " : "", (int)first, (int)next - 1);
    }
    return text;
}

static void assert_ten_after_second_reset(void **state, const char *scenario)
{
    for (const char *const *variant = TEST_LIST("inserted", "range", "kernel"); *variant; variant++) {
        recording capture = RECORD(scenario, .variant = *variant, .options = TEN_AFTER_SECOND_RESET);
        assert_string_equal(recorded_steps(&capture), "10-19");
        assert_int_equal(test_sum_rows(capture.report, "dispatch", "count"), 10);
        assert_nothing_untimed(&capture);
        assert_in_sequence(&capture, "step");
    }
}

static void ten_dispatches_after_the_second_reset_are_recorded(void **state)
{
    assert_ten_after_second_reset(state, "resets");
}

static void window_reaches_buffers_that_were_recorded_before_it(void **state)
{
    assert_ten_after_second_reset(state, "resets_recorded_early");
}

static void window_reaches_secondaries_that_were_recorded_before_it(void **state)
{
    assert_ten_after_second_reset(state, "resets_in_secondaries");
}

static void window_opens_and_closes_within_one_submit_call(void **state)
{
    recording capture = RECORD("resets_in_one_call", .variant = "inserted", .options = TEN_AFTER_SECOND_RESET);
    assert_string_equal(recorded_steps(&capture), "10-19");
}

static void next_reset_closes_the_window_before_the_limit(void **state)
{
    recording capture = RECORD("resets", .variant = "range",
                               .options = TEST_LIST("--after", "reset", "--until", "reset", "--limit", "10"));
    assert_string_equal(recorded_steps(&capture), "3-9");
}

static void label_inserted_in_the_queue_is_a_mark(void **state)
{
    recording capture =
        RECORD("resets", .variant = "queue", .options = TEST_LIST("--after", "reset:2", "--until", "reset"));
    assert_string_equal(recorded_steps(&capture), "7-24");
    assert_timed(&capture, "submit", "submit", 3);
}

static void kernel_is_picked_by_name_and_number(void **state)
{
    recording every = RECORD("resets", .variant = "kernel", .options = TEST_LIST("--kernel", "RES*"));
    assert_timed(&every, "reset", "dispatch", 4);
    assert_int_equal(every.span_count, 4);
    recording one = RECORD("resets", .variant = "kernel", .options = TEST_LIST("--kernel", "step:31"));
    assert_string_equal(recorded_steps(&one), "31-31");
}

static void repeated_window_opens_again(void **state)
{
    recording capture = RECORD("resets_recorded_early", .variant = "inserted",
                               .options = TEST_LIST("--after", "reset", "--limit", "2", "--repeat", "3"));
    assert_string_equal(recorded_steps(&capture), "3-4 10-11 25-26");
}

static void inserted_label_can_end_frames(void **state)
{
    recording capture = RECORD("resets", .variant = "inserted",
                               .options = TEST_LIST("--frame-mark", "reset", "--skip-frames", "2", "--frames", "1"));
    assert_string_equal(recorded_steps(&capture), "10-24");
    assert_int_equal(test_json_integer(capture.report, "frames"), 1);
}

static void submits_outside_the_window_reach_the_driver_untouched(void **state)
{
    for (const char *const *name = TEST_LIST("resets", "resets_recorded_early", "resets_in_secondaries"); *name;
         name++) {
        recording capture = RECORD(*name, .variant = "inserted", .options = TEN_AFTER_SECOND_RESET, .fault = "spy");
        assert_string_equal(recorded_steps(&capture), "10-19");
        /* Three of the eight are in the window, and each is followed by our fence. */
        assert_int_equal(test_count_matches(capture.run.err, UNTOUCHED_SUBMIT), 5);
        assert_int_equal(test_count_matches(capture.run.err, "spy: submits"), 8 + 3);
    }
}

static void one_time_buffers_have_no_twin_far_from_the_window(void **state)
{
    const char *const *far_off = TEST_LIST("--delay", "1000s");
    scenario_desc *desc = SCENARIO("resets", .options = far_off, .fault = "spy");
    test_process process = start_recording(desc, test_scratch_path("never.gpulap"));
    test_result run = test_wait(&process);
    test_assert_status(&run, 0);
    assert_int_equal(test_count_matches(run.err, "spy: begins a buffer"), 8);

    desc->name = "resets_in_secondaries";
    process = start_recording(desc, test_scratch_path("never.gpulap"));
    run = test_wait(&process);
    test_assert_status(&run, 0);
    test_assert_lacks(run.out, "Validation");
    assert_int_equal(test_count_matches(run.err, UNTOUCHED_SUBMIT), 8);
    assert_int_equal(test_count_matches(run.err, "spy: submits"), 8);
}

static void nothing_is_added_once_the_window_is_over(void **state)
{
    recording capture = RECORD("resets", .options = TEST_LIST("--limit", "1"), .fault = "spy");
    assert_string_equal(recorded_steps(&capture), "1-1");
    /* The first has a twin, and a buffer of ours on each side. */
    assert_int_equal(test_count_matches(capture.run.err, "spy: begins a buffer"), 8 + 3);
}

static void window_is_right_where_no_twin_can_be_had(void **state)
{
    for (const char *const *name = TEST_LIST("resets", "resets_recorded_early", "resets_in_secondaries"); *name;
         name++) {
        recording capture =
            RECORD(*name, .variant = "inserted", .options = TEN_AFTER_SECOND_RESET, .fault = "unknown_command");
        assert_string_equal(recorded_steps(&capture), "10-19");
        assert_nothing_untimed(&capture);
        test_assert_contains(capture.run.err, "vkCmdFromTheFuture");
    }
}

static void window_at_submit_detail_holds_whole_batches_and_needs_no_twins(void **state)
{
    recording capture = RECORD("resets", .variant = "inserted", .detail = "submit", .fault = "unknown_command",
                               .options = TEST_LIST("--after", "reset:2", "--until", "reset"));
    assert_timed(&capture, "submit", "submit", 2); /* steps 13-18 and 19-24 */
    test_assert_lacks(capture.run.err, "vkCmdFromTheFuture");
    test_assert_contains(capture.run.err, "only whole batches");
}

static void assert_same_through_twins(void **state, const char *name, const char *variant)
{
    recording plain = RECORD(name, .variant = variant, .detail = "dispatch");
    recording twinned =
        RECORD(name, .variant = variant, .detail = "dispatch", .options = TEST_LIST("--duration", "1000s"));
    assert_int_equal(twinned.span_count, plain.span_count);
    for (uint32_t i = 0; i < plain.span_count; i++) {
        assert_string_equal(twinned.spans[i].name, plain.spans[i].name);
        assert_int_equal(twinned.spans[i].timing, plain.spans[i].timing);
    }
}

static void window_over_the_whole_run_changes_nothing(void **state)
{
    for (const char *const *name = TEST_LIST("tour", "simultaneous", "secondaries", "simultaneous_secondaries",
                                             "subpass_of_secondaries", "freed_at_once", "events");
         *name; name++) {
        assert_same_through_twins(state, *name, NULL);
    }
}

static void suspended_and_multiview_passes_are_timed_in_a_window(void **state)
{
    assert_same_through_twins(state, "suspended", NULL);
    assert_same_through_twins(state, "subpass_of_secondaries", "multiview");
    assert_same_through_twins(state, "subpass_of_secondaries", "simultaneous");
}

static void transfer_queues_are_timed_in_a_window(void **state)
{
    recording capture =
        RECORD("every_family", .fault = more_queues(*state), .options = TEST_LIST("--duration", "1000s"));
    assert_timed(&capture, "vkCmdCopyBuffer", "copy",
                 3 * (int64_t)test_count_matches(capture.run.out, "scenario: queue"));
}

static void batches_with_only_outer_stamps_each_get_their_own_time(void **state)
{
    recording capture = RECORD("reused", .detail = "submit");
    assert_timed(&capture, "submit", "submit", 40);
    assert_in_sequence(&capture, "submit");
}

static void budget_times_some_submits_and_counts_the_rest(void **state)
{
    recording capture = RECORD("reused", .options = TEST_LIST("--budget", "0.001%"));
    json_t *row = test_row(capture.report, "again");
    const int64_t timed = test_json_integer(row, "timed");
    assert_int_equal(test_json_integer(row, "count"), 40);
    assert_in_range(timed, 1, 39);
    assert_timing(&capture, "again", GPULAP_UNTIMED_SAMPLED_OUT, 40 - timed);
    assert_int_equal(test_json_integer(test_row(capture.report, "submit"), "count"), 40);
    assert_int_equal(test_untimed(capture.report, NULL), test_untimed(capture.report, "sampled_out"));
}

static void submits_over_the_budget_have_two_stamps_or_none(void **state)
{
    recording capture = RECORD("reused", .options = TEST_LIST("--budget", "0.001%"), .fault = "spy");
    const int64_t detailed = test_json_integer(test_row(capture.report, "again"), "timed");
    const int64_t timed = test_json_integer(test_row(capture.report, "submit"), "timed");
    assert_int_equal(test_count_matches(capture.run.err, "spy: submits 3 buffers with 2 stamps"), timed - detailed);
    assert_int_equal(test_count_matches(capture.run.err, UNTOUCHED_SUBMIT), 40 - timed);
}

#ifndef GPULAP_TEST_GPU
static void frames_of_vkcube_are_picked_by_number(void **state)
{
    test_require_program("xvfb-run");
    test_capture capture =
        test_record(TEST_COMMAND(.arguments = TEST_LIST("xvfb-run", "-a", test_require_program("vkcube"), "--c", "30"),
                                 .environment = TEST_LIST("GPULAP_SKIP_FRAMES=12", "GPULAP_FRAMES=5"), .driver = *state,
                                 .validates = true),
                    NULL);
    test_assert_status(&capture.run, 0);
    /* Recent validation layers object to the way that vkcube reuses its own semaphores. */
    assert_int_equal(test_count_matches(capture.run.out, "Validation Error"),
                     test_count_matches(capture.run.out, "[ VUID-vkQueueSubmit-pSignalSemaphores-00067 ]"));
    assert_int_equal(test_json_integer(capture.report, "frames"), 5);
    assert_int_equal(test_sum_rows(capture.report, "render_pass", "timed"), 5);
    assert_int_equal(test_json_integer(capture.report, "spans.requested"), 10);
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_ON_EACH_DRIVER(ten_dispatches_after_the_second_reset_are_recorded),
        TEST_ON_EACH_DRIVER(window_reaches_buffers_that_were_recorded_before_it),
        TEST_ON_EACH_DRIVER(window_reaches_secondaries_that_were_recorded_before_it),
        TEST_ON_EACH_DRIVER(window_opens_and_closes_within_one_submit_call),
        TEST_ON_RECENT_DRIVER(next_reset_closes_the_window_before_the_limit),
        TEST_ON_EACH_DRIVER(label_inserted_in_the_queue_is_a_mark),
        TEST_ON_EACH_DRIVER(kernel_is_picked_by_name_and_number),
        TEST_ON_EACH_DRIVER(repeated_window_opens_again),
        TEST_ON_EACH_DRIVER(inserted_label_can_end_frames),
        TEST_ON_EACH_DRIVER(submits_outside_the_window_reach_the_driver_untouched),
        TEST_ON_RECENT_DRIVER(one_time_buffers_have_no_twin_far_from_the_window),
        TEST_ON_RECENT_DRIVER(nothing_is_added_once_the_window_is_over),
        TEST_ON_EACH_DRIVER(window_is_right_where_no_twin_can_be_had),
        TEST_ON_RECENT_DRIVER(window_at_submit_detail_holds_whole_batches_and_needs_no_twins),
        TEST_ON_EACH_DRIVER(window_over_the_whole_run_changes_nothing),
        TEST_ON_RECENT_DRIVER(suspended_and_multiview_passes_are_timed_in_a_window),
        TEST_ON_RECENT_DRIVER(transfer_queues_are_timed_in_a_window),
        TEST_ON_EACH_DRIVER(batches_with_only_outer_stamps_each_get_their_own_time),
        TEST_ON_EACH_DRIVER(budget_times_some_submits_and_counts_the_rest),
        TEST_ON_EACH_DRIVER(submits_over_the_budget_have_two_stamps_or_none),
#ifndef GPULAP_TEST_GPU
        TEST_ON_EACH_DRIVER(frames_of_vkcube_are_picked_by_number),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
