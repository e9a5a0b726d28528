/* The start and end of a pump, and what exit and fork do to those that are running. */
#include "library/pump_state.h"

#include "core/queue.h"
#include "library/last_save.h"
#include "os/os.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const int64_t exit_drain_ns = 2000000000;

enum {
    EXIT_HANDLERS_AT_ONCE = 256
};

static gpulap_mutex running_lock = GPULAP_MUTEX_INITIALIZER;
static gpulap_pump *running;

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
        if (!pump->is_exiting && !gpulap_pump_is_this_thread(pump)) {
            gpulap_debugger_link_save(pump->debugger);
            gpulap_pump_drain(pump, &(gpulap_pump_wait){exit_drain_ns, NULL, can_finish_unaided, pump->session});
            gpulap_mutex_lock(&pump->lock);
            pump->is_exiting = true;
            gpulap_pump_flush_and_wait(pump, INT64_MAX);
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
    if (!pump->is_joined && !gpulap_pump_is_this_thread(pump)) {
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
    gpulap_pump_forget_killed_streams(pump);
    if (pump->control_file_error) {
        char text[256];
        snprintf(text, sizeof text,
                 "The capture's .control file could not be made (%s), so each process counted its own window, and "
                 "pause, resume and save could not reach it.",
                 strerror(pump->control_file_error));
        gpulap_core_note(pump->session, "no_control_file", text);
    }
    return gpulap_thread_start(&pump->thread, gpulap_pump_run, pump);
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
    core.write = gpulap_pump_gather;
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
    if (gpulap_pump_is_out_of_reach(pump)) {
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
