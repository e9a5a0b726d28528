/* The life of a session that the program owns. */
#include "core/parents.h"
#include "core/text.h"
#include "library/library.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    DEFAULT_DRAIN_MS = 10000
};

bool gpulap_library_is_inherited(const gpulap_library *library)
{
    /* A fork stops the child's copy, so a session that records is spared the system call. */
    return !gpulap_core_is_recording(library->session) && library->process_id != gpulap_os_process_id();
}

gpulap_library *gpulap_library_of(const gpulap_session *session)
{
    return session && session->library && !gpulap_library_is_inherited(session->library) ? session->library : NULL;
}

/* In turn rather than at random, so that no two sessions that a program has at once can take each other's handles. */
static uint32_t next_tag(void)
{
    static atomic_uint session_count;
    return UINT16_MAX - atomic_fetch_add(&session_count, 1) % UINT16_MAX;
}

static bool write_capture(void *user, const void *bytes, size_t size_bytes)
{
    gpulap_library *library = user;
    if (gpulap_outputs_write(&library->outputs, bytes, size_bytes)) {
        return true;
    }
    gpulap_library_report(library, GPULAP_ERROR_IO, "recording stopped: cannot write %s: %s",
                          library->outputs.path ? library->outputs.path : "to memory", strerror(errno));
    return false;
}

static void report_no_memory(void *library)
{
    gpulap_library_on_error(library, GPULAP_ERROR_OUT_OF_MEMORY, "recording stopped: out of memory");
}

static void close_outputs(void *library)
{
    gpulap_outputs_close(&((gpulap_library *)library)->outputs);
}

void gpulap_library_release(gpulap_library *library)
{
    if (atomic_fetch_sub(&library->references, 1) != 1) {
        return;
    }
    if (library->pump) {
        gpulap_pump_destroy(library->pump);
    }
    if (library->feed.collector) {
        gpulap_frame_collector_destroy(library->feed.collector);
    }
    gpulap_outputs_free(&library->outputs);
    gpulap_mutex_destroy(&library->devices_lock);
    gpulap_mutex_destroy(&library->live_lock);
    free(library);
}

static gpulap_status start(gpulap_library *library, const gpulap_rules *rules, bool is_users_choice)
{
    const gpulap_session_desc *desc = &library->desc;
    if (!gpulap_outputs_open(&library->outputs, desc->path, desc->to_memory)) {
        return gpulap_library_report(library, GPULAP_ERROR_IO, "cannot record to '%s': %s", desc->path,
                                     strerror(errno));
    }
    library->feed.collector = desc->live ? gpulap_frame_collector_create(&(gpulap_frame_collector_desc){0}) : NULL;
    gpulap_window_desc window;
    gpulap_desc_copy(&window, sizeof window, desc->window);
    gpulap_pump_desc pump = {
        .core = GPULAP_CORE_DESC(.write = write_capture, .user = library, .producer = "library",
                                 .frame_limit = desc->frame_limit, .frame_mark = desc->frame_mark,
                                 .on_error = gpulap_library_on_error, .on_span = desc->live ? gpulap_live_add : NULL),
        .budget_bytes = desc->budget_bytes,
        .drain_ns = gpulap_library_drain_ns(library),
        .after_pump = desc->live ? gpulap_live_publish : NULL,
        .on_no_memory = report_no_memory,
        .after_end = close_outputs,
        .saves_when_interrupted = is_users_choice,
        .rules = rules,
        .path = desc->path,
        .view = GPULAP_WINDOW_OF_LIBRARY,
        .on_window = window.on_window,
        .window_user = window.user,
    };
    if (is_users_choice && rules->ring_ns) {
        gpulap_thread_keep_code_loaded();
    }
    library->pump = !desc->live || library->feed.collector ? gpulap_pump_start(&pump) : NULL;
    if (!library->pump) {
        return gpulap_library_report(library, GPULAP_ERROR_OUT_OF_MEMORY,
                                     "cannot start a session: no memory or thread");
    }
    library->session = gpulap_pump_session(library->pump);
    library->session->library = library;
    library->session->tag = next_tag();
    return GPULAP_OK;
}

gpulap_status gpulap_library_start(const gpulap_session_desc *desc, const gpulap_rules *rules, gpulap_session **session)
{
    *session = NULL;
    gpulap_library *library = calloc(1, sizeof *library);
    if (!library) {
        gpulap_library unstarted = {0};
        gpulap_desc_copy(&unstarted.desc, sizeof unstarted.desc, desc);
        return gpulap_library_report(&unstarted, GPULAP_ERROR_OUT_OF_MEMORY, "cannot start a session: no memory");
    }
    library->references = 1;
    library->process_id = gpulap_os_process_id();
    gpulap_mutex_init(&library->devices_lock);
    gpulap_mutex_init(&library->live_lock);
    gpulap_status status = GPULAP_ERROR_INVALID_ARGUMENT;
    gpulap_rules own_rules;
    char problem[GPULAP_RULE_PROBLEM_BYTES];
    if (!gpulap_desc_copy(&library->desc, sizeof library->desc, desc)) {
        gpulap_library_report(library, status, "a session's descriptor has no size; make it with GPULAP_SESSION_DESC");
    } else if (!library->desc.path && !library->desc.to_memory && !library->desc.live) {
        gpulap_library_report(library, status, "a session needs a path, to_memory or live");
    } else if (!rules && !gpulap_rules_from_desc(&own_rules, library->desc.window, problem)) {
        gpulap_library_report(library, status, "%s", problem);
    } else {
        status = start(library, rules ? rules : &own_rules, rules != NULL);
    }
    if (status == GPULAP_OK) {
        *session = library->session;
    } else {
        gpulap_library_release(library);
    }
    return status;
}

gpulap_status gpulap_session_start_call(const gpulap_session_desc *desc, gpulap_session **session)
{
    return gpulap_library_start(desc, NULL, session);
}

int64_t gpulap_library_drain_ns(const gpulap_library *library)
{
    return (int64_t)(library->desc.drain_ms ? library->desc.drain_ms : DEFAULT_DRAIN_MS) * 1000 * 1000;
}

gpulap_status gpulap_session_stop_call(gpulap_session *session)
{
    gpulap_library *library = gpulap_library_of(session);
    if (!library) {
        return session && !session->library ? GPULAP_ERROR_INVALID_ARGUMENT : GPULAP_OK;
    }
    if (gpulap_core_is_recording(session)) {
        gpulap_devices_end_frame(library);
        gpulap_devices_stop(library);
        gpulap_parents_end_unclosed(session, UINT64_MAX);
        gpulap_cpu_end_unclosed(library);
        gpulap_core_stop(session);
    }
    gpulap_pump_drain(library->pump,
                      &(gpulap_pump_wait){gpulap_library_drain_ns(library), gpulap_devices_progress, NULL, library});
    return gpulap_pump_end(library->pump);
}

void gpulap_session_destroy_call(gpulap_session *session)
{
    if (gpulap_library_of(session)) {
        gpulap_session_stop_call(session);
        gpulap_library_release(session->library);
    }
}

void gpulap_session_pause_call(gpulap_session *session, bool is_paused)
{
    if (gpulap_session_is_recording_call(session)) {
        gpulap_core_pause(session, is_paused, gpulap_os_now_ns());
    }
}

void gpulap_session_save_call(gpulap_session *session)
{
    if (gpulap_session_is_recording_call(session)) {
        gpulap_core_save(session);
    }
}

bool gpulap_session_is_recording_call(const gpulap_session *session)
{
    return session && gpulap_core_is_recording(session);
}

bool gpulap_session_has_ended_call(const gpulap_session *session)
{
    gpulap_library *library = gpulap_library_of(session);
    if (!library || gpulap_pump_has_ended(library->pump)) {
        return true;
    }
    /* A program that waits here after a limit may make no other call that brings WebGPU's results in. */
    if (!gpulap_core_is_recording(session)) {
        gpulap_devices_progress(library);
    }
    return false;
}

const void *gpulap_session_bytes_call(gpulap_session *session, size_t *size_bytes)
{
    bool is_whole = gpulap_library_of(session) && gpulap_pump_has_ended(session->library->pump);
    *size_bytes = is_whole ? session->library->outputs.size_bytes : 0;
    return is_whole ? session->library->outputs.bytes : NULL;
}
