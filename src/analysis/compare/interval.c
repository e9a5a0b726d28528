#include "analysis/compare/interval.h"

#include <math.h>

enum {
    /* With fewer degrees of freedom, the runs' own spread is too uncertain to be worth more than the assumed one. */
    FREEDOM_FOR_OWN_SPREAD = 3,
    MAX_EXACT_FREEDOM = 200,
    MAX_RUNS = 1000
};

static const double half_pi = 1.57079632679489661923;

void gpulap_runs_add(gpulap_runs *runs, double time_ns)
{
    double value = log(time_ns);
    double step = value - runs->mean;
    runs->mean += step / ++runs->count;
    runs->squares += step * (value - runs->mean);
}

/* The chance that |t| is below sqrt(freedom) tan(angle), as a finite series: Abramowitz and Stegun, 26.7.3 and 26.7.4.
 */
static double student_within(double angle, uint32_t freedom)
{
    double cosine = cos(angle);
    bool is_odd = freedom % 2;
    double term = is_odd ? cosine : 1;
    double sum = 0;
    for (uint32_t power = is_odd; power + 2 <= freedom; power += 2) {
        sum += term;
        term *= cosine * cosine * (power + 1) / (power + 2);
    }
    return is_odd ? (angle + sin(angle) * sum) / half_pi : sin(angle) * sum;
}

double gpulap_student_quantile(double risk, uint32_t freedom)
{
    freedom = freedom < MAX_EXACT_FREEDOM ? freedom : MAX_EXACT_FREEDOM;
    double low = 0;
    double high = half_pi;
    for (int i = 0; i < 40; i++) {
        double angle = (low + high) / 2;
        double beyond = freedom ? 1 - student_within(angle, freedom) : erfc(tan(angle) / sqrt(2));
        *(beyond > risk ? &low : &high) = angle;
    }
    return tan(high) * (freedom ? sqrt(freedom) : 1);
}

static uint32_t freedom_of(const gpulap_evidence_desc *evidence)
{
    return evidence->old_runs.count + evidence->new_runs.count - 2;
}

static double seen_spread(const gpulap_evidence_desc *evidence)
{
    uint32_t freedom = freedom_of(evidence);
    double spread = freedom ? sqrt((evidence->old_runs.squares + evidence->new_runs.squares) / freedom) : 0;
    return fmax(spread, evidence->least_spread);
}

gpulap_ratio_interval gpulap_ratio_estimate(const gpulap_evidence_desc *evidence)
{
    uint32_t freedom = freedom_of(evidence);
    double spread = seen_spread(evidence);
    double reach = freedom ? gpulap_student_quantile(evidence->risk, freedom) * spread : INFINITY;
    bool is_assumed = false;
    if (freedom < FREEDOM_FOR_OWN_SPREAD) {
        /* Twice what was seen, since two or three runs usually show less spread than there is. */
        double assumed = gpulap_student_quantile(evidence->risk, 0) * fmax(evidence->assumed_spread, 2 * spread);
        is_assumed = assumed < reach;
        reach = fmin(reach, assumed);
    }
    reach *= sqrt(1.0 / evidence->old_runs.count + 1.0 / evidence->new_runs.count);
    if (evidence->may_drift) {
        reach = hypot(reach, gpulap_student_quantile(evidence->risk, 0) * fmax(spread / 2, evidence->least_drift));
    }
    double change = evidence->new_runs.mean - evidence->old_runs.mean;
    return (gpulap_ratio_interval){exp(change), exp(change - reach), exp(change + reach), is_assumed};
}

uint32_t gpulap_runs_needed(const gpulap_evidence_desc *evidence, double reach)
{
    double spread = freedom_of(evidence) ? seen_spread(evidence) : evidence->assumed_spread;
    uint32_t fewest =
        evidence->old_runs.count < evidence->new_runs.count ? evidence->old_runs.count : evidence->new_runs.count;
    uint32_t first = fewest < 3 ? 3 : fewest + !evidence->may_drift;
    /* With the normal quantile, which is smaller than any of Student's, it is a bound to start from. */
    double bound = 2 * pow(gpulap_student_quantile(evidence->risk, 0) * spread / reach, 2);
    uint32_t runs = bound <= MAX_RUNS ? (uint32_t)fmax(first, ceil(bound)) : MAX_RUNS + 1;
    for (; runs <= MAX_RUNS; runs += 1 + runs / 10) {
        if (gpulap_student_quantile(evidence->risk, 2 * runs - 2) * spread * sqrt(2.0 / runs) <= reach) {
            return runs;
        }
    }
    return 0;
}
