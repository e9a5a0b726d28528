/* Prints the spans of a capture as tab-separated values: gpulap-example-read-capture FILE */
#include <gpulap/reader.h>

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* Names are the program's own bytes, so all but printable ASCII is escaped. */
static void print_path(const gpulap_path_info *path)
{
    if (path->parent) {
        print_path(path->parent);
        putchar('/');
    }
    for (const unsigned char *byte = (const unsigned char *)path->site->name; *byte; byte++) {
        printf(*byte >= ' ' && *byte <= '~' ? "%c" : "\\x%02x", *byte);
    }
}

static void print_span(const gpulap_span *span)
{
    printf("%" PRIu64 "\t%s\t", span->frame, gpulap_kind_name(span->path->site->kind));
    print_path(span->path);
    printf("\t%s\t", gpulap_timing_name(span->timing));
    /* An untimed span has no times, which is not the same as zero. */
    if (span->timing == GPULAP_TIMED) {
        printf("%" PRId64 "\t%" PRId64 "\n", span->start_ns, span->duration_ns);
    } else {
        puts("\t");
    }
}

static gpulap_status print_spans(gpulap_reader *reader)
{
    puts("frame\tkind\tpath\ttiming\tstart_ns\tduration_ns");
    const gpulap_event *event;
    gpulap_status status;
    while ((status = gpulap_reader_next(reader, &event)) == GPULAP_OK) {
        if (event->span) {
            print_span(event->span);
        }
    }
    if (!gpulap_reader_capture(reader)->complete) {
        fputs("The capture is incomplete, so spans may be missing.\n", stderr);
    }
    return status;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fprintf(stderr, "usage: %s FILE\n", argv[0]);
        return 2;
    }
    gpulap_reader *reader;
    gpulap_status status = gpulap_reader_open_file(argv[1], &reader);
    if (status == GPULAP_OK) {
        status = print_spans(reader);
    }
    if (status != GPULAP_END) {
        fprintf(stderr, "%s: %s\n", argv[1],
                status == GPULAP_ERROR_IO ? strerror(errno) : gpulap_status_message(status));
    }
    gpulap_reader_close(reader);
    return status == GPULAP_END ? 0 : 2;
}
