#ifndef GPULAP_BENCH_VULKAN_DEVICE_H
#define GPULAP_BENCH_VULKAN_DEVICE_H

#include <stdbool.h>

const char *bench_vulkan_worker(void);
/* Prints which device the workers use, and returns whether it is a software one, for which sections scale down. */
bool bench_vulkan_introduce_device(void);

#endif
