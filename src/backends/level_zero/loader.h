/* The Level Zero functions that gpulap calls, taken from the program's loader at run time. */
#ifndef GPULAP_BACKENDS_LEVEL_ZERO_LOADER_H
#define GPULAP_BACKENDS_LEVEL_ZERO_LOADER_H

#include <level_zero/ze_ddi.h>
#include <stdbool.h>

#define GPULAP_ZE_FUNCTIONS(X)                                                                                         \
    X(CommandListAppendBarrier)                                                                                        \
    X(CommandListAppendEventReset)                                                                                     \
    X(CommandListAppendLaunchKernel)                                                                                   \
    X(CommandListAppendMemoryCopy)                                                                                     \
    X(CommandListAppendQueryKernelTimestamps)                                                                          \
    X(CommandListAppendWriteGlobalTimestamp)                                                                           \
    X(CommandListClose)                                                                                                \
    X(CommandListCreate)                                                                                               \
    X(CommandListDestroy)                                                                                              \
    X(CommandListReset)                                                                                                \
    X(CommandQueueExecuteCommandLists)                                                                                 \
    X(DeviceGetComputeProperties)                                                                                      \
    X(DeviceGetGlobalTimestamps)                                                                                       \
    X(DeviceGetProperties)                                                                                             \
    X(DriverGetApiVersion)                                                                                             \
    X(DriverGetProperties)                                                                                             \
    X(EventCreate)                                                                                                     \
    X(EventDestroy)                                                                                                    \
    X(EventHostReset)                                                                                                  \
    X(EventHostSignal)                                                                                                 \
    X(EventHostSynchronize)                                                                                            \
    X(EventPoolCreate)                                                                                                 \
    X(EventPoolDestroy)                                                                                                \
    X(EventQueryKernelTimestamp)                                                                                       \
    X(EventQueryStatus)                                                                                                \
    X(KernelGetName)                                                                                                   \
    X(KernelSetGroupSize)                                                                                              \
    X(MemAllocHost)                                                                                                    \
    X(MemFree)

typedef struct gpulap_ze_api {
    void *library;
#define GPULAP_ZE_MEMBER(name) ze_pfn##name##_t name;
    GPULAP_ZE_FUNCTIONS(GPULAP_ZE_MEMBER)
#undef GPULAP_ZE_MEMBER
} gpulap_ze_api;

/* Fails if the program has not loaded Level Zero. Close it in either case. */
bool gpulap_ze_api_open(gpulap_ze_api *api);
void gpulap_ze_api_close(gpulap_ze_api *api);

/* A call that fails so was refused before it did anything, and can be made again in another way. */
static inline bool gpulap_ze_was_refused(ze_result_t result)
{
    return result >= ZE_RESULT_ERROR_UNINITIALIZED && result < ZE_RESULT_ERROR_UNKNOWN;
}

#endif
