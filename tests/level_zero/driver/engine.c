/* The device. Each command gets the start and end that it would have on an ideal machine, and takes effect on a thread
 * of the driver's once the host clock has passed that end. */
#include "driver.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static engine *busy_engines;
static pthread_t thread;
static bool is_stopping;

static int64_t later(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static int64_t end_of(const command *started)
{
    return started->start_ns + started->duration_ns;
}

void chain_add(command_chain *chain, command *added)
{
    added->next = NULL;
    *(chain->first ? &chain->last->next : &chain->first) = added;
    chain->last = added;
}

static void use(void *handle, object_type type, int change)
{
    if (handle && is_live(handle, type)) {
        ((object *)handle)->uses += (uint64_t)change;
    }
}

static void use_all(const command *user, int change)
{
    use(user->list, LIST, change);
    use(user->signal, user->list ? EVENT : FENCE, change);
    use(user->target ? require_memory(user->target, user->size_bytes) : NULL, MEMORY, change);
    use(user->source ? require_memory(user->source, user->size_bytes) : NULL, MEMORY, change);
    for (uint32_t i = 0; i < user->event_count; i++) {
        use(user->events[i], EVENT, change);
    }
}

void engine_submit(engine *target, const command *model, int64_t submit_ns)
{
    size_t size_bytes = sizeof *model + model->event_count * sizeof(event *);
    command *copy = malloc(size_bytes);
    if (!copy) {
        abort();
    }
    memcpy(copy, model, size_bytes);
    copy->submit_ns = submit_ns;
    use_all(copy, 1);
    chain_add(&target->waiting, copy);
    if (!target->is_busy) {
        target->is_busy = true;
        target->next = busy_engines;
        busy_engines = target;
        wake_all();
    } else if (target->waiting.first == copy) {
        wake_all();
    }
}

static void write_memory(const command *done)
{
    if (done->type == STAMP) {
        *(uint64_t *)done->target = ticks_at(end_of(done), settings()->global_bits);
    } else if (done->source) {
        memcpy(done->target, done->source, done->size_bytes);
    }
    for (uint32_t i = done->wait_count; done->type == QUERY && i < done->event_count; i++) {
        require(done->events[i]->is_signalled, "an event must be signalled before its timestamps are queried");
        ((ze_kernel_timestamp_result_t *)done->target)[i - done->wait_count] = timestamps_of(done->events[i]);
    }
}

static void finish(command *done)
{
    if (done->target && require_memory(done->target, done->size_bytes) &&
        (!done->source || require_memory(done->source, done->size_bytes))) {
        write_memory(done);
    }
    if (done->type == RESET) {
        done->events[0]->is_signalled = false;
    }
    if (done->signal) {
        require(!done->signal->is_signalled, "an event must be reset before it is signalled again");
        done->signal->is_signalled = true;
        done->signal->start_ns = done->start_ns;
        done->signal->end_ns = end_of(done);
    }
    use_all(done, -1);
    free(done);
}

static bool try_to_start(engine *runner)
{
    command *next = runner->waiting.first;
    bool follows_all = next && (next->type == BARRIER ? next->wait_count == 0 : next->list->is_in_order);
    if (!next || (follows_all && runner->running)) {
        return false;
    }
    int64_t start_ns = later(later(runner->cursor_ns, next->submit_ns), follows_all ? runner->last_end_ns : 0);
    for (uint32_t i = 0; i < next->wait_count; i++) {
        if (!next->events[i]->is_signalled) {
            return false;
        }
        start_ns = later(start_ns, next->events[i]->end_ns);
    }
    runner->waiting.first = next->next;
    runner->cursor_ns = next->start_ns = start_ns;
    runner->last_end_ns = later(runner->last_end_ns, end_of(next));
    command **place = &runner->running;
    while (*place && end_of(*place) <= end_of(next)) {
        place = &(*place)->next;
    }
    next->next = *place;
    *place = next;
    return true;
}

/* Returns whether anything happened. */
static bool advance(engine *runner, int64_t *wake_ns)
{
    bool has_moved = false;
    while (runner->running || runner->waiting.first) {
        command *first = runner->running;
        /* Starting comes first, so that a command which is not held back overtakes those before it. */
        if (try_to_start(runner)) {
            has_moved = true;
        } else if (first && end_of(first) <= now_ns()) {
            runner->running = first->next;
            finish(first);
            has_moved = true;
        } else {
            *wake_ns = first && end_of(first) < *wake_ns ? end_of(first) : *wake_ns;
            return has_moved;
        }
    }
    runner->is_busy = false;
    return has_moved;
}

static void *run(void *unused)
{
    lock();
    while (!is_stopping) {
        int64_t wake_ns = INT64_MAX;
        bool has_moved = false;
        for (engine **place = &busy_engines; *place;) {
            engine *runner = *place;
            has_moved |= advance(runner, &wake_ns);
            if (runner->is_busy) {
                place = &runner->next;
            } else {
                *place = runner->next;
            }
        }
        if (has_moved) {
            wake_all();
        } else {
            sleep_until(wake_ns);
        }
    }
    leave(ZE_RESULT_SUCCESS);
    return unused;
}

void engines_start(void)
{
    is_stopping = false;
    if (pthread_create(&thread, NULL, run, NULL) != 0) {
        abort();
    }
}

void engines_stop(void)
{
    is_stopping = true;
    wake_all();
    leave(ZE_RESULT_SUCCESS);
    pthread_join(thread, NULL);
    lock();
}
