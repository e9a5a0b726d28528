/* Serves NVTX by logging each call with its time and thread. It needs no session, so it can begin before CUDA does. */
#ifndef GPULAP_INJECT_CUDA_NVTX_H
#define GPULAP_INJECT_CUDA_NVTX_H

#include <stdbool.h>
#include <stdint.h>

typedef enum gpulap_nvtx_type {
    GPULAP_NVTX_MARK,
    GPULAP_NVTX_PUSH,
    GPULAP_NVTX_POP,
    GPULAP_NVTX_START,
    GPULAP_NVTX_END,
    GPULAP_NVTX_GAP /* the log was full from here on */
} gpulap_nvtx_type;

typedef struct gpulap_nvtx_event {
    int64_t time_ns;
    uint64_t key;    /* the domain of a push or pop, the range of a start or end */
    uint32_t thread; /* as CUPTI gives it */
    gpulap_nvtx_type type;
} gpulap_nvtx_event;

/* Fills in the function tables of one copy of NVTX. Each library that uses it has its own. */
bool gpulap_nvtx_install(const void *(*get_export_table)(uint32_t id));

/* Hands over the events since the last call, in the order of their times. One thread at a time. */
void gpulap_nvtx_take(void (*take)(void *user, const gpulap_nvtx_event *event, const char *name), void *user);

#endif
