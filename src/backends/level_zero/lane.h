/* The core's queue for an immediate list or a command queue, in one session, and what becomes of its batches. */
#ifndef GPULAP_BACKENDS_LEVEL_ZERO_LANE_H
#define GPULAP_BACKENDS_LEVEL_ZERO_LANE_H

#include "backends/level_zero/recorder.h"

typedef struct gpulap_ze_lane {
    gpulap_node node;
    gpulap_ze *recorder;
    gpulap_queue *queue;
    int64_t seen_ns; /* of its latest finished batch */
} gpulap_ze_lane;

/* Made at first use, and kept until the recorder is detached. NULL without memory. */
gpulap_queue *gpulap_ze_lane_queue(gpulap_ze *recorder, gpulap_ze_object *object);
void gpulap_ze_lanes_free(gpulap_ze *recorder);

/* Gives back a batch that the device is done with, or never got. */
void gpulap_ze_batch_retire(gpulap_ze *recorder, gpulap_ze_slot *batch);
/* Keeps a batch that nobody will read until the device is done with it. `batch` may be NULL. */
void gpulap_ze_batch_abandon(gpulap_ze *recorder, gpulap_ze_slot *batch);
void gpulap_ze_strays_sweep(gpulap_ze *recorder);
/* Blocks for a little. Returns whether the device is done with them all. */
bool gpulap_ze_strays_await(gpulap_ze *recorder);

#endif
