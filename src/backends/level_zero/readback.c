#include "backends/level_zero/readback.h"

#include "backends/level_zero/tape.h"
#include "capture/array.h"
#include "capture/ticks.h"

#include <string.h>

static gpulap_timing report_hidden_wrap(gpulap_ze *recorder)
{
    if (gpulap_ze_is_first_notice(recorder, GPULAP_ZE_NOTICE_HIDDEN_WRAP)) {
        gpulap_core_note(recorder->session, "kernel_stamps_wrapped",
                         "a Level Zero kernel ran or waited for longer than its timestamps can count, so it is "
                         "untimed; a scope uses the wider global counter");
    }
    return GPULAP_UNTIMED_UNSUPPORTED;
}

static gpulap_timing read_kernel(gpulap_ze *recorder, gpulap_ze_slot *batch, int64_t ready_ns, int64_t seen_ns)
{
    ze_kernel_timestamp_result_t stamps = {0};
    if (recorder->api.EventQueryKernelTimestamp(batch->event, &stamps) != ZE_RESULT_SUCCESS) {
        return GPULAP_UNTIMED_DRIVER_DROPPED;
    }
    /* Not `context`, whose counter stops while another context runs and so is on no timeline. */
    return gpulap_ze_clock_place(&recorder->clock, &stamps.global, ready_ns, seen_ns, batch->ticks)
               ? GPULAP_TIMED
               : report_hidden_wrap(recorder);
}

static void store(uint64_t *ticks, gpulap_stamp stamp, uint64_t value)
{
    if (GPULAP_IS_STAMP(stamp)) {
        ticks[stamp] = value;
    }
}

/* Goes backwards from the closing stamp, so that each kernel is widened by what followed it. A wrap that this misses
 * shows as a gap after the global stamp before it. */
static bool read_steps(const gpulap_ze_clock *clock, const gpulap_ze_tape *tape, const uint64_t *words, uint64_t *ticks)
{
    uint64_t ceiling = words[GPULAP_ZE_CLOSING_WORD];
    bool follows_kernel = false;
    bool hides_wrap = false;
    for (uint32_t i = tape->step_count; i-- > 0;) {
        const gpulap_ze_step *step = &tape->steps[i];
        if (step->timing != GPULAP_TIMED) {
            continue;
        }
        uint64_t pair[2];
        if (step->type == GPULAP_ZE_STEP_KERNEL) {
            const uint64_t *raw = &words[tape->first_kernel_word + step->first * GPULAP_ZE_KERNEL_WORDS];
            gpulap_ze_clock_widen(clock, &(ze_kernel_timestamp_data_t){raw[0], raw[1]}, words[GPULAP_ZE_OPENING_WORD],
                                  ceiling, pair);
        } else {
            pair[0] = words[step->first];
            pair[1] = words[step->last];
        }
        if (pair[0] != 0 && pair[1] != 0) {
            bool is_kernel = step->type == GPULAP_ZE_STEP_KERNEL;
            hides_wrap |= follows_kernel && !is_kernel && gpulap_ze_clock_hides_wrap(clock, pair[1], ceiling);
            follows_kernel = is_kernel;
            ceiling = pair[0];
        }
        store(ticks, step->stamps[0], pair[0]);
        store(ticks, step->stamps[1], pair[1]);
    }
    return !hides_wrap &&
           !(follows_kernel && gpulap_ze_clock_hides_wrap(clock, words[GPULAP_ZE_OPENING_WORD], ceiling));
}

/* `words` is room to work in. */
static gpulap_timing read_execution(gpulap_ze *recorder, const gpulap_ze_slot *batch, int64_t seen_ns, uint64_t *words,
                                    uint64_t *ticks)
{
    gpulap_ze_tape *tape = batch->tape;
    uint32_t index = 0;
    for (const gpulap_ze_slot *block = batch; block; block = block->next, index++) {
        memcpy(words + (size_t)index * GPULAP_ZE_BLOCK_WORDS, block->words, gpulap_ze_tape_block_bytes(tape, index));
    }

    uint64_t opening = words[GPULAP_ZE_OPENING_WORD];
    uint64_t closing = words[GPULAP_ZE_CLOSING_WORD];
    if (opening == 0 || closing == 0) {
        return GPULAP_UNTIMED_ZERO_STAMP;
    }
    /* Either the list no longer holds these stamps, or it began again on another queue before they were saved. */
    bool is_stale =
        opening == tape->last_opening_ticks || gpulap_ticks_between(opening, closing, recorder->clock.global_bits) < 0;
    tape->last_opening_ticks = opening;
    if (is_stale) {
        return GPULAP_UNTIMED_STALE;
    }
    gpulap_ze_clock_observe(&recorder->clock, closing, seen_ns);
    return read_steps(&recorder->clock, tape, words, ticks) ? GPULAP_TIMED : report_hidden_wrap(recorder);
}

/* The executions are chained from the last, whose event says that they are all done. */
static gpulap_timing read_executions(gpulap_ze *recorder, gpulap_ze_slot *last, int64_t seen_ns)
{
    size_t tick_count = 0;
    size_t word_count = 0;
    for (const gpulap_ze_slot *each = last; each; each = each->earlier) {
        tick_count += each->tape->tick_count;
        word_count = each->tape->word_count > word_count ? each->tape->word_count : word_count;
    }
    if (!GPULAP_RESERVE(last->ticks, last->tick_capacity, tick_count + word_count)) {
        return GPULAP_UNTIMED_OUT_OF_MEMORY;
    }
    gpulap_timing timing = GPULAP_TIMED;
    uint64_t *words = last->ticks + tick_count;
    for (const gpulap_ze_slot *each = last; each && timing == GPULAP_TIMED; each = each->earlier) {
        tick_count -= each->tape->tick_count;
        timing = read_execution(recorder, each, seen_ns, words, last->ticks + tick_count);
    }
    return timing;
}

void gpulap_ze_read_batch(gpulap_ze *recorder, gpulap_ze_slot *batch, int64_t ready_ns, gpulap_batch_result *result)
{
    if (batch->kind == GPULAP_ZE_SLOT_STAMPS) {
        gpulap_ze_clock_observe(&recorder->clock, batch->words[1] ? batch->words[1] : batch->words[0], result->seen_ns);
        result->ticks = batch->words;
        return;
    }
    if (batch->tape) {
        result->timing = read_executions(recorder, batch, result->seen_ns);
    } else {
        result->timing = GPULAP_RESERVE(batch->ticks, batch->tick_capacity, 2)
                             ? read_kernel(recorder, batch, ready_ns, result->seen_ns)
                             : GPULAP_UNTIMED_OUT_OF_MEMORY;
    }
    result->ticks = batch->ticks;
}
