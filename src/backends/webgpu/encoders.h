/* What the recorder keeps about a command encoder, from its first scope to its submit.
 *
 * The program may drop an encoder without a word, so gpulap_frame must be able to take one away while its thread is
 * elsewhere. Each call therefore claims the state, on a flag that no other recording thread touches. */
#ifndef GPULAP_WEBGPU_ENCODERS_H
#define GPULAP_WEBGPU_ENCODERS_H

#include "names.h"

typedef enum gpulap_wgpu_use {
    GPULAP_WGPU_SPARE,
    GPULAP_WGPU_CLAIMED,
    GPULAP_WGPU_USED, /* since the last end of a frame */
    GPULAP_WGPU_IDLE
} gpulap_wgpu_use;

struct gpulap_wgpu_encoder {
    atomic_int use;
    _Atomic(const void *) thread; /* that began or finished it */
    _Atomic int64_t idle_since_ns;
    gpulap_wgpu_encoder *next;

    gpulap_recording *recording;
    gpulap_timing timing; /* why it gets no stamps, if it does not */
    /* We hold a reference to both handles, so that no other object can take their addresses. */
    void *handle;
    gpulap_wgpu_type type; /* an encoder, and then its command buffer */
    uint32_t owed_pops;    /* of debug groups, whose scopes ended while a pass had the encoder locked */

    /* The open pass */
    void *pass;
    gpulap_wgpu_type pass_type;
    gpulap_scope pass_scope; /* zero once misuse has ended its span */
    char pass_name[128];
    gpulap_stamp pass_end;
    size_t pass_depth; /* the open scopes that lie outside it */
    const gpulap_site *pipeline;
    bool has_work;

    /* The open scopes, without the pass */
    struct gpulap_wgpu_open_scope {
        uint64_t id;
        gpulap_stamp begin;
        bool has_group;
    } * scopes;
    size_t depth;
    size_t scope_capacity;

    gpulap_wgpu_names names; /* kept from one encoder to the next */
};

/* Returns NULL if the recorder does not know the encoder, pass or command buffer. */
static inline gpulap_wgpu_encoder *gpulap_wgpu_claim(gpulap_wgpu *recorder, const void *handle)
{
    for (gpulap_wgpu_encoder *state; (state = gpulap_wgpu_table_find(&recorder->targets, handle));) {
        int use = atomic_exchange_explicit(&state->use, GPULAP_WGPU_CLAIMED, memory_order_acquire);
        if (use == GPULAP_WGPU_CLAIMED) {
            continue;
        }
        if (state->handle == handle || state->pass == handle) {
            return state;
        }
        atomic_store_explicit(&state->use, use, memory_order_release); /* it was taken away just now */
    }
    return NULL;
}

static inline void gpulap_wgpu_unclaim(gpulap_wgpu_encoder *state)
{
    atomic_store_explicit(&state->use, GPULAP_WGPU_USED, memory_order_release);
}

/* A claimed state for an encoder that has none. NULL if nothing more will be recorded, or if a span was lost to a lack
 * of memory, which is counted. */
gpulap_wgpu_encoder *gpulap_wgpu_adopt(gpulap_wgpu *recorder, WGPUCommandEncoder encoder);
/* Returns false without memory. */
bool gpulap_wgpu_adopt_pass(gpulap_wgpu *recorder, gpulap_wgpu_encoder *state, gpulap_wgpu_type type, void *pass);
/* Makes orphans of the scopes that are open in the pass. */
void gpulap_wgpu_orphan_pass_scopes(gpulap_wgpu *recorder, gpulap_wgpu_encoder *state);
void gpulap_wgpu_drop_pass(gpulap_wgpu *recorder, gpulap_wgpu_encoder *state);
/* Goes on with the encoder's command buffer. Returns false without memory. */
bool gpulap_wgpu_adopt_buffer(gpulap_wgpu *recorder, gpulap_wgpu_encoder *state, WGPUCommandBuffer buffer);
/* Makes a claimed state spare, and returns its recording. */
gpulap_recording *gpulap_wgpu_retire(gpulap_wgpu *recorder, gpulap_wgpu_encoder *state);
/* All zero unless the scope was an orphan on this encoder or pass. */
gpulap_wgpu_orphan gpulap_wgpu_take_orphan(gpulap_wgpu *recorder, const void *on, gpulap_scope scope);

/* work.c. Makes the counts of the open pass, or else of the open scopes, unknown. */
void gpulap_wgpu_add_unseen_work(gpulap_wgpu_encoder *state);

gpulap_status gpulap_wgpu_find_missed(gpulap_wgpu *recorder);
/* Gives up on all, as `not_run`. Their threads may go on using them. */
void gpulap_wgpu_drop_encoders(gpulap_wgpu *recorder);
/* No other thread may be using the recorder. */
void gpulap_wgpu_free_encoders(gpulap_wgpu *recorder);

#endif
