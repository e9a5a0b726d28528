/* Frames. The streams of one process share one count of them: that of the lead, which marked the most. A stream that
 * cannot number its spans like the lead borrows the lead's frames, by submit time. Its spans may come long before or
 * after the marks that bound them, so that takes a second reading. */
#include "analysis/state.h"

#include "capture/array.h"

#include <stdlib.h>
#include <string.h>

/* What the first reading found out about a borrower and its lead. */
typedef struct gpulap_frame_loan {
    uint32_t borrower;
    struct gpulap_frame_loan *next_lent; /* by the same lender */
    int64_t start_ns;
    int64_t end_ns;
    int64_t last_submit_ns;
    gpulap_frame_marks marks; /* the lender's */
    int64_t lender_start_ns;
    gpulap_interval *windows; /* the borrower's */
    uint32_t window_count;
    uint32_t windows_over;
} frame_loan;

const gpulap_stream_state *gpulap_stream_state_of(const gpulap_analysis *analysis, const gpulap_stream_info *stream)
{
    static const gpulap_stream_state unseen = {0};
    return stream->index < analysis->stream_capacity ? &analysis->streams[stream->index] : &unseen;
}

uint64_t gpulap_frame_at(const gpulap_analysis *analysis, const gpulap_stream_info *stream, uint64_t own_frame,
                         int64_t host_ns)
{
    const frame_loan *loan = analysis->streams[stream->index].loan;
    if (!loan) {
        return own_frame;
    }
    /* Only the edges of the range and of the whole frames matter, so one number stands for all between them. */
    const gpulap_frame_marks *marks = &loan->marks;
    if (marks->has_mark_before_range ? host_ns <= marks->before_range_ns : host_ns < loan->lender_start_ns) {
        return GPULAP_BEFORE_FRAMES;
    }
    if (host_ns > marks->last_ns) {
        return marks->last_frame + 1;
    }
    if (host_ns > marks->range_end_ns) {
        return analysis->desc.last_frame + 1;
    }
    return analysis->desc.first_frame ? analysis->desc.first_frame : 1;
}

/* Frames come in order. */
static bool meets_a_window(frame_loan *loan, int64_t begin_ns, int64_t end_ns)
{
    while (loan->windows_over < loan->window_count && loan->windows[loan->windows_over].end <= begin_ns) {
        loan->windows_over++;
    }
    return !loan->window_count ||
           (loan->windows_over < loan->window_count && loan->windows[loan->windows_over].begin < end_ns);
}

/* A borrower has the frames that ended while it was recording, and the one that holds its last work. */
static bool lend_frame(gpulap_analysis *analysis, const gpulap_mark *mark, int64_t previous_ns)
{
    for (frame_loan *loan = analysis->streams[mark->stream->index].first_lent; loan; loan = loan->next_lent) {
        if (mark->frame <= loan->marks.last_frame && mark->host_ns > loan->start_ns &&
            (mark->host_ns <= loan->end_ns || previous_ns < loan->last_submit_ns) &&
            meets_a_window(loan, previous_ns, mark->host_ns)) {
            analysis->streams[loan->borrower].frames++;
            if (!gpulap_whole_frames_add(&analysis->streams[loan->borrower].lent_frames, mark->frame)) {
                return false;
            }
        }
    }
    return true;
}

static void remember_mark(gpulap_frame_marks *marks, const gpulap_analysis_desc *range, const gpulap_mark *mark)
{
    marks->last_frame = mark->frame;
    marks->last_ns = gpulap_clamp_time(mark->host_ns);
    if (mark->frame < range->first_frame) {
        marks->has_mark_before_range = true;
        marks->before_range_ns = marks->last_ns;
    }
    if (!range->last_frame || mark->frame <= range->last_frame) {
        marks->range_end_ns = marks->last_ns;
    }
}

bool gpulap_timeline_add_frame(gpulap_analysis *analysis, const gpulap_mark *mark)
{
    gpulap_stream_state *stream = &analysis->streams[mark->stream->index];
    const gpulap_frame_marks before = stream->marks;
    if (mark->frame > before.last_frame) {
        remember_mark(&stream->marks, &analysis->desc, mark);
    }
    if (stream->loan) {
        return true;
    }
    stream->last_frame = stream->marks.last_frame;
    gpulap_whole_frames *whole = &stream->whole_frames;
    bool is_whole = mark->frame > whole->known_up_to;
    bool begins_window = stream->begun_frame && mark->frame == stream->begun_frame;
    bool follows = before.last_frame && mark->frame == before.last_frame + 1;
    bool has_time = (begins_window || follows) && !stream->has_closed_in_frame;
    stream->has_closed_in_frame = false;
    whole->known_up_to = is_whole || whole->known_up_to == UINT64_MAX ? stream->last_frame : whole->known_up_to;
    if (!gpulap_is_in_range(analysis, mark->frame)) {
        return true;
    }
    if (is_whole && !gpulap_whole_frames_add(whole, mark->frame)) {
        return false;
    }
    stream->frames += is_whole;
    if (!lend_frame(analysis, mark, before.last_frame ? before.last_ns : INT64_MIN)) {
        return false;
    }
    if (!has_time) {
        return true;
    }
    int64_t begin_ns = begins_window ? stream->begun_ns : before.last_ns;
    int64_t frame_ns = gpulap_clamp_time(gpulap_max(gpulap_clamp_time(mark->host_ns) - begin_ns, 0));
    if (!stream->slowest_frame || (uint64_t)frame_ns > stream->frame_times_ns.max) {
        stream->slowest_frame = mark->frame;
    }
    gpulap_peaks_add(&stream->frame_peaks, mark->frame, frame_ns);
    gpulap_add_time(&stream->frame_time_sum_ns, frame_ns);
    return gpulap_histogram_add(&stream->frame_times_ns, (uint64_t)frame_ns);
}

static bool is_better_lead(const gpulap_analysis *analysis, const gpulap_stream_info *a, const gpulap_stream_info *b)
{
    uint64_t frames_a = gpulap_stream_state_of(analysis, a)->marks.last_frame;
    uint64_t frames_b = gpulap_stream_state_of(analysis, b)->marks.last_frame;
    if (frames_a != frames_b || !frames_a) {
        return frames_a > frames_b;
    }
    return gpulap_is_library(a) != gpulap_is_library(b) ? gpulap_is_library(b) : a->index < b->index;
}

/* Of a process: its best lead, and the best of another producer than that one's. */
typedef struct candidates {
    const gpulap_stream_info *best;
    const gpulap_stream_info *rival;
} candidates;

static bool is_same_producer(const gpulap_stream_info *a, const gpulap_stream_info *b)
{
    return strcmp(a->producer, b->producer) == 0;
}

static void add_candidate(const gpulap_analysis *analysis, candidates *known, const gpulap_stream_info *stream)
{
    if (!known->best || is_better_lead(analysis, stream, known->best)) {
        known->rival = known->best && !is_same_producer(stream, known->best) ? known->best : known->rival;
        known->best = stream;
    } else if (!is_same_producer(stream, known->best) &&
               (!known->rival || is_better_lead(analysis, stream, known->rival))) {
        known->rival = stream;
    }
}

/* Each stream's lead, in a block to free, or NULL. Streams of one producer, such as two sessions of the library, have
 * different frames. */
static uint32_t *find_leads(const gpulap_analysis *analysis, const gpulap_capture_info *capture)
{
    uint32_t *leads = calloc((size_t)capture->stream_count + 1, sizeof *leads);
    candidates *processes = calloc((size_t)capture->stream_count + 1, sizeof *processes);
    gpulap_index_map process_by_key = {0};
    bool has_memory = leads && processes;
    for (uint32_t i = 0; i < capture->stream_count && has_memory; i++) {
        uint32_t process = gpulap_index_map_add(&process_by_key, gpulap_process_key(capture->streams[i]), i);
        has_memory = process != GPULAP_NO_INDEX;
        if (has_memory) {
            add_candidate(analysis, &processes[process], capture->streams[i]);
        }
    }
    for (uint32_t i = 0; i < capture->stream_count && has_memory; i++) {
        const gpulap_stream_info *stream = capture->streams[i];
        const candidates *known = &processes[gpulap_index_map_get(&process_by_key, gpulap_process_key(stream))];
        const gpulap_stream_info *other =
            known->best && is_same_producer(stream, known->best) ? known->rival : known->best;
        leads[i] = other && is_better_lead(analysis, other, stream) ? other->index : i;
    }
    gpulap_index_map_free(&process_by_key);
    free(processes);
    if (!has_memory) {
        free(leads);
        return NULL;
    }
    return leads;
}

static bool must_borrow(const gpulap_analysis *analysis, const gpulap_stream_info *stream,
                        const gpulap_stream_info *lead)
{
    const gpulap_stream_state *own = gpulap_stream_state_of(analysis, stream);
    uint64_t own_frames = own->marks.last_frame;
    return own->has_spans && !own->loan && own_frames != gpulap_stream_state_of(analysis, lead)->marks.last_frame &&
           (!own_frames || analysis->desc.first_frame);
}

bool gpulap_analysis_needs_second_reading(const gpulap_analysis *analysis, const gpulap_capture_info *capture)
{
    uint32_t *leads = find_leads(analysis, capture);
    bool is_needed = !leads; /* a second reading is never wrong */
    for (uint32_t i = 0; i < capture->stream_count && !is_needed; i++) {
        is_needed = must_borrow(analysis, capture->streams[i], capture->streams[leads[i]]);
    }
    free(leads);
    return is_needed;
}

static bool copy_windows(frame_loan *loan, const gpulap_stream_state *borrower)
{
    loan->windows = calloc((size_t)borrower->window_count + 1, sizeof *loan->windows);
    for (; loan->windows && loan->window_count < borrower->window_count; loan->window_count++) {
        loan->windows[loan->window_count] = borrower->windows[loan->window_count];
    }
    return loan->windows != NULL;
}

void gpulap_loans_free(gpulap_analysis *analysis)
{
    for (uint32_t i = 0; i < analysis->loan_count; i++) {
        free(analysis->loans[i].windows);
    }
    free(analysis->loans);
}

static bool arrange_loan(gpulap_analysis *second, const gpulap_analysis *first, const gpulap_stream_info *stream,
                         const gpulap_stream_info *lead)
{
    frame_loan *loan = &second->loans[second->loan_count++];
    *loan = (frame_loan){
        .borrower = stream->index,
        .next_lent = second->streams[lead->index].first_lent,
        .start_ns = stream->start_ns,
        .end_ns = stream->end_ns,
        .last_submit_ns = first->streams[stream->index].last_submit_ns,
        .marks = first->streams[lead->index].marks,
        .lender_start_ns = lead->start_ns,
    };
    second->streams[lead->index].first_lent = loan;
    gpulap_stream_state *borrower = &second->streams[stream->index];
    borrower->loan = loan;
    borrower->last_frame = loan->marks.last_frame;
    borrower->whole_frames = (gpulap_whole_frames){.latest = {1, loan->marks.last_frame}, .known_up_to = UINT64_MAX};
    return copy_windows(loan, &first->streams[stream->index]);
}

gpulap_analysis *gpulap_analysis_create_second(const gpulap_analysis *first, const gpulap_capture_info *capture)
{
    gpulap_analysis *second = gpulap_analysis_create(&first->desc);
    uint32_t *leads = find_leads(first, capture);
    bool has_memory = second && leads &&
                      GPULAP_RESERVE(second->streams, second->stream_capacity, capture->stream_count) &&
                      (second->loans = calloc((size_t)capture->stream_count + 1, sizeof *second->loans));
    for (uint32_t i = 0; i < capture->stream_count && has_memory; i++) {
        const gpulap_stream_info *stream = capture->streams[i];
        const gpulap_stream_info *lead = capture->streams[leads[i]];
        has_memory = !must_borrow(first, stream, lead) || arrange_loan(second, first, stream, lead);
    }
    free(leads);
    if (!has_memory) {
        gpulap_analysis_destroy(second);
        return NULL;
    }
    return second;
}

bool gpulap_summarize_frames(gpulap_summary *summary, const gpulap_analysis *analysis)
{
    const gpulap_capture_info *capture = &summary->capture;
    summary->lead_streams = find_leads(analysis, capture);
    gpulap_histogram times = {0};
    int64_t sum_ns = 0;
    uint64_t slowest_frame = 0;
    bool has_memory = summary->lead_streams != NULL;
    for (uint32_t i = 0; i < capture->stream_count && has_memory; i++) {
        const gpulap_stream_state *stream = gpulap_stream_state_of(analysis, capture->streams[i]);
        const gpulap_stream_info *lead = capture->streams[summary->lead_streams[i]];
        summary->lacks_second_reading |= must_borrow(analysis, capture->streams[i], lead);
        if (lead->index == i) {
            summary->frames += stream->frames;
            summary->last_frame = stream->last_frame > summary->last_frame ? stream->last_frame : summary->last_frame;
            slowest_frame =
                !times.count || stream->frame_times_ns.max > times.max ? stream->slowest_frame : slowest_frame;
            gpulap_add_time(&sum_ns, stream->frame_time_sum_ns);
            has_memory = gpulap_histogram_merge(&times, &stream->frame_times_ns);
        }
    }
    summary->frame_times = gpulap_times_of(&times, sum_ns);
    summary->slowest_frame = slowest_frame;
    gpulap_histogram_free(&times);
    return has_memory;
}
