/* Turns NVTX events into parents, marks and frames, and says which of them a launch belongs to. One thread at a time.
 */
#ifndef GPULAP_INJECT_CUDA_RANGES_H
#define GPULAP_INJECT_CUDA_RANGES_H

#include "inject/cuda/nvtx.h"

#include <gpulap/backend.h>

enum {
    GPULAP_CUDA_REMEMBERED_FRAMES = 4096
};

/* Start it at zero, but for the session. */
typedef struct gpulap_cuda_ranges {
    gpulap_session *session;
    struct gpulap_cuda_range *open; /* oldest first */
    uint32_t open_count;
    uint32_t open_capacity;
    bool has_noted_gap;
    int64_t frame_ends_ns[GPULAP_CUDA_REMEMBERED_FRAMES]; /* by the frame's number, wrapping */
} gpulap_cuda_ranges;

/* An event that no longer needs its name. */
typedef struct gpulap_cuda_event {
    gpulap_nvtx_event nvtx;
    const gpulap_site *site; /* of a mark, push or start */
} gpulap_cuda_event;

gpulap_cuda_event gpulap_cuda_event_of(gpulap_session *session, const gpulap_nvtx_event *event, const char *name);

/* Events come in the order of their times. */
void gpulap_cuda_ranges_apply(gpulap_cuda_ranges *ranges, const gpulap_cuda_event *event);
void gpulap_cuda_ranges_end_all(gpulap_cuda_ranges *ranges);
/* Of the open range with this index. */
const gpulap_site *gpulap_cuda_ranges_site(const gpulap_cuda_ranges *ranges, uint32_t index);

/* The thread's own innermost range; without one, the latest that any thread has started and not ended. */
gpulap_parent gpulap_cuda_ranges_parent(const gpulap_cuda_ranges *ranges, uint32_t thread, int64_t time_ns);
/* For work that is about to be submitted: an earlier frame, or 0 for the current one, which that work may end. */
uint64_t gpulap_cuda_ranges_frame(gpulap_cuda_ranges *ranges, int64_t time_ns);

#endif
