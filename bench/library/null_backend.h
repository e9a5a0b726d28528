/* A back end for an API whose calls cost nothing, so that all that is timed is gpulap's. */
#ifndef GPULAP_BENCH_LIBRARY_NULL_BACKEND_H
#define GPULAP_BENCH_LIBRARY_NULL_BACKEND_H

#include <gpulap/backend.h>

#include <stdatomic.h>

#define NULL_MAX_SLOTS 8192 /* in a batch */

/* One thread's queue, and the commands that it is recording. */
typedef struct null_encoder {
    gpulap_session *session;
    gpulap_device *device;
    gpulap_queue *queue;
    gpulap_recording *recording;
    atomic_uint batches_in_flight;
    uint64_t last_ticks;
    uint64_t ticks[NULL_MAX_SLOTS];
} null_encoder;

/* Attached; detach it when done. */
gpulap_device *null_device_create(gpulap_session *session);
void null_encoder_init(null_encoder *encoder, gpulap_session *session, gpulap_device *device);
void null_start_commands(null_encoder *encoder);
void null_submit(null_encoder *encoder);
/* Until no more than this many batches are in flight. */
void null_wait(const null_encoder *encoder, uint32_t batch_count);

/* The same shape as the scopes of the real back ends. */
gpulap_scope null_begin_call(null_encoder *encoder, const gpulap_scope_desc *desc);
gpulap_status null_end_call(null_encoder *encoder, gpulap_scope scope);
#define null_begin(encoder, name)                                                                                      \
    GPULAP_IF(gpulap_is_attached(encoder), null_begin_call(encoder, GPULAP_NAMED(name)), gpulap_no_scope())

static inline gpulap_status null_end(null_encoder *encoder, gpulap_scope scope)
{
    return scope.id ? null_end_call(encoder, scope) : GPULAP_OK;
}

#endif
