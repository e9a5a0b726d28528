#include "backends/cuda/events.h"
#include "backends/outlook.h"
#include "backends/webgpu/unattached.h"
#include "core/handles.h"
#include "core/text.h"

#include <gpulap/cuda.h>

#include <stdio.h>
#include <stdlib.h>

enum {
    DEFAULT_MAX_EVENTS = 65536,
    LEGACY_STREAM = 1,
    PER_THREAD_STREAM = 2
};

typedef struct stream_state {
    gpulap_mutex lock; /* CUDA lets threads share a stream, and a queue takes one submit at a time */
    gpulap_queue *queue;
} stream_state;

struct gpulap_cuda {
    gpulap_session *session;
    gpulap_device *device;
    gpulap_cuda_events events;
    gpulap_mutex streams_lock; /* for adding one */
    uint32_t stream_count;
    gpulap_handles streams;
};

static void free_stream(void *value)
{
    stream_state *state = value;
    gpulap_mutex_destroy(&state->lock);
    free(state);
}

gpulap_status gpulap_cuda_attach_call(gpulap_cuda *recorder, gpulap_session *session)
{
    if (recorder->session == session) {
        return GPULAP_OK;
    }
    if (recorder->session) {
        gpulap_device_detach(recorder->device);
        gpulap_handles_clear(&recorder->streams, free_stream);
        recorder->stream_count = 0;
        recorder->session = NULL;
    }
    if (!session) {
        return GPULAP_OK;
    }
    const gpulap_cuda_events *events = &recorder->events;
    gpulap_status status = gpulap_cuda_device_create(events->driver, session, events->device, &recorder->device);
    if (status == GPULAP_OK) {
        gpulap_device_attach(recorder->device, &GPULAP_ATTACH_DESC(.user = recorder));
        recorder->session = session;
    }
    return gpulap_tell_if_no_memory(session, status);
}

void gpulap_cuda_destroy_call(gpulap_cuda *recorder)
{
    gpulap_cuda_attach_call(recorder, NULL);
    gpulap_cuda_events_free(&recorder->events);
    gpulap_mutex_destroy(&recorder->streams_lock);
    free(recorder);
}

gpulap_status gpulap_cuda_create_call(const gpulap_cuda_desc *desc, gpulap_cuda **recorder)
{
    *recorder = NULL;
    gpulap_cuda_desc own;
    if (!gpulap_desc_copy(&own, sizeof own, desc)) {
        return GPULAP_ERROR_INVALID_ARGUMENT;
    }
    const gpulap_cuda_driver *driver = gpulap_cuda_driver_load();
    if (!driver) {
        return GPULAP_ERROR_IO;
    }
    void *context = own.context;
    if (!context) {
        driver->get_context(&context);
    }
    gpulap_cuda *created = calloc(1, sizeof *created);
    gpulap_status status = created ? gpulap_cuda_events_init(&created->events, driver, context,
                                                             own.max_events ? own.max_events : DEFAULT_MAX_EVENTS)
                                   : GPULAP_ERROR_OUT_OF_MEMORY;
    if (status != GPULAP_OK) {
        free(created);
        return gpulap_tell_if_no_memory(own.session, status);
    }
    gpulap_mutex_init(&created->streams_lock);
    status = gpulap_cuda_attach_call(created, own.session);
    if (status != GPULAP_OK) {
        gpulap_cuda_destroy_call(created);
        return status;
    }
    *recorder = created;
    return GPULAP_OK;
}

/* A new stream at the address of a destroyed one goes on in its queue. */
static uint64_t key_of(const struct CUstream_st *stream)
{
    static _Thread_local char thread_identity;
    if ((uintptr_t)stream == PER_THREAD_STREAM) {
        return (uintptr_t)&thread_identity;
    }
    return stream ? (uintptr_t)stream : LEGACY_STREAM;
}

static stream_state *add_stream(gpulap_cuda *recorder, uint64_t key)
{
    char name[32] = "default stream";
    if (key != LEGACY_STREAM) {
        snprintf(name, sizeof name, "stream #%u", ++recorder->stream_count);
    }
    gpulap_queue_desc desc = {
        .size = sizeof desc,
        .name = name,
        .period_ns = 1,
        .valid_bits = 64,
        .poll = gpulap_cuda_events_poll,
        .release = gpulap_cuda_events_release,
        .calibrate = gpulap_cuda_events_calibrate,
        .user = &recorder->events,
    };
    stream_state *state = malloc(sizeof *state);
    if (!state) {
        return NULL;
    }
    gpulap_mutex_init(&state->lock);
    if (gpulap_queue_create(recorder->device, &desc, &state->queue) != GPULAP_OK ||
        !gpulap_handles_add(&recorder->streams, key, state)) {
        free_stream(state);
        return NULL;
    }
    return state;
}

/* NULL if the span is not to be recorded, or has been counted as lost. */
static stream_state *lock_stream(gpulap_cuda *recorder, const struct CUstream_st *stream)
{
    if (!gpulap_is_attached(recorder) || !gpulap_core_is_recording(recorder->session)) {
        return NULL;
    }
    uint64_t key = key_of(stream);
    stream_state *state = gpulap_handles_find(&recorder->streams, key);
    if (!state) {
        gpulap_mutex_lock(&recorder->streams_lock);
        state = gpulap_handles_find(&recorder->streams, key);
        state = state ? state : add_stream(recorder, key);
        gpulap_mutex_unlock(&recorder->streams_lock);
    }
    if (state) {
        gpulap_mutex_lock(&state->lock);
    } else {
        gpulap_core_lose(recorder->session, GPULAP_UNTIMED_OUT_OF_MEMORY, 1);
    }
    return state;
}

static gpulap_command_desc stamp_stream(gpulap_cuda *recorder, struct CUstream_st *stream, bool is_wanted,
                                        gpulap_batch_result *untimed)
{
    gpulap_command_desc command = {.size = sizeof command, .submit_ns = gpulap_host_now_ns(), .may_wait = true};
    gpulap_cuda_stamp *stamp = NULL;
    *untimed = (gpulap_batch_result){.timing = is_wanted ? gpulap_cuda_events_record(&recorder->events, stream, &stamp)
                                                         : GPULAP_UNTIMED_OUTSIDE_WINDOW};
    command.batch = stamp;
    command.result = stamp ? NULL : untimed;
    return command;
}

/* Being stopped is no fault of the caller's. An event may be recorded anew before it has been reached. */
static gpulap_status settle(gpulap_cuda *recorder, const gpulap_command_desc *command, gpulap_status status)
{
    if (status != GPULAP_OK && command->batch) {
        gpulap_cuda_events_release(&recorder->events, command->batch);
    }
    return status == GPULAP_ERROR_STOPPED ? GPULAP_OK : status;
}

gpulap_scope gpulap_cuda_begin_call(gpulap_cuda *recorder, struct CUstream_st *stream, const gpulap_scope_desc *desc)
{
    gpulap_scope scope = gpulap_no_scope();
    stream_state *state = lock_stream(recorder, stream);
    if (state) {
        const gpulap_site *site = gpulap_site_of_scope(recorder->session, desc, GPULAP_KIND_SCOPE, "cuda");
        gpulap_batch_result untimed;
        bool is_wanted = gpulap_is_window_near(recorder->session);
        gpulap_command_desc command = stamp_stream(recorder, stream, is_wanted, &untimed);
        settle(recorder, &command, gpulap_queue_begin_scope(state->queue, site, desc, &command, &scope));
        scope.backend = scope.id && is_wanted;
        gpulap_mutex_unlock(&state->lock);
    }
    return scope;
}

gpulap_status gpulap_cuda_end_call(gpulap_cuda *recorder, struct CUstream_st *stream, gpulap_scope scope)
{
    if (!gpulap_is_attached(recorder)) {
        return GPULAP_OK;
    }
    stream_state *state = gpulap_handles_find(&recorder->streams, key_of(stream));
    if (!state) {
        return gpulap_core_stale_scope(recorder->session, scope);
    }
    gpulap_status status = GPULAP_OK;
    gpulap_mutex_lock(&state->lock);
    if (gpulap_queue_unwind(state->queue, scope, &status)) {
        gpulap_batch_result untimed;
        gpulap_command_desc command = stamp_stream(recorder, stream, scope.backend, &untimed);
        gpulap_status ended = settle(recorder, &command, gpulap_queue_end_scope(state->queue, &command));
        status = status == GPULAP_OK ? ended : status;
    }
    gpulap_mutex_unlock(&state->lock);
    return status;
}

gpulap_status gpulap_cuda_tag_call(gpulap_cuda *recorder, struct CUstream_st *stream, const gpulap_scope_desc *desc)
{
    stream_state *state = lock_stream(recorder, stream);
    if (!state) {
        return GPULAP_OK;
    }
    const gpulap_site *site = gpulap_site_of_scope(recorder->session, desc, GPULAP_KIND_TAG, "cuda");
    gpulap_batch_result untimed;
    gpulap_command_desc command = stamp_stream(recorder, stream, gpulap_is_window_near(recorder->session), &untimed);
    gpulap_status status = settle(recorder, &command, gpulap_queue_tag(state->queue, site, &command));
    gpulap_mutex_unlock(&state->lock);
    return status;
}
