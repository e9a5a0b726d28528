/* The ring on the simulated device, whose clock the test moves. */
#include "core/rig.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool write_capture(void *file, const void *bytes, size_t size_bytes)
{
    return fwrite(bytes, 1, size_bytes, file) == size_bytes && fflush(file) == 0;
}

static test_rig *open_ring(const gpulap_window_desc *window)
{
    test_rig *rig = test_keep(calloc(1, sizeof *rig));
    rig->path = test_scratch_path("run.gpulap");
    rig->file = fopen(rig->path, "wb");
    rig->device = simulated_device_create(NULL);
    gpulap_core_desc core = GPULAP_CORE_DESC(.write = write_capture, .user = rig->file, .stream_id = 1,
                                             .now_ns = simulated_now(rig->device), .window = window);
    assert_int_equal(gpulap_core_create(&core, &rig->session), GPULAP_OK);
    simulated_device_attach(rig->device, rig->session);
    rig_pump_after(rig, 0);
    return rig;
}

static void run_frame(test_rig *rig, const char *name, int64_t work_ns, int64_t frame_ns)
{
    simulated_submit(rig_commands(rig, name, work_ns));
    rig_pump_after(rig, frame_ns);
    gpulap_core_frame(rig->session, simulated_now(rig->device));
}

/* Of 10 ms each. */
static void run_frames(test_rig *rig, int count)
{
    for (int i = 0; i < count; i++) {
        run_frame(rig, "usual", 5 * MS + i * 7919 % 1000 * US, 10 * MS);
    }
}

static size_t count_frames(const test_rig *rig, uint64_t first, uint64_t last)
{
    size_t count = 0;
    for (size_t i = 0; i < rig->span_count; i++) {
        count += strcmp(rig->spans[i].path, "usual") == 0 && rig->spans[i].is.frame >= first &&
                 rig->spans[i].is.frame <= last;
    }
    return count;
}

static off_t file_bytes(const test_rig *rig)
{
    struct stat status;
    assert_int_equal(stat(rig->path, &status), 0);
    return status.st_size;
}

static void only_the_latest_stretch_is_written_at_the_end(void **state)
{
    (void)state;
    test_rig *rig = open_ring(&GPULAP_WINDOW_DESC(.ring_ns = 2 * SECOND));
    off_t first_bytes = file_bytes(rig);
    run_frames(rig, 5000);
    assert_int_equal(file_bytes(rig), first_bytes);
    rig_close(rig);
    assert_true(test_json_boolean(rig->report, "complete"));
    assert_int_equal(count_frames(rig, 4801, 5000), 200);
    assert_int_equal(count_frames(rig, 1, 4700), 0);
    assert_int_equal(rig_total(rig, "spans.requested"), rig->span_count);
}

static void slow_frame_saves_what_led_up_to_it(void **state)
{
    (void)state;
    test_rig *rig = open_ring(&GPULAP_WINDOW_DESC(.ring_ns = 2 * SECOND, .trigger = "frame", .trigger_ns = 20 * MS));
    run_frames(rig, 3000);
    run_frame(rig, "planted", MS, 25 * MS);
    run_frames(rig, 3000);
    rig_close(rig);
    assert_int_equal(rig_find(rig, "planted", 0)->frame, 3001);
    assert_int_equal(count_frames(rig, 2801, 3003), 202);
    assert_int_equal(count_frames(rig, 1, 2700) + count_frames(rig, 3050, 5700), 0);
    test_assert_contains(rig_finding(rig, "ring_saved"), "in frame 3001, when it took 25.000 ms");
}

static size_t heap_bytes(void)
{
#ifdef __SANITIZE_ADDRESS__
    size_t __sanitizer_get_current_allocated_bytes(void);
    return __sanitizer_get_current_allocated_bytes();
#elif defined(_WIN32)
    size_t used_bytes = 0;
    for (_HEAPINFO block = {0}; _heapwalk(&block) == _HEAPOK;) {
        used_bytes += block._useflag == _USEDENTRY ? block._size : 0;
    }
    return used_bytes;
#else
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
#endif
}

static void memory_stays_flat_over_100000_frames(void **state)
{
    (void)state;
    test_rig *rig = open_ring(&GPULAP_WINDOW_DESC(.ring_ns = 10 * SECOND, .trigger = "frame", .trigger_ns = 20 * MS));
    run_frames(rig, 10000);
    size_t early_bytes = heap_bytes();
    run_frames(rig, 50000);
    run_frame(rig, "planted", MS, 25 * MS);
    run_frames(rig, 40000);
    assert_in_range(heap_bytes(), early_bytes - 65536, early_bytes + 65536);
    rig_close(rig);
    assert_int_equal(rig_count(rig, "planted", GPULAP_TIMED), 1);
}

static void stall_longer_than_the_ring_keeps_the_frames_before_it(void **state)
{
    (void)state;
    test_rig *rig = open_ring(&GPULAP_WINDOW_DESC(.ring_ns = SECOND, .trigger = "frame", .trigger_ns = 20 * MS));
    run_frames(rig, 1000);
    for (int i = 0; i < 1000; i++) {
        rig_pump_after(rig, 4 * MS);
    }
    run_frames(rig, 1000);
    rig_close(rig);
    assert_int_equal(count_frames(rig, 901, 1001), 101);
}

static void window_that_closed_long_ago_is_still_in_the_ring(void **state)
{
    (void)state;
    test_rig *rig = open_ring(&GPULAP_WINDOW_DESC(.ring_ns = SECOND, .skip_frames = 50, .frames = 300));
    run_frames(rig, 2000);
    rig_close(rig);
    assert_int_equal(count_frames(rig, 251, 350), 100);
    assert_int_equal(count_frames(rig, 1, 200), 0);
}

static void slow_scope_or_a_mark_is_a_trigger(void **state)
{
    (void)state;
    test_rig *rig = open_ring(&GPULAP_WINDOW_DESC(.ring_ns = SECOND, .trigger = "SHAD*", .trigger_ns = 2 * MS));
    run_frame(rig, "shadows", MS, 10 * MS);
    run_frames(rig, 1000);
    run_frame(rig, "shadows", 3 * MS, 10 * MS);
    run_frames(rig, 1000);
    rig_close(rig);
    assert_int_equal(rig_count(rig, "shadows", GPULAP_TIMED), 1);
    test_assert_contains(rig_finding(rig, "ring_saved"), "\"shadows\" took 3.000 ms");

    rig = open_ring(&GPULAP_WINDOW_DESC(.ring_ns = SECOND, .trigger = "oops"));
    run_frames(rig, 1000);
    gpulap_core_mark(rig->session, simulated_site(rig->device, GPULAP_KIND_CPU, "oops"), 0, simulated_now(rig->device));
    run_frames(rig, 1000);
    rig_close(rig);
    assert_int_equal(count_frames(rig, 901, 1000), 100);
}

static void trigger_that_could_never_fire_says_so(void **state)
{
    (void)state;
    test_rig *rig = open_ring(&GPULAP_WINDOW_DESC(.ring_ns = SECOND, .trigger = "usal", .trigger_ns = SECOND));
    run_frames(rig, 10);
    rig_close(rig);
    test_assert_contains(rig_finding(rig, "unseen_trigger"), "named \"usal\". Names seen: \"usual\"");

    for (int frame_count = 0; frame_count < 2; frame_count++) {
        rig = open_ring(&GPULAP_WINDOW_DESC(.ring_ns = SECOND, .trigger = "frame", .trigger_ns = SECOND));
        simulated_submit(rig_commands(rig, "job", MS));
        run_frames(rig, frame_count);
        rig_pump_after(rig, 10 * MS);
        rig_close(rig);
        assert_int_equal(test_find_finding(rig->report, "unseen_trigger") != NULL, frame_count == 0);
    }
}

static void lost_device_saves_the_ring_with_the_work_that_never_finished(void **state)
{
    (void)state;
    test_rig *rig = open_ring(&GPULAP_WINDOW_DESC(.ring_ns = SECOND));
    run_frames(rig, 1000);
    run_frame(rig, "endless loop", 10 * SECOND, 10 * MS);
    simulated_lose_device(rig->device);
    rig_pump_after(rig, MS);
    json_t *report = test_report(rig->path, NULL);
    assert_true(test_json_integer(test_row(report, "usual"), "timed") >= 100);
    assert_true(test_untimed(report, "device_lost") > 0);
    assert_int_equal(test_json_integer(test_row(report, "endless loop"), "timed"), 0);
    rig_close(rig);
}

static void ring_keeps_to_its_memory_and_says_when_that_cut_it_short(void **state)
{
    (void)state;
    test_rig *rig = open_ring(&GPULAP_WINDOW_DESC(.ring_ns = 3600 * SECOND, .ring_bytes = 32768));
    run_frames(rig, 50000);
    rig_close(rig);
    assert_in_range(file_bytes(rig), 8192, 32768 + 2048);
    assert_int_equal(count_frames(rig, 49901, 50000), 100);
    test_assert_contains(rig_finding(rig, "ring_too_small"), "--ring-bytes");
}

static void notes_and_losses_outlast_their_part_of_the_ring(void **state)
{
    (void)state;
    test_rig *rig = open_ring(&GPULAP_WINDOW_DESC(.ring_ns = SECOND));
    run_frames(rig, 100);
    gpulap_core_note(rig->session, "example", "Said long ago.");
    gpulap_core_lose(rig->session, GPULAP_UNTIMED_BACKLOG, 3);
    run_frames(rig, 1000);
    rig_close(rig);
    test_assert_contains(rig_finding(rig, "example"), "Said long ago.");
    assert_int_equal(test_untimed(rig->report, "backlog"), 3);
}

static void reader_in_python_follows_the_gaps(void **state)
{
    (void)state;
    test_rig *rig = open_ring(&GPULAP_WINDOW_DESC(.ring_ns = SECOND));
    run_frames(rig, 500);
    gpulap_core_save(rig->session);
    run_frames(rig, 500);
    rig_close(rig);
    test_result listed =
        test_run(TEST_COMMAND(.arguments = TEST_LIST(test_require_program("python3"), LIST_CAPTURE, rig->path)));
    test_assert_contains(listed.out, test_format(" requested=%zu ", rig->span_count));
    test_assert_contains(listed.out, " missing\n");
    test_assert_contains(listed.out, "complete=1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_latest_stretch_is_written_at_the_end),
        cmocka_unit_test(slow_frame_saves_what_led_up_to_it),
        cmocka_unit_test(memory_stays_flat_over_100000_frames),
        cmocka_unit_test(stall_longer_than_the_ring_keeps_the_frames_before_it),
        cmocka_unit_test(window_that_closed_long_ago_is_still_in_the_ring),
        cmocka_unit_test(slow_scope_or_a_mark_is_a_trigger),
        cmocka_unit_test(trigger_that_could_never_fire_says_so),
        cmocka_unit_test(lost_device_saves_the_ring_with_the_work_that_never_finished),
        cmocka_unit_test(ring_keeps_to_its_memory_and_says_when_that_cut_it_short),
        cmocka_unit_test(notes_and_losses_outlast_their_part_of_the_ring),
        TEST_ON_LINUX(reader_in_python_follows_the_gaps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
