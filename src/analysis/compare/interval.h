/* The ratio of two sides' times, with its interval. The unit of evidence is a run: the calls within one share its
 * clocks, placement and neighbours, so their number says little of how the next run will go. */
#ifndef GPULAP_ANALYSIS_COMPARE_INTERVAL_H
#define GPULAP_ANALYSIS_COMPARE_INTERVAL_H

#include <stdbool.h>
#include <stdint.h>

/* Sums over the natural logarithms of one side's runs. Start it at zero. */
typedef struct gpulap_runs {
    uint32_t count;
    double mean;
    double squares; /* of the differences from the mean */
} gpulap_runs;

void gpulap_runs_add(gpulap_runs *runs, double time_ns);

typedef struct gpulap_evidence_desc {
    gpulap_runs old_runs;
    gpulap_runs new_runs;
    double assumed_spread; /* between runs, for when there are too few to show it */
    double least_spread;
    /* The sides were recorded at different times, so the machine may have drifted between them. No number of runs
     * shows that or averages it out. It is taken as half of the runs' spread, or as `least_drift`. */
    bool may_drift;
    double least_drift;
    double risk; /* that the true ratio lies outside the interval */
} gpulap_evidence_desc;

typedef struct gpulap_ratio_interval {
    double ratio; /* new over old */
    double low;
    double high;
    bool is_assumed; /* it rests on the assumed spread */
} gpulap_ratio_interval;

/* Each side has at least one run. */
gpulap_ratio_interval gpulap_ratio_estimate(const gpulap_evidence_desc *evidence);
/* The interleaved runs a side after which the interval would reach no further than `reach` from the ratio, as a
 * logarithm. 0 if that takes more than a thousand. */
uint32_t gpulap_runs_needed(const gpulap_evidence_desc *evidence, double reach);

/* How far Student's t goes with a chance of `risk`, both tails together. 0 degrees of freedom stand for infinitely
 * many. */
double gpulap_student_quantile(double risk, uint32_t freedom);

#endif
