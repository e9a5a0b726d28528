/* Turns what the device wrote for a finished batch into the ticks that the core expects. Pump only. */
#ifndef GPULAP_BACKENDS_LEVEL_ZERO_READBACK_H
#define GPULAP_BACKENDS_LEVEL_ZERO_READBACK_H

#include "backends/level_zero/recorder.h"

/* The batch could have begun at `ready_ns`, and was done at the result's `seen_ns`. */
void gpulap_ze_read_batch(gpulap_ze *recorder, gpulap_ze_slot *batch, int64_t ready_ns, gpulap_batch_result *result);

#endif
