/* The report's analysis of a capture in memory, or of a range of it, done in steps. */
#ifndef GPULAP_INSPECT_STUDY_H
#define GPULAP_INSPECT_STUDY_H

#include "analysis/summary.h"
#include "inspect/api.h"

typedef struct gpulap_study gpulap_study;

/* The bytes must outlast it. */
GPULAP_EXPORT(study_create) gpulap_study *gpulap_study_create(const uint8_t *bytes, size_t size_bytes);
/* These two take a part of what a finished study read. Frames are as `gpulap report --frames` takes them. */
GPULAP_EXPORT(study_create_for_frames)
gpulap_study *gpulap_study_create_for_frames(const gpulap_study *whole, double first_frame, double last_frame);
/* Takes the spans that lie wholly between the times, and no frames. */
GPULAP_EXPORT(study_create_for_times)
gpulap_study *gpulap_study_create_for_times(const gpulap_study *whole, double start_ns, double end_ns);
GPULAP_EXPORT(study_destroy) void gpulap_study_destroy(gpulap_study *study);

/* Reads up to that many events. Gives GPULAP_OK while there is more to do, and then GPULAP_END or an error. */
GPULAP_EXPORT(study_step) gpulap_status gpulap_study_step(gpulap_study *study, uint32_t event_count);
GPULAP_EXPORT(study_progress) double gpulap_study_progress(const gpulap_study *study);

/* After GPULAP_END. The study owns it. */
const gpulap_summary *gpulap_study_summary(gpulap_study *study, bool is_flat);
bool gpulap_study_has_time_range(const gpulap_study *study);

#endif
