/* gpulap merge. Every fixture has the same process id, UUID and times, as hosts made from one image may. */
#include "scenes.h"

static const char *worker(const char *path, const char *producer, uint64_t reduce_ticks)
{
    fixture *f = fixture_open_as(path, producer, "vulkan");
    const gpulap_path_info *multiply = fixture_path(f, NULL, GPULAP_KIND_DISPATCH, "multiply");
    const gpulap_path_info *reduce = fixture_path(f, NULL, GPULAP_KIND_DISPATCH, "reduce\x1b");
    for (int frame = 0; frame < 2; frame++) {
        fixture_run(f, multiply, 5000);
        fixture_run(f, reduce, reduce_ticks);
        fixture_frame(f, (int64_t)f->next_ticks);
        gpulap_writer_flush(f->writer, 0);
    }
    return fixture_end(f);
}

static const char *layer(uint64_t reduce_ticks)
{
    return worker(NULL, "vulkan layer", reduce_ticks);
}

static const char *merged(const char *const *arguments, int check_status)
{
    const char *path = test_scratch_path("all.gpulap");
    test_result result = fixture_gpulap(120, test_join(TEST_LIST("merge", "-o", path), arguments));
    test_assert_status(&result, 0);
    result = fixture_gpulap(120, TEST_LIST("check", path));
    test_assert_status(&result, check_status);
    return path;
}

static const char *copy_of(const char *path, size_t cut_bytes, bool damages)
{
    size_t size_bytes = 0;
    char *bytes = test_read_file(path, &size_bytes);
    bytes[size_bytes / 2] = (char)(bytes[size_bytes / 2] ^ damages);
    const char *copy = test_scratch_path("copy.gpulap");
    test_write_file(copy, bytes, size_bytes - cut_bytes);
    return copy;
}

static void hosts_with_equal_ids_and_times_add_up(void **state)
{
    (void)state;
    const json_t *report =
        test_report(merged(TEST_LIST(layer(100), worker(NULL, "library", 200), layer(300)), 0), NULL);
    assert_json_equal(report, "gpu_busy_ns", 31200);
    assert_json_equal(report, "frames", 6);
    assert_int_equal(json_array_size(test_json_find(report, "devices")), 3);
    assert_json_equal(report, "streams.1.process_id", 10000077);
}

static void two_views_of_one_process_stay_paired(void **state)
{
    (void)state;
    const char *first = worker(layer(100), "library", 100);
    const char *second = worker(layer(200), "library", 200);
    const json_t *report = test_report(merged(TEST_LIST(first, second), 0), NULL);
    assert_json_equal(report, "gpu_busy_ns", 20600);
    assert_json_equal(report, "frames", 4);
    const char *list = fixture_gpulap(120, TEST_LIST("merge", first)).out;
    assert_int_equal(test_count_matches(list, "multiply (library)\n"), 1);
    assert_int_equal(test_count_matches(list, "multiply\n"), 1);
}

static void one_host_shares_its_gpu_and_processes(void **state)
{
    (void)state;
    const json_t *report =
        test_report(merged(TEST_LIST("--same-host", layer(100), worker(NULL, "library", 100)), 0), NULL);
    assert_int_equal(json_array_size(test_json_find(report, "devices")), 1);
    assert_json_equal(report, "gpu_busy_ns", 10200);
    assert_json_equal(report, "frames", 2);
}

static void repeated_stream_counts_once_from_its_fullest_copy(void **state)
{
    (void)state;
    const char *first = layer(100);
    const char *second = layer(200);
    const char *both = merged(TEST_LIST(copy_of(first, 120, false), first, second, first), 0);
    assert_json_equal(test_report(both, NULL), "gpu_busy_ns", 20600);
    const json_t *again = test_report(merged(TEST_LIST(second, both, layer(300), first), 0), NULL);
    assert_json_equal(again, "gpu_busy_ns", 31200);
    assert_json_equal(again, "frames", 6);
}

static void damaged_or_cut_input_stays_so(void **state)
{
    (void)state;
    for (int damages = 0; damages < 2; damages++) {
        const char *broken = copy_of(layer(100), damages ? 0 : 3, damages);
        const json_t *before = test_report(broken, NULL);
        const json_t *after = test_report(merged(TEST_LIST(broken, layer(200)), 1), NULL);
        assert_false(test_json_boolean(after, "complete"));
        test_assert_contains(fixture_finding(after, "uncounted_loss"), damages ? "was damaged" : "was cut off");
        assert_json_equal(after, "spans.timed", test_json_integer(before, "spans.timed") + 4);
        assert_int_equal(test_untimed(after, NULL), test_untimed(before, NULL));
        test_assert_contains(fixture_gpulap(120, TEST_LIST("merge", broken)).out, "some spans are missing");
    }
}

static void one_capture_keeps_its_whole_report(void **state)
{
    const char *capture = scene_of_vkcube(*state);
    assert_true(json_equal(test_report(merged(TEST_LIST(capture), 0), NULL), test_report(capture, NULL)));
    capture = scene_of_everything();
    assert_true(json_equal(test_report(merged(TEST_LIST(capture), 0), NULL), test_report(capture, NULL)));
}

typedef struct ring {
    gpulap_os_file *file;
    int segments;
} ring;

static void count_segment(void *user)
{
    ((ring *)user)->segments++;
}

static bool drop_second_segment(void *user, const void *bytes, size_t size_bytes)
{
    ring *kept = user;
    return kept->segments == 2 || gpulap_os_file_write(kept->file, bytes, size_bytes);
}

static void gap_of_a_ring_stays_a_gap(void **state)
{
    (void)state;
    fixture *f = fixture_open_as(NULL, "vulkan layer", "vulkan");
    ring kept = {.file = f->file};
    gpulap_writer_destroy(f->writer);
    f->writer = gpulap_writer_create(&(gpulap_writer_desc){
        .write = drop_second_segment, .begin_segment = count_segment, .user = &kept, .stream = &f->stream});
    const gpulap_path_info *blur = fixture_path(f, NULL, GPULAP_KIND_DISPATCH, "blur");
    for (int segment = 0; segment < 3; segment++) {
        fixture_run(f, blur, 100);
        gpulap_writer_flush(f->writer, 0);
        gpulap_writer_cut(f->writer);
    }
    const json_t *report = test_report(merged(TEST_LIST(layer(100), fixture_end(f)), 0), NULL);
    assert_json_equal(report, "recorded.ring.overwritten", 1);
    assert_json_equal(report, "spans.requested", 6);
    assert_json_equal(report, "gpu_busy_ns", 10400);
}

static void slowest_process_comes_first_with_the_row_that_made_it_so(void **state)
{
    (void)state;
    const char *slow = layer(900);
    const char *const *arguments = TEST_LIST("merge", layer(100), slow, layer(300));
    const char *text = fixture_gpulap(120, arguments).out;
    test_assert_contains(text, test_format("Slowest: game[77] from %s,", slow));
    test_assert_contains(text, "3.00x             reduce\\x1b\n");

    json_t *report = json_loads(fixture_gpulap(120, test_join(arguments, TEST_LIST("--json"))).out, 0, NULL);
    assert_json_equal(report, "median_busy_ns", 10600);
    const json_t *slowest = test_json_find(report, "processes.0");
    assert_string_equal(test_json_string(slowest, "file"), slow);
    assert_json_equal(slowest, "process_id", 77);
    assert_json_equal(slowest, "busy_ns", 11800);
    assert_json_equal(slowest, "frames", 2);
    assert_json_equal(slowest, "rows.0.total_ns", 1800);
    assert_json_equal(slowest, "rows.0.median_ns", 600);
    json_decref(report);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hosts_with_equal_ids_and_times_add_up),
        cmocka_unit_test(two_views_of_one_process_stay_paired),
        cmocka_unit_test(one_host_shares_its_gpu_and_processes),
        cmocka_unit_test(repeated_stream_counts_once_from_its_fullest_copy),
        cmocka_unit_test(damaged_or_cut_input_stays_so),
        cmocka_unit_test(gap_of_a_ring_stays_a_gap),
        TEST_ON(one_capture_keeps_its_whole_report, system_lavapipe),
        cmocka_unit_test(slowest_process_comes_first_with_the_row_that_made_it_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
