/* What the parts of the WebGPU back end share. It is compiled into the user's program, against their webgpu.h. */
#ifndef GPULAP_WEBGPU_RECORDER_H
#define GPULAP_WEBGPU_RECORDER_H

#include "identity.h"
#include "table.h"

#include <gpulap/backend.h>
#include <gpulap/webgpu.h>

#ifndef GPULAP_WGPU_STANDARD
#if __has_include(<webgpu/wgpu.h>)
#include <webgpu/wgpu.h>
#define GPULAP_WGPU_NATIVE
#elif __has_include(<wgpu.h>) && !__has_include(<webgpu/webgpu.h>)
#include <wgpu.h>
#define GPULAP_WGPU_NATIVE
#endif
#endif

#define GPULAP_WGPU_LABEL(text) ((WGPUStringView){text, WGPU_STRLEN})

enum {
    GPULAP_WGPU_MAX_ORPHANS = 1024
};

typedef struct gpulap_wgpu_encoder gpulap_wgpu_encoder;
typedef struct gpulap_wgpu_flight gpulap_wgpu_flight;

/* A scope whose encoder the recorder has let go of, but whose end must still pop its debug group. */
typedef struct gpulap_wgpu_orphan {
    uint64_t scope_id;
    const void *on;
    bool has_group;
} gpulap_wgpu_orphan;

typedef struct gpulap_wgpu_recordings {
    gpulap_recording **items;
    size_t count;
    size_t capacity;
} gpulap_wgpu_recordings;

struct gpulap_wgpu {
    gpulap_session *session; /* first, for gpulap_is_attached */
    gpulap_wgpu_desc desc;
    WGPUQueue queue;
    bool stamps_passes;
    bool stamps_encoders;
    bool stamps_in_passes;
    bool needs_barrier_after_stamp;

    /* Of the session */
    gpulap_device *device;
    gpulap_queue *timeline;
    uint32_t attach_count;
    WGPUBuffer witnesses; /* two words to copy from, then one to clear */
    atomic_bool has_noted_foreign_pass;
    atomic_bool has_noted_foreign_pipeline;

    /* Taken around a submit's bookkeeping and after misuse, and never held across a WebGPU call. */
    atomic_bool is_locked;
    gpulap_wgpu_flight *oldest_flight;
    gpulap_wgpu_flight *newest_flight;
    size_t flight_count;
    gpulap_wgpu_flight *planned;   /* in order; the core is yet to get these, and they are not among the others */
    gpulap_wgpu_recordings missed; /* whose slots may yet be written; the next flight takes them along */
    gpulap_wgpu_orphan orphans[GPULAP_WGPU_MAX_ORPHANS];
    size_t orphan_count;

    /* Every encoder state that was ever made, in use or not */
    _Atomic(gpulap_wgpu_encoder *) encoders;
    _Atomic(gpulap_wgpu_encoder *) next_spare; /* where the search for one starts */
    atomic_int spare_count;

    gpulap_wgpu_table targets; /* encoders, passes and command buffers */
    gpulap_wgpu_table objects; /* shader modules and pipelines */
};

static inline void gpulap_wgpu_lock(gpulap_wgpu *recorder)
{
    while (atomic_exchange_explicit(&recorder->is_locked, true, memory_order_acquire)) {
    }
}

static inline void gpulap_wgpu_unlock(gpulap_wgpu *recorder)
{
    atomic_store_explicit(&recorder->is_locked, false, memory_order_release);
}

/* Copies as much as fits, and returns `text`. */
const char *gpulap_wgpu_text(WGPUStringView view, char *text, size_t capacity_bytes);
/* Returns an array of at least `count` items, or NULL without memory, which leaves the old one as it was. */
void *gpulap_wgpu_reserve(void *items, size_t *capacity, size_t count, size_t item_bytes);

/* Around creating our own objects, so that a lack of GPU memory is not reported to the program. */
void gpulap_wgpu_begin_creating(const gpulap_wgpu *recorder);
bool gpulap_wgpu_end_creating(const gpulap_wgpu *recorder);

/* pipelines.c */

/* `pipeline` may be NULL, or unknown. */
const gpulap_site *gpulap_wgpu_pipeline_site(gpulap_wgpu *recorder, const void *pipeline, gpulap_kind kind);
void gpulap_wgpu_free_objects(gpulap_wgpu *recorder);

/* readback.c */

/* Makes WebGPU put a barrier here. */
void gpulap_wgpu_force_barrier(const gpulap_wgpu *recorder, WGPUCommandEncoder encoder);

/* flights.c */

gpulap_status gpulap_wgpu_open_queue(gpulap_wgpu *recorder, double period_ns);
void gpulap_wgpu_close_queue(gpulap_wgpu *recorder);
/* Takes in the results that are ready, without blocking. */
void gpulap_wgpu_progress(gpulap_wgpu *recorder);
/* Takes over the recording, and releases it once a later batch is done. */
void gpulap_wgpu_keep_missed(gpulap_wgpu *recorder, gpulap_recording *recording);
void gpulap_wgpu_release_missed(gpulap_wgpu *recorder);

#endif
