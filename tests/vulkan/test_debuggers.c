/* A window that a frame debugger captures too. scenarios/windows.c and debuggers/program.c describe the programs. */
#include "harness.h"

#include <stdlib.h>
#include <string.h>

#define SAVED "RenderDoc's capture is in "

static test_capture record_with_renderdoc(void **state, const char *const *program, const char *const *environment)
{
    test_require_program("renderdoccmd");
    const char *const *variables = test_join(TEST_LIST("GPULAP_DEBUGGER=renderdoc"), environment);
    test_capture capture = test_record(
        TEST_COMMAND(.arguments = program, .environment = variables, .driver = *state, .ignores_leaks = true), NULL);
    test_assert_status(&capture.run, 0);
    return capture;
}

static const char *const *scenario_program(const char *name)
{
    return test_join(TEST_LIST(test_build_path("bin/vulkan_scenario"), name, "inserted"), NULL);
}

/* One argument of each such command, for each file that gpulap has named: "[7 8 9][13]". */
static const char *captured(const test_result *run, const char *command, const char *argument)
{
    const char *values = "";
    const char *chunk_name = test_format("name=\"%s\"", command);
    for (const char *line = strstr(run->err, SAVED); line; line = strstr(line, SAVED)) {
        line += strlen(SAVED);
        const char *xml_path = test_scratch_path("capture.xml");
        test_result converted =
            test_run(TEST_COMMAND(.arguments = TEST_LIST("renderdoccmd", "convert", "-c", "xml", "-o", xml_path, "-f",
                                                         test_format("%.*s", (int)strcspn(line, "\n"), line))));
        test_assert_status(&converted, 0);
        const char *list = "";
        for (const char *at = strstr(test_read_file(xml_path, NULL), chunk_name); at; at = strstr(at, chunk_name)) {
            at = strchr(strstr(at, test_format("name=\"%s\"", argument)), '>') + 1;
            list = test_format("%s%s%ld", list, *list ? " " : "", strtol(at, NULL, 10));
        }
        values = test_format("%s[%s]", values, list);
    }
    return values;
}

static void renderdoc_captures_the_submits_of_the_window_and_no_others(void **state)
{
    for (const char *const *name = TEST_LIST("resets", "resets_recorded_early", "resets_in_secondaries"); *name;
         name++) {
        test_capture capture =
            record_with_renderdoc(state, scenario_program(*name), TEST_LIST("GPULAP_AFTER=reset:3", "GPULAP_LIMIT=12"));
        assert_string_equal(captured(&capture.run, "vkCmdDispatch", "x"), "[25 26 27 28 29 30 31 32 33 34 35 36]");
        assert_int_equal(test_json_integer(test_row(capture.report, "step"), "timed"), 12);
        assert_true(has_flag(test_row(capture.report, "step"), "under_debugger"));
    }
}

static void renderdoc_gets_a_window_that_closes_within_one_submit_call(void **state)
{
    test_capture capture = record_with_renderdoc(state, scenario_program("resets_in_one_call"),
                                                 TEST_LIST("GPULAP_AFTER=reset:3", "GPULAP_LIMIT=2"));
    test_assert_contains(captured(&capture.run, "vkCmdDispatch", "x"), " 25 26 ");
}

static void each_window_gets_a_file_of_its_own(void **state)
{
    test_capture capture = record_with_renderdoc(
        state, scenario_program("resets"), TEST_LIST("GPULAP_AFTER=reset:2", "GPULAP_LIMIT=1", "GPULAP_REPEAT=2"));
    assert_string_equal(captured(&capture.run, "vkCmdDispatch", "x"), "[7 8 9 10 11 12][37 38 39 40 41 42]");
}

static void window_that_is_still_open_is_saved_before_the_device_goes(void **state)
{
    test_capture capture = record_with_renderdoc(state, scenario_program("resets"), TEST_LIST("GPULAP_AFTER=reset:4"));
    assert_string_equal(captured(&capture.run, "vkCmdDispatch", "x"), "[37 38 39 40 41 42 43 44 45 46 47 48]");
}

static void renderdoc_captures_frames_of_vkcube(void **state)
{
    test_capture capture = record_with_renderdoc(
        state, TEST_LIST(test_require_program("xvfb-run"), "-a", test_require_program("vkcube"), "--c", "12"),
        TEST_LIST("GPULAP_SKIP_FRAMES=6", "GPULAP_FRAMES=2"));
    /* Each frame's submit is followed by an empty one, with our fence. */
    assert_string_equal(captured(&capture.run, "vkQueueSubmit", "submitCount"), "[1 0 1 0]");
    test_assert_contains(captured(&capture.run, "vkCmdDraw", "vertexCount"), "[36");
}

static void missing_renderdoc_gets_one_line_and_the_window_is_timed(void **state)
{
    test_capture capture = record_with_renderdoc(
        state, scenario_program("resets"),
        TEST_LIST("VK_LOADER_LAYERS_DISABLE=*RENDERDOC*", "GPULAP_AFTER=reset", "GPULAP_LIMIT=1", "GPULAP_REPEAT=3"));
    assert_int_equal(test_count_matches(capture.run.err, "gpulap: RenderDoc is not in this process"), 1);
    assert_int_equal(test_json_integer(test_row(capture.report, "step"), "timed"), 3);
    assert_false(has_flag(test_row(capture.report, "step"), "under_debugger"));
}

static test_result run_program(const test_driver *driver, const char *debugger, const char *library,
                               const char *variable)
{
    test_result run =
        test_run(TEST_COMMAND(.arguments = TEST_LIST(test_build_path("bin/debugged_program"), debugger,
                                                     test_scratch_path("run.gpulap"), library),
                              .environment = TEST_LIST(variable), .driver = driver, .ignores_leaks = driver != NULL));
    test_assert_status(&run, 0);
    return run;
}

static void library_starts_and_stops_renderdoc(void **state)
{
    test_require_program("renderdoccmd");
    test_result run = run_program(*state, "renderdoc", NULL, "ENABLE_VULKAN_RENDERDOC_CAPTURE=1");
    assert_string_equal(captured(&run, "vkCmdFillBuffer", "data"), "[3 4]");
}

static const char *mock_cuda(void)
{
    return test_build_path("lib/tests/mock_cuda/libcuda.so.1");
}

static void library_starts_and_stops_nsight_beside_the_callback(void **state)
{
    (void)state;
    test_result run = run_program(NULL, "nsight", mock_cuda(), NULL);
    assert_string_equal(run.out, "1\n2\nopens\nstart\n3\n4\ncloses\nstop\n5\n6\n");
    assert_string_equal(run.err, "");
}

static void nsight_that_cannot_start_gets_one_line(void **state)
{
    (void)state;
    const test_result runs[] = {run_program(NULL, "nsight", NULL, NULL),
                                run_program(NULL, "nsight", mock_cuda(), "MOCK_CUDA_FAILS=1")};
    for (size_t i = 0; i < 2; i++) {
        assert_string_equal(runs[i].out, "1\n2\nopens\n3\n4\ncloses\n5\n6\n");
        test_assert_contains(runs[i].err, i ? "cuProfilerStart failed" : "has not loaded CUDA's driver");
        assert_int_equal(test_count_matches(runs[i].err, "\n"), 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_ON(renderdoc_captures_the_submits_of_the_window_and_no_others, system_lavapipe),
        TEST_ON(renderdoc_gets_a_window_that_closes_within_one_submit_call, system_lavapipe),
        TEST_ON(each_window_gets_a_file_of_its_own, system_lavapipe),
        TEST_ON(window_that_is_still_open_is_saved_before_the_device_goes, system_lavapipe),
        TEST_ON(renderdoc_captures_frames_of_vkcube, system_lavapipe),
        TEST_ON(missing_renderdoc_gets_one_line_and_the_window_is_timed, system_lavapipe),
        TEST_ON(library_starts_and_stops_renderdoc, system_lavapipe),
        cmocka_unit_test(library_starts_and_stops_nsight_beside_the_callback),
        cmocka_unit_test(nsight_that_cannot_start_gets_one_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
