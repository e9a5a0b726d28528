#include "core/budget.h"

#include "capture/hash.h"

static const double certain = 0x1p32;
/* Until something has been timed, which may take a while if the GPU is far behind. */
static const double first_odds = 0.02;
/* With less, nothing would ever be learnt. */
static const double least_odds = 0.0005;
/* The costs are estimates, so a little of the budget is kept back. */
static const double margin = 0.85;
static const double memory = 0.97;
/* A pause in the program earns no time to spend on the burst after it. */
static const int64_t longest_interval_ns = 1000 * 1000;
static const double longest_batch_interval_ns = 20e6;

enum {
    EXCESSES_BELIEVED = 4
};

static void set_odds(gpulap_budget *budget, double detailed, double coarse)
{
    atomic_store_explicit(&budget->detailed_odds, (uint64_t)(detailed * certain), memory_order_relaxed);
    atomic_store_explicit(&budget->coarse_odds, (uint64_t)(coarse * certain), memory_order_relaxed);
}

void gpulap_budget_init(gpulap_budget *budget, double share, uint64_t seed)
{
    budget->share = share;
    budget->seed = gpulap_hash(&seed, sizeof seed, 0);
    budget->batch_interval_ns = longest_batch_interval_ns;
    budget->learnt_odds = first_odds;
    set_odds(budget, first_odds, 1);
}

static uint32_t random_at(uint64_t position, uint64_t seed)
{
    return (uint32_t)gpulap_hash(&position, sizeof position, seed);
}

/* The draws' odds are laid end to end, and each whole unit of that line has one winner, at a random place. Independent
 * draws would leave long stretches with none timed, or with several times the budget. */
static bool wins_detail(gpulap_budget *budget)
{
    uint64_t odds = atomic_load_explicit(&budget->detailed_odds, memory_order_relaxed);
    uint64_t start = atomic_fetch_add_explicit(&budget->odds_sum, odds, memory_order_relaxed);
    bool wins = odds >> 32;
    for (uint64_t unit = start >> 32; unit <= (start >> 32) + 1; unit++) {
        wins |= (unit << 32 | random_at(unit, budget->seed)) - start < odds;
    }
    return wins;
}

gpulap_choice gpulap_budget_draw(gpulap_budget *budget)
{
    if (budget->share == 0) {
        return GPULAP_CHOICE_TIME;
    }
    uint64_t draw = atomic_fetch_add_explicit(&budget->draw_count, 1, memory_order_relaxed);
    /* The first is timed for certain, so that a program with one submission has an answer. */
    if (draw == 0 || wins_detail(budget)) {
        return GPULAP_CHOICE_TIME;
    }
    return random_at(draw, ~budget->seed) < atomic_load_explicit(&budget->coarse_odds, memory_order_relaxed)
               ? GPULAP_CHOICE_COARSE
               : GPULAP_CHOICE_SAMPLE_OUT;
}

/* For half of the budget. */
static double odds_by_pace(gpulap_budget *budget, int64_t now_ns, double cost_ns)
{
    double interval_ns = now_ns > budget->last_batch_ns ? (double)(now_ns - budget->last_batch_ns) : 0;
    interval_ns = interval_ns < longest_batch_interval_ns ? interval_ns : longest_batch_interval_ns;
    budget->last_batch_ns = now_ns;
    double odds = margin * budget->share * budget->batch_interval_ns / 2 / cost_ns;
    budget->batch_interval_ns += (1 - memory) * (interval_ns - budget->batch_interval_ns);
    return odds;
}

void gpulap_budget_follow(gpulap_budget *budget, int64_t submit_ns, double fixed_cost_ns)
{
    double odds = odds_by_pace(budget, submit_ns, fixed_cost_ns + budget->detail_ns);
    set_odds(budget, odds < budget->learnt_odds ? budget->learnt_odds : (odds < 1 ? odds : 1), 0);
}

/* The odds come from the batches that were timed. If those happened to be short ones, the long ones among the rest
 * would stay unseen. The pace of submits shows the time that there is, whatever was timed. */
gpulap_choice gpulap_budget_draw_batch(gpulap_budget *budget, int64_t now_ns, double fixed_cost_ns)
{
    gpulap_choice choice = gpulap_budget_draw(budget);
    if (budget->share == 0) {
        return choice;
    }
    double odds = odds_by_pace(budget, now_ns, fixed_cost_ns);
    /* The same number as the draw's own, so that the greater of the two odds counts. */
    uint32_t random = random_at(atomic_load_explicit(&budget->draw_count, memory_order_relaxed) - 1, ~budget->seed);
    return choice == GPULAP_CHOICE_SAMPLE_OUT && random < odds * certain ? GPULAP_CHOICE_COARSE : choice;
}

gpulap_choice gpulap_budget_draw_command(gpulap_budget *budget, int64_t now_ns)
{
    if (budget->share == 0) {
        return GPULAP_CHOICE_TIME;
    }
    int64_t last_ns = atomic_exchange_explicit(&budget->last_draw_ns, now_ns, memory_order_relaxed);
    int64_t interval_ns = last_ns ? now_ns - last_ns : 0;
    interval_ns = interval_ns < longest_interval_ns ? interval_ns : longest_interval_ns;
    atomic_fetch_add_explicit(&budget->drawn_ns, interval_ns > 0 ? interval_ns : 0, memory_order_relaxed);
    return gpulap_budget_draw(budget) == GPULAP_CHOICE_TIME ? GPULAP_CHOICE_TIME : GPULAP_CHOICE_SAMPLE_OUT;
}

static double larger(double a, double b)
{
    return a > b ? a : b;
}

/* The number of stamps says nothing of the overlap that they prevent. Batches of one shape, timed both ways, do. */
static double measured_detail_ns(gpulap_budget *budget, const gpulap_budget_sample *sample)
{
    gpulap_budget_shape *shape = &budget->shapes[sample->shape % GPULAP_BUDGET_SHAPES];
    if (shape->key != sample->shape) {
        *shape = (gpulap_budget_shape){.key = sample->shape};
    }
    int way = !sample->is_coarse;
    if (shape->counts[way] == 0 || sample->duration_ns < shape->least_ns[way]) {
        shape->least_ns[way] = sample->duration_ns;
    }
    shape->counts[way] += shape->counts[way] < UINT32_MAX;
    /* A single one may have been a cold start. */
    return shape->counts[0] > 0 && shape->counts[1] > 1 ? (double)(shape->least_ns[1] - shape->least_ns[0]) : 0;
}

static void follow_pace(gpulap_budget *budget)
{
    int64_t drawn_ns = atomic_load_explicit(&budget->drawn_ns, memory_order_relaxed);
    uint64_t draw_count = atomic_load_explicit(&budget->draw_count, memory_order_relaxed);
    if (draw_count > budget->seen_draw_count) {
        double count = (double)(draw_count - budget->seen_draw_count);
        double part = budget->seen_draw_count ? count / (count + 1 / (1 - memory)) : 1;
        budget->interval_ns += part * ((double)(drawn_ns - budget->seen_drawn_ns) / count - budget->interval_ns);
        budget->seen_drawn_ns = drawn_ns;
        budget->seen_draw_count = draw_count;
    }
}

double gpulap_budget_learn(gpulap_budget *budget, const gpulap_budget_sample *sample)
{
    double detail_ns = sample->can_be_coarse ? larger(sample->detail_cost_ns, measured_detail_ns(budget, sample))
                                             : sample->detail_cost_ns;
    double duration_ns = (double)sample->duration_ns;
    double work_ns = sample->is_coarse ? duration_ns : larger(duration_ns - detail_ns, duration_ns / 20);
    /* The first often holds a compilation, and would make the work seem long for a good while. */
    budget->weight = budget->weight == 1 && work_ns < budget->work_ns / 2 ? 1 : budget->weight * memory + 1;
    budget->work_ns += (work_ns - budget->work_ns) / budget->weight;
    budget->detail_ns += (detail_ns - budget->detail_ns) / budget->weight;
    follow_pace(budget);

    double pace_ns = larger(larger(budget->work_ns, budget->interval_ns), 1);
    /* Where the untimed alone use the budget up, a little timing adds little, and is the only way to an answer. */
    double allowed_ns = larger(margin * budget->share * pace_ns - sample->untimed_cost_ns, budget->share * pace_ns / 4);
    double fixed_ns = larger(sample->fixed_cost_ns, 1);
    double whole_ns = fixed_ns + budget->detail_ns;
    /* Coarse timing gives the totals and the slowdown, and gets up to half. */
    double coarse = sample->can_be_coarse ? allowed_ns / 2 / fixed_ns : 0;
    coarse = coarse < 1 ? coarse : 1;
    double detailed = (allowed_ns - coarse * fixed_ns) / (whole_ns - coarse * fixed_ns + 1);
    detailed = allowed_ns >= whole_ns ? 1 : larger(detailed, least_odds);
    const gpulap_budget_shape *shape = &budget->shapes[sample->shape % GPULAP_BUDGET_SHAPES];
    if (sample->can_be_coarse && shape->counts[0] == 0 && shape->counts[1] > 1) {
        /* This work repeats, and what its stamps really cost shows only once it has run without them. */
        detailed = detailed < 0.5 ? detailed : 0.5;
    }
    budget->learnt_odds = detailed;
    set_odds(budget, detailed, coarse);

    double least_share = (least_odds * whole_ns + sample->untimed_cost_ns) / pace_ns;
    if (budget->excess_count == EXCESSES_BELIEVED) {
        return 0;
    }
    budget->excess_count = least_share > budget->share ? budget->excess_count + 1 : 0;
    return budget->excess_count == EXCESSES_BELIEVED ? least_share : 0;
}
