/* What a test can set in, and learn from, the simulated Level Zero driver.
 *
 * The driver has one device, with two queue groups. A kernel takes TEST_ZE_GROUP_NS for each of its workgroups, to the
 * tick, however loaded the machine is. Unless a list is in order its commands overlap, up to a barrier. */
#ifndef GPULAP_TESTS_LEVEL_ZERO_CONTROL_H
#define GPULAP_TESTS_LEVEL_ZERO_CONTROL_H

#include <level_zero/ze_api.h>
#include <stdbool.h>

enum {
    TEST_ZE_GROUP_NS = 1000,
    TEST_ZE_STAMP_NS = 500 /* from the start of a global timestamp's command to its reading of the counter */
};

typedef enum test_ze_units {
    TEST_ZE_UNITS_BY_TYPE,   /* as the specification says */
    TEST_ZE_UNITS_ALWAYS_NS, /* whatever the structure's type */
    TEST_ZE_UNITS_OLD_TYPE,  /* the newer type is refused */
    TEST_ZE_UNITS_NONE       /* timerResolution is 0 */
} test_ze_units;

typedef struct test_ze_settings {
    uint64_t ticks_per_s;
    uint32_t global_bits;
    uint32_t kernel_bits;
    uint64_t ticks; /* the counter's value now */
    test_ze_units units;
    bool has_foreign_host_clock;
} test_ze_settings;

typedef struct test_ze_control {
    /* Also clears the counts, the failure and the broken rule. */
    void (*configure)(const test_ze_settings *settings);
    /* Sets the counter, for work that has yet to be submitted. */
    void (*set_ticks)(uint64_t ticks);
    /* In place of the in-order flags, which old validation layers refuse. */
    void (*put_in_order)(ze_command_list_handle_t list);
    /* Functions are named as in the API, without "ze". NULL lets all succeed again. */
    void (*make_fail)(const char *function, ze_result_t result);
    uint64_t (*calls)(const char *function);
    uint64_t (*calls_on_this_thread)(const char *function);
    /* The first rule of the specification that was broken, or NULL. */
    const char *(*broken_rule)(void);
} test_ze_control;

#endif
