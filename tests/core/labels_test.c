/* Labels, groups and names: which span is whose child, and where a label's time comes from. */
#include "rig.h"

static void label_runs_from_its_first_work_to_its_last_across_recordings_and_batches(void **state)
{
    (void)state;
    test_rig *rig = rig_open(NULL);
    simulated_commands *opens = rig_commands(rig, "outside", 5 * US);
    simulated_commands *middle = rig_commands(rig, "b", 20 * US);
    simulated_commands *closes = rig_commands(rig, "c", 30 * US);
    simulated_begin_label(opens, "frame");
    simulated_dispatch(opens, "a", 10 * US);
    simulated_end_label(closes);
    simulated_dispatch(closes, "outside", 5 * US);
    simulated_execution first = simulated_submit_batch(rig->device, SIMULATED_BATCH(.parts = {opens, middle}));
    simulated_commands_free(opens);
    simulated_commands_free(middle);
    rig_drain(rig);
    simulated_execution last = rig_run(rig, closes);
    rig_close(rig);
    assert_int_equal(rig_duration_ns(rig, "frame"), last.end_ns - first.start_ns - 10 * US);
    assert_int_equal(rig_find(rig, "frame", 0)->flags, GPULAP_FLAG_DERIVED);
    assert_int_equal(rig_find(rig, "frame/a", 0)->parent_link, rig_find(rig, "frame", 0)->link);
    assert_int_equal(rig_find(rig, "frame/c", 0)->parent_link, rig_find(rig, "frame", 0)->link);
    assert_int_equal(rig_figure(rig, "frame", "busy_ns"), 60 * US);
    assert_int_equal(rig_figure(rig, "frame", "workload.dispatches"), 3);
    assert_int_equal(rig_count(rig, "outside", GPULAP_TIMED), 2);
}

static void queue_label_holds_the_batches_of_its_own_queue(void **state)
{
    (void)state;
    test_rig *rig = rig_open(SIMULATED_DEVICE(.queue_count = 2));
    rig_begin_queue_label(rig, "upload");
    simulated_execution first = simulated_submit(rig_commands(rig, "job", 10 * US));
    simulated_commands *elsewhere = rig_commands(rig, "elsewhere", MS);
    simulated_submit_batch(rig->device, SIMULATED_BATCH(.parts = {elsewhere}, .queue = 1));
    simulated_commands_free(elsewhere);
    simulated_execution last = simulated_submit(rig_commands(rig, "job", 10 * US));
    rig_end_queue_label(rig);
    rig_run_dispatch(rig, "after", 10 * US);
    rig_close(rig);
    assert_int_equal(rig_duration_ns(rig, "upload"), last.end_ns - first.start_ns);
    assert_int_equal(rig_count(rig, "upload/job", GPULAP_TIMED), 2);
    assert_timing(rig, "elsewhere", "timed");
    assert_timing(rig, "after", "timed");
}

static void label_may_outlive_the_queue_label_that_it_began_in(void **state)
{
    (void)state;
    test_rig *rig = rig_open(NULL);
    rig_begin_queue_label(rig, "queue");
    simulated_commands *commands = simulated_commands_create(rig->device);
    simulated_begin_label(commands, "label");
    simulated_dispatch(commands, "a", 10 * US);
    simulated_execution first = rig_run(rig, commands);
    rig_end_queue_label(rig);
    commands = rig_commands(rig, "b", 20 * US);
    simulated_end_label(commands);
    simulated_execution last = rig_run(rig, commands);
    rig_close(rig);
    assert_timing(rig, "queue/label/a", "timed");
    assert_timing(rig, "label/b", "timed");
    assert_int_equal(rig_duration_ns(rig, "queue"), 10 * US);
    assert_int_equal(rig_duration_ns(rig, "label"), last.end_ns - first.start_ns);
}

static void unbalanced_and_empty_labels_do_no_harm(void **state)
{
    (void)state;
    test_rig *rig = rig_open(NULL);
    rig_end_queue_label(rig);
    simulated_commands *commands = simulated_commands_create(rig->device);
    simulated_end_label(commands);
    simulated_begin_label(commands, "empty");
    simulated_end_label(commands);
    simulated_begin_label(commands, "never ended");
    simulated_dispatch(commands, "job", 10 * US);
    rig_run(rig, commands);
    rig_close(rig);
    assert_timing(rig, "empty", "no_work");
    assert_int_equal(rig_duration_ns(rig, "never ended"), 10 * US);
    assert_int_equal(rig_total(rig, "spans.requested"), 3);
}

static void label_is_untimed_if_its_first_or_last_work_is(void **state)
{
    (void)state;
    test_rig *rig = rig_open(NULL);
    const char *const names[] = {"first", "middle", "last"};
    simulated_commands *commands = simulated_commands_create(rig->device);
    for (int faulty = 0; faulty < 3; faulty++) {
        simulated_begin_label(commands, names[faulty]);
        for (int i = 0; i < 3; i++) {
            simulated_fault fault = i == faulty ? SIMULATED_READS(0) : SIMULATED_SOUND;
            simulated_faulty_dispatch(commands, "job", 10 * US, fault, fault);
        }
        simulated_end_label(commands);
    }
    rig_run(rig, commands);
    rig_close(rig);
    assert_timing(rig, "first", "zero_stamp");
    assert_int_equal(rig_duration_ns(rig, "middle"), 30 * US);
    assert_timing(rig, "last", "zero_stamp");
}

static void pass_may_end_in_a_later_recording_of_its_batch(void **state)
{
    (void)state;
    test_rig *rig = rig_open(NULL);
    simulated_commands *suspends = simulated_commands_create(rig->device);
    simulated_commands *resumes = simulated_commands_create(rig->device);
    simulated_begin_pass(suspends, "pass");
    simulated_work(suspends, "work", 10 * US);
    simulated_work(resumes, "work", 20 * US);
    simulated_end_pass(resumes);
    simulated_submit_batch(rig->device, SIMULATED_BATCH(.parts = {suspends, resumes}));
    simulated_commands_free(suspends);
    simulated_commands_free(resumes);
    rig_drain(rig);
    rig_close(rig);
    assert_int_equal(rig_duration_ns(rig, "pass"), 30 * US);
    assert_int_equal(rig_figure(rig, "pass", "workload.dispatches"), 2);
}

static void run_group(test_rig *rig, const char *const *names)
{
    simulated_commands *commands = simulated_commands_create(rig->device);
    simulated_begin_group(commands);
    for (; *names; names++) {
        simulated_work(commands, *names, 10 * US);
    }
    simulated_end_group(commands);
    rig_run(rig, commands);
}

static void group_of_one_is_that_dispatch_and_a_larger_one_is_never_divided(void **state)
{
    (void)state;
    test_rig *rig = rig_open(NULL);
    run_group(rig, (const char *const[]){NULL});
    run_group(rig, TEST_LIST("alone"));
    run_group(rig, TEST_LIST("a", "b", "a", "a"));
    run_group(rig, TEST_LIST("a", "b", "c", "d", "e"));
    rig_close(rig);
    assert_int_equal(rig_total(rig, "spans.requested"), 3);
    assert_string_equal(test_json_string(test_row(rig->report, "alone"), "kind"), "dispatch");
    assert_int_equal(rig_find(rig, "alone", 0)->member_count, 0);
    assert_string_equal(test_json_string(test_row(rig->report, "group of a, b"), "kind"), "group");
    assert_int_equal(rig_duration_ns(rig, "group of a, b"), 40 * US);
    assert_int_equal(rig_figure(rig, "group of a, b", "members.0.count"), 3);
    assert_int_equal(rig_figure(rig, "group of a, b", "members.1.count"), 1);
    assert_int_equal(rig_find(rig, "group of a, b, c and 2 more", 0)->member_count, 5);
    assert_null(test_find_row(rig->report, "a"));
}

static void group_with_too_many_members_still_counts_them_all(void **state)
{
    (void)state;
    test_rig *rig = rig_open(NULL);
    const char *names[601] = {0};
    for (int i = 0; i < 600; i++) {
        names[i] = test_format("k%d", i % 300);
    }
    run_group(rig, names);
    rig_close(rig);
    assert_int_equal(rig->spans[0].is.member_count, GPULAP_MAX_MEMBERS);
    const json_t *members = test_json_find(rig->report, "rows.0.members");
    int64_t command_count = 0;
    for (size_t i = 0; i < json_array_size(members); i++) {
        command_count += test_json_integer(json_array_get(members, i), "count");
    }
    assert_int_equal(command_count, 600);
}

static void labels_that_cut_through_a_group_share_it_and_one_around_it_owns_it(void **state)
{
    (void)state;
    test_rig *rig = rig_open(NULL);
    simulated_commands *commands = simulated_commands_create(rig->device);
    simulated_begin_group(commands);
    simulated_begin_label(commands, "around");
    simulated_begin_label(commands, "left");
    simulated_work(commands, "a", 10 * US);
    simulated_end_label(commands);
    simulated_begin_label(commands, "right");
    simulated_work(commands, "b", 20 * US);
    simulated_end_group(commands);
    simulated_dispatch(commands, "own", 40 * US);
    simulated_end_label(commands);
    simulated_end_label(commands);
    rig_run(rig, commands);
    rig_close(rig);
    assert_int_equal(rig_duration_ns(rig, "around/group of left/a, right/b"), 30 * US);
    assert_int_equal(rig_duration_ns(rig, "around"), 70 * US);
    assert_false(rig_has_flag(rig, "around", "shares_group"));
    assert_timing(rig, "around/left", "shared");
    assert_int_equal(rig_duration_ns(rig, "around/right"), 40 * US);
    assert_true(rig_has_flag(rig, "around/right", "shares_group"));
}

static void label_inside_a_pass_shares_it_and_one_that_ends_there_keeps_it(void **state)
{
    (void)state;
    test_rig *rig = rig_open(NULL);
    simulated_commands *commands = simulated_commands_create(rig->device);
    simulated_begin_label(commands, "outer");
    simulated_begin_pass(commands, "pass");
    simulated_begin_label(commands, "inner");
    simulated_work(commands, "work", 10 * US);
    simulated_end_label(commands);
    simulated_end_label(commands);
    simulated_work(commands, "work", 20 * US);
    simulated_end_pass(commands);
    simulated_dispatch(commands, "after", 5 * US);
    rig_run(rig, commands);
    rig_close(rig);
    assert_timing(rig, "outer/pass/inner", "shared");
    assert_int_equal(rig_duration_ns(rig, "outer"), 30 * US);
    assert_true(rig_has_flag(rig, "outer", "shares_group"));
    assert_timing(rig, "after", "timed");
}

static void scopes_past_the_depth_limit_are_untimed_and_the_rest_nest_rightly(void **state)
{
    (void)state;
    test_rig *rig = rig_open(NULL);
    simulated_commands *commands = simulated_commands_create(rig->device);
    for (int i = 0; i < 100; i++) {
        simulated_begin_scope(commands, "level");
    }
    simulated_dispatch(commands, "deep", 10 * US);
    for (int i = 1; i < 100; i++) {
        simulated_end_scope(commands);
    }
    simulated_dispatch(commands, "shallow", 20 * US);
    simulated_end_scope(commands);
    rig_run(rig, commands);
    rig_close(rig);
    assert_int_equal(rig_total(rig, "spans.requested"), 102);
    assert_int_equal(test_untimed(rig->report, "unsupported"), 100 - (GPULAP_MAX_DEPTH - 1));
    assert_int_equal(json_array_size(test_json_find(test_row(rig->report, "deep"), "path")), GPULAP_MAX_DEPTH);
    assert_int_equal(rig_duration_ns(rig, "level/shallow"), 20 * US);
    assert_int_equal(rig_total(rig, "gpu_busy_ns"), 30 * US);
}

static void frame_numbers_in_labels_overflow_visibly_and_spare_the_pipelines(void **state)
{
    (void)state;
    test_rig *rig = rig_open(NULL);
    for (int i = 0; i < 8192 + 100; i++) {
        simulated_commands *commands = simulated_commands_create(rig->device);
        simulated_begin_label(commands, test_format("frame %d", i));
        if (i >= 8192) {
            simulated_dispatch(commands, "late pipeline", 10 * US);
        }
        simulated_end_label(commands);
        rig_run(rig, commands);
    }
    rig_close(rig);
    assert_int_equal(rig_count(rig, "frame 8191", GPULAP_UNTIMED_NO_WORK), 1);
    assert_int_equal(rig_count(rig, "(too many names)/late pipeline", GPULAP_TIMED), 100);
    assert_int_equal(rig_total(rig, "streams.0.names_dropped"), 100);
    test_assert_contains(rig_finding(rig, "names_dropped"), "100 spans");
}

static void long_name_is_cut(void **state)
{
    (void)state;
    test_rig *rig = rig_open(NULL);
    rig_run_dispatch(rig, test_format("%0*d", 5000, 0), 10 * US);
    rig_close(rig);
    assert_int_equal(rig_duration_ns(rig, test_format("%0*d", GPULAP_MAX_NAME_BYTES, 0)), 10 * US);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(label_runs_from_its_first_work_to_its_last_across_recordings_and_batches),
        cmocka_unit_test(queue_label_holds_the_batches_of_its_own_queue),
        cmocka_unit_test(label_may_outlive_the_queue_label_that_it_began_in),
        cmocka_unit_test(unbalanced_and_empty_labels_do_no_harm),
        cmocka_unit_test(label_is_untimed_if_its_first_or_last_work_is),
        cmocka_unit_test(pass_may_end_in_a_later_recording_of_its_batch),
        cmocka_unit_test(group_of_one_is_that_dispatch_and_a_larger_one_is_never_divided),
        cmocka_unit_test(group_with_too_many_members_still_counts_them_all),
        cmocka_unit_test(labels_that_cut_through_a_group_share_it_and_one_around_it_owns_it),
        cmocka_unit_test(label_inside_a_pass_shares_it_and_one_that_ends_there_keeps_it),
        cmocka_unit_test(scopes_past_the_depth_limit_are_untimed_and_the_rest_nest_rightly),
        cmocka_unit_test(frame_numbers_in_labels_overflow_visibly_and_spare_the_pipelines),
        cmocka_unit_test(long_name_is_cut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
