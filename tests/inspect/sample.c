/* Writes captures for the tests of the inspector's page. Usage: inspect_sample statuses|rows FILE */
#include "analysis/fixture.h"

#include <string.h>

enum {
    LABEL_COUNT = 110,
    KERNEL_COUNT = 999
};

static const uint64_t ms = 1000000;

/* One span of each status, a millisecond apart. */
static void write_statuses(fixture *capture)
{
    const struct {
        const char *name;
        uint32_t flags;
        gpulap_timing timing;
    } spans[] = {
        {"sound", 0, GPULAP_TIMED},
        {"unaligned", GPULAP_FLAG_CLOCK_UNALIGNED, GPULAP_TIMED},
        {"implausible", GPULAP_FLAG_IMPLAUSIBLE, GPULAP_TIMED},
        {"stale", 0, GPULAP_UNTIMED_STALE},
        {"last", 0, GPULAP_TIMED},
    };
    for (uint64_t i = 0; i < sizeof spans / sizeof *spans; i++) {
        const gpulap_path_info *path = fixture_path(capture, NULL, GPULAP_KIND_DISPATCH, spans[i].name);
        uint64_t begin = (2 * i + 1) * ms;
        fixture_span(capture, SPAN(path, begin, begin + ms, .submit_ns = (int64_t)(begin - ms / 2),
                                   .flags = spans[i].flags, .timing = spans[i].timing));
    }
}

/* 110,000 rows. The last label is the largest, and a label's first kernel is its shortest. */
static void write_rows(fixture *capture)
{
    for (unsigned i = 0; i < LABEL_COUNT; i++) {
        const gpulap_path_info *label = fixture_path(capture, NULL, GPULAP_KIND_SCOPE, test_format("label %u", i));
        uint64_t begin = capture->next_ticks;
        for (unsigned j = 0; j < KERNEL_COUNT; j++) {
            const char *name = test_format("kernel %u.%u", i, j);
            fixture_run(capture, fixture_path(capture, label, GPULAP_KIND_DISPATCH, name), 1000 + 1000 * i + j);
        }
        fixture_span(capture, SPAN(label, begin, capture->next_ticks, PLAIN));
    }
}

int main(int count, char **arguments)
{
    if (count != 3) {
        return 2;
    }
    fixture *capture = fixture_open(NULL);
    (strcmp(arguments[1], "rows") == 0 ? write_rows : write_statuses)(capture);
    size_t size_bytes;
    const char *bytes = test_read_file(fixture_end(capture), &size_bytes);
    test_write_file(arguments[2], bytes, size_bytes);
    return 0;
}
