#include "scenes.h"

const char *scene_of_everything(void)
{
    fixture *f = fixture_open_as(NULL, "test", "vulkan");
    const gpulap_path_info *post = fixture_path(f, NULL, GPULAP_KIND_SCOPE, "post");
    const gpulap_path_info *blur = fixture_path(f, post, GPULAP_KIND_DISPATCH, "blur");
    const gpulap_path_info *tone = fixture_path(f, post, GPULAP_KIND_DISPATCH, "tone");
    const gpulap_path_info *inside = fixture_path(f, post, GPULAP_KIND_DISPATCH, "inside");
    const gpulap_path_info *late = fixture_path(f, NULL, GPULAP_KIND_SCOPE, "late");
    const gpulap_path_info *missing = fixture_path(f, NULL, GPULAP_KIND_SCOPE, "missing");
    const gpulap_workload large = {
        .unknown = 1U << GPULAP_AMOUNT_WORKGROUPS,
        .amounts = {[GPULAP_AMOUNT_BYTES] = UINT64_MAX, [GPULAP_AMOUNT_ITEMS] = 9007199254740993}};
    fixture_frame(f, 100);
    fixture_span(f, SPAN(blur, 1000, 3000, .parent_link = 1, .workload = &large));
    fixture_span(f, SPAN(inside, 1500, 1600, .parent_link = 1));
    fixture_span(f, SPAN(tone, 2000, 4000, .parent_link = 1));
    fixture_span(f, SPAN(tone, 0, 0, .parent_link = 1, .timing = GPULAP_UNTIMED_STALE, .submit_ns = 500));
    fixture_span(f, SPAN(post, 1000, 4000, .link = 1));
    fixture_span(f, SPAN(fixture_path(f, NULL, GPULAP_KIND_SUBMIT, "submit"), 900, 4100, .submit_ns = 500));
    fixture_span(f, SPAN(fixture_path(f, NULL, GPULAP_KIND_TAG, "tag"), 4500, 4500, PLAIN));
    fixture_span(f, SPAN(fixture_path(f, late, GPULAP_KIND_DISPATCH, "long"), 5000, 6000, .parent_link = 1));
    fixture_span(f, SPAN(late, 5900, 6000, .link = 1));
    fixture_span(f, SPAN(fixture_path(f, missing, GPULAP_KIND_DISPATCH, "orphan"), 6500, 6600, .parent_link = 2));
    fixture_span(f, SPAN(fixture_path(f, NULL, GPULAP_KIND_COPY, ODD_NAME), 7000, 7001, PLAIN));
    fixture_span(f, SPAN(fixture_path(f, NULL, GPULAP_KIND_DRAW, "unused"), 0, 0, .timing = GPULAP_UNTIMED_NOT_RUN));
    fixture_span(f, SPAN(fixture_path(f, NULL, GPULAP_KIND_CPU, "update"), 200, 600, .queue = fixture_thread(f)));
    const gpulap_site_info *loaded = fixture_path(f, NULL, GPULAP_KIND_SCOPE, "loaded")->site;
    gpulap_writer_mark(f->writer, &(gpulap_mark){.site = loaded, .frame = 2, .host_ns = 7500});
    fixture_frame(f, 8000);
    f->stream.requested += 5;
    f->stream.missing[GPULAP_UNTIMED_BACKLOG] = 5;
    return fixture_end(f);
}

const char *scene_of_shared_edges(void)
{
    fixture *f = fixture_open(NULL);
    f->queues[0].period_ns = 52.0833;
    f->queues[0].calibration.host_ns = 86400123456789;
    const gpulap_path_info *outer = fixture_path(f, NULL, GPULAP_KIND_SCOPE, "outer");
    const gpulap_path_info *inner = fixture_path(f, outer, GPULAP_KIND_SCOPE, "inner");
    const gpulap_path_info *kernel = fixture_path(f, inner, GPULAP_KIND_DISPATCH, "kernel");
    for (uint64_t i = 0; i < SCENE_BATCHES; i++) {
        uint64_t begin = f->next_ticks;
        uint64_t middle = begin + 3 + i * 7 % 101;
        uint64_t end = middle + 5 + i * 13 % 97;
        int64_t submit_ns = f->queues[0].calibration.host_ns - 1000 + (int64_t)i;
        fixture_span(f, SPAN(kernel, begin, middle, .parent_link = 2, .submit_ns = submit_ns));
        fixture_span(f, SPAN(kernel, middle, end, .parent_link = 2, .submit_ns = submit_ns));
        fixture_span(f, SPAN(inner, begin, end, .link = 2, .parent_link = 1, .flags = GPULAP_FLAG_DERIVED));
        fixture_span(f, SPAN(outer, begin, end, .link = 1, .flags = GPULAP_FLAG_DERIVED));
    }
    return fixture_end(f);
}

const char *scene_of_vkcube(const test_driver *driver)
{
#ifdef _WIN32 /* where the example stands in for it */
    const char *const *arguments = TEST_LIST(test_build_path("bin/gpulap-example-vulkan"));
#else
    const char *const *arguments = TEST_LIST(test_require_program("xvfb-run"), "-a", test_require_program("vkcube"),
                                             "--c", "20", "--width", "64", "--height", "64");
#endif
    test_capture capture =
        test_record(TEST_COMMAND(.arguments = arguments, .environment = TEST_LIST("WAYLAND_DISPLAY"), .driver = driver),
                    "dispatch");
    test_assert_status(&capture.run, 0);
    return capture.path;
}

const char *scene_export(const char *capture, const char *name)
{
    const char *path = test_scratch_path(name);
    test_result result = fixture_gpulap(120, TEST_LIST("export", capture, "-o", path));
    test_assert_status(&result, 0);
    return path;
}
