/* A pump's rounds, and those who wait for them. */
#include "library/pump_state.h"

#include "capture/array.h"
#include "library/last_save.h"
#include "os/os.h"

#include <stdlib.h>
#include <string.h>

static const int64_t pump_interval_ns = 4000000;
static const int64_t drain_interval_ns = 200000;
/* A slow disk holds up a call of the program's for no longer than this. The bytes are written all the same. */
static const int64_t close_write_ns = 2000000000;

enum {
    /* More than a span takes, so that a budget is looked at in time. */
    BOUND_ON_SPAN_BYTES = 128,
    ROUNDS_BETWEEN_LOOKS_FOR_KILLED = 16,
    /* While this much waits for a slow disk, only the thread pumps, so new work fills the backlog and is counted. */
    MAX_UNWRITTEN_BYTES = 4 << 20
};

static _Thread_local const gpulap_pump *pump_of_thread;

bool gpulap_pump_is_this_thread(const gpulap_pump *pump)
{
    return pump == pump_of_thread;
}

static bool is_in_child(const gpulap_pump *pump)
{
    return pump->desc.core.process_id != gpulap_os_process_id();
}

bool gpulap_pump_gather(void *user, const void *bytes, size_t size_bytes)
{
    gpulap_pump *pump = user;
    gpulap_pump_buffer *gathered = &pump->gathered;
    if (pump->has_failed || !GPULAP_RESERVE(gathered->bytes, gathered->capacity, gathered->size_bytes + size_bytes)) {
        pump->has_failed = true;
        return false;
    }
    memcpy(gathered->bytes + gathered->size_bytes, bytes, size_bytes);
    gathered->size_bytes += (uint32_t)size_bytes;
    pump->gathered_bytes += size_bytes;
    return true;
}

static void keep_to_budget(gpulap_pump *pump)
{
    uint64_t requests = pump->session->stream.requested + pump->session->stream.frames;
    if (pump->gathered_bytes + (requests - pump->gathered_requests) * BOUND_ON_SPAN_BYTES >= pump->desc.budget_bytes) {
        gpulap_core_flush(pump->session, gpulap_os_now_ns());
        pump->gathered_requests = requests;
    }
    if (pump->gathered_bytes >= pump->desc.budget_bytes) {
        gpulap_core_stop(pump->session);
    }
}

static void tell_owner(const gpulap_pump *pump)
{
    if (pump->desc.after_pump) {
        pump->desc.after_pump(pump->desc.core.user, pump->session);
    }
}

static bool pump_once(gpulap_pump *pump)
{
    bool is_busy = gpulap_core_pump(pump->session, gpulap_os_now_ns());
    if (pump->desc.budget_bytes && gpulap_core_is_recording(pump->session)) {
        keep_to_budget(pump);
    }
    tell_owner(pump);
    pump->rounds++;
    pump->was_busy = is_busy;
    gpulap_condition_wake_all(&pump->changed);
    return is_busy;
}

static void end_stream(gpulap_pump *pump)
{
    if (!pump->session->stream.ended) {
        gpulap_core_end(pump->session, gpulap_os_now_ns());
        tell_owner(pump);
    }
}

/* Lets go of the lock meanwhile. */
static void write_gathered(gpulap_pump *pump, gpulap_pump_buffer *writing)
{
    gpulap_pump_buffer emptied = *writing;
    *writing = pump->gathered;
    pump->gathered = emptied;
    bool has_failed = pump->has_failed_to_write;
    gpulap_mutex_unlock(&pump->lock);
    has_failed = has_failed || !pump->desc.core.write(pump->desc.core.user, writing->bytes, writing->size_bytes);
    gpulap_mutex_lock(&pump->lock);
    if (has_failed) {
        pump->has_failed = true;
        pump->has_failed_to_write = true;
        gpulap_core_stop(pump->session);
    }
    pump->written_bytes += writing->size_bytes;
    writing->size_bytes = 0;
    gpulap_condition_wake_all(&pump->changed);
}

static bool is_overdue(gpulap_pump *pump)
{
    int64_t now_ns = gpulap_os_now_ns();
    pump->stopped_ns = pump->stopped_ns ? pump->stopped_ns : now_ns;
    return pump->desc.drain_ns && now_ns - pump->stopped_ns >= pump->desc.drain_ns;
}

void gpulap_pump_forget_killed_streams(const gpulap_pump *pump)
{
    gpulap_control_file_forget_killed(pump->control_file, pump->session->stream.id);
    gpulap_control_file_forget_killed(pump->record_control_file, pump->session->stream.id);
}

/* The core takes any refusal of its bytes for a failed write. */
static gpulap_status outcome(const gpulap_pump *pump)
{
    if (pump->has_failed_to_write) {
        return GPULAP_ERROR_IO;
    }
    return pump->has_failed || pump->session->write_status != GPULAP_OK ? GPULAP_ERROR_OUT_OF_MEMORY : GPULAP_OK;
}

void *gpulap_pump_run(void *argument)
{
    gpulap_pump *pump = argument;
    const gpulap_session *session = pump->session;
    gpulap_pump_buffer writing = {0};
    gpulap_last_save last_save = {0};
    pump_of_thread = pump;
    gpulap_mutex_lock(&pump->lock);
    while (!session->stream.ended || pump->gathered.size_bytes > 0) {
        if (session->ring && pump->desc.saves_when_interrupted && gpulap_last_save_step(&last_save, pump->session) &&
            pump->gathered.size_bytes > 0) {
            write_gathered(pump, &writing);
        }
        if (pump->rounds % ROUNDS_BETWEEN_LOOKS_FOR_KILLED == 0) {
            gpulap_pump_forget_killed_streams(pump);
        }
        bool takes_no_more = !gpulap_core_is_recording(session) && atomic_load(&session->admitted) == 0;
        bool is_idle = !pump->is_exiting && !pump_once(pump);
        if (takes_no_more && !pump->is_exiting && (is_idle || is_overdue(pump))) {
            end_stream(pump);
        }
        if (pump->gathered.size_bytes > 0) {
            write_gathered(pump, &writing);
        } else if (!session->stream.ended) {
            gpulap_condition_wait(&pump->changed, &pump->lock, pump_interval_ns);
        }
    }
    gpulap_status status = outcome(pump);
    gpulap_mutex_unlock(&pump->lock);
    free(writing.bytes);
    gpulap_last_save_end(&last_save);
    if (status == GPULAP_ERROR_OUT_OF_MEMORY && pump->desc.on_no_memory) {
        pump->desc.on_no_memory(pump->desc.core.user);
    }
    gpulap_os_shared_leave(pump->control_file);
    gpulap_os_shared_leave(pump->record_control_file);
    if (pump->desc.after_end) {
        pump->desc.after_end(pump->desc.core.user);
    }
    gpulap_mutex_lock(&pump->lock);
    atomic_store(&pump->has_ended, true);
    gpulap_condition_wake_all(&pump->changed);
    gpulap_mutex_unlock(&pump->lock);
    return NULL;
}

/* In the place of the pump's thread, which has been killed. If that was in mid-round or mid-write, the stream stays cut
 * short. */
static void end_alone(gpulap_pump *pump)
{
    if (!atomic_exchange(&pump->has_ended, true) && gpulap_mutex_try_lock(&pump->lock)) {
        if (pump->written_bytes + pump->gathered.size_bytes == pump->gathered_bytes) {
            end_stream(pump);
            write_gathered(pump, &(gpulap_pump_buffer){0});
        }
        gpulap_mutex_unlock(&pump->lock);
    }
}

bool gpulap_pump_is_out_of_reach(gpulap_pump *pump)
{
    if (gpulap_thread_is_last()) {
        end_alone(pump);
        return true;
    }
    return is_in_child(pump);
}

/* A round may read the device's clock, which is not done on the program's threads while there is another. */
static bool await_round(gpulap_pump *pump, int64_t deadline_ns)
{
    if (pump->is_exiting) {
        return pump_once(pump);
    }
    gpulap_condition_wake_all(&pump->changed);
    for (uint64_t rounds = pump->rounds; pump->rounds == rounds;) {
        if (pump->session->stream.ended || pump->is_exiting || gpulap_os_now_ns() >= deadline_ns) {
            return pump->gathered.size_bytes >= MAX_UNWRITTEN_BYTES || pump_once(pump);
        }
        gpulap_condition_wait(&pump->changed, &pump->lock, pump_interval_ns);
    }
    return pump->was_busy;
}

void gpulap_pump_drain(gpulap_pump *pump, const gpulap_pump_wait *wait)
{
    int64_t deadline_ns = gpulap_os_now_ns() + wait->limit_ns;
    while (!gpulap_pump_is_out_of_reach(pump) && !gpulap_pump_has_ended(pump)) {
        if (wait->progress) {
            wait->progress(wait->user);
        }
        gpulap_mutex_lock(&pump->lock);
        bool is_busy = await_round(pump, deadline_ns) && (!wait->is_busy || wait->is_busy(wait->user));
        gpulap_mutex_unlock(&pump->lock);
        if (!is_busy || gpulap_os_now_ns() >= deadline_ns) {
            return;
        }
        gpulap_os_sleep_ns(drain_interval_ns);
    }
}

void gpulap_pump_flush_and_wait(gpulap_pump *pump, int64_t deadline_ns)
{
    gpulap_core_flush(pump->session, gpulap_os_now_ns());
    gpulap_condition_wake_all(&pump->changed);
    for (uint64_t due_bytes = pump->gathered_bytes;
         pump->written_bytes < due_bytes && !pump->has_ended && gpulap_os_now_ns() < deadline_ns;) {
        gpulap_condition_wait(&pump->changed, &pump->lock, pump_interval_ns);
    }
}

void gpulap_pump_close(gpulap_pump *pump, void (*close)(void *user), void *user)
{
    if (!gpulap_pump_is_out_of_reach(pump)) {
        if (close) {
            gpulap_debugger_link_save(pump->debugger);
        }
        gpulap_mutex_lock(&pump->lock);
        if (close) {
            close(user);
        }
        gpulap_pump_flush_and_wait(pump, gpulap_os_now_ns() + close_write_ns);
        gpulap_mutex_unlock(&pump->lock);
    }
}

gpulap_status gpulap_pump_end(gpulap_pump *pump)
{
    if (gpulap_pump_is_out_of_reach(pump)) {
        return GPULAP_OK;
    }
    gpulap_mutex_lock(&pump->lock);
    end_stream(pump);
    gpulap_condition_wake_all(&pump->changed);
    while (!gpulap_pump_has_ended(pump)) {
        gpulap_condition_wait(&pump->changed, &pump->lock, pump_interval_ns);
    }
    gpulap_status status = outcome(pump);
    gpulap_mutex_unlock(&pump->lock);
    return status;
}

bool gpulap_pump_has_ended(const gpulap_pump *pump)
{
    return atomic_load(&pump->has_ended);
}

gpulap_session *gpulap_pump_session(const gpulap_pump *pump)
{
    return pump->session;
}
