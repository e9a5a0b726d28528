#include "harness.h"

#include "capture/array.h"

#include <string.h>

test_command cuda_command(const char *program, const char *scenario, const char *const *environment)
{
    const char *path = test_build_path(test_format("bin/cuda-%s", program));
    if (strcmp(program, "nvtx") == 0 && !test_file_exists(path)) {
        test_missing("the NVTX headers, in GPULAP_TEST_CUDA13_PREFIX when CMake ran");
    }
#ifndef GPULAP_TEST_GPU
    const char *cupti = test_build_path("lib/tests/cupti-13");
    const char *libraries = test_format("LD_LIBRARY_PATH=%s:%s", test_build_path("lib/tests/cuda"), cupti);
    environment = test_join(TEST_LIST(libraries, test_format("GPULAP_CUPTI=%s", cupti)), environment);
#endif
    return (test_command){.arguments = test_join(TEST_LIST(path, scenario), NULL), .environment = environment};
}

test_capture cuda_record(const char *program, const char *scenario, const char *const *environment)
{
    test_command command = cuda_command(program, scenario, environment);
    test_capture capture = test_record(&command, NULL);
    test_assert_status(&capture.run, 0);
    test_assert_accounted(capture.report);
    return capture;
}

int64_t cuda_row_integer(const test_capture *capture, const char *row, const char *field)
{
    return test_json_integer(test_row(capture->report, row), field);
}

void cuda_assert_clean(const test_capture *capture)
{
    assert_true(test_json_boolean(capture->report, "complete"));
    assert_int_equal(test_untimed(capture->report, NULL), test_untimed(capture->report, "no_work"));
    const json_t *findings = test_json_find(capture->report, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++) {
        if (strcmp(test_json_string(json_array_get(findings, i), "kind"), "trust") == 0) {
            TEST_FAIL("%s", test_json_string(json_array_get(findings, i), "message"));
        }
    }
}

/* The terminal's report wraps its lines. */
static const char *on_one_line(const char *text)
{
    char *line = test_keep(strdup(text));
    size_t length = 0;
    for (; *text; text++) {
        bool is_blank = *text == ' ' || *text == '\n';
        if (!is_blank || (length > 0 && line[length - 1] != ' ')) {
            line[length++] = (char)(is_blank ? ' ' : *text);
        }
    }
    line[length] = '\0';
    return line;
}

void cuda_assert_admits(const test_capture *capture, const char *cause)
{
    test_assert_contains(on_one_line(capture->run.err), cause);
    assert_true(test_json_boolean(capture->report, "spans.losses_unknown"));
    test_result check =
        test_run(TEST_COMMAND(.arguments = TEST_LIST(test_build_path("bin/gpulap"), "check", capture->path)));
    test_assert_status(&check, 1);
}

const cuda_span *cuda_read_spans(const char *path)
{
    gpulap_reader *reader;
    assert_int_equal(gpulap_reader_open_file(path, &reader), GPULAP_OK);
    cuda_span *spans = NULL;
    uint32_t count = 0;
    uint32_t capacity = 0;
    for (const gpulap_event *event; gpulap_reader_next(reader, &event) == GPULAP_OK;) {
        const gpulap_span *span = event->span;
        if (span && span->timing == GPULAP_TIMED) {
            if (span->submit_ns > span->start_ns || span->start_ns > span->end_ns) {
                TEST_FAIL("%s starts before its submit, or ends before its start", span->path->site->name);
            }
            if (!GPULAP_RESERVE(spans, capacity, count + 2)) {
                test_stop("out of memory");
            }
            spans[count++] = (cuda_span){test_format("%s", span->path->site->name), span->frame, span->submit_ns,
                                         span->start_ns, span->end_ns};
        }
    }
    gpulap_reader_close(reader);
    return test_keep(spans);
}
