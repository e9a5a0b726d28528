#include "bench.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char results_variable[] = "GPULAP_BENCH_RESULTS";

static unsigned met_count;
static unsigned missed_count;
static bool is_on_software;

void bench_note_software_device(void)
{
    is_on_software = true;
}

const char *bench_verdict(const char *figure, const char *value, const char *target, bool is_met)
{
    met_count += is_met;
    missed_count += !is_met;
    const char *verdict = is_met ? "met" : "MISSED";
    const char *path = getenv(results_variable);
    if (path) {
        FILE *file = fopen(path, "a");
        if (file) {
            fprintf(file, "%s\t%s\t%s\t%s%s\n", figure, value, target, verdict,
                    is_on_software ? " (software device)" : "");
        }
        if (!file || fclose(file) != 0) {
            bench_fail("cannot write %s: %s", path, strerror(errno));
        }
    }
    return bench_text("%s: %s", target, verdict);
}

const char *bench_at_most(const char *figure, double value, double limit, const char *unit)
{
    int decimals = value == 0 || fabs(value) >= 100 ? 0 : fabs(value) >= 10 ? 1 : *unit == 'x' ? 3 : 2;
    return bench_verdict(figure, bench_text("%.*f%s", decimals, value, unit), bench_text("at most %g%s", limit, unit),
                         value <= limit);
}

const char *bench_all_of(const char *figure, uint64_t count, uint64_t expected)
{
    return bench_verdict(figure, bench_text("%" PRIu64 " of %" PRIu64, count, expected), "all",
                         count > 0 && count == expected);
}

void bench_print_verdicts(void)
{
    if (!getenv(results_variable)) {
        printf("Targets: %u met, %u missed.\n", met_count, missed_count);
    }
}
