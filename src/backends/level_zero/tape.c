#include "backends/level_zero/tape.h"

#include "capture/array.h"
#include "core/text.h"

#include <stdlib.h>
#include <string.h>

/* Memory */

static uint64_t *word_at(const gpulap_ze_tape *tape, uint32_t word)
{
    return &tape->blocks[word / GPULAP_ZE_BLOCK_WORDS]->words[word % GPULAP_ZE_BLOCK_WORDS];
}

static bool extend_words(gpulap_ze_tape *tape, uint32_t word_count)
{
    while (tape->block_count * GPULAP_ZE_BLOCK_WORDS < word_count) {
        gpulap_ze_slot *block = GPULAP_RESERVE(tape->blocks, tape->block_capacity, tape->block_count + 1)
                                    ? gpulap_ze_slots_take(&tape->recorder->slots, GPULAP_ZE_SLOT_BLOCK)
                                    : NULL;
        if (!block) {
            return false;
        }
        tape->blocks[tape->block_count++] = block;
    }
    tape->word_count = word_count;
    return true;
}

size_t gpulap_ze_tape_block_bytes(const gpulap_ze_tape *tape, uint32_t index)
{
    uint32_t rest = tape->word_count - index * GPULAP_ZE_BLOCK_WORDS;
    return (rest < GPULAP_ZE_BLOCK_WORDS ? rest : GPULAP_ZE_BLOCK_WORDS) * sizeof(uint64_t);
}

void gpulap_ze_tape_release(gpulap_ze_tape *tape)
{
    if (atomic_fetch_sub(&tape->references, 1) > 1) {
        return;
    }
    gpulap_ze *recorder = tape->recorder;
    for (uint32_t i = 0; i < tape->block_count; i++) {
        gpulap_ze_slots_give_back(&recorder->slots, tape->blocks[i]);
    }
    gpulap_ze_slots_give_back(&recorder->slots, tape->event_slots);
    size_t first = offsetof(gpulap_ze_tape, state);
    memset((char *)tape + first, 0, offsetof(gpulap_ze_tape, steps) - first);
    gpulap_pool_give_back(&recorder->tapes, &tape->pooled);
}

void gpulap_ze_tapes_free(gpulap_ze *recorder)
{
    for (uint32_t i = 0; i < gpulap_pool_slot_count(&recorder->tapes); i++) {
        gpulap_ze_tape *tape = gpulap_pool_at(&recorder->tapes, i);
        free(tape->steps);
        free(tape->text);
        free(tape->blocks);
        free(tape->events);
    }
    gpulap_pool_free(&recorder->tapes);
}

/* The ends of a list */

/* The opening stamp needs no barriers: it only has to be within a wrap of what follows. */
static gpulap_timing append_opening(const gpulap_ze_list *list, gpulap_ze_tape *tape)
{
    const gpulap_ze_api *api = &list->recorder->api;
    if (list->recorder->clock.global_bits == 0) {
        return GPULAP_UNTIMED_UNSUPPORTED;
    }
    if (!extend_words(tape, GPULAP_ZE_CLOSING_WORD + 1)) {
        return GPULAP_UNTIMED_POOL_EXHAUSTED;
    }
    bool is_appended = api->CommandListAppendEventReset(list->handle, tape->blocks[0]->event) == ZE_RESULT_SUCCESS &&
                       api->CommandListAppendWriteGlobalTimestamp(list->handle, word_at(tape, GPULAP_ZE_OPENING_WORD),
                                                                  NULL, 0, NULL) == ZE_RESULT_SUCCESS;
    return is_appended ? GPULAP_TIMED : GPULAP_UNTIMED_UNSUPPORTED;
}

static gpulap_timing append_queries(const gpulap_ze_list *list, gpulap_ze_tape *tape)
{
    uint32_t word = (tape->word_count + GPULAP_ZE_KERNEL_WORDS - 1) / GPULAP_ZE_KERNEL_WORDS * GPULAP_ZE_KERNEL_WORDS;
    tape->first_kernel_word = word;
    if (!extend_words(tape, word + tape->event_count * GPULAP_ZE_KERNEL_WORDS)) {
        return GPULAP_UNTIMED_POOL_EXHAUSTED;
    }
    for (uint32_t done = 0, count; done < tape->event_count; done += count, word += count * GPULAP_ZE_KERNEL_WORDS) {
        uint32_t room = (GPULAP_ZE_BLOCK_WORDS - word % GPULAP_ZE_BLOCK_WORDS) / GPULAP_ZE_KERNEL_WORDS;
        count = tape->event_count - done < room ? tape->event_count - done : room;
        ze_event_handle_t *events = &tape->events[done];
        if (list->recorder->api.CommandListAppendQueryKernelTimestamps(
                list->handle, count, events, word_at(tape, word), NULL, NULL, count, events) != ZE_RESULT_SUCCESS) {
            return GPULAP_UNTIMED_UNSUPPORTED;
        }
    }
    return GPULAP_TIMED;
}

static gpulap_timing append_closing(gpulap_ze_list *list, gpulap_ze_tape *tape)
{
    const gpulap_ze_api *api = &list->recorder->api;
    bool is_appended = gpulap_ze_append_stamp(list, word_at(tape, GPULAP_ZE_CLOSING_WORD), NULL, NULL);
    gpulap_timing timing = GPULAP_TIMED;
    if (tape->event_count > 0) {
        timing = append_queries(list, tape);
        is_appended &= gpulap_ze_append_barrier(list, NULL);
        for (uint32_t i = 0; i < tape->event_count; i++) {
            is_appended &= api->CommandListAppendEventReset(list->handle, tape->events[i]) == ZE_RESULT_SUCCESS;
        }
    }
    ze_event_handle_t guard = tape->blocks[0]->event;
    tape->is_guarded = gpulap_ze_append_barrier(list, guard) && api->EventHostSignal(guard) == ZE_RESULT_SUCCESS;
    return is_appended ? timing : GPULAP_UNTIMED_UNSUPPORTED;
}

void gpulap_ze_tape_close(gpulap_ze_list *list)
{
    gpulap_ze_tape *tape = list->tape;
    if (!tape || tape->state != GPULAP_ZE_TAPE_OPEN) {
        gpulap_ze_tape_discard(list);
        return;
    }
    if (tape->timing == GPULAP_TIMED) {
        tape->timing = append_closing(list, tape);
    }
    tape->state = GPULAP_ZE_TAPE_CLOSED;
    if (tape->recording) {
        gpulap_ze_tape_replay(tape);
    }
}

void gpulap_ze_tape_discard(gpulap_ze_list *list)
{
    gpulap_ze_tape *tape = list->tape;
    if (!tape) {
        return;
    }
    list->tape = NULL;
    bool is_idle = !tape->is_guarded || gpulap_ze_slot_await(&list->recorder->slots, tape->blocks[0]);
    gpulap_ze_tape_leave_session(tape);
    /* Otherwise the list is still running, and keeps its memory for good. */
    if (is_idle) {
        gpulap_ze_tape_release(tape);
    }
}

/* Steps */

/* A list that takes commands after it was closed has been reset behind gpulap's back. */
static gpulap_ze_tape *open_tape(gpulap_ze_list *list)
{
    if (list->tape && list->tape->state == GPULAP_ZE_TAPE_OPEN) {
        return list->tape;
    }
    gpulap_ze_tape_discard(list);
    gpulap_ze_tape *tape = gpulap_pool_take(&list->recorder->tapes);
    if (tape) {
        tape->recorder = list->recorder;
        atomic_store(&tape->references, 1);
        tape->timing = append_opening(list, tape);
    }
    return list->tape = tape;
}

static bool copy_text(gpulap_ze_tape *tape, const char *text, size_t length, uint32_t *offset)
{
    if (!GPULAP_RESERVE(tape->text, tape->text_capacity, tape->text_bytes + length + 1)) {
        return false;
    }
    *offset = tape->text_bytes;
    memcpy(&tape->text[*offset], length ? text : "", length);
    tape->text[*offset + length] = '\0';
    tape->text_bytes += (uint32_t)length + 1;
    return true;
}

/* Returns NULL without memory. */
static gpulap_ze_step *add_step(gpulap_ze_tape *tape, const gpulap_ze_step *step)
{
    if (!tape || !GPULAP_RESERVE(tape->steps, tape->step_capacity, (size_t)tape->step_count + 1)) {
        return NULL;
    }
    gpulap_ze_step *added = &tape->steps[tape->step_count];
    *added = *step;
    const char *name = step->desc.name;
    if (!copy_text(tape, name, name ? strlen(name) : 0, &added->name_offset) ||
        !copy_text(tape, step->desc.file, gpulap_text_length(step->desc.file), &added->file_offset)) {
        return NULL;
    }
    tape->step_count++;
    tape->span_count += step->type != GPULAP_ZE_STEP_END;
    return added;
}

static gpulap_timing stamp(gpulap_ze_list *list, const gpulap_ze_launch_request *launch, uint32_t *word)
{
    gpulap_ze_tape *tape = list->tape;
    *word = tape->word_count;
    if (tape->timing != GPULAP_TIMED) {
        return tape->timing;
    }
    if (!extend_words(tape, *word + 1)) {
        return GPULAP_UNTIMED_POOL_EXHAUSTED;
    }
    return gpulap_ze_append_stamp(list, word_at(tape, *word), NULL, launch) ? GPULAP_TIMED : GPULAP_UNTIMED_UNSUPPORTED;
}

static void stamp_step(gpulap_ze_list *list, gpulap_ze_step *step)
{
    step->timing = stamp(list, NULL, &step->first);
    step->last = step->first;
}

static void lose_span(const gpulap_ze_list *list)
{
    gpulap_core_lose(list->recorder->session, GPULAP_UNTIMED_OUT_OF_MEMORY, 1);
}

static gpulap_ze_step *add_named_step(gpulap_ze_list *list, gpulap_ze_step_type type, const gpulap_scope_desc *desc)
{
    gpulap_ze_step step = {.type = type, .desc = desc ? *desc : (gpulap_scope_desc){0}};
    step.desc.size = sizeof step.desc;
    gpulap_ze_step *added = add_step(open_tape(list), &step);
    if (!added) {
        lose_span(list);
        return NULL;
    }
    stamp_step(list, added);
    gpulap_ze_tape_replay(list->tape);
    return added;
}

gpulap_scope gpulap_ze_tape_begin(gpulap_ze_list *list, const gpulap_scope_desc *desc)
{
    gpulap_ze_step *step = add_named_step(list, GPULAP_ZE_STEP_BEGIN, desc);
    if (!step) {
        return gpulap_no_scope();
    }
    step->program_id = step->scope.id;
    step->scope_number = list->tape->innermost;
    list->tape->innermost = list->tape->step_count;
    return step->scope;
}

/* The scope_number of the open scope that the program means, or 0. */
static uint32_t find_open_scope(const gpulap_ze_tape *tape, gpulap_scope scope)
{
    uint32_t number = tape && tape->state == GPULAP_ZE_TAPE_OPEN ? tape->innermost : 0;
    while (number && tape->steps[number - 1].program_id != scope.id) {
        number = tape->steps[number - 1].scope_number;
    }
    return number;
}

gpulap_status gpulap_ze_tape_end(gpulap_ze_list *list, gpulap_scope scope)
{
    gpulap_ze_tape *tape = list->tape;
    gpulap_status status = GPULAP_OK;
    uint32_t number = find_open_scope(tape, scope);
    if (number) {
        gpulap_ze_step *step = add_step(tape, &(gpulap_ze_step){.type = GPULAP_ZE_STEP_END, .scope_number = number});
        if (!step) {
            return GPULAP_ERROR_OUT_OF_MEMORY;
        }
        stamp_step(list, step);
        tape->innermost = tape->steps[number - 1].scope_number;
        status = gpulap_ze_tape_replay(tape);
    } else if (tape && tape->recording && tape->state == GPULAP_ZE_TAPE_OPEN) {
        /* The core tells which misuse it is. */
        gpulap_recording_unwind(tape->recording, scope, &status);
    } else if (list->recorder->session) {
        status = gpulap_core_stale_scope(list->recorder->session, scope);
    }
    return status;
}

void gpulap_ze_tape_tag(gpulap_ze_list *list, const gpulap_scope_desc *desc)
{
    add_named_step(list, GPULAP_ZE_STEP_TAG, desc);
}

static ze_result_t launch_with_event(gpulap_ze_list *list, const gpulap_ze_launch_request *launch, gpulap_ze_step *step)
{
    gpulap_ze_tape *tape = list->tape;
    gpulap_ze_slots *slots = &list->recorder->slots;
    gpulap_ze_slot *slot =
        tape->timing == GPULAP_TIMED && GPULAP_RESERVE(tape->events, tape->event_capacity, tape->event_count + 1)
            ? gpulap_ze_slots_take(slots, GPULAP_ZE_SLOT_KERNEL)
            : NULL;
    *step = (gpulap_ze_step){.type = GPULAP_ZE_STEP_KERNEL, .first = tape->event_count};
    if (!slot) {
        step->timing = GPULAP_UNTIMED_POOL_EXHAUSTED;
        return gpulap_ze_append_launch(list, launch);
    }
    ze_result_t result;
    if (gpulap_ze_append_timed_launch(list, launch, slot->event, &result)) {
        tape->events[tape->event_count++] = slot->event;
        slot->next = tape->event_slots;
        tape->event_slots = slot;
    } else {
        step->timing = GPULAP_UNTIMED_UNSUPPORTED;
        gpulap_ze_slots_give_back(slots, slot);
    }
    return result;
}

static ze_result_t launch_between_stamps(gpulap_ze_list *list, const gpulap_ze_launch_request *launch,
                                         gpulap_ze_step *step)
{
    *step = (gpulap_ze_step){.type = GPULAP_ZE_STEP_BRACKETED_KERNEL};
    step->timing = stamp(list, launch, &step->first);
    ze_result_t result = gpulap_ze_append_launch(list, launch);
    if (step->timing == GPULAP_TIMED && result == ZE_RESULT_SUCCESS) {
        step->timing = stamp(list, NULL, &step->last);
    }
    return result;
}

ze_result_t gpulap_ze_tape_launch(gpulap_ze_list *list, const gpulap_ze_launch_request *launch)
{
    if (!open_tape(list)) {
        lose_span(list);
        return gpulap_ze_append_launch(list, launch);
    }
    gpulap_ze_step step;
    ze_result_t result = gpulap_ze_needs_bracket(list, launch) ? launch_between_stamps(list, launch, &step)
                                                               : launch_with_event(list, launch, &step);
    if (result == ZE_RESULT_SUCCESS) {
        step.desc.name = gpulap_ze_describe_launch(list, launch, &step.shape);
        if (!add_step(list->tape, &step)) {
            lose_span(list);
        }
        gpulap_ze_tape_replay(list->tape);
    }
    return result;
}
