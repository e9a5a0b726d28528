/* Estimates the time of the spans that a budget left untimed, from those that it timed.
 *
 * What was drawn is a unit: a submission, or a single command. The spans of one unit rise and fall together, so the
 * spread is that between units. The odds follow the work, so an untimed span is estimated from the timed units on
 * either side of it, unless the times are steady throughout. */
#ifndef GPULAP_ANALYSIS_SAMPLE_H
#define GPULAP_ANALYSIS_SAMPLE_H

#include <stdbool.h>
#include <stdint.h>

/* An amount that was not seen, and half the width of its 95% interval. */
typedef struct gpulap_guess {
    double amount;
    double margin;
    bool lacks_amount; /* nothing was timed that could stand for some of it */
    bool lacks_margin;
} gpulap_guess;

/* All zero is empty. */
typedef struct gpulap_sample {
    uint64_t unit;
    double unit_time;
    double unit_spans;
    double unit_end;
    double skipped_spans; /* since the latest timed unit */
    uint64_t units;
    struct {
        double mean;
        double spans;
        double end;
        double weight;   /* the untimed spans before it that it stands for */
        double variance; /* from the step to it; negative if it is the first */
    } latest;
    /* Of the units before the latest */
    double amount;
    double variance;
    double influence;
    double influence_squared;
    /* Of all units, to estimate from them alike where the times have no trend */
    double all_skipped;
    double spans;
    double means;
    double means_squared;
    double steps_squared;
} gpulap_sample;

/* The spans of one unit come together. `end` is when this one ended, in the unit of `time`. */
void gpulap_sample_add(gpulap_sample *sample, uint64_t unit, double time, double end);
void gpulap_sample_skip(gpulap_sample *sample);
/* The time of the skipped spans, multiplied by `scale`. */
gpulap_guess gpulap_sample_guess(const gpulap_sample *sample, double scale);

/* Errors that may go together add up, and independent ones partly cancel. */
void gpulap_guess_add(gpulap_guess *total, gpulap_guess part, bool is_independent);

/* The factor from a standard error to the margin at 95%. `freedom` is at least 1. */
double gpulap_student_95(uint64_t freedom);

#endif
