/* Measures what the stamps inside a submission cost, from submissions of the same work that ran with and without. */
#include "analysis/state.h"

#include "capture/array.h"
#include "capture/ticks.h"

#include <math.h>

/* Workloads can differ in every submission. */
#define MAX_REPEATS 4096
#define LEAST_COMPARED 5

typedef struct moments {
    uint64_t count;
    double mean;
    double squares; /* of the distances from the mean */
} moments;

typedef struct gpulap_repeat {
    moments coarse;
    moments detailed;
} repeat;

bool gpulap_slowdown_add(gpulap_repeats *repeats, const gpulap_span *submit, double ticks)
{
    bool is_coarse = submit->flags & GPULAP_FLAG_COARSE;
    *(is_coarse ? &repeats->coarse_ticks : &repeats->detailed_ticks) += ticks;
    uint64_t key = gpulap_workload_key(submit->workload, submit->path->index);
    uint32_t index = gpulap_index_map_get(&repeats->by_workload, key);
    if (index == GPULAP_NO_INDEX) {
        index = repeats->by_workload.count;
        if (index == MAX_REPEATS) {
            return true;
        }
        if (!GPULAP_RESERVE(repeats->items, repeats->capacity, index + 1) ||
            gpulap_index_map_add(&repeats->by_workload, key, index) == GPULAP_NO_INDEX) {
            return false;
        }
    }
    moments *way = is_coarse ? &repeats->items[index].coarse : &repeats->items[index].detailed;
    double distance = ticks - way->mean;
    way->mean += distance / (double)++way->count;
    way->squares += distance * (ticks - way->mean);
    return true;
}

static gpulap_guess mean_of(const moments *way, double weight)
{
    double count = (double)way->count;
    return (gpulap_guess){.amount = weight * way->mean,
                          .margin =
                              weight * gpulap_student_95(way->count - 1) * sqrt(way->squares / (count - 1) / count)};
}

void gpulap_summarize_slowdown(gpulap_summary *summary, const gpulap_analysis *analysis)
{
    gpulap_slowdown *slowdown = &summary->slowdown;
    gpulap_guess coarse_ns = {0};
    gpulap_guess detailed_ns = {0};
    double all_detailed_ns = 0;
    for (uint32_t i = 0; i < summary->queue_count; i++) {
        const gpulap_queue_info *info = summary->queues[i].info;
        const gpulap_queue_state *queue = gpulap_queue_state_of(analysis, info);
        if (!queue || !queue->sampling || gpulap_clock_is_wrong(info) || summary->queues[i].is_seen_twice) {
            continue;
        }
        const gpulap_repeats *repeats = &queue->sampling->repeats;
        all_detailed_ns += repeats->detailed_ticks * info->period_ns;
        for (uint32_t j = 0; j < repeats->by_workload.count; j++) {
            const repeat *work = &repeats->items[j];
            if (work->coarse.count > 1 && work->detailed.count > 1) {
                double weight = (double)(work->coarse.count + work->detailed.count) * info->period_ns;
                gpulap_guess_add(&coarse_ns, mean_of(&work->coarse, weight), true);
                gpulap_guess_add(&detailed_ns, mean_of(&work->detailed, weight), true);
                slowdown->coarse_count += work->coarse.count;
                slowdown->detailed_count += work->detailed.count;
            }
        }
    }
    slowdown->is_measured = coarse_ns.amount > 0 && detailed_ns.amount > 0 &&
                            slowdown->coarse_count >= LEAST_COMPARED && slowdown->detailed_count >= LEAST_COMPARED;
    if (slowdown->is_measured) {
        double spread =
            exp(fmin(hypot(coarse_ns.margin / coarse_ns.amount, detailed_ns.margin / detailed_ns.amount), 20));
        slowdown->ratio = detailed_ns.amount / coarse_ns.amount;
        slowdown->interval[0] = slowdown->ratio / spread;
        slowdown->interval[1] = slowdown->ratio * spread;
        summary->stamps_cost_ns = gpulap_round(all_detailed_ns * fmax(1 - 1 / slowdown->ratio, 0));
    }
}
