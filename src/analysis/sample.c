#include "analysis/sample.h"

#include <math.h>

/* Neighbours that differ by less than this factor may do so by chance. */
#define STEP_CHANGE 4

double gpulap_student_95(uint64_t freedom)
{
    static const double few[] = {12.706, 4.303, 3.182, 2.776};
    double inverse = 1 / (double)freedom;
    /* The series is within 0.3% from five on. */
    return freedom <= sizeof few / sizeof *few ? few[freedom - 1]
                                               : 1.96 + inverse * (2.372 + inverse * (2.823 + inverse * 2.556));
}

/* Settles the latest unit. Its error counts once for each span that it stands for, and each of those has its own.
 * The steps to its neighbours show how large such errors are. */
static void settle(gpulap_sample *sample, double weight_after, double variance_after)
{
    double weight = sample->latest.weight + weight_after;
    double before = sample->latest.variance;
    double variance = before < 0 || variance_after < 0 ? fmax(before, variance_after) : (before + variance_after) / 2;
    double influence = weight * (weight + sample->latest.spans);
    sample->amount += weight * sample->latest.mean;
    sample->variance += influence * fmax(variance, 0);
    sample->influence += influence;
    sample->influence_squared += influence * influence;
}

/* How many of the skipped spans take after the longer of their two neighbours: half, if there was time for that. Where
 * short work turns long, the odds jump, and nearly all of a long run of skipped spans were short. */
static double count_long_spans(const gpulap_sample *sample, double shorter, double longer)
{
    double room = sample->unit_end - sample->unit_time - sample->latest.end;
    double half = sample->skipped_spans / 2;
    if (longer <= STEP_CHANGE * shorter) {
        return half;
    }
    return fmin(fmax(room - sample->skipped_spans * shorter, 0) / (longer - shorter), half);
}

static void close_unit(gpulap_sample *sample)
{
    if (sample->unit_spans == 0) {
        return;
    }
    double mean = sample->unit_time / sample->unit_spans;
    double step = mean - sample->latest.mean;
    double variance = sample->units ? step * step / 2 : -1;
    double weight = sample->skipped_spans;
    if (sample->units++) {
        double long_spans = count_long_spans(sample, fmin(mean, sample->latest.mean), fmax(mean, sample->latest.mean));
        weight = step > 0 ? long_spans : sample->skipped_spans - long_spans;
        settle(sample, sample->skipped_spans - weight, variance);
    }
    sample->spans += sample->unit_spans;
    sample->means += mean;
    sample->means_squared += mean * mean;
    sample->steps_squared += fmax(variance, 0);
    sample->latest.mean = mean;
    sample->latest.spans = sample->unit_spans;
    sample->latest.end = sample->unit_end;
    sample->latest.weight = weight;
    sample->latest.variance = variance;
    sample->unit_time = sample->unit_spans = sample->skipped_spans = 0;
}

void gpulap_sample_skip(gpulap_sample *sample)
{
    close_unit(sample);
    sample->skipped_spans++;
    sample->all_skipped++;
}

void gpulap_sample_add(gpulap_sample *sample, uint64_t unit, double time, double end)
{
    if (unit != sample->unit) {
        close_unit(sample);
        sample->unit = unit;
    }
    sample->unit_time += time;
    sample->unit_end = end;
    sample->unit_spans++;
}

/* One mean for all is the more precise, since it gives no unit more weight by luck. It holds if neighbours differ as
 * much as any two units do (von Neumann's ratio), and if it agrees with the estimate from neighbours. */
static bool guess_if_steady(const gpulap_sample *sample, double scale, gpulap_guess *guess)
{
    double count = (double)sample->units;
    double mean = sample->means / count;
    double squares = fmax(sample->means_squared - count * mean * mean, 0);
    double amount = mean * sample->all_skipped;
    double variance = squares / (count - 1) * sample->all_skipped * (sample->all_skipped + sample->spans) / count;
    if (sample->steps_squared < squares * (1 - 2 / sqrt(count)) || fabs(amount - sample->amount) > 2 * sqrt(variance)) {
        return false;
    }
    *guess = (gpulap_guess){.amount = amount * scale,
                            .margin = gpulap_student_95(sample->units - 1) * sqrt(variance) * scale};
    return true;
}

gpulap_guess gpulap_sample_guess(const gpulap_sample *sample, double scale)
{
    gpulap_sample ended = *sample;
    close_unit(&ended);
    if (!ended.units) {
        return (gpulap_guess){.lacks_amount = ended.skipped_spans > 0, .lacks_margin = ended.skipped_spans > 0};
    }
    settle(&ended, ended.skipped_spans, -1);
    if (ended.influence == 0 || ended.units == 1) {
        return (gpulap_guess){.amount = ended.amount * scale, .lacks_margin = ended.influence > 0};
    }
    gpulap_guess steady;
    if (guess_if_steady(&ended, scale, &steady)) {
        return steady;
    }
    /* Neighbouring steps share a unit, so three of them are worth two free ones. */
    double freedom = fmax(ended.influence * ended.influence / ended.influence_squared * 2 / 3, 1);
    return (gpulap_guess){.amount = ended.amount * scale,
                          .margin = gpulap_student_95((uint64_t)freedom) * sqrt(ended.variance) * scale};
}

void gpulap_guess_add(gpulap_guess *total, gpulap_guess part, bool is_independent)
{
    total->amount += part.amount;
    total->margin = is_independent ? hypot(total->margin, part.margin) : total->margin + part.margin;
    total->lacks_amount |= part.lacks_amount;
    total->lacks_margin |= part.lacks_margin;
}
