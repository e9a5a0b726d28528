/* Each API, recorded by its module under `gpulap record` and by the library, and ways to run the scenarios on them. */
#ifndef GPULAP_TESTS_FAULTS_SUBJECTS_H
#define GPULAP_TESTS_FAULTS_SUBJECTS_H

#include "support/support.h"

typedef struct subject {
    const char *api;
    bool is_library;
    const char *work; /* the name of the span that each piece of work gives */
    const test_driver *driver;
} subject;

extern const subject vulkan_layer, vulkan_library, opencl_layer, opencl_library, cuda_module, cuda_library;
extern const subject webgpu_library, level_zero_library;

/* Entries for a cmocka table. The test finds its `const subject *` in *state. */
#define ON(test, name)                                                                                                 \
    {                                                                                                                  \
#test " on " #name, test, NULL, NULL, (void *)&(name)                                                          \
    }
#define ON_EACH_SUBJECT(test)                                                                                          \
    ON(test, vulkan_layer), ON(test, vulkan_library), ON(test, opencl_layer), ON(test, opencl_library),                \
        ON(test, cuda_module), ON(test, cuda_library)

typedef struct trial {
    const subject *subject;
    const char *folder; /* the program's, and the saboteur's FAULT_DISK */
    const char *path;
    test_process process;
} trial;

/* What the capture holds so far. */
typedef struct tally {
    bool is_complete;
    int64_t timed_work;
    int64_t timed;
    int64_t untimed; /* whether it has a span or is only counted */
    int64_t requested;
    int64_t names_dropped;
    uint32_t queues;
    const char *notes;
} tally;

trial trial_prepare(const subject *chosen);
/* With the saboteur. `environment` may be NULL. */
void trial_start(trial *run, const char *scenario, const char *const *environment);
/* Makes or removes an empty file in its folder. */
void trial_set(const trial *run, const char *name, bool exists);
/* All zero if there is no capture. */
tally trial_tally(const trial *run);
/* Returns once the program waits, and the capture has this much of its work. */
void trial_await_work(const trial *run, int64_t count);
/* Fails unless the program comes to its end. */
test_result trial_finish(const trial *run);

#endif
