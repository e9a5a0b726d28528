/* The layer and the library on Windows, over Wine's Vulkan driver and lavapipe. The loader is loader.c. */
#include "common.h"

#include "os/os.h"

#include <gpulap/reader.h>

#define RECORD(path, ...) TEST_LIST(GPULAP, "record", "-o", path, __VA_ARGS__)

static json_t *whole_report(const char *path)
{
    json_t *report = test_report(path, NULL);
    test_assert_accounted(report);
    assert_true(test_json_boolean(report, "complete"));
    return report;
}

static int64_t count_timed_work(const char *path)
{
    return test_sum_rows(whole_report(path), "scope", "timed");
}

static void example_is_recorded(void **state)
{
    (void)state;
    const char *folder = test_scratch_path(FOREIGN);
    assert_int_equal(mkdir(folder, 0777), 0);
    test_result result = expect(0, RUN(folder, GPULAP, "record", test_build_path("bin/gpulap-example-vulkan.exe")));
    test_assert_contains(result.err, "llvmpipe");
    json_t *report = whole_report(test_format("%s/gpulap-example-vulkan.gpulap", folder));
    assert_int_equal(test_untimed(report, NULL), 0);
    assert_int_equal(test_json_integer(test_row(report, "post-process/glow/blur x"), "timed"), 60);
    assert_true(test_json_number(test_row(report, "draw"), "total_ns") > 0);
}

static void gpulap_may_be_installed_in_any_folder(void **state)
{
    (void)state;
    const char *prefix = test_scratch_path(FOREIGN);
    for (const char *const *name = TEST_LIST("bin/gpulap.exe", "lib/libgpulap_vulkan_layer.dll",
                                             "share/gpulap/vulkan/implicit_layer.d/gpulap.json");
         *name; name++) {
        const char *copy = test_format("%s/%s", prefix, *name);
        for (const char *end = copy + strlen(prefix); end; end = strchr(end + 1, '/')) {
            mkdir(test_format("%.*s", (int)(end - copy), copy), 0777);
        }
        size_t size_bytes = 0;
        const char *bytes = test_read_file(test_build_path(*name), &size_bytes);
        test_write_file(copy, bytes, size_bytes);
    }
    const char *path = test_scratch_path("run.gpulap");
    expect(0, RUN(NULL, test_format("%s/bin/gpulap", prefix), "record", "-o", path, PROGRAM, "work"));
    assert_int_equal(count_timed_work(path), 1);
}

/* QueryPerformanceCounter has its own unit, so a wrong reading of it would be far off. */
static void spans_lie_on_the_host_s_clock(void **state)
{
    (void)state;
    const char *path = test_scratch_path("run.gpulap");
    int64_t before_ns = gpulap_os_now_ns();
    expect(0, test_run(TEST_COMMAND(.arguments = RECORD(path, PROGRAM, "work", "close"))));
    int64_t after_ns = gpulap_os_now_ns();
    gpulap_reader *reader = NULL;
    assert_int_equal(gpulap_reader_open_file(path, &reader), GPULAP_OK);
    int count = 0;
    for (const gpulap_event *event; gpulap_reader_next(reader, &event) == GPULAP_OK;) {
        if (event->span) {
            assert_in_range(event->span->start_ns, before_ns, after_ns);
            count++;
        }
    }
    gpulap_reader_close(reader);
    assert_true(count > 0);
}

static void layer_may_be_unloaded_and_loaded_again(void **state)
{
    (void)state;
    const char *path = test_scratch_path("run.gpulap");
    expect(0, test_run(TEST_COMMAND(.arguments = RECORD(path, PROGRAM, "work", "close", "work", "work", "close"))));
    assert_int_equal(count_timed_work(path), 3);
}

static void exit_with_a_live_device_loses_nothing(void **state)
{
    (void)state;
    const char *path = test_scratch_path("run.gpulap");
    expect(0, test_run(TEST_COMMAND(.arguments = RECORD(path, PROGRAM, "work", "work"))));
    assert_int_equal(count_timed_work(path), 2);
    expect(0, test_run(TEST_COMMAND(.arguments = RECORD(path, PROGRAM, "work", "ucrt-exit"))));
    assert_int_equal(count_timed_work(path), 1);
}

static void exit_process_neither_hangs_nor_harms_earlier_work(void **state)
{
    (void)state;
    const char *path = test_scratch_path("run.gpulap");
    expect(7, test_run(TEST_COMMAND(.arguments = RECORD(path, PROGRAM, "work", "close", "work", "quit"))));
    json_t *report = test_report(path, NULL);
    test_assert_accounted(report);
    assert_in_range(test_json_integer(test_row(report, "work"), "timed"), 1, 2);
}

static void ctrl_c_ends_the_program_and_the_report_follows(void **state)
{
    (void)state;
    const char *path = test_scratch_path("run.gpulap");
    test_result result =
        RUN(NULL, PROGRAM, "console", GPULAP, "record", "-o", path, PROGRAM, "work", "close", "ctrl-c");
    test_assert_contains(result.out, "the capture is in");
    assert_int_equal(count_timed_work(path), 1);
}

static void ctrl_c_saves_the_ring(void **state)
{
    (void)state;
    const char *path = test_scratch_path("run.gpulap");
    RUN(NULL, PROGRAM, "console", GPULAP, "record", "-o", path, "--ring", "1min", PROGRAM, "work", "rest", "ctrl-c");
    assert_int_equal(test_sum_rows(test_report(path, NULL), "scope", "timed"), 1);
}

static void another_process_can_resume_a_recording(void **state)
{
    (void)state;
    const char *path = test_scratch_path("run.gpulap");
    const char *signal = test_scratch_path("go");
    test_process process = test_start(
        TEST_COMMAND(.arguments = RECORD(path, "--paused", PROGRAM, "work", "await", signal, "work", "work", "close")));
    test_wait_for_output(&process, "ready");
    expect(0, RUN(NULL, GPULAP, "resume", path));
    test_write_file(signal, "", 0);
    expect(0, test_wait(&process));
    assert_int_equal(count_timed_work(path), 2);
    test_assert_contains(expect(2, RUN(NULL, GPULAP, "pause", path)).err, "no recording that can be steered");
}

static void processes_of_a_shell_share_one_capture(void **state)
{
    (void)state;
    const char *path = test_scratch_path("run.gpulap");
    const char *line = test_format("\"%s\" work close && \"%s\" work work", PROGRAM, PROGRAM);
    expect(0, test_run(TEST_COMMAND(.arguments = RECORD(path, "cmd", "/s", "/c", line))));
    assert_int_equal(count_timed_work(path), 3);
}

static void ab_runs_its_commands_through_cmd(void **state)
{
    (void)state;
    const char *folder = test_scratch_path("kept");
    const char *line = test_format("\"%s\" work close", PROGRAM);
    test_result result = RUN(NULL, GPULAP, "ab", "--rounds", "2", "--keep", folder, line, line);
    assert_in_range(result.status, 0, 1);
    assert_int_equal(count_timed_work(test_format("%s/B-2.gpulap", folder)), 1);
    test_assert_contains(expect(2, RUN(NULL, GPULAP, "ab", "--keep", folder, line, line)).err, "has captures already");
}

static void top_shows_the_program_s_work_and_then_its_output(void **state)
{
    (void)state;
    const char *path = test_scratch_path("run.gpulap");
    test_result result = RUN(NULL, PROGRAM, "console", GPULAP, "top", "-o", path, PROGRAM, "work", "echo", "held");
    test_assert_contains(expect(0, result).out, "[held]");
    assert_int_equal(count_timed_work(path), 1);
}

static void library_times_vulkan(void **state)
{
    (void)state;
    const char *path = test_scratch_path("run.gpulap");
    expect(0, RUN(NULL, test_build_path("bin/gpulap-example-vulkan-quick-start"), path));
    assert_int_equal(test_json_integer(test_row(whole_report(path), "clear"), "timed"), 100);
}

static void doctor_finds_the_driver_and_names_what_is_absent(void **state)
{
    (void)state;
    test_assert_contains(RUN(NULL, GPULAP, "doctor", "--api", "cuda").out, "nvcuda.dll was not found");
    test_result result = RUN(NULL, GPULAP, "doctor", "--api", "vulkan");
    test_assert_contains(result.out, "llvmpipe");
    test_assert_contains(result.out, "injection           works");
    test_assert_lacks(result.out, "nothing was captured");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(example_is_recorded),
        cmocka_unit_test(gpulap_may_be_installed_in_any_folder),
        cmocka_unit_test(spans_lie_on_the_host_s_clock),
        cmocka_unit_test(layer_may_be_unloaded_and_loaded_again),
        cmocka_unit_test(exit_with_a_live_device_loses_nothing),
        cmocka_unit_test(exit_process_neither_hangs_nor_harms_earlier_work),
        cmocka_unit_test(ctrl_c_ends_the_program_and_the_report_follows),
        cmocka_unit_test(ctrl_c_saves_the_ring),
        cmocka_unit_test(another_process_can_resume_a_recording),
        cmocka_unit_test(processes_of_a_shell_share_one_capture),
        cmocka_unit_test(ab_runs_its_commands_through_cmd),
        cmocka_unit_test(top_shows_the_program_s_work_and_then_its_output),
        cmocka_unit_test(library_times_vulkan),
        cmocka_unit_test(doctor_finds_the_driver_and_names_what_is_absent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
