/* Runs a scenario of the library under the validation layer, and reads its capture. */
#ifndef GPULAP_TESTS_VULKAN_LIBRARY_HARNESS_H
#define GPULAP_TESTS_VULKAN_LIBRARY_HARNESS_H

#include "support/support.h"

typedef struct play_desc {
    const test_driver *driver;
    const char *name;
    const char *variant;
    bool is_misuse;        /* gpulap may report errors */
    bool is_invalid;       /* the program breaks Vulkan's rules, so it runs without validation */
    const char *fault;     /* of the fault layer */
    const char *recording; /* the detail of a `gpulap record` around it */
} play_desc;
/* For use in a test, whose `state` holds the driver. */
#define PLAY(...) play(&(play_desc){.driver = *state, .name = __VA_ARGS__})

typedef struct outcome {
    const char *out;
    const char *path;
    json_t *report;
} outcome;

/* Fails unless it succeeds without a validation message, and the capture is complete and accounts for every span. */
outcome play(const play_desc *desc);

/* The row has `count` spans, of which so many are timed and in the statistics. */
json_t *assert_row(const json_t *report, const char *path, int64_t count, int64_t timed);

#endif
