/* Gives the simulated CUDA driver the fault that TEST_DOCTOR_FAULT names. */
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define STEP_MS 0.065536

int sound_elapsed_time(float *elapsed_ms, void *from, void *to);
int sound_load_data(void **module, const void *image);

#pragma GCC visibility push(default)
int cuDeviceGetCount(int *count);
int cuModuleLoadData(void **module, const void *image);
int cuEventElapsedTime(float *elapsed_ms, void *from, void *to);
#pragma GCC visibility pop

static bool fault_is(const char *name)
{
    const char *fault = getenv("TEST_DOCTOR_FAULT");
    return fault && strcmp(fault, name) == 0;
}

int cuDeviceGetCount(int *count)
{
    *count = 1;
    return 0;
}

int cuModuleLoadData(void **module, const void *image)
{
    if (fault_is("crash")) {
        raise(SIGKILL);
    }
    while (fault_is("hang")) {
        pause();
    }
    return fault_is("error") ? 222 : sound_load_data(module, image);
}

static int64_t steps_until(void *origin, void *event)
{
    float elapsed_ms = 0;
    sound_elapsed_time(&elapsed_ms, origin, event);
    return (int64_t)(elapsed_ms / STEP_MS);
}

int cuEventElapsedTime(float *elapsed_ms, void *from, void *to)
{
    static void *origin;
    origin = origin ? origin : from;
    int result = sound_elapsed_time(elapsed_ms, from, to);
    if (fault_is("coarse")) {
        *elapsed_ms = (float)((double)(steps_until(origin, to) - steps_until(origin, from)) * STEP_MS);
    } else if (fault_is("fast")) {
        *elapsed_ms *= 1.2F;
    } else if (fault_is("reversed") && from != origin) {
        *elapsed_ms *= -1;
    }
    return result;
}
