#include "inspect/study.h"

#include "analysis/links.h"
#include "inspect/input.h"

#include <stdlib.h>
#include <string.h>

/* A time range is given to the analysis as all frames from the first, with what lies outside it in this one. */
#define OUTSIDE_FRAME 0

struct gpulap_study {
    gpulap_input input;
    gpulap_analysis *analysis;
    gpulap_summary *summaries[2]; /* by `is_flat` */
    bool is_second_reading;
    bool has_time_range;
    gpulap_interval range_ns;
};

static gpulap_study *create(const uint8_t *bytes, size_t size_bytes, const gpulap_analysis_desc *desc)
{
    gpulap_study *study = calloc(1, sizeof *study);
    if (!study || !(study->analysis = gpulap_analysis_create(desc))) {
        free(study);
        return NULL;
    }
    study->input = (gpulap_input){.bytes = bytes, .size_bytes = size_bytes};
    return study;
}

gpulap_study *gpulap_study_create(const uint8_t *bytes, size_t size_bytes)
{
    return create(bytes, size_bytes, &(gpulap_analysis_desc){0});
}

gpulap_study *gpulap_study_create_for_frames(const gpulap_study *whole, double first_frame, double last_frame)
{
    const gpulap_analysis_desc desc = {.first_frame = (uint64_t)gpulap_max(gpulap_round(first_frame), 1),
                                       .last_frame = (uint64_t)gpulap_max(gpulap_round(last_frame), 1)};
    return create(whole->input.bytes, whole->input.size_bytes, &desc);
}

gpulap_study *gpulap_study_create_for_times(const gpulap_study *whole, double start_ns, double end_ns)
{
    gpulap_study *study =
        create(whole->input.bytes, whole->input.size_bytes, &(gpulap_analysis_desc){.first_frame = OUTSIDE_FRAME + 1});
    if (study) {
        int64_t origin_ns = gpulap_origin_ns(gpulap_reader_capture(whole->input.reader));
        study->has_time_range = true;
        study->range_ns = (gpulap_interval){gpulap_host_ns(origin_ns, start_ns), gpulap_host_ns(origin_ns, end_ns)};
    }
    return study;
}

void gpulap_study_destroy(gpulap_study *study)
{
    if (study) {
        gpulap_summary_destroy(study->summaries[false]);
        gpulap_summary_destroy(study->summaries[true]);
        gpulap_analysis_destroy(study->analysis);
        gpulap_reader_close(study->input.reader);
        free(study);
    }
}

static uint64_t frame_for(const gpulap_study *study, gpulap_interval times_ns, uint64_t own_frame)
{
    bool is_inside = times_ns.begin >= study->range_ns.begin && times_ns.end <= study->range_ns.end;
    return !is_inside ? OUTSIDE_FRAME : own_frame == OUTSIDE_FRAME ? OUTSIDE_FRAME + 1 : own_frame;
}

/* What lies outside is still added, so that parents, windows and rings are followed. */
static bool add_in_time_range(gpulap_study *study, const gpulap_event *event)
{
    if (event->span) {
        gpulap_span span = *event->span;
        span.frame = frame_for(study, gpulap_span_shown_ns(&span), span.frame);
        return gpulap_analysis_add(study->analysis, &(gpulap_event){.span = &span});
    }
    if (event->mark && event->mark->site && strcmp(event->mark->site->api, GPULAP_OWN_API) != 0) {
        gpulap_mark mark = *event->mark;
        mark.frame = frame_for(study, (gpulap_interval){mark.host_ns, mark.host_ns}, mark.frame);
        return gpulap_analysis_add(study->analysis, &(gpulap_event){.mark = &mark});
    }
    return (event->mark && !event->mark->site) || gpulap_analysis_add(study->analysis, event);
}

static gpulap_status end_reading(gpulap_study *study)
{
    const gpulap_capture_info *capture = gpulap_reader_capture(study->input.reader);
    if (study->is_second_reading || !gpulap_analysis_needs_second_reading(study->analysis, capture)) {
        return GPULAP_END;
    }
    gpulap_analysis *second = gpulap_analysis_create_second(study->analysis, capture);
    if (!second) {
        return GPULAP_ERROR_OUT_OF_MEMORY;
    }
    gpulap_analysis_destroy(study->analysis);
    study->analysis = second;
    study->is_second_reading = true;
    return gpulap_input_rewind(&study->input);
}

gpulap_status gpulap_study_step(gpulap_study *study, uint32_t event_count)
{
    gpulap_status status = study->input.reader ? GPULAP_OK : gpulap_input_rewind(&study->input);
    for (; event_count && status == GPULAP_OK; event_count--) {
        const gpulap_event *event = NULL;
        status = gpulap_reader_next(study->input.reader, &event);
        if (status == GPULAP_OK &&
            !(study->has_time_range ? add_in_time_range(study, event) : gpulap_analysis_add(study->analysis, event))) {
            status = GPULAP_ERROR_OUT_OF_MEMORY;
        }
    }
    return status == GPULAP_END ? end_reading(study) : status;
}

double gpulap_study_progress(const gpulap_study *study)
{
    return gpulap_input_progress(&study->input);
}

const gpulap_summary *gpulap_study_summary(gpulap_study *study, bool is_flat)
{
    if (!study->summaries[is_flat]) {
        study->summaries[is_flat] =
            gpulap_summary_create(study->analysis, gpulap_reader_capture(study->input.reader), is_flat);
    }
    return study->summaries[is_flat];
}

bool gpulap_study_has_time_range(const gpulap_study *study)
{
    return study->has_time_range;
}
