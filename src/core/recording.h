/* A recording: the steps of one command buffer, which the pump replays for each execution. */
#ifndef GPULAP_CORE_RECORDING_H
#define GPULAP_CORE_RECORDING_H

#include "core/device.h"
#include "core/scope_stack.h"

typedef enum gpulap_step_type {
    GPULAP_STEP_BEGIN_LABEL,
    GPULAP_STEP_END_LABEL,
    GPULAP_STEP_BEGIN_SPAN,
    GPULAP_STEP_END_SPAN,
    GPULAP_STEP_GROUP, /* comes right before its first work */
    GPULAP_STEP_WORK,
    GPULAP_STEP_SUBMIT,
    GPULAP_STEP_PROBE,
    GPULAP_STEP_TAG,
    GPULAP_STEP_MARK,
    GPULAP_STEP_EXTRAS /* the parent and amounts of the scope that begins next */
} gpulap_step_type;

typedef struct gpulap_step {
    union {
        const gpulap_site *site;
        struct gpulap_parent_state *parent; /* of extras, which hold a reference, and with `flags` a claim */
    };
    union {
        gpulap_stamp begin;
        uint32_t command_count; /* of work, which has no stamps */
    };
    gpulap_stamp end;
    /* Work and extras: where the workload is packed. Group: how many steps later its last work comes. Probe: its
     * stamps. */
    uint32_t value;
    uint16_t flags;
    uint8_t type;
} gpulap_step;

struct gpulap_recording {
    gpulap_node node; /* in the session's discarded recordings */
    gpulap_device *device;
    atomic_uint references;
    atomic_uint backlog_count;  /* executions that wait for the pump */
    atomic_bool is_used;        /* submitted or included, so its spans are counted elsewhere */
    atomic_bool has_claims;     /* on its parents */
    atomic_bool has_unread_run; /* it may have written its slots in an execution that the pump was not given */

    uint64_t span_count;
    uint64_t unseen_amounts;
    uint32_t stamp_count;
    uint32_t slot_count;
    int32_t depth;
    bool ends_outer_scope; /* the depth was negative at some point */
    bool is_finished;
    bool is_exhausted;
    bool is_missed;
    bool has_parents;
    bool lacks_steps; /* memory ran out: the spans can only be counted */
    size_t bytes;     /* what it holds in memory, once finished */

    /* The open group */
    bool is_in_group;
    bool has_group_step;
    uint16_t group_flags;
    gpulap_stamp group_begin;
    uint32_t group_index;

    /* The open pass of the user's */
    const gpulap_site *pass_work;
    bool has_other_pass_work;

    /* The last step, if it is work that more can be added to */
    bool ends_with_work;
    bool has_open_work; /* it has more than one command, whose sum is not packed yet */
    uint32_t earlier_packed_count;
    uint32_t earlier_last_packed;
    gpulap_workload open_workload;
    uint32_t last_packed;

    gpulap_block *block;
    gpulap_slot_range *run; /* the last range, if it ends where the block's unused slots begin */
    uint32_t block_left;

    /* What a spare recording keeps */
    struct gpulap_recording_arrays {
        gpulap_step *steps;
        uint64_t *packed; /* workloads: a mask of the unknown and the non-zero amounts, then those amounts */
        gpulap_slot_range *ranges;
        uint64_t **previous_ticks; /* one for each range */
        gpulap_block **blocks;
        gpulap_recording **included;
        gpulap_scope_stack stack;
        uint32_t step_capacity;
        uint32_t packed_capacity;
        uint32_t range_capacity;
        uint32_t previous_capacity;
        uint32_t block_capacity;
        uint32_t included_capacity;
    } arrays;
    uint32_t step_count;
    uint32_t packed_count;
    uint32_t range_count;
    uint32_t block_count;
    uint32_t included_count;
};

void gpulap_recording_unpack(const gpulap_recording *recording, const gpulap_step *work, gpulap_workload *workload);
/* Whether leaving it out would put later labels on the queue under the wrong parents. */
bool gpulap_recording_is_unbalanced(const gpulap_recording *recording);

/* Pump only. Nobody knows any more what its slots hold. */
void gpulap_recording_forget_ticks(const gpulap_recording *recording);

/* Hands a finished recording that was never submitted to the pump. False if it has no spans that are still to count. */
bool gpulap_recording_discard(gpulap_recording *recording);
/* Ends the user's scopes that are open, untimed and without a word. */
void gpulap_recording_cut_off(gpulap_recording *recording, gpulap_timing reason);
/* Reports the user's scopes that are open, and ends them untimed. */
gpulap_status gpulap_recording_end_unclosed(gpulap_recording *recording);
/* Gives up the claims on its parents, the first time. `loss` is as for gpulap_parent_settle. */
void gpulap_recording_settle_parents(gpulap_recording *recording, gpulap_timing loss);
void gpulap_recording_release_parents(gpulap_recording *recording);

/* Keeps the recording for the pump, and charges it to the session's backlog once however often it waits there. */
void gpulap_recording_enter_backlog(gpulap_recording *recording);
void gpulap_recording_leave_backlog(gpulap_recording *recording);

/* Frees a spare. */
void gpulap_recording_free(gpulap_recording *recording);

#endif
