/* Notes the clocks of NVIDIA GPUs during a recording, so that a slow run can be told from a slow GPU. A thread of
 * gpulap record's own samples NVML; nothing is put into the program. Without NVML there are no notes. */
#ifndef GPULAP_CLI_RECORD_CLOCKS_H
#define GPULAP_CLI_RECORD_CLOCKS_H

#include "cli/record/output.h"

/* Call once, just before the program runs. */
void gpulap_clocks_watch(void);
/* Ends the watch, if there is one, without waiting for NVML. Adds a note for each GPU that the capture has work on to
 * `output`, which may be NULL. */
void gpulap_clocks_stop(gpulap_output *output);
/* NVML can take seconds to start. If the thread was left in it, its destructors must not run: end with _Exit. */
bool gpulap_clocks_are_still_watched(void);

#endif
