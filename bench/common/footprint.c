/* The disk and the memory that a capture of any program takes. */
#include "bench.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define MAX_ARGUMENTS 200
#define LENGTH_MARK "{}"
#define TARGET_SPAN_BYTES 8.0
#define TARGET_MEMORY_MB 32.0

typedef struct footprint {
    double resident_mb;
    double anonymous_mb; /* 0 where the system does not tell */
    bench_span_counts counts;
} footprint;

static const char *with_length(const char *argument, uint64_t length)
{
    const char *mark = strstr(argument, LENGTH_MARK);
    if (!mark) {
        return argument;
    }
    return bench_text("%.*s%" PRIu64 "%s", (int)(mark - argument), argument, length,
                      with_length(mark + strlen(LENGTH_MARK), length));
}

static footprint measure(const char *const *arguments, uint64_t length, const char *detail)
{
    const char *command[MAX_ARGUMENTS + 2] = {bench_program_path("gpulap-bench-peak")};
    for (size_t i = 0; arguments[i]; i++) {
        if (i == MAX_ARGUMENTS) {
            bench_fail("the program has more than %d arguments", MAX_ARGUMENTS);
        }
        command[i + 1] = with_length(arguments[i], length);
    }
    bench_process process = bench_start(command, detail);
    process.name = arguments[0];
    footprint result = {0};
    result.resident_mb = strtod(bench_reply(&process), NULL) / 1e6;
    result.anonymous_mb = strtod(bench_reply(&process), NULL) / 1e6;
    bench_finish(&process, 0);
    if (detail) {
        result.counts = bench_count_spans(process.capture_path, NULL);
        if (result.counts.timed == 0) {
            bench_fail("gpulap timed nothing in %s; run `gpulap record` on it to see why", arguments[0]);
        }
    }
    return result;
}

static void add_rows(const char *run, const char *const *arguments, uint64_t length, bool is_longest)
{
    footprint bare = measure(arguments, length, NULL);
    footprint profiled = measure(arguments, length, "pass");
    const bench_span_counts *counts = &profiled.counts;
    double span_bytes = (double)counts->file_bytes / (double)counts->spans;
    double added_mb = profiled.resident_mb - bare.resident_mb;

    bench_row("%s\tspans in the file\t\t%" PRIu64, run, counts->spans);
    bench_row("\tspans untimed or lost\t\t%" PRIu64, counts->spans - counts->timed + counts->missing);
    bench_row("\tbytes a span\t\t%.2f\t\t%s", span_bytes,
              is_longest ? bench_at_most("a span on disk", span_bytes, TARGET_SPAN_BYTES, " bytes") : "");
    bench_row("\tpeak resident MB\t%.1f\t%.1f\t%+.1f\t%s", bare.resident_mb, profiled.resident_mb, added_mb,
              bench_at_most(bench_text("added memory (%s)", run), added_mb, TARGET_MEMORY_MB, " MB"));
    if (bare.anonymous_mb > 0 && profiled.anonymous_mb > 0) {
        bench_row("\tpeak anonymous MB\t%.1f\t%.1f\t%+.1f", bare.anonymous_mb, profiled.anonymous_mb,
                  profiled.anonymous_mb - bare.anonymous_mb);
    }
}

void bench_footprint(const char *const *arguments, uint64_t length)
{
    bool has_length = false;
    for (size_t i = 0; arguments[i]; i++) {
        has_length |= strstr(arguments[i], LENGTH_MARK) != NULL;
    }
    bench_row("run\tfigure\tno profiler\tgpulap\tadded\ttarget");
    if (has_length) {
        add_rows("short", arguments, length, false);
        add_rows("ten times longer", arguments, 10 * length, true);
    } else {
        add_rows("as given", arguments, 0, true);
    }
    bench_print_table();
}
