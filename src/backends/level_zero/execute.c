#include "backends/level_zero/execute.h"

#include "backends/level_zero/lane.h"
#include "backends/level_zero/tape.h"
#include "os/os.h"

#include <stdlib.h>

enum {
    /* A command list costs the driver much memory. Only executions that the GPU has yet to finish need one. */
    MAX_COURIERS = 256,
    LISTS_ON_STACK = 16
};

typedef struct gpulap_ze_courier {
    struct gpulap_ze_courier *next;
    ze_command_list_handle_t list;
    gpulap_ze_slot *idle; /* its event is signalled by the courier's last command */
    bool is_sent;
} gpulap_ze_courier;

typedef struct execution {
    gpulap_ze_tape *tape; /* NULL if the list has no spans */
    gpulap_timing timing;
    gpulap_ze_courier *courier;
    gpulap_ze_slot *batch;
} execution;

/* Couriers */

static gpulap_ze_courier *create_courier(gpulap_ze *recorder, uint32_t ordinal)
{
    const ze_command_list_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC,
                                         .commandQueueGroupOrdinal = ordinal};
    gpulap_ze_courier *courier = calloc(1, sizeof *courier);
    gpulap_ze_slot *idle = gpulap_ze_slots_take(&recorder->slots, GPULAP_ZE_SLOT_STAMPS);
    if (!courier || !idle ||
        recorder->api.CommandListCreate(recorder->desc.context, recorder->desc.device, &desc, &courier->list) !=
            ZE_RESULT_SUCCESS) {
        gpulap_ze_slots_give_back(&recorder->slots, idle);
        free(courier);
        return NULL;
    }
    courier->idle = idle;
    return courier;
}

static gpulap_ze_courier *take_courier(gpulap_ze *recorder, gpulap_ze_queue *queue)
{
    gpulap_mutex_lock(&queue->mutex);
    gpulap_ze_courier *courier = queue->oldest_courier;
    if (courier && (!courier->is_sent || gpulap_ze_slot_is_signalled(&recorder->slots, courier->idle))) {
        queue->oldest_courier = courier->next;
    } else {
        courier = queue->courier_count < MAX_COURIERS ? create_courier(recorder, queue->ordinal) : NULL;
        queue->courier_count += courier != NULL;
    }
    gpulap_mutex_unlock(&queue->mutex);
    return courier;
}

/* The queue's mutex is held. */
static void keep_courier(gpulap_ze_queue *queue, gpulap_ze_courier *courier, bool is_sent)
{
    courier->is_sent = is_sent;
    courier->next = NULL;
    *(queue->oldest_courier ? &queue->newest_courier->next : &queue->oldest_courier) = courier;
    queue->newest_courier = courier;
}

void gpulap_ze_queue_free_couriers(gpulap_ze *recorder, gpulap_ze_queue *queue)
{
    bool is_idle = true;
    for (gpulap_ze_courier *courier = queue->oldest_courier, *next; courier; courier = next) {
        next = courier->next;
        is_idle = is_idle && (!courier->is_sent || gpulap_ze_slot_await(&recorder->slots, courier->idle));
        if (is_idle || !courier->is_sent) {
            recorder->api.CommandListDestroy(courier->list);
            gpulap_ze_slots_give_back(&recorder->slots, courier->idle);
        } else {
            gpulap_ze_batch_abandon(recorder, courier->idle);
        }
        free(courier);
    }
}

/* The first barrier waits for the program's list, and the second holds back its next execution. */
static bool load_courier(const gpulap_ze_api *api, const execution *run)
{
    ze_command_list_handle_t list = run->courier->list;
    bool is_loaded = api->EventHostReset(run->courier->idle->event) == ZE_RESULT_SUCCESS &&
                     api->CommandListReset(list) == ZE_RESULT_SUCCESS &&
                     api->CommandListAppendBarrier(list, NULL, 0, NULL) == ZE_RESULT_SUCCESS;
    uint32_t index = 0;
    for (const gpulap_ze_slot *block = run->batch; block && is_loaded; block = block->next, index++) {
        is_loaded = api->CommandListAppendMemoryCopy(list, block->words, run->tape->blocks[index]->words,
                                                     gpulap_ze_tape_block_bytes(run->tape, index), NULL, 0,
                                                     NULL) == ZE_RESULT_SUCCESS;
    }
    return is_loaded && api->CommandListAppendBarrier(list, run->batch->event, 0, NULL) == ZE_RESULT_SUCCESS &&
           api->CommandListAppendBarrier(list, run->courier->idle->event, 0, NULL) == ZE_RESULT_SUCCESS &&
           api->CommandListClose(list) == ZE_RESULT_SUCCESS;
}

/* Executions */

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

static gpulap_timing equip(gpulap_ze *recorder, gpulap_ze_queue *queue, execution *run)
{
    gpulap_ze_tape *tape = run->tape;
    gpulap_ze_tape_replay(tape);
    if (!tape->recording || tape->timing != GPULAP_TIMED) {
        return tape->recording ? tape->timing : GPULAP_UNTIMED_OUT_OF_MEMORY;
    }
    run->batch = take_batch(recorder, tape);
    run->courier = run->batch ? take_courier(recorder, queue) : NULL;
    if (!run->courier) {
        return GPULAP_UNTIMED_POOL_EXHAUSTED;
    }
    return load_courier(&recorder->api, run) ? GPULAP_TIMED : GPULAP_UNTIMED_UNSUPPORTED;
}

static execution prepare(gpulap_ze *recorder, gpulap_ze_queue *queue, ze_command_list_handle_t list)
{
    execution run = {.tape = find_tape(recorder, list), .timing = GPULAP_UNTIMED_NO_WORK};
    if (run.tape) {
        run.timing = equip(recorder, queue, &run);
    } else if (gpulap_ze_find(recorder, list, GPULAP_ZE_REGULAR_LIST) &&
               gpulap_ze_is_first_notice(recorder, GPULAP_ZE_NOTICE_BARE_LIST)) {
        gpulap_core_note(recorder->session, "list_without_stamps",
                         "a Level Zero list without timestamps was executed; if it was recorded while no session was "
                         "attached, record it again to have it timed");
    }
    return run;
}

/* The queue's mutex is held. A `submit_ns` of 0 says that the list was not executed after all. */
static void hand_over(gpulap_ze *recorder, gpulap_ze_queue *queue, const execution *run, int64_t submit_ns)
{
    bool is_sent = submit_ns && run->timing == GPULAP_TIMED;
    gpulap_ze_slot *batch = is_sent ? run->batch : NULL;
    if (run->courier) {
        keep_courier(queue, run->courier, is_sent);
    }
    if (run->batch && !is_sent) {
        gpulap_ze_batch_retire(recorder, run->batch);
    }
    if (!run->tape || !submit_ns) {
        return;
    }
    run->tape->was_executed = true;
    gpulap_queue *target = run->tape->recording ? gpulap_ze_lane_queue(recorder, &queue->object) : NULL;
    if (!target) {
        gpulap_core_lose(recorder->session, GPULAP_UNTIMED_OUT_OF_MEMORY, run->tape->span_count);
    }
    /* It may wait, since the list may hold work that gpulap has not seen. */
    const gpulap_batch_desc desc =
        GPULAP_BATCH_DESC(.parts = &(gpulap_batch_part){run->tape->recording, run->timing}, .part_count = 1,
                          .submit_ns = submit_ns, .may_wait = true, .batch = batch);
    if (!target || gpulap_queue_submit(target, &desc) != GPULAP_OK) {
        gpulap_ze_batch_abandon(recorder, batch);
    }
}

typedef struct request {
    ze_command_queue_handle_t queue;
    uint32_t list_count;
    ze_command_list_handle_t *lists;
    ze_fence_handle_t fence;
} request;

static ze_result_t execute_as_asked(const gpulap_ze *recorder, const request *asked)
{
    return recorder->api.CommandQueueExecuteCommandLists(asked->queue, asked->list_count, asked->lists, asked->fence);
}

/* `runs` has room for each list, and `lists` for each and its courier. */
static ze_result_t execute_timed(gpulap_ze *recorder, gpulap_ze_queue *queue, const request *asked, execution *runs,
                                 ze_command_list_handle_t *lists)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < asked->list_count; i++) {
        runs[i] = prepare(recorder, queue, asked->lists[i]);
        lists[count++] = asked->lists[i];
        if (runs[i].timing == GPULAP_TIMED) {
            lists[count++] = runs[i].courier->list;
        }
    }
    int64_t submit_ns = gpulap_os_now_ns();
    ze_result_t result = recorder->api.CommandQueueExecuteCommandLists(asked->queue, count, lists, asked->fence);
    bool goes_without_couriers = count > asked->list_count && gpulap_ze_was_refused(result);
    if (goes_without_couriers) {
        result = execute_as_asked(recorder, asked);
    }
    gpulap_mutex_lock(&queue->mutex);
    for (uint32_t i = 0; i < asked->list_count; i++) {
        if (goes_without_couriers && runs[i].timing == GPULAP_TIMED) {
            runs[i].timing = GPULAP_UNTIMED_UNSUPPORTED;
        }
        hand_over(recorder, queue, &runs[i], result == ZE_RESULT_SUCCESS ? submit_ns : 0);
    }
    gpulap_mutex_unlock(&queue->mutex);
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
    if (list_count <= LISTS_ON_STACK) {
        execution runs[LISTS_ON_STACK];
        ze_command_list_handle_t all_lists[2 * LISTS_ON_STACK];
        return execute_timed(recorder, known, &asked, runs, all_lists);
    }
    execution *runs = calloc(list_count, sizeof *runs);
    ze_command_list_handle_t *all_lists = calloc(list_count, 2 * sizeof(ze_command_list_handle_t));
    ze_result_t result = runs && all_lists ? execute_timed(recorder, known, &asked, runs, all_lists)
                                           : execute_untimed(recorder, &asked, GPULAP_UNTIMED_OUT_OF_MEMORY);
    free(all_lists);
    free(runs);
    return result;
}
