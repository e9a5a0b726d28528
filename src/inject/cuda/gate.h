/* Switches CUPTI off while the window is certain to stay shut, which spares the program the cost of its launches.
 *
 * The core judges each launch only when it is replayed, too late to switch on for it. So where the window waits for
 * NVTX frames or marks, the gate counts their beginnings as the program makes them, and switches on within the call. */
#ifndef GPULAP_INJECT_CUDA_GATE_H
#define GPULAP_INJECT_CUDA_GATE_H

#include "inject/cuda/cupti_abi.h"
#include "inject/cuda/timeline.h"

/* One thread at a time may call these. There is one gate for the process, and CUPTI is on when it starts. */
void gpulap_cuda_gate_start(gpulap_session *session, const gpulap_cupti *cupti, gpulap_cuda_timeline *timeline);
/* Call after each replay, with its time. */
void gpulap_cuda_gate_update(int64_t delivered_ns);
bool gpulap_cuda_gate_is_shut(void);
/* It leaves CUPTI as it is from then on. */
void gpulap_cuda_gate_stop(void);

#endif
