/* Checks gpulap's own numbers: records the probe's known work as a user would, and reads the capture. */
#ifndef GPULAP_CLI_DOCTOR_RECORDING_H
#define GPULAP_CLI_DOCTOR_RECORDING_H

#include "cli/doctor/child.h"

#include <gpulap/words.h>

/* A new object. Its "verdict" is right, unclear or wrong, with the times; or else flagged, untimed, not_injected or
 * failed, with a "cause". */
json_t *gpulap_doctor_check_recording(const gpulap_doctor_target *target, gpulap_detail detail, uint32_t rounds);

#endif
