/* Reads a session's capture back. */
#include "fixture.h"

#include "capture/array.h"

#include <stdlib.h>
#include <string.h>

enum {
    TWO_TICKS_NS = 105
};

static const char *path_text(const gpulap_path_info *path)
{
    return path->parent ? test_format("%s/%s", path_text(path->parent), path->site->name)
                        : test_format("%s", path->site->name);
}

static void read_events(gpulap_reader *reader, capture *read)
{
    uint32_t capacity = 0;
    const gpulap_event *event = NULL;
    while (gpulap_reader_next(reader, &event) == GPULAP_OK) {
        if (event->note) {
            read->notes = test_format("%s %s", read->notes, event->note->id);
        } else if (event->span && GPULAP_RESERVE(read->spans, capacity, read->span_count + 1)) {
            const gpulap_span *is = event->span;
            span *added = &read->spans[read->span_count++];
            *added = (span){*is, *is->workload, *is->path->site, path_text(is->path)};
            added->site.file = test_format("%s", added->site.file);
            added->site.full_name = test_format("%s", added->site.full_name);
        }
    }
    if (read->spans) {
        test_keep(read->spans);
    }
}

capture finish_session(void)
{
    assert_int_equal(gpulap_session_stop(ze.session), GPULAP_OK);
    gpulap_session_destroy(ze.session);
    ze.session = NULL;

    capture read = {.notes = "", .report = test_report(ze.path, NULL)};
    test_assert_accounted(read.report);
    assert_true(test_json_boolean(read.report, "complete"));
    test_result check = test_run(TEST_COMMAND(.arguments = TEST_LIST(test_build_path("bin/gpulap"), "check", ze.path)));
    test_assert_status(&check, 0);

    gpulap_reader *reader = NULL;
    assert_int_equal(gpulap_reader_open_file(ze.path, &reader), GPULAP_OK);
    read_events(reader, &read);
    const gpulap_capture_info *info = gpulap_reader_capture(reader);
    if (info->queue_count > 0) {
        read.period_ns = info->queues[0]->period_ns;
        read.valid_bits = info->queues[0]->valid_bits;
        read.clock_source = info->queues[0]->calibration.source;
    }
    gpulap_reader_close(reader);
    return read;
}

const span *nth_span(const capture *from, const char *path, size_t index)
{
    size_t seen = 0;
    for (size_t i = 0; i < from->span_count; i++) {
        if (strcmp(from->spans[i].path, path) == 0 && seen++ == index) {
            return &from->spans[i];
        }
    }
    TEST_FAIL("wanted span %zu of %s, but there are %zu", index, path, seen);
}

size_t count_spans(const capture *from, const char *path, gpulap_timing timing)
{
    size_t count = 0;
    for (size_t i = 0; i < from->span_count; i++) {
        count += strcmp(from->spans[i].path, path) == 0 && from->spans[i].is.timing == timing;
    }
    return count;
}

static void assert_trusted(const span *timed)
{
    assert_string_equal(gpulap_timing_name(timed->is.timing), gpulap_timing_name(GPULAP_TIMED));
    if (timed->is.flags & (GPULAP_FLAG_IMPLAUSIBLE | GPULAP_FLAG_CLOCK_UNALIGNED)) {
        TEST_FAIL("%s has the flags %#x, and starts %lld ns after its submit", timed->path, timed->is.flags,
                  (long long)(timed->is.start_ns - timed->is.submit_ns));
    }
    assert_true(timed->is.submit_ns <= timed->is.start_ns && timed->is.start_ns <= timed->is.end_ns);
}

void assert_lasts(const span *timed, int64_t duration_ns)
{
    assert_trusted(timed);
    if (llabs(timed->is.duration_ns - duration_ns) > TWO_TICKS_NS) {
        TEST_FAIL("%s lasts %lld ns, not %lld", timed->path, (long long)timed->is.duration_ns, (long long)duration_ns);
    }
}

void assert_all_last(const capture *from, const char *path, size_t count, int64_t duration_ns)
{
    assert_int_equal(count_spans(from, path, GPULAP_TIMED), count);
    for (size_t i = 0; i < from->span_count; i++) {
        if (strcmp(from->spans[i].path, path) == 0 && from->spans[i].is.timing == GPULAP_TIMED) {
            assert_lasts(&from->spans[i], duration_ns);
        }
    }
}

static int64_t end_ticks(const span *timed)
{
    return timed->is.elapsed_ticks + (int64_t)timed->is.duration_ticks;
}

void assert_within(const span *inner, const span *outer)
{
    assert_trusted(inner);
    assert_trusted(outer);
    assert_true(outer->is.elapsed_ticks <= inner->is.elapsed_ticks && end_ticks(inner) <= end_ticks(outer));
}

void assert_before(const span *first, const span *second)
{
    assert_trusted(first);
    assert_trusted(second);
    assert_true(end_ticks(first) <= second->is.elapsed_ticks);
}
