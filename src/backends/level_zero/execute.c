/* Executes regular lists. Those of one call are one batch to the core. */
#include "backends/level_zero/courier.h"
#include "backends/level_zero/lane.h"
#include "backends/level_zero/tape.h"
#include "os/os.h"

#include <stdlib.h>

enum {
    LISTS_ON_STACK = 16
};

/* The program's arguments. */
typedef struct request {
    ze_command_queue_handle_t queue;
    uint32_t list_count;
    ze_command_list_handle_t *lists;
    ze_fence_handle_t fence;
} request;

typedef struct execution {
    uint32_t list_index;
    gpulap_ze_tape *tape;
    gpulap_ze_courier *courier;
    gpulap_ze_slot *batch;
} execution;

typedef struct submission {
    gpulap_ze *recorder;
    gpulap_ze_queue *queue;
    gpulap_queue *target;
    /* One of each for every list that has spans. */
    execution *runs;
    gpulap_batch_part *parts;
    uint32_t part_count;
    ze_command_list_handle_t *lists; /* the program's, and the couriers */
    uint32_t list_count;
} submission;

static gpulap_ze_slot *take_batch(gpulap_ze *recorder, gpulap_ze_tape *tape)
{
    gpulap_ze_slot *batch = NULL;
    for (uint32_t i = 0; i < tape->block_count; i++) {
        gpulap_ze_slot *block = gpulap_ze_slots_take(&recorder->slots, GPULAP_ZE_SLOT_BLOCK);
        if (!block) {
            gpulap_ze_slots_give_back(&recorder->slots, batch);
            return NULL;
        }
        block->next = batch;
        batch = block;
    }
    if (batch) {
        atomic_fetch_add(&tape->references, 1);
        batch->tape = tape;
    }
    return batch;
}

static gpulap_ze_tape *find_tape(gpulap_ze *recorder, ze_command_list_handle_t handle)
{
    const gpulap_ze_list *list = gpulap_ze_find(recorder, handle, GPULAP_ZE_REGULAR_LIST);
    gpulap_ze_tape *tape = list && list->tape && list->tape->step_count > 0 ? list->tape : NULL;
    if (tape && tape->state == GPULAP_ZE_TAPE_OPEN) {
        gpulap_ze_tape_complain(tape, "is in a list that was closed without gpulap_ze_close_list");
        tape->state = GPULAP_ZE_TAPE_MISSED;
        tape->timing = GPULAP_UNTIMED_MISUSE;
    }
    return tape;
}

static void find_parts(submission *all, const request *asked)
{
    gpulap_ze *recorder = all->recorder;
    for (uint32_t i = 0; i < asked->list_count; i++) {
        gpulap_ze_tape *tape = find_tape(recorder, asked->lists[i]);
        if (tape) {
            gpulap_ze_tape_replay(tape);
        }
        if (tape && tape->recording) {
            all->runs[all->part_count] = (execution){.list_index = i, .tape = tape};
            all->parts[all->part_count++] = (gpulap_batch_part){tape->recording, tape->timing};
        } else if (tape) {
            gpulap_core_lose(recorder->session, GPULAP_UNTIMED_OUT_OF_MEMORY, tape->span_count);
        } else if (gpulap_ze_find(recorder, asked->lists[i], GPULAP_ZE_REGULAR_LIST) &&
                   gpulap_ze_is_first_notice(recorder, GPULAP_ZE_NOTICE_BARE_LIST)) {
            gpulap_core_note(recorder->session, "list_without_stamps",
                             "a Level Zero list without timestamps was executed; if it was recorded while no session "
                             "was attached, record it again to have it timed");
        }
    }
}

static gpulap_timing equip(const submission *all, execution *run)
{
    run->batch = take_batch(all->recorder, run->tape);
    run->courier = run->batch ? gpulap_ze_courier_take(all->recorder, all->queue) : NULL;
    if (!run->courier) {
        return GPULAP_UNTIMED_POOL_EXHAUSTED;
    }
    return gpulap_ze_courier_load(run->courier, run->batch) ? GPULAP_TIMED : GPULAP_UNTIMED_UNSUPPORTED;
}

static void add_couriers(submission *all, const request *asked)
{
    for (uint32_t i = 0, part = 0; i < asked->list_count; i++) {
        all->lists[all->list_count++] = asked->lists[i];
        if (part == all->part_count || all->runs[part].list_index != i) {
            continue;
        }
        if (all->parts[part].timing == GPULAP_TIMED) {
            all->parts[part].timing = equip(all, &all->runs[part]);
        }
        if (all->parts[part].timing == GPULAP_TIMED) {
            all->lists[all->list_count++] = all->runs[part].courier->list;
        }
        part++;
    }
}

static void leave_untimed(const submission *all, gpulap_timing reason)
{
    for (uint32_t i = 0; i < all->part_count; i++) {
        all->parts[i].timing = all->parts[i].timing == GPULAP_TIMED ? reason : all->parts[i].timing;
    }
}

static ze_result_t execute_as_asked(const gpulap_ze *recorder, const request *asked)
{
    return recorder->api.CommandQueueExecuteCommandLists(asked->queue, asked->list_count, asked->lists, asked->fence);
}

static ze_result_t execute_with_couriers(const submission *all, const request *asked)
{
    ze_result_t result =
        all->recorder->api.CommandQueueExecuteCommandLists(asked->queue, all->list_count, all->lists, asked->fence);
    bool goes_without = all->list_count > asked->list_count && gpulap_ze_was_refused(result);
    if (goes_without) {
        result = execute_as_asked(all->recorder, asked);
    }
    if (goes_without || result != ZE_RESULT_SUCCESS) {
        leave_untimed(all, result == ZE_RESULT_SUCCESS ? GPULAP_UNTIMED_UNSUPPORTED : GPULAP_UNTIMED_NOT_RUN);
    }
    return result;
}

/* Gives back what did not go to the driver. Returns the batches that did, as a chain from the last. */
static gpulap_ze_slot *gather_batches(const submission *all, bool was_executed)
{
    gpulap_ze_slot *last = NULL;
    for (uint32_t i = 0; i < all->part_count; i++) {
        const execution *run = &all->runs[i];
        bool is_sent = all->parts[i].timing == GPULAP_TIMED;
        run->tape->was_executed |= was_executed;
        if (run->courier) {
            gpulap_ze_courier_keep(all->queue, run->courier, is_sent);
        }
        if (is_sent) {
            run->batch->earlier = last;
            last = run->batch;
        } else if (run->batch) {
            gpulap_ze_batch_retire(all->recorder, run->batch);
        }
    }
    return last;
}

/* Another thread's batch may come between the plan and the submit, which is harmless: scopes end in their own lists. */
static ze_result_t execute_timed(submission *all, const request *asked)
{
    find_parts(all, asked);
    if (all->part_count == 0) {
        return execute_as_asked(all->recorder, asked);
    }
    /* It may wait, since the lists may hold work that gpulap has not seen. */
    gpulap_batch_desc desc = GPULAP_BATCH_DESC(.parts = all->parts, .part_count = all->part_count,
                                               .submit_ns = gpulap_os_now_ns(), .may_wait = true);
    gpulap_choice choice = GPULAP_CHOICE_TIME;
    if (gpulap_core_outlook(all->recorder->session, desc.submit_ns) != GPULAP_OUTLOOK_ALWAYS) {
        gpulap_mutex_lock(&all->queue->mutex);
        choice = gpulap_queue_plan(all->target, all->parts, all->part_count, desc.submit_ns, &desc.plan);
        gpulap_mutex_unlock(&all->queue->mutex);
    }
    if (choice != GPULAP_CHOICE_TIME) {
        leave_untimed(all, choice == GPULAP_CHOICE_SKIP ? GPULAP_UNTIMED_OUTSIDE_WINDOW : GPULAP_UNTIMED_SAMPLED_OUT);
    }
    add_couriers(all, asked);
    ze_result_t result = execute_with_couriers(all, asked);
    desc.batch = gather_batches(all, result == ZE_RESULT_SUCCESS);

    gpulap_mutex_lock(&all->queue->mutex);
    if (choice == GPULAP_CHOICE_SKIP) {
        gpulap_queue_skip(all->target, desc.plan, all->parts, all->part_count);
    } else if ((result == ZE_RESULT_SUCCESS || desc.plan) && gpulap_queue_submit(all->target, &desc) != GPULAP_OK) {
        gpulap_ze_batch_abandon(all->recorder, desc.batch);
    }
    gpulap_mutex_unlock(&all->queue->mutex);
    return result;
}

static void lose_execution(gpulap_ze *recorder, gpulap_ze_tape *tape, gpulap_timing reason)
{
    static const char problem[] = "ran on a queue that gpulap_ze_add_queue was not told of";
    if (reason == GPULAP_UNTIMED_MISUSE && tape->recording && !tape->was_executed) {
        gpulap_ze_tape_miss(tape, problem);
    } else {
        gpulap_core_lose(recorder->session, reason, tape->span_count);
        if (reason == GPULAP_UNTIMED_MISUSE && gpulap_ze_is_first_notice(recorder, GPULAP_ZE_NOTICE_UNKNOWN_QUEUE)) {
            gpulap_ze_tape_complain(tape, problem);
        }
    }
    tape->was_executed = true;
}

static ze_result_t execute_untimed(gpulap_ze *recorder, const request *asked, gpulap_timing reason)
{
    ze_result_t result = execute_as_asked(recorder, asked);
    for (uint32_t i = 0; result == ZE_RESULT_SUCCESS && i < asked->list_count; i++) {
        gpulap_ze_tape *tape = find_tape(recorder, asked->lists[i]);
        if (tape) {
            lose_execution(recorder, tape, reason);
        }
    }
    return result;
}

ze_result_t gpulap_ze_execute_call(gpulap_ze *recorder, ze_command_queue_handle_t queue, uint32_t list_count,
                                   ze_command_list_handle_t *lists, ze_fence_handle_t fence)
{
    const request asked = {queue, list_count, lists, fence};
    gpulap_ze_queue *known = gpulap_ze_find(recorder, queue, GPULAP_ZE_QUEUE);
    if (!lists || !gpulap_ze_is_recording(recorder)) {
        return execute_as_asked(recorder, &asked);
    }
    if (!known) {
        return execute_untimed(recorder, &asked, GPULAP_UNTIMED_MISUSE);
    }
    execution runs[LISTS_ON_STACK];
    gpulap_batch_part parts[LISTS_ON_STACK];
    ze_command_list_handle_t all_lists[2 * LISTS_ON_STACK];
    submission all = {.recorder = recorder, .queue = known, .runs = runs, .parts = parts, .lists = all_lists};
    gpulap_mutex_lock(&known->mutex);
    all.target = gpulap_ze_lane_queue(recorder, &known->object);
    gpulap_mutex_unlock(&known->mutex);
    if (list_count > LISTS_ON_STACK) {
        all.runs = calloc(list_count, sizeof *all.runs);
        all.parts = calloc(list_count, sizeof *all.parts);
        all.lists = calloc(list_count, 2 * sizeof(ze_command_list_handle_t));
    }
    ze_result_t result = all.target && all.runs && all.parts && all.lists
                             ? execute_timed(&all, &asked)
                             : execute_untimed(recorder, &asked, GPULAP_UNTIMED_OUT_OF_MEMORY);
    if (list_count > LISTS_ON_STACK) {
        free(all.runs);
        free(all.parts);
        free(all.lists);
    }
    return result;
}
