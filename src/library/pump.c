#include "library/pump.h"

#include "capture/array.h"
#include "core/queue.h"
#include "library/control_file.h"
#include "library/debugger.h"
#include "library/last_save.h"
#include "os/os.h"
#include "os/thread.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const int64_t pump_interval_ns = 4000000;
static const int64_t drain_interval_ns = 200000;
static const int64_t exit_drain_ns = 2000000000;
/* A slow disk holds up a call of the program's for no longer than this. The bytes are written all the same. */
static const int64_t close_write_ns = 2000000000;

enum {
    /* More than a span takes, so that a budget is looked at in time. */
    BOUND_ON_SPAN_BYTES = 128,
    ROUNDS_BETWEEN_LOOKS_FOR_KILLED = 16,
    /* While this much waits for a slow disk, only the thread pumps, so new work fills the backlog and is counted. */
    MAX_UNWRITTEN_BYTES = 4 << 20,
    EXIT_HANDLERS_AT_ONCE = 256
};

typedef struct buffer {
    uint8_t *bytes;
    uint32_t size_bytes;
    uint32_t capacity;
} buffer;

struct gpulap_pump {
    gpulap_pump_desc desc;
    gpulap_session *session;
    gpulap_thread thread;
    bool is_joined; /* under `running_lock`, while it is listed */
    gpulap_pump *next;
    atomic_bool has_ended;
    gpulap_os_shared *control_file;
    int control_file_error; /* the errno of why it has none, though it has rules and a path */
    gpulap_os_shared *record_control_file;
    gpulap_debugger_link *debugger;

    /* Whoever holds this is the pump. */
    gpulap_mutex lock;
    gpulap_condition changed;
    buffer gathered;
    uint64_t gathered_bytes; /* since the start */
    uint64_t written_bytes;
    uint64_t gathered_requests;
    int64_t stopped_ns; /* when the thread first saw the session stopped */
    uint64_t rounds;
    bool was_busy;   /* in the latest round */
    bool has_failed; /* to gather or to write */
    bool has_failed_to_write;
    bool is_exiting; /* the driver may be gone, so it is called only when the program calls it too */
};

static gpulap_mutex running_lock = GPULAP_MUTEX_INITIALIZER;
static gpulap_pump *running;
/* The program's on_error may call exit() on a pump's thread, which then must not wait for itself. */
static _Thread_local const gpulap_pump *pump_of_thread;

static bool is_in_child(const gpulap_pump *pump)
{
    return pump->desc.core.process_id != gpulap_os_process_id();
}

static bool gather(void *user, const void *bytes, size_t size_bytes)
{
    gpulap_pump *pump = user;
    buffer *gathered = &pump->gathered;
    if (pump->has_failed || !GPULAP_RESERVE(gathered->bytes, gathered->capacity, gathered->size_bytes + size_bytes)) {
        pump->has_failed = true;
        return false;
    }
    memcpy(gathered->bytes + gathered->size_bytes, bytes, size_bytes);
    gathered->size_bytes += (uint32_t)size_bytes;
    pump->gathered_bytes += size_bytes;
    return true;
}

static void forward_error(void *user, gpulap_status status, const char *message)
{
    const gpulap_core_desc *core = &((gpulap_pump *)user)->desc.core;
    core->on_error(core->user, status, message);
}

static void forward_span(void *user, const gpulap_span *span)
{
    const gpulap_core_desc *core = &((gpulap_pump *)user)->desc.core;
    core->on_span(core->user, span);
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
static void write_gathered(gpulap_pump *pump, buffer *writing)
{
    buffer emptied = *writing;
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

static void forget_killed_streams(const gpulap_pump *pump)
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

static void *run(void *argument)
{
    gpulap_pump *pump = argument;
    const gpulap_session *session = pump->session;
    buffer writing = {0};
    gpulap_last_save last_save = {0};
    pump_of_thread = pump;
    gpulap_mutex_lock(&pump->lock);
    while (!session->stream.ended || pump->gathered.size_bytes > 0) {
        if (session->ring && pump->desc.saves_when_interrupted && gpulap_last_save_step(&last_save, pump->session) &&
            pump->gathered.size_bytes > 0) {
            write_gathered(pump, &writing);
        }
        if (pump->rounds % ROUNDS_BETWEEN_LOOKS_FOR_KILLED == 0) {
            forget_killed_streams(pump);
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
            write_gathered(pump, &(buffer){0});
        }
        gpulap_mutex_unlock(&pump->lock);
    }
}

/* Whether its thread is not there to be waited for. */
static bool is_out_of_reach(gpulap_pump *pump)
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
    while (!is_out_of_reach(pump) && !gpulap_pump_has_ended(pump)) {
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

static void flush_and_wait(gpulap_pump *pump, int64_t deadline_ns)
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
    if (!is_out_of_reach(pump)) {
        if (close) {
            gpulap_debugger_link_save(pump->debugger);
        }
        gpulap_mutex_lock(&pump->lock);
        if (close) {
            close(user);
        }
        flush_and_wait(pump, gpulap_os_now_ns() + close_write_ns);
        gpulap_mutex_unlock(&pump->lock);
    }
}

gpulap_status gpulap_pump_end(gpulap_pump *pump)
{
    if (is_out_of_reach(pump)) {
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

/* The life of the process */

/* An API whose results arrive only through the program's own calls will give none during exit. */
static bool can_finish_unaided(void *session)
{
    const gpulap_queue *queue = ((gpulap_session *)session)->queues;
    while (queue && (!queue->is_busy || queue->device->attached.progress)) {
        queue = queue->next;
    }
    return queue != NULL;
}

static void drain_at_exit(void)
{
    if (gpulap_thread_is_last()) {
        return;
    }
    gpulap_mutex_lock(&running_lock);
    for (gpulap_pump *pump = running; pump; pump = pump->next) {
        if (!pump->is_exiting && pump != pump_of_thread) {
            gpulap_debugger_link_save(pump->debugger);
            gpulap_pump_drain(pump, &(gpulap_pump_wait){exit_drain_ns, NULL, can_finish_unaided, pump->session});
            gpulap_mutex_lock(&pump->lock);
            pump->is_exiting = true;
            flush_and_wait(pump, INT64_MAX);
            gpulap_mutex_unlock(&pump->lock);
        }
    }
    gpulap_mutex_unlock(&running_lock);
}

/* Each handler costs memory until the process ends, so past the first few they get ever rarer. */
void gpulap_pump_drain_at_exit(void)
{
    static _Atomic uint64_t call_count;
    static _Thread_local bool has_called;
    uint64_t count = atomic_fetch_add(&call_count, 1) + 1;
    if (count <= EXIT_HANDLERS_AT_ONCE || (count & (count - 1)) == 0 || !has_called) {
        gpulap_thread_before_exit_handlers(drain_at_exit);
    }
    has_called = true;
}

static void end_and_join(gpulap_pump *pump)
{
    if (!pump->is_joined && pump != pump_of_thread) {
        gpulap_pump_end(pump);
        gpulap_thread_join(pump->thread);
        pump->is_joined = true;
    }
}

/* After the exit handlers, which may still submit work or destroy devices, and after a module's own destructors. */
__attribute__((destructor(101))) static void end_at_exit(void)
{
    if (!gpulap_thread_is_last()) {
        gpulap_mutex_lock(&running_lock);
    } else if (!gpulap_mutex_try_lock(&running_lock)) {
        return;
    }
    for (gpulap_pump *pump = running; pump; pump = pump->next) {
        end_and_join(pump);
    }
    gpulap_mutex_unlock(&running_lock);
}

static void forget_in_child(void)
{
    gpulap_mutex_init(&running_lock);
    gpulap_last_save_forget_in_child();
    for (; running; running = running->next) {
        gpulap_core_stop(running->session);
    }
}

static void enlist(gpulap_pump *pump)
{
    static bool watches_forks;
    gpulap_mutex_lock(&running_lock);
    if (!watches_forks) {
        watches_forks = true;
        gpulap_thread_on_fork(forget_in_child);
    }
    pump->next = running;
    running = pump;
    gpulap_mutex_unlock(&running_lock);
}

static void free_pump(gpulap_pump *pump)
{
    gpulap_core_destroy(pump->session);
    gpulap_debugger_link_destroy(pump->debugger);
    gpulap_os_shared_close(pump->control_file);
    gpulap_os_shared_close(pump->record_control_file);
    gpulap_condition_destroy(&pump->changed);
    gpulap_mutex_destroy(&pump->lock);
    free(pump->gathered.bytes);
    free(pump);
}

/* Without the file, a stream keeps to the same rules by itself. */
static gpulap_window_setup share_window(gpulap_pump *pump)
{
    const gpulap_pump_desc *desc = &pump->desc;
    gpulap_window_setup setup = {
        .rules = desc->rules, .view = desc->view, .on_window = desc->on_window, .user = desc->window_user};
    if (desc->rules && desc->rules->debugger) {
        pump->debugger = gpulap_debugger_link_create(desc->rules->debugger, desc->path, setup.on_window, setup.user);
    }
    if (pump->debugger) {
        setup.on_window = gpulap_debugger_link_switch;
        setup.user = pump->debugger;
    }
    if (desc->path && gpulap_rules_have_any(desc->rules)) {
        setup.shared = gpulap_control_file_open(desc->path, desc->rules, &pump->control_file);
        /* A pipe or a device has no place beside it. */
        pump->control_file_error = setup.shared || errno == ENOTSUP ? 0 : errno;
    }
    const char *record_path = getenv("GPULAP_RECORD");
    if (record_path && !(setup.shared && gpulap_os_file_is_same(record_path, desc->path))) {
        setup.guest_of = gpulap_control_file_open(record_path, NULL, &pump->record_control_file);
    }
    return setup;
}

static bool join_streams_and_run(gpulap_pump *pump)
{
    gpulap_os_shared *files[] = {pump->control_file, pump->record_control_file};
    for (size_t i = 0; i < 2; i++) {
        if (files[i]) {
            gpulap_os_shared_claim(files[i], pump->session->stream.id);
        }
    }
    forget_killed_streams(pump);
    if (pump->control_file_error) {
        char text[256];
        snprintf(text, sizeof text,
                 "The capture's .control file could not be made (%s), so each process counted its own window, and "
                 "pause, resume and save could not reach it.",
                 strerror(pump->control_file_error));
        gpulap_core_note(pump->session, "no_control_file", text);
    }
    return gpulap_thread_start(&pump->thread, run, pump);
}

gpulap_pump *gpulap_pump_start(const gpulap_pump_desc *desc)
{
    gpulap_pump *pump = calloc(1, sizeof *pump);
    if (!pump) {
        return NULL;
    }
    pump->desc = *desc;
    pump->desc.core.process_id = gpulap_os_process_id();
    gpulap_mutex_init(&pump->lock);
    gpulap_condition_init(&pump->changed);
    /* Every stream brings a file header, which readers pass over, so no process needs to know if it is the first. */
    gpulap_core_desc core = pump->desc.core;
    core.write = gather;
    core.on_error = core.on_error ? forward_error : NULL;
    core.on_span = core.on_span ? forward_span : NULL;
    core.user = pump;
    core.stream_id = gpulap_os_unique_id();
    core.program = gpulap_os_program_name();
    core.now_ns = gpulap_whole_microseconds(gpulap_os_now_ns());
    gpulap_window_setup setup = share_window(pump);
    if (gpulap_session_create(&core, &setup, &pump->session) != GPULAP_OK || !join_streams_and_run(pump)) {
        free_pump(pump);
        return NULL;
    }
    enlist(pump);
    return pump;
}

void gpulap_pump_destroy(gpulap_pump *pump)
{
    if (is_out_of_reach(pump)) {
        return;
    }
    gpulap_mutex_lock(&running_lock);
    gpulap_pump **link = &running;
    while (*link != pump) {
        link = &(*link)->next;
    }
    *link = pump->next;
    gpulap_mutex_unlock(&running_lock);
    end_and_join(pump);
    free_pump(pump);
}
