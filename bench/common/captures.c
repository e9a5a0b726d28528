#include "bench.h"

#include <string.h>

#include "gpulap/reader.h"

static bool is_counted(const gpulap_span *span, const char *dispatch_name)
{
    const gpulap_site_info *site = span->path->site;
    return !dispatch_name || (site->kind == GPULAP_KIND_DISPATCH && strcmp(site->name, dispatch_name) == 0);
}

bench_span_counts bench_count_spans(const char *capture_path, const char *dispatch_name)
{
    bench_span_counts counts = {0};
    gpulap_reader *reader = NULL;
    const gpulap_event *event = NULL;
    gpulap_status status = gpulap_reader_open_file(capture_path, &reader);
    while (status == GPULAP_OK && (status = gpulap_reader_next(reader, &event)) == GPULAP_OK) {
        if (event->span && is_counted(event->span, dispatch_name)) {
            counts.spans++;
            counts.timed += event->span->timing == GPULAP_TIMED;
        }
    }
    if (status != GPULAP_END) {
        bench_fail("cannot read %s: %s", capture_path, gpulap_status_message(status));
    }
    const gpulap_capture_info *capture = gpulap_reader_capture(reader);
    counts.file_bytes = capture->bytes;
    for (uint32_t stream = 0; stream < capture->stream_count; stream++) {
        for (size_t reason = 0; reason < GPULAP_TIMING_CAPACITY; reason++) {
            counts.missing += capture->streams[stream]->missing[reason];
        }
    }
    gpulap_reader_close(reader);
    return counts;
}
