/* Joins GPU work to the calls that launched it, and replays both with the NVTX events, in the order in which the
 * program made them. The session thus sees the program as if live, only later. */
#ifndef GPULAP_INJECT_CUDA_TIMELINE_H
#define GPULAP_INJECT_CUDA_TIMELINE_H

#include "backends/cuda/driver.h"
#include "inject/cuda/records.h"
#include "inject/recorder.h"

typedef struct gpulap_cuda_timeline gpulap_cuda_timeline;

/* NULL without memory. It lasts as long as the process, since CUPTI may deliver records at any time. */
gpulap_cuda_timeline *gpulap_cuda_timeline_create(gpulap_recorder *recorder, const gpulap_cuda_driver *driver);
/* Any thread. Records may come in any order. */
void gpulap_cuda_timeline_add(gpulap_cuda_timeline *timeline, const gpulap_cuda_record *record);

/* One thread at a time may call the rest. */

/* Every call that ended before `delivered_ns` must have been added, with all of its work. */
void gpulap_cuda_timeline_replay(gpulap_cuda_timeline *timeline, int64_t delivered_ns);
/* Replays the rest, and ends the ranges that are open. Later records are ignored. */
void gpulap_cuda_timeline_finish(gpulap_cuda_timeline *timeline);

/* Of the things that have one of the window's names. */
typedef struct gpulap_cuda_tally {
    uint64_t replayed; /* NVTX marks and ranges that have begun */
    uint64_t pending;  /* those whose end is still to be replayed */
    bool names_work;   /* a kernel or copy has it too */
} gpulap_cuda_tally;

typedef struct gpulap_cuda_progress {
    gpulap_cuda_tally frames;
    gpulap_cuda_tally marks; /* that it opens after */
    uint64_t launch_count;   /* replayed */
    int64_t first_launch_ns;
    int64_t last_launch_ns;
} gpulap_cuda_progress;

/* Takes in every NVTX event so far. */
gpulap_cuda_progress gpulap_cuda_timeline_progress(gpulap_cuda_timeline *timeline);

#endif
