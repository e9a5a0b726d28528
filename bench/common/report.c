#include "bench.h"

#include <jansson.h>
#include <string.h>

static json_t *read_report(const char *capture_path)
{
    bench_process reporter =
        bench_start(BENCH_LIST(bench_program_path("gpulap"), "report", "--json", capture_path), NULL);
    json_error_t error;
    json_t *report = json_loadf(reporter.replies, 0, &error);
    bench_finish(&reporter, 0);
    if (!report) {
        bench_fail("cannot read the report of %s: %s", capture_path, error.text);
    }
    return report;
}

void bench_add_row_totals(bench_row_totals *totals, const char *capture_path, const char *name)
{
    json_t *report = read_report(capture_path);
    const json_t *rows = json_object_get(report, "rows");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        if (strcmp(json_string_value(json_object_get(row, "name")), name) == 0) {
            double count = json_number_value(json_object_get(row, "count"));
            const json_t *estimate = json_object_get(row, "estimated_total_ns");
            totals->total_ns += json_is_number(estimate) ? json_number_value(estimate)
                                                         : count * json_number_value(json_object_get(row, "mean_ns"));
            totals->count += count;
            totals->timed += json_number_value(json_object_get(row, "timed"));
        }
    }
    json_decref(report);
}
