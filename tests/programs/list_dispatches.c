/* Prints each dispatch and submit of a capture as "START_NS DURATION_NS NAME", in order, for bench/llama-agreement. */
#include <gpulap/reader.h>

#include <inttypes.h>
#include <stdio.h>

int main(int count, char **arguments)
{
    if (count != 2) {
        fputs("Usage: gpulap-list-dispatches FILE\n", stderr);
        return 2;
    }
    gpulap_reader *reader = NULL;
    gpulap_status status = gpulap_reader_open_file(arguments[1], &reader);
    if (status != GPULAP_OK) {
        fprintf(stderr, "%s: %s\n", arguments[1], gpulap_status_message(status));
        return 2;
    }
    bool is_whole = true;
    const gpulap_event *event = NULL;
    while ((status = gpulap_reader_next(reader, &event)) == GPULAP_OK) {
        const gpulap_span *span = event->span;
        if (span && span->queue &&
            (span->path->site->kind == GPULAP_KIND_DISPATCH || span->path->site->kind == GPULAP_KIND_SUBMIT)) {
            is_whole &= span->timing == GPULAP_TIMED;
            printf("%" PRId64 " %" PRId64 " %s\n", span->start_ns, span->duration_ns, span->path->site->name);
        }
    }
    is_whole &= status == GPULAP_END && gpulap_reader_capture(reader)->complete;
    gpulap_reader_close(reader);
    if (!is_whole) {
        fprintf(stderr, "%s: the capture is incomplete, or has untimed dispatches\n", arguments[1]);
    }
    return is_whole ? 0 : 1;
}
