/* Serves NVTX by logging each call with its time and thread. It needs no session, so it can begin before CUDA does. */
#ifndef GPULAP_INJECT_CUDA_NVTX_H
#define GPULAP_INJECT_CUDA_NVTX_H

#include <gpulap/words.h>

typedef enum gpulap_nvtx_type {
    GPULAP_NVTX_MARK,
    GPULAP_NVTX_PUSH,
    GPULAP_NVTX_POP,
    GPULAP_NVTX_START,
    GPULAP_NVTX_END,
    GPULAP_NVTX_GAP,        /* the log was full from here on */
    GPULAP_NVTX_UNSEEN_WORK /* the open ranges lack some of their work; the key is a gpulap_timing */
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

void gpulap_nvtx_log_unseen_work(gpulap_timing reason);
/* Nothing more is logged, or watched. */
void gpulap_nvtx_stop(void);

typedef struct gpulap_nvtx_watcher {
    /* Called on the program's thread before a mark or the beginning of a range is logged. */
    bool (*before)(const char *name);
    void (*after)(void); /* once it has been, if `before` returned true */
} gpulap_nvtx_watcher;

void gpulap_nvtx_watch(const gpulap_nvtx_watcher *watcher);

#endif
