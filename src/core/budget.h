/* Keeps the cost of timing within a share of the time, by timing a random share of the work. Any thread draws; the pump
 * learns from what was timed, and sets the odds. */
#ifndef GPULAP_CORE_BUDGET_H
#define GPULAP_CORE_BUDGET_H

#include <gpulap/backend.h>

#include <stdatomic.h>

enum {
    GPULAP_BUDGET_SHAPES = 32,
    /* What timing a batch at all was measured to cost on an NVIDIA GPU, for a back end that does not say. */
    GPULAP_BATCH_OVERHEAD_NS = 20000
};

/* The shortest that batches of one shape were seen to take. */
typedef struct gpulap_budget_shape {
    uint64_t key;
    uint32_t counts[2]; /* coarse, then in detail */
    int64_t least_ns[2];
} gpulap_budget_shape;

typedef struct gpulap_budget {
    double share;
    uint64_t seed;
    _Atomic uint64_t odds_sum; /* of the draws so far, for being timed in detail */
    _Atomic uint64_t draw_count;
    /* Out of 2^32. Coarse is among what is not timed in detail. */
    _Atomic uint64_t detailed_odds;
    _Atomic uint64_t coarse_odds;
    /* Of batches, which a queue takes one at a time */
    int64_t last_batch_ns;
    double batch_interval_ns; /* a running mean */
    /* Of single commands, whose cost is the host's */
    _Atomic int64_t last_draw_ns;
    _Atomic int64_t drawn_ns;

    /* Pump only: running means over what was timed */
    double learnt_odds;
    double weight;
    double work_ns;
    double detail_ns;
    int64_t seen_drawn_ns;
    uint64_t seen_draw_count;
    double interval_ns;
    uint32_t excess_count;
    gpulap_budget_shape shapes[GPULAP_BUDGET_SHAPES];
} gpulap_budget;

/* A batch or command that was timed. */
typedef struct gpulap_budget_sample {
    int64_t duration_ns;
    double fixed_cost_ns;   /* of timing it at all */
    double untimed_cost_ns; /* of one that is not */
    double detail_cost_ns;  /* of its stamps, by their number, whether or not it had them */
    bool can_be_coarse;
    bool is_coarse;
    uint64_t shape; /* equal for batches of the same work */
} gpulap_budget_sample;

/* A share of 0 times everything. */
void gpulap_budget_init(gpulap_budget *budget, double share, uint64_t seed);
gpulap_choice gpulap_budget_draw(gpulap_budget *budget);
/* The same for a queue's next batch, whose coarse timing costs `fixed_cost_ns`. One thread at a time. */
gpulap_choice gpulap_budget_draw_batch(gpulap_budget *budget, int64_t now_ns, double fixed_cost_ns);
/* The same for a single command, whose pace counts as well. Never coarse. */
gpulap_choice gpulap_budget_draw_command(gpulap_budget *budget, int64_t now_ns);
/* Pump only. For a queue whose recordings are drawn as they begin: tells of each batch, timed or not, so that short
 * work that happened to be timed cannot keep long work from being drawn. */
void gpulap_budget_follow(gpulap_budget *budget, int64_t submit_ns, double fixed_cost_ns);
/* Pump only. Returns the least share that timing can cost, once, when it is plain that this is over the budget. */
double gpulap_budget_learn(gpulap_budget *budget, const gpulap_budget_sample *sample);

#endif
