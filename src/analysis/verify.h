/* Checks that a capture keeps the promises of its format. */
#ifndef GPULAP_ANALYSIS_VERIFY_H
#define GPULAP_ANALYSIS_VERIFY_H

#include "analysis/text.h"

#include <gpulap/reader.h>

/* Reads to the end, and adds a line to `out` for each check and each fault. Returns GPULAP_OK or an error. */
gpulap_status gpulap_verify(gpulap_reader *reader, gpulap_text *out, bool *is_sound);

#endif
