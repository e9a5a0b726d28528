/* Turns one execution of a recording into spans. Pump only. */
#ifndef GPULAP_CORE_REPLAY_H
#define GPULAP_CORE_REPLAY_H

#include "core/recording.h"
#include "core/scopes.h"

typedef struct gpulap_execution {
    gpulap_recording *recording;
    gpulap_timing timing; /* unless GPULAP_TIMED, there are no ticks */
    const uint64_t *ticks;
    const uint8_t *verdicts;
    const uint64_t *hidden; /* if not NULL, a bit for each step whose span is outside the window, */
    size_t first_step;      /* from this one on */
    uint64_t batch_frame;
    gpulap_workload *batch_workload; /* added to */
    double *stamp_cost_ns;           /* lowered to what a probe measures */
} gpulap_execution;

void gpulap_replay(gpulap_scopes *scopes, const gpulap_execution *execution);
/* Writes the spans of a recording that was never submitted. */
void gpulap_replay_discarded(gpulap_session *session, gpulap_recording *recording);

#endif
