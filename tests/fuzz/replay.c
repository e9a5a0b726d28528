/* Drives a fuzz target without libFuzzer, the same way on every run: its seeds, and then seeded changes to them. */
#include "fuzz.h"

#include "support/support.h"

#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_INPUT_BYTES = 16384
};

static uint64_t random_state;
static char current_input[8192];
static size_t current_input_bytes;

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size_bytes, size_t capacity_bytes)
{
    size_t at = fuzz_below(&random_state, size_bytes);
    size_t from = fuzz_below(&random_state, size_bytes);
    size_t length = fuzz_below(&random_state, 9);
    uint32_t way = fuzz_below(&random_state, 16);
    if (way == 0 || !size_bytes) {
        return at;
    }
    if (way < 8) {
        bytes[at] ^= (uint8_t)(1U << fuzz_below(&random_state, 8));
    } else if (way < 11 && at + length <= size_bytes) {
        memmove(bytes + at, bytes + at + length, size_bytes - at - length);
        size_bytes -= length;
    } else if (from + length <= size_bytes && size_bytes + length <= capacity_bytes) {
        memmove(bytes + at + length, bytes + at, size_bytes - at);
        memmove(bytes + at, bytes + from, length);
        size_bytes += length;
    }
    return size_bytes;
}

static size_t mutate(uint8_t *bytes, size_t size_bytes)
{
#ifdef FUZZ_CAPTURES
    return LLVMFuzzerCustomMutator(bytes, size_bytes, MAX_INPUT_BYTES, fuzz_below(&random_state, UINT32_MAX));
#else
    return LLVMFuzzerMutate(bytes, size_bytes, MAX_INPUT_BYTES);
#endif
}

static void name_the_input(int signal_number)
{
    (void)signal_number;
    (void)!write(STDERR_FILENO, current_input, current_input_bytes);
}

/* In a block of just its size, so that a read past its end is seen. */
static void run(const uint8_t *bytes, size_t size_bytes)
{
    uint8_t *copy = malloc(size_bytes + !size_bytes);
    if (!copy) {
        TEST_FAIL("out of memory");
    }
    assert_int_equal(LLVMFuzzerTestOneInput(memcpy(copy, bytes, size_bytes), size_bytes), 0);
    free(copy);
}

static void promises_hold_for_every_seed_and_its_changes(void **state)
{
    (void)state;
    assert_int_equal(chdir(test_build_path("share/tests/fuzz/" FUZZ_SEEDS)), 0);
    glob_t seeds;
    assert_int_equal(glob("*", 0, NULL, &seeds), 0);
    for (size_t i = 0; i < seeds.gl_pathc; i++) {
        size_t seed_bytes;
        const char *seed = test_read_file(seeds.gl_pathv[i], &seed_bytes);
        assert_true(seed_bytes <= MAX_INPUT_BYTES);
        static uint8_t input[MAX_INPUT_BYTES];
        size_t size_bytes = 0;
        random_state = fuzz_choices((const uint8_t *)seed, seed_bytes);
        for (int round = 0; round <= FUZZ_ROUNDS; round++) {
            /* Changes pile up for a few rounds. */
            if (round % 4 == 0) {
                memcpy(input, seed, size_bytes = seed_bytes);
            }
            if (round > 0) {
                size_bytes = mutate(input, size_bytes);
            }
            current_input_bytes = (size_t)snprintf(current_input, sizeof current_input,
                                                   "The input was round %d of %s\n", round, seeds.gl_pathv[i]);
            run(input, size_bytes);
        }
    }
    globfree(&seeds);
}

int main(void)
{
    signal(SIGABRT, name_the_input);
    const struct CMUnitTest tests[] = {cmocka_unit_test(promises_hold_for_every_seed_and_its_changes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
