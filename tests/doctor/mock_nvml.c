/* NVML with two GPUs. The second is the simulated CUDA driver's, and the first is a namesake that others keep busy.
 * TEST_NVML says how the second behaves. After its last sample, the file "sampled" appears in the working folder. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct sample {
    unsigned mhz;
    unsigned use_percent;
    unsigned long long reasons;
} sample;

static const sample samples[] = {
    {345, 0, 0x4}, {1980, 90, 0}, {1200, 90, 0x4}, {1755, 90, 0x2}, {1755, 90, 0x40}, {2100, 0, 0x1},
};
#define LAST (sizeof samples / sizeof *samples - 1)

/* A device is its count of samples. */
static unsigned devices[2];

#pragma GCC visibility push(default)
int nvmlInit_v2(void);
int nvmlDeviceGetCount_v2(unsigned *count);
int nvmlDeviceGetHandleByIndex_v2(unsigned index, unsigned **device);
int nvmlDeviceGetName(const unsigned *device, char *name, unsigned size_bytes);
int nvmlDeviceGetUUID(const unsigned *device, char *uuid, unsigned size_bytes);
int nvmlDeviceGetClockInfo(const unsigned *device, int type, unsigned *mhz);
int nvmlDeviceGetCurrentClocksThrottleReasons(const unsigned *device, unsigned long long *reasons);
int nvmlDeviceGetUtilizationRates(unsigned *device, unsigned percents[2]);
#pragma GCC visibility pop

static bool is(const char *behaviour)
{
    const char *chosen = getenv("TEST_NVML");
    return chosen && strcmp(chosen, behaviour) == 0;
}

static void tell_program(void)
{
    FILE *file = fopen("sampled", "w");
    if (file) {
        fclose(file);
    }
}

static sample current(const unsigned *device)
{
    return device == &devices[0] ? (sample){500, 100, 0x4} : samples[*device < LAST ? *device : LAST];
}

int nvmlInit_v2(void)
{
    if (is("hanging") || is("failing")) {
        tell_program();
    }
    while (is("hanging")) {
        pause();
    }
    return is("failing") ? 9 : 0;
}

int nvmlDeviceGetCount_v2(unsigned *count)
{
    *count = 2;
    return 0;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, unsigned **device)
{
    *device = &devices[index];
    return 0;
}

int nvmlDeviceGetName(const unsigned *device, char *name, unsigned size_bytes)
{
    (void)device;
    snprintf(name, size_bytes, "Simulated GPU 0");
    return 0;
}

int nvmlDeviceGetUUID(const unsigned *device, char *uuid, unsigned size_bytes)
{
    snprintf(uuid, size_bytes, "GPU-01010101-0101-0101-0101-01010101010%d", device == &devices[1]);
    return 0;
}

int nvmlDeviceGetClockInfo(const unsigned *device, int type, unsigned *mhz)
{
    *mhz = type == 2 ? 3201 : current(device).mhz;
    return 0;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(const unsigned *device, unsigned long long *reasons)
{
    *reasons = current(device).reasons & (is("throttled") ? ~0ULL : 0x3);
    return 0;
}

int nvmlDeviceGetUtilizationRates(unsigned *device, unsigned percents[2])
{
    percents[0] = percents[1] = is("idle") ? 0 : current(device).use_percent;
    if ((*device)++ > LAST) {
        tell_program();
    }
    return 0;
}
