/* Decides which streams of the inputs are copies of each other, and which belong to one process. */
#include "export/merge.h"

#include "analysis/keys.h"
#include "analysis/map.h"
#include "analysis/numbers.h"
#include "capture/array.h"
#include "capture/hash.h"

#include <stdlib.h>
#include <string.h>

/* Above any id that Linux gives, and round, so that the original can still be read. */
#define PROCESS_ID_STEP 10000000U

typedef struct kept_copy {
    gpulap_merge_input *input;
    gpulap_merge_stream *stream;
} kept_copy;

typedef struct planner {
    gpulap_merge *merge;
    gpulap_index_map copy_by_id;
    gpulap_index_map used_process_ids;
    kept_copy *copies;
    uint32_t copy_capacity;
} planner;

static gpulap_status count_events(gpulap_merge_input *input, gpulap_reader *reader)
{
    const gpulap_event *event = NULL;
    gpulap_status status;
    while ((status = gpulap_reader_next(reader, &event)) == GPULAP_OK) {
        const gpulap_stream_info *stream = event->span ? event->span->stream : event->mark ? event->mark->stream : NULL;
        if (stream && !GPULAP_RESERVE(input->streams, input->stream_capacity, (size_t)stream->index + 1)) {
            return GPULAP_ERROR_OUT_OF_MEMORY;
        }
        if (stream) {
            input->streams[stream->index].events++;
            input->events++;
        }
    }
    return status == GPULAP_END ? GPULAP_OK : status;
}

static gpulap_status describe(gpulap_merge_input *input, const gpulap_capture_info *capture)
{
    if (!GPULAP_RESERVE(input->streams, input->stream_capacity, capture->stream_count)) {
        return GPULAP_ERROR_OUT_OF_MEMORY;
    }
    input->bytes = capture->bytes;
    input->damaged_chunks = capture->damaged_chunks;
    input->truncated = capture->truncated;
    input->stream_count = capture->stream_count;
    for (uint32_t i = 0; i < capture->stream_count; i++) {
        const gpulap_stream_info *info = capture->streams[i];
        input->streams[i] = (gpulap_merge_stream){.id = info->id,
                                                  .process_id = info->process_id,
                                                  .process = GPULAP_NO_INDEX,
                                                  .events = input->streams[i].events,
                                                  .start_ns = info->start_ns,
                                                  .end_ns = info->end_ns,
                                                  .program_hash = gpulap_hash(info->program, strlen(info->program), 0),
                                                  .ended = info->ended};
    }
    return GPULAP_OK;
}

static gpulap_status survey(gpulap_merge_input *input)
{
    gpulap_reader *reader = NULL;
    gpulap_status status = gpulap_reader_open_file(input->path, &reader);
    status = status == GPULAP_OK ? count_events(input, reader) : status;
    status = status == GPULAP_OK ? describe(input, gpulap_reader_capture(reader)) : status;
    gpulap_reader_close(reader);
    return status;
}

static int fullest_first(const void *left, const void *right)
{
    const gpulap_merge_input *a = left;
    const gpulap_merge_input *b = right;
    int damage = GPULAP_COMPARE(gpulap_merge_input_is_damaged(a), gpulap_merge_input_is_damaged(b));
    if (a->events != b->events) {
        return GPULAP_COMPARE(b->events, a->events);
    }
    return damage ? damage : GPULAP_COMPARE(a->position, b->position);
}

/* A stream that is a copy takes the process of its original. */
static bool choose_copy(planner *plan, gpulap_merge_input *input, gpulap_merge_stream *stream)
{
    uint32_t count = plan->copy_by_id.count;
    uint32_t index = gpulap_index_map_add(&plan->copy_by_id, gpulap_key_join(0, stream->id), count);
    if (index == GPULAP_NO_INDEX || !GPULAP_RESERVE(plan->copies, plan->copy_capacity, (size_t)index + 1)) {
        return false;
    }
    kept_copy *kept = &plan->copies[index];
    if (kept->stream) {
        stream->process = kept->stream->process;
        if (stream->events == kept->stream->events ? stream->ended <= kept->stream->ended
                                                   : stream->events < kept->stream->events) {
            input->repeated_count++;
            return true;
        }
        kept->stream->is_kept = false;
        kept->input->repeated_count++;
    }
    stream->is_kept = true;
    *kept = (kept_copy){input, stream};
    return true;
}

/* Ids are used again, so across files one process must also have been the same program at the same time. */
static bool ran_together(const gpulap_merge_stream *a, const gpulap_merge_stream *b)
{
    return a->program_hash == b->program_hash && a->start_ns <= b->end_ns && b->start_ns <= a->end_ns;
}

static uint32_t find_process(const gpulap_merge *merge, const gpulap_merge_input *input,
                             const gpulap_merge_stream *stream)
{
    const gpulap_merge_input *other = merge->is_one_host ? merge->inputs : input;
    for (; other <= input && stream->process_id; other++) {
        for (uint32_t i = 0; i < other->stream_count; i++) {
            const gpulap_merge_stream *known = &other->streams[i];
            if (known->process != GPULAP_NO_INDEX && known->process_id == stream->process_id &&
                (other == input || ran_together(known, stream))) {
                return known->process;
            }
        }
    }
    return GPULAP_NO_INDEX;
}

static bool add_process(planner *plan, const gpulap_merge_input *input, gpulap_merge_stream *stream)
{
    gpulap_merge *merge = plan->merge;
    uint32_t id = stream->process_id;
    uint32_t owner = merge->process_count;
    while (id && (owner = gpulap_index_map_add(&plan->used_process_ids, gpulap_key_join(0, id), merge->process_count)) <
                     merge->process_count) {
        id = id < 1000000000 ? id + PROCESS_ID_STEP : id + 1 + (id == UINT32_MAX);
    }
    if (owner == GPULAP_NO_INDEX ||
        !GPULAP_RESERVE(merge->processes, merge->process_capacity, (size_t)merge->process_count + 1)) {
        return false;
    }
    stream->process = merge->process_count++;
    merge->processes[stream->process] = (gpulap_merge_process){.input = input, .first = stream, .merged_id = id};
    return true;
}

static bool place_streams(planner *plan, gpulap_merge_input *input)
{
    bool has_memory = true;
    for (uint32_t i = 0; i < input->stream_count && has_memory; i++) {
        has_memory = choose_copy(plan, input, &input->streams[i]);
    }
    for (uint32_t i = 0; i < input->stream_count && has_memory; i++) {
        gpulap_merge_stream *stream = &input->streams[i];
        if (stream->process == GPULAP_NO_INDEX) {
            stream->process = find_process(plan->merge, input, stream);
            has_memory = stream->process != GPULAP_NO_INDEX || add_process(plan, input, stream);
        }
    }
    return has_memory;
}

gpulap_status gpulap_merge_plan(gpulap_merge *merge)
{
    for (uint32_t i = 0; i < merge->input_count; i++) {
        merge->inputs[i].position = i;
        gpulap_status status = survey(&merge->inputs[i]);
        if (status != GPULAP_OK) {
            merge->failed_path = merge->inputs[i].path;
            return status;
        }
    }
    qsort(merge->inputs, merge->input_count, sizeof *merge->inputs, fullest_first);
    planner plan = {.merge = merge};
    bool has_memory = true;
    for (uint32_t i = 0; i < merge->input_count && has_memory; i++) {
        has_memory = place_streams(&plan, &merge->inputs[i]);
    }
    gpulap_index_map_free(&plan.copy_by_id);
    gpulap_index_map_free(&plan.used_process_ids);
    free(plan.copies);
    gpulap_status status = has_memory ? GPULAP_OK : GPULAP_ERROR_OUT_OF_MEMORY;
    for (uint32_t i = 0; i < merge->input_count && status == GPULAP_OK; i++) {
        status = gpulap_merge_find_chunks(merge, &merge->inputs[i]);
        merge->failed_path = status == GPULAP_OK ? NULL : merge->inputs[i].path;
    }
    return status;
}

void gpulap_merge_free(gpulap_merge *merge)
{
    for (uint32_t i = 0; i < merge->input_count; i++) {
        free(merge->inputs[i].streams);
    }
    free(merge->processes);
    free(merge->chunks);
    gpulap_index_map_free(&merge->uuid_owners);
}
