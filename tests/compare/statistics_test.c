/* Student's quantiles, and seeded simulations of how often a comparison of twenty kernels is wrong. */
#include "analysis/compare/diff.h"
#include "support/support.h"

#include <math.h>

enum {
    KERNEL_COUNT = 20,
    MAX_RUNS = 30,
    TRIALS = 500,
    NO_KERNEL = -1
};

/* The sizes are standard deviations or scales of a logarithm. */
typedef struct noise {
    double own;       /* of each kernel in each run */
    double shared;    /* of each run */
    int tail_freedom; /* both follow Student's t with so many degrees of freedom; 0 for the normal distribution */
    double drift;     /* a level that all kernels share, of which 80% lasts into the next run */
    double calls;     /* of the calls within a run */
    bool is_software;
} noise;

static const noise steady_gpu = {.own = 0.002, .shared = 0.001, .tail_freedom = 5, .drift = 0.001, .calls = 0.01};
static const noise noisy_machines[] = {
    {.own = 0.03, .calls = 0.02},
    {.own = 0.01, .shared = 0.01, .tail_freedom = 3, .calls = 0.02},
    {.own = 0.01, .shared = 0.01, .tail_freedom = 3, .drift = 0.02, .calls = 0.02},
    {.own = 0.1, .shared = 0.1, .tail_freedom = 3, .drift = 0.25, .calls = 0.3, .is_software = true},
};

typedef struct side {
    gpulap_profiles profiles;
    gpulap_profile runs[MAX_RUNS];
    gpulap_profile_row rows[MAX_RUNS][KERNEL_COUNT];
} side;

typedef struct simulation {
    uint64_t seed;
    const noise *machine;
    double level;
    int64_t now_ns;
    side sides[2];
} simulation;

static simulation world;
static char empty[] = "";

static double draw_uniform(void)
{
    world.seed = world.seed * 6364136223846793005U + 1442695040888963407U;
    return ((double)(world.seed >> 11) + 0.5) / 0x1p53;
}

static double draw_normal(void)
{
    double radius = sqrt(-2 * log(draw_uniform()));
    return radius * cos(2 * M_PI * draw_uniform());
}

static double draw_student(int freedom)
{
    double squares = 0;
    for (int i = 0; i < freedom; i++) {
        squares += pow(draw_normal(), 2);
    }
    return draw_normal() / (freedom ? sqrt(squares / freedom) : 1);
}

static void begin_trial(const noise *machine, int trial)
{
    world.seed = trial ? world.seed : 1;
    world.machine = machine;
    world.level = machine->drift * draw_normal();
    for (int i = 0; i < 2; i++) {
        world.sides[i].profiles = (gpulap_profiles){.items = world.sides[i].runs};
    }
}

static void add_run(bool is_new, int slow_kernel)
{
    const noise *machine = world.machine;
    side *own = &world.sides[is_new];
    gpulap_profile_row *rows = own->rows[own->profiles.count];
    world.level = 0.8 * world.level + 0.6 * machine->drift * draw_normal();
    double level = world.level + machine->shared * draw_student(machine->tail_freedom);
    double busy_ns = 0;
    for (int i = 0; i < KERNEL_COUNT; i++) {
        double time_ns = 1e4 * (10 + i) * (is_new && i == slow_kernel ? 1.1 : 1) *
                         exp(level + machine->own * draw_student(machine->tail_freedom));
        rows[i] = (gpulap_profile_row){.key = (uint64_t)i + 1,
                                       .parent = GPULAP_NO_INDEX,
                                       .kind = GPULAP_KIND_DISPATCH,
                                       .name = empty,
                                       .calls = 30,
                                       .samples = 30,
                                       .share = (10 + i) / 390.0,
                                       .mean_ns = time_ns * exp(machine->calls * draw_normal() / sqrt(30)),
                                       .median_ns = time_ns,
                                       .spread = machine->calls};
        busy_ns += 30 * rows[i].mean_ns;
    }
    world.now_ns += 10;
    own->runs[own->profiles.count++] = (gpulap_profile){.device = empty,
                                                        .driver = empty,
                                                        .is_software = machine->is_software,
                                                        .start_ns = world.now_ns,
                                                        .end_ns = world.now_ns + 5,
                                                        .busy_ns = busy_ns,
                                                        .rows = rows,
                                                        .row_count = KERNEL_COUNT};
}

static gpulap_diff *compare(bool has_gate, uint32_t looks)
{
    const gpulap_diff_desc desc = {.has_gate = has_gate, .margin = 0.05, .floor = GPULAP_DIFF_FLOOR, .looks = looks};
    gpulap_diff *diff = gpulap_diff_create(&world.sides[0].profiles, &world.sides[1].profiles, &desc);
    assert_non_null(diff);
    return diff;
}

/* The share of trials in which the gate fails. With a slow kernel, it must name that one and no other. */
static double failure_rate(const noise *machine, int runs, bool is_interleaved, bool has_slow_kernel)
{
    int count = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        int slow_kernel = has_slow_kernel ? trial % KERNEL_COUNT : NO_KERNEL;
        begin_trial(machine, trial);
        for (int i = 0; i < 2 * runs; i++) {
            add_run(is_interleaved ? i % 2 : i >= runs, slow_kernel);
        }
        gpulap_diff *diff = compare(true, 1);
        const gpulap_change *worst = diff->devices[0].changes;
        bool is_named = worst[0].gate == GPULAP_GATE_FAIL && worst[1].gate != GPULAP_GATE_FAIL &&
                        gpulap_change_row(worst)->key == (uint64_t)slow_kernel + 1;
        count += gpulap_diff_fails(diff) && (!has_slow_kernel || is_named);
        gpulap_diff_destroy(diff);
    }
    print_message("%d a side, %s: %.2f%%\n", runs, is_interleaved ? "interleaved" : "old then new",
                  100.0 * count / TRIALS);
    return (double)count / TRIALS;
}

static void student_quantiles_are_those_of_the_tables(void **state)
{
    (void)state;
    static const struct {
        double risk;
        uint32_t freedom;
        double quantile;
    } known[] = {{0.05, 1, 12.706},  {0.05, 2, 4.303},    {0.05, 3, 3.182},  {0.05, 4, 2.776},
                 {0.01, 5, 4.032},   {0.001, 4, 8.610},   {0.02, 10, 2.764}, {0.001, 29, 3.659},
                 {0.05, 120, 1.980}, {0.001, 1, 636.619}, {0.05, 0, 1.960},  {0.001, 0, 3.291}};
    for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
        assert_float_equal(gpulap_student_quantile(known[i].risk, known[i].freedom), known[i].quantile, 0.0006);
    }
}

static void interval_is_that_of_the_pooled_t_test(void **state)
{
    (void)state;
    gpulap_evidence_desc evidence = {.risk = 0.05};
    for (int i = -1; i <= 1; i++) {
        gpulap_runs_add(&evidence.old_runs, exp(5 + 0.1 * i));
        gpulap_runs_add(&evidence.new_runs, exp(6 + 0.1 * i));
    }
    gpulap_ratio_interval interval = gpulap_ratio_estimate(&evidence);
    double reach = 2.7764 * 0.1 * sqrt(2.0 / 3);
    assert_float_equal(log(interval.low), (1 - reach), 0.0001);
    assert_float_equal(log(interval.high), (1 + reach), 0.0001);
}

static void program_against_itself_fails_the_gate_at_most_2_percent_of_the_time(void **state)
{
    (void)state;
    for (size_t i = 0; i < sizeof noisy_machines / sizeof *noisy_machines; i++) {
        assert_true(failure_rate(&noisy_machines[i], 1, false, false) <= 0.02);
        assert_true(failure_rate(&noisy_machines[i], 3, false, false) <= 0.02);
        assert_true(failure_rate(&noisy_machines[i], 3, true, false) <= 0.02);
        assert_true(failure_rate(&noisy_machines[i], 10, false, false) <= 0.02);
    }
}

static void one_kernel_that_is_10_percent_slower_is_named_95_percent_of_the_time(void **state)
{
    (void)state;
    assert_true(failure_rate(&steady_gpu, 3, true, true) >= 0.95);
    assert_true(failure_rate(&steady_gpu, 3, false, true) >= 0.95);
}

static bool has_found_a_change(const gpulap_device_diff *device)
{
    bool has_found = false;
    for (uint32_t i = 0; i < device->change_count; i++) {
        gpulap_verdict verdict = device->changes[i].verdict;
        has_found |= verdict == GPULAP_VERDICT_FASTER || verdict == GPULAP_VERDICT_SLOWER;
    }
    return has_found;
}

/* Counts a false verdict in any round, though ab shows only its last. */
static void looking_after_every_round_finds_no_more_false_changes(void **state)
{
    (void)state;
    const int trials = 150;
    int count = 0;
    for (int trial = 0; trial < trials; trial++) {
        begin_trial(&noisy_machines[0], trial);
        bool has_found = false;
        bool is_firm = false;
        for (int round = 1; round <= MAX_RUNS && !is_firm && !has_found; round++) {
            add_run(round % 2, NO_KERNEL);
            add_run(!(round % 2), NO_KERNEL);
            gpulap_diff *diff = compare(false, GPULAP_DIFF_LOOKS);
            has_found = has_found_a_change(&diff->devices[0]);
            is_firm = diff->is_firm && round >= 3;
            gpulap_diff_destroy(diff);
        }
        count += has_found;
    }
    print_message("%d of %d\n", count, trials);
    assert_true(count <= 0.02 * trials);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(student_quantiles_are_those_of_the_tables),
        cmocka_unit_test(interval_is_that_of_the_pooled_t_test),
        cmocka_unit_test(program_against_itself_fails_the_gate_at_most_2_percent_of_the_time),
        cmocka_unit_test(one_kernel_that_is_10_percent_slower_is_named_95_percent_of_the_time),
        cmocka_unit_test(looking_after_every_round_finds_no_more_false_changes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
