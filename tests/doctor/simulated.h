/* Selects the simulated CUDA driver, CUPTI and NVML. */
#ifndef GPULAP_TESTS_DOCTOR_SIMULATED_H
#define GPULAP_TESTS_DOCTOR_SIMULATED_H

#include "support/support.h"

static inline const char *const *simulated_environment(const char *setting)
{
    const char *cupti = test_build_path("lib/tests/cupti-13");
    return test_join(TEST_LIST(test_format("LD_LIBRARY_PATH=%s:%s", test_build_path("lib/tests/doctor"), cupti),
                               test_format("GPULAP_CUPTI=%s", cupti), setting),
                     NULL);
}

#endif
