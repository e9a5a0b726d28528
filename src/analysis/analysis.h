/* Gathers statistics from a reader's events, one at a time. Memory grows with the number of distinct paths, not with
 * the number of spans. An analysis belongs to one thread at a time, and keeps pointers that its reader owns: close the
 * reader last. */
#ifndef GPULAP_ANALYSIS_ANALYSIS_H
#define GPULAP_ANALYSIS_ANALYSIS_H

#include <gpulap/reader.h>

typedef struct gpulap_analysis gpulap_analysis;

/* Zero means the default. */
typedef struct gpulap_analysis_desc {
    uint64_t first_frame; /* from 1; 0 takes the whole capture */
    uint64_t last_frame;  /* 0 goes on to the end of the capture */
    bool by_workload;     /* rows without children are split by workload */
} gpulap_analysis_desc;

/* Returns NULL without memory. */
gpulap_analysis *gpulap_analysis_create(const gpulap_analysis_desc *desc);
void gpulap_analysis_destroy(gpulap_analysis *analysis);

/* False without memory, after which the analysis can only be destroyed. */
bool gpulap_analysis_add(gpulap_analysis *analysis, const gpulap_event *event);
/* Whether a copy of the event may be added after the reader has gone on, even from another thread. The others must be
 * added before the next call on the reader. */
static inline bool gpulap_analysis_can_wait(const gpulap_event *event)
{
    return event->span ? !event->span->stream->is_ring : event->mark && !event->mark->stream->is_ring;
}

/* Adds every event that the reader has left. Returns GPULAP_OK or an error. */
gpulap_status gpulap_analysis_read(gpulap_analysis *analysis, gpulap_reader *reader);

/* Whether a stream needs the frames of another stream of its process. Until the capture has been read again, into an
 * analysis from the next function, that stream has no figures for a frame, and a range of frames is wrong for it. */
bool gpulap_analysis_needs_second_reading(const gpulap_analysis *analysis, const gpulap_capture_info *capture);
/* An empty analysis that knows where the frames lie. It needs neither argument afterwards. NULL without memory. */
gpulap_analysis *gpulap_analysis_create_second(const gpulap_analysis *first, const gpulap_capture_info *capture);

#endif
