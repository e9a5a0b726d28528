/* The histogram and the union, against the plain way of computing each. */
#include "analysis/cover.h"
#include "analysis/histogram.h"
#include "analysis/numbers.h"
#include "capture/hash.h"
#include "support/support.h"

#include <math.h>
#include <stdlib.h>

static uint64_t next_random(uint64_t *state)
{
    ++*state;
    return gpulap_hash(state, sizeof *state, 0);
}

static int compare_values(const void *a, const void *b)
{
    return GPULAP_COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* Splits the values between two histograms, merges those, and checks every rank. */
static void assert_ranks(uint64_t count, unsigned bits, double tolerance)
{
    uint64_t state = count + bits;
    uint64_t *values = test_keep(calloc(count, sizeof *values));
    gpulap_histogram parts[2] = {{0}};
    for (uint64_t i = 0; i < count; i++) {
        unsigned shift = 64 - bits + (unsigned)(next_random(&state) % bits);
        values[i] = next_random(&state) >> shift;
        assert_true(gpulap_histogram_add(&parts[i % 100 == 0], values[i]));
    }
    assert_true(gpulap_histogram_merge(&parts[1], &parts[0]));
    qsort(values, count, sizeof *values, compare_values);
    for (uint64_t i = 0; i < count; i++) {
        uint64_t found = gpulap_histogram_at_rank(&parts[1], i + 1);
        assert_true(fabs((double)found - (double)values[i]) <= tolerance * (double)values[i]);
        assert_true(found >= values[0] && found <= values[count - 1]);
    }
    gpulap_histogram_free(&parts[0]);
    gpulap_histogram_free(&parts[1]);
}

static void quantiles_of_few_values_are_exact(void **state)
{
    (void)state;
    for (uint64_t count = 1; count <= GPULAP_HISTOGRAM_EXACT_COUNT; count++) {
        assert_ranks(count, 40, 0);
    }
}

static void quantiles_of_many_values_are_within_half_a_percent(void **state)
{
    (void)state;
    assert_ranks(GPULAP_HISTOGRAM_EXACT_COUNT + 1, 30, 0.005);
    assert_ranks(20000, 12, 0.005);
    assert_ranks(20000, 64, 0.005);
}

static void equal_values_have_that_value_as_every_quantile(void **state)
{
    (void)state;
    gpulap_histogram histogram = {0};
    for (int i = 0; i < 100000; i++) {
        assert_true(gpulap_histogram_add(&histogram, 1234567));
    }
    assert_int_equal(gpulap_histogram_median(&histogram), 1234567);
    assert_int_equal(gpulap_histogram_p95(&histogram, histogram.count), 1234567);
    assert_int_equal(histogram.entry_count, 1);
    gpulap_histogram_free(&histogram);
}

static void union_is_exact_in_any_order(void **state)
{
    (void)state;
    enum {
        LENGTH = 20000
    };
    bool *is_covered = test_keep(calloc(LENGTH + 20, sizeof *is_covered));
    gpulap_cover cover = {.limit = 4096};
    uint64_t random = 0;
    int64_t covered = 0;
    for (int i = 0; i < 3000; i++) {
        int64_t begin = (int64_t)(next_random(&random) % LENGTH);
        gpulap_interval interval = {begin, begin + (int64_t)(next_random(&random) % 20)};
        int64_t known = 0;
        for (int64_t time = interval.begin; time < interval.end; time++) {
            known += is_covered[time];
            is_covered[time] = true;
        }
        covered += interval.end - interval.begin - known;
        assert_int_equal(gpulap_cover_within(&cover, interval), known);
        assert_true(gpulap_cover_add(&cover, interval));
        assert_int_equal(cover.total, covered);
    }
    assert_false(cover.is_approximate);
    gpulap_cover_free(&cover);
}

static gpulap_cover long_run(void)
{
    gpulap_cover cover = {.limit = 64};
    for (int64_t i = 0; i < 100000; i++) {
        assert_true(gpulap_cover_add(&cover, (gpulap_interval){10 * i, 10 * i + 4}));
    }
    assert_int_equal(cover.total, 400000);
    assert_int_equal(cover.capacity, 64);
    return cover;
}

static void long_run_stays_exact_in_bounded_memory(void **state)
{
    (void)state;
    gpulap_cover cover = long_run();
    assert_true(gpulap_cover_add(&cover, (gpulap_interval){-5, 1000000}));
    assert_int_equal(cover.total, 1000005);
    assert_false(cover.is_approximate);
    gpulap_cover_free(&cover);
}

static void very_late_interval_is_estimated_and_says_so(void **state)
{
    (void)state;
    gpulap_cover cover = long_run();
    assert_true(gpulap_cover_add(&cover, (gpulap_interval){1000, 2000}));
    assert_in_range(cover.total, 400595, 400605);
    assert_true(cover.is_approximate);
    gpulap_cover_free(&cover);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quantiles_of_few_values_are_exact),
        cmocka_unit_test(quantiles_of_many_values_are_within_half_a_percent),
        cmocka_unit_test(equal_values_have_that_value_as_every_quantile),
        cmocka_unit_test(union_is_exact_in_any_order),
        cmocka_unit_test(long_run_stays_exact_in_bounded_memory),
        cmocka_unit_test(very_late_interval_is_estimated_and_says_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
