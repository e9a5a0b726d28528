/* Several streams of one process: work that is seen twice counts once, and they share their frames. */
#include "fixture.h"

#include <string.h>

#define FRAME_NS 1000000
#define FRAMES 10

/* One stream of a program that submits a batch in each frame, and one more after its last. */
typedef struct sighting {
    const char *producer;
    const char *api;
    const char *name;   /* of its one row beside the submit */
    uint64_t offset_ns; /* of the batch in its frame */
    uint64_t length_ns; /* of the work in frame 1; it is twice that in frame 2, and so on. The batch takes 100 more */
    bool has_frames;
    bool lacks_uuid;
    uint32_t other_process_id;
    const char *other_device_name;
    uint64_t first_frame; /* with the next, if it recorded only these */
    uint64_t last_frame;
} sighting;

static const char *add_stream(const char *file, sighting seen)
{
    fixture *capture = fixture_open_as(file, seen.producer, seen.api);
    capture->stream.process_id += seen.other_process_id;
    capture->device.uuid[0] = !seen.lacks_uuid;
    capture->device.name = seen.other_device_name ? seen.other_device_name : capture->device.name;
    const gpulap_path_info *work = fixture_path(capture, NULL, GPULAP_KIND_COMPUTE_PASS, seen.name);
    const gpulap_path_info *submit = fixture_path(capture, NULL, GPULAP_KIND_SUBMIT, "submit");
    uint64_t first = seen.first_frame ? seen.first_frame : 1;
    capture->stream.start_ns = (int64_t)(first - 1) * FRAME_NS + 1;
    for (uint64_t frame = first; frame <= (seen.last_frame ? seen.last_frame : FRAMES + 1); frame++) {
        uint64_t begin = (frame - 1) * FRAME_NS + 1000 + seen.offset_ns;
        uint64_t end = begin + frame * seen.length_ns;
        fixture_span(capture, SPAN(work, begin, end, .submit_ns = (int64_t)begin));
        fixture_span(capture, SPAN(submit, begin, end + 100, .submit_ns = (int64_t)begin));
        if (seen.has_frames && frame <= FRAMES) {
            fixture_frame(capture, (int64_t)frame * FRAME_NS);
        }
    }
    return fixture_end(capture);
}

/* Their clocks disagree, as an estimated one's does, so that a union of both would be too long. */
#define LIBRARY(...)                                                                                                   \
    ((sighting){                                                                                                       \
        .producer = "library", .api = "vulkan", .name = "scope", .offset_ns = 50000, .length_ns = 1000, __VA_ARGS__})
#define LAYER(...)                                                                                                     \
    ((sighting){.producer = "vulkan layer", .api = "vulkan", .name = "pass", .length_ns = 2000, __VA_ARGS__})
#define CUDA(...)                                                                                                      \
    ((sighting){.producer = "cuda module",                                                                             \
                .api = "cuda",                                                                                         \
                .name = "kernel",                                                                                      \
                .offset_ns = 50000,                                                                                    \
                .length_ns = 1000,                                                                                     \
                __VA_ARGS__})
#define FRAMED .has_frames = true
#define FRAMELESS .has_frames = false

/* Over all 11 batches, and a whole frame's mean. */
#define LAYER_BUSY_NS (66 * 2000 + 11 * 100)
#define LAYER_FRAME_NS (11000 + 100)
#define OTHER_BUSY_NS (66 * 1000 + 11 * 100)
#define OTHER_FRAME_NS (5500 + 100)

static const char *capture_of(sighting first, sighting second, bool is_swapped)
{
    return add_stream(add_stream(NULL, is_swapped ? second : first), is_swapped ? first : second);
}

static void assert_counted_once(const char *file)
{
    json_t *report = test_report(file, NULL);
    assert_string_equal(fixture_row_names(report), "scope pass submit");
    assert_string_equal(test_json_string(report, "rows.0.view"), "library");
    assert_string_equal(test_json_string(report, "rows.2.view"), "module");
    assert_int_equal(json_array_size(test_json_find(report, "devices")), 1);
    assert_json_equal(report, "gpu_busy_ns", LAYER_BUSY_NS);
    assert_json_equal(report, "devices.0.idle_ns", FRAMES * FRAME_NS + 22100 - LAYER_BUSY_NS);
    assert_json_equal(report, "devices.0.busy_per_frame_ns", LAYER_FRAME_NS);
    assert_json_equal(report, "frames", FRAMES);
    assert_json_equal(report, "frame_times.count", FRAMES - 1);
    assert_json_equal(test_row(report, "scope"), "per_frame_ns", 5500);
    assert_json_equal(test_row(report, "pass"), "per_frame_ns", 11000);
    assert_float_equal((float)test_json_number(test_row(report, "scope"), "calls_per_frame"), 1, 0);
    assert_json_equal(test_row(report, "submit"), "count", FRAMES + 1);
    assert_float_equal((float)test_json_number(test_row(report, "scope"), "share"), 66000.0F / OTHER_BUSY_NS, 1e-6F);
    test_assert_accounted(report);

    report = test_report(file, TEST_LIST("--frames", "3-4"));
    assert_json_equal(report, "frames", 2);
    assert_json_equal(test_row(report, "scope"), "total_ns", 7000);
    assert_json_equal(test_row(report, "scope"), "per_frame_ns", 3500);
    assert_json_equal(test_row(report, "pass"), "per_frame_ns", 7000);
}

static void library_under_a_module_counts_once_whichever_has_the_frames(void **state)
{
    (void)state;
    for (int is_swapped = 0; is_swapped < 2; is_swapped++) {
        assert_counted_once(capture_of(LIBRARY(FRAMED), LAYER(FRAMED), is_swapped));
        assert_counted_once(capture_of(LIBRARY(FRAMED), LAYER(FRAMELESS), is_swapped));
        assert_counted_once(capture_of(LIBRARY(FRAMELESS), LAYER(FRAMED), is_swapped));
    }
}

static void webgpu_over_vulkan_is_matched_by_the_name_of_its_device(void **state)
{
    (void)state;
    sighting webgpu = LIBRARY(FRAMED, .lacks_uuid = true);
    webgpu.api = "webgpu";
    assert_counted_once(capture_of(webgpu, LAYER(FRAMELESS), false));
    assert_counted_once(capture_of(webgpu, LAYER(FRAMELESS, .lacks_uuid = true), true));

    webgpu.other_device_name = "Another GPU";
    json_t *report = test_report(capture_of(webgpu, LAYER(FRAMED), false), NULL);
    assert_int_equal(json_array_size(test_json_find(report, "devices")), 2);
    assert_json_equal(report, "gpu_busy_ns", LAYER_BUSY_NS + OTHER_BUSY_NS);
    assert_json_equal(report, "frames", FRAMES);
}

static void two_processes_that_both_use_webgpu_share_one_gpu(void **state)
{
    (void)state;
    sighting webgpu = LIBRARY(FRAMED, .lacks_uuid = true);
    webgpu.api = "webgpu";
    const char *file = capture_of(webgpu, LAYER(FRAMELESS), false);
    sighting layer = LAYER(FRAMELESS, .other_process_id = 1);
    layer.offset_ns = 500000;
    webgpu.other_process_id = 1;
    json_t *report = test_report(add_stream(add_stream(file, webgpu), layer), NULL);
    assert_int_equal(json_array_size(test_json_find(report, "devices")), 1);
    assert_json_equal(report, "gpu_busy_ns", 2 * LAYER_BUSY_NS);
    assert_json_equal(report, "devices.0.busy_per_frame_ns", LAYER_FRAME_NS);
    assert_json_equal(report, "frames", 2 * FRAMES);
}

static void text_shows_the_programs_scopes_and_then_the_same_work(void **state)
{
    (void)state;
    const char *text = fixture_text(capture_of(LIBRARY(FRAMED), LAYER(FRAMED), true), 120, NULL);
    const char *own = strstr(text, "The program's own scopes\n");
    assert_non_null(own);
    test_assert_contains(own, "\n\nThe same work, as the vulkan layer saw it\n");
    test_assert_contains(text, "22 of 22 timed by the program's own scopes");
    test_assert_lacks(text, "queues");
}

static void equal_names_in_the_two_views_are_not_added_up(void **state)
{
    (void)state;
    sighting library = LIBRARY(FRAMED);
    library.name = "pass";
    json_t *report = test_report(capture_of(library, LAYER(FRAMED), false), TEST_LIST("--flat"));
    assert_json_equal(report, "rows.0.total_ns", 66000);
    assert_json_equal(report, "rows.1.total_ns", 132000);
}

static void library_work_that_no_module_saw_counts_too(void **state)
{
    (void)state;
    json_t *report = test_report(capture_of(LIBRARY(FRAMED, .other_process_id = 1), LAYER(FRAMED), false), NULL);
    assert_json_equal(report, "gpu_busy_ns", LAYER_BUSY_NS + OTHER_BUSY_NS);
    assert_json_equal(report, "frames", 2 * FRAMES);

    sighting level_zero = LIBRARY(FRAMELESS);
    level_zero.api = "level_zero";
    const char *file = capture_of(level_zero, LAYER(FRAMED), false);
    assert_json_equal(test_report(file, NULL), "devices.0.busy_per_frame_ns", LAYER_FRAME_NS + OTHER_FRAME_NS);
    test_assert_contains(fixture_text(file, 120, NULL), "Other work");
    level_zero.offset_ns = 0;
    report = test_report(capture_of(level_zero, LAYER(FRAMED), false), NULL);
    assert_json_equal(report, "gpu_busy_ns", LAYER_BUSY_NS);
    assert_in_range(test_json_integer(report, "devices.0.busy_per_frame_ns"), LAYER_FRAME_NS - 50, LAYER_FRAME_NS + 50);
}

static void two_apis_on_one_gpu_share_its_busy_time_and_the_frames(void **state)
{
    (void)state;
    for (int variant = 0; variant < 4; variant++) {
        const char *file =
            capture_of(CUDA(.has_frames = variant == 3, .lacks_uuid = variant == 2), LAYER(FRAMED), variant % 2);
        json_t *report = test_report(file, NULL);
        assert_json_equal(report, "frames", FRAMES);
        assert_json_equal(report, "gpu_busy_ns", LAYER_BUSY_NS + OTHER_BUSY_NS);
        assert_json_equal(report, "devices.0.busy_per_frame_ns", LAYER_FRAME_NS + OTHER_FRAME_NS);
        assert_json_equal(test_row(report, "kernel"), "per_frame_ns", 5500);
        const char *text = fixture_text(file, 120, NULL);
        test_assert_contains(text, "\nkernel (cuda) ");
        test_assert_contains(text, "graphics (vulkan): busy");
        test_assert_lacks(text, "#");
    }
}

static void session_of_a_few_frames_has_figures_for_just_those(void **state)
{
    (void)state;
    for (int library_has_frames = 0; library_has_frames < 2; library_has_frames++) {
        sighting library = LIBRARY(.has_frames = library_has_frames, .first_frame = 5, .last_frame = 7);
        const char *file = capture_of(library, LAYER(FRAMED), false);
        json_t *report = test_report(file, NULL);
        assert_json_equal(report, "frames", FRAMES);
        assert_json_equal(test_row(report, "scope"), "per_frame_ns", 6000);
        assert_json_equal(test_row(test_report(file, TEST_LIST("--frames", "7-9")), "scope"), "per_frame_ns", 7000);
    }
    json_t *report =
        test_report(capture_of(LIBRARY(FRAMED, .first_frame = 5, .last_frame = 7), LAYER(FRAMELESS), false), NULL);
    assert_json_equal(report, "frames", 3);
    assert_json_equal(test_row(report, "pass"), "per_frame_ns", 12000);
    assert_json_equal(report, "gpu_busy_ns", LAYER_BUSY_NS);
}

static void two_sessions_of_one_process_add_their_frames(void **state)
{
    (void)state;
    const char *file =
        capture_of(LIBRARY(FRAMED, .last_frame = 2), LIBRARY(FRAMED, .first_frame = 3, .last_frame = 5), false);
    json_t *report = test_report(file, NULL);
    assert_json_equal(report, "frames", 5);
    assert_json_equal(test_row(report, "scope"), "per_frame_ns", 3000);
    assert_json_equal(report, "devices.0.busy_per_frame_ns", 3100);
}

static void capture_from_a_pipe_says_that_frames_could_not_be_shared(void **state)
{
    (void)state;
    const char *file = capture_of(LIBRARY(FRAMED), LAYER(FRAMELESS), false);
    test_result result =
        test_run(TEST_COMMAND(.arguments = TEST_LIST("sh", "-c", "cat \"$1\" | \"$0\" report /dev/stdin",
                                                     test_build_path("bin/gpulap"), file)));
    test_assert_status(&result, 0);
    test_assert_contains(result.out, "from a file");
    assert_null(test_find_finding(test_report(file, NULL), "frames_not_shared"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(library_under_a_module_counts_once_whichever_has_the_frames),
        cmocka_unit_test(webgpu_over_vulkan_is_matched_by_the_name_of_its_device),
        cmocka_unit_test(two_processes_that_both_use_webgpu_share_one_gpu),
        cmocka_unit_test(text_shows_the_programs_scopes_and_then_the_same_work),
        cmocka_unit_test(equal_names_in_the_two_views_are_not_added_up),
        cmocka_unit_test(library_work_that_no_module_saw_counts_too),
        cmocka_unit_test(two_apis_on_one_gpu_share_its_busy_time_and_the_frames),
        cmocka_unit_test(session_of_a_few_frames_has_figures_for_just_those),
        cmocka_unit_test(two_sessions_of_one_process_add_their_frames),
        TEST_ON_LINUX(capture_from_a_pipe_says_that_frames_could_not_be_shared),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
