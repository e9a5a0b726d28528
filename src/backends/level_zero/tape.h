/* A tape is what gpulap has put into one regular list since it was reset, and the memory that those commands write to.
 * It belongs to no session. Each session that executes the list gets a recording made from it.
 *
 * The list looks after itself, so it is safe to execute with or without a session: it ends by copying its kernels'
 * timestamps next to its global ones, and resetting their events. */
#ifndef GPULAP_BACKENDS_LEVEL_ZERO_TAPE_H
#define GPULAP_BACKENDS_LEVEL_ZERO_TAPE_H

#include "backends/level_zero/append.h"

/* Global stamps around all others, which kernels' stamps are widened by. */
enum {
    GPULAP_ZE_OPENING_WORD,
    GPULAP_ZE_CLOSING_WORD
};

typedef enum gpulap_ze_step_type {
    GPULAP_ZE_STEP_BEGIN,
    GPULAP_ZE_STEP_END,
    GPULAP_ZE_STEP_TAG,
    GPULAP_ZE_STEP_KERNEL,
    GPULAP_ZE_STEP_BRACKETED_KERNEL
} gpulap_ze_step_type;

typedef struct gpulap_ze_step {
    gpulap_ze_step_type type;
    gpulap_timing timing; /* why it has no stamps */
    uint32_t first;       /* the word of its first stamp; for GPULAP_ZE_STEP_KERNEL, the index of its event */
    uint32_t last;
    uint32_t name_offset;
    uint32_t file_offset;
    gpulap_scope_desc desc; /* but for its strings */
    gpulap_ze_shape shape;
    uint32_t scope_number; /* of a begin, the scope around it; of an end, its own: 1 + the index of that begin */
    uint64_t program_id;   /* in the handle that the program holds, which may be from an earlier session */

    /* In the current recording. */
    gpulap_scope scope;
    gpulap_stamp stamps[2];
} gpulap_ze_step;

typedef enum gpulap_ze_tape_state {
    GPULAP_ZE_TAPE_OPEN,
    GPULAP_ZE_TAPE_CLOSED,
    GPULAP_ZE_TAPE_MISSED /* closed behind gpulap's back */
} gpulap_ze_tape_state;

typedef struct gpulap_ze_tape {
    gpulap_pooled pooled;
    gpulap_ze *recorder;
    atomic_uint references; /* the list's, and one for each execution in flight */
    gpulap_ze_tape_state state;
    gpulap_timing timing; /* why none of it can be timed */
    bool is_guarded;      /* the first block's event is signalled unless the list is running */
    bool was_executed;
    uint32_t innermost; /* scope_number of the open scope, or 0 */
    uint32_t span_count;

    uint32_t step_count;
    uint32_t text_bytes;
    uint32_t word_count;
    uint32_t first_kernel_word;
    uint32_t block_count;
    uint32_t event_count;
    gpulap_ze_slot *event_slots;

    gpulap_recording *recording;
    uint32_t replayed_count;
    uint32_t tick_count;         /* the recording's stamps */
    uint64_t last_opening_ticks; /* the pump's */

    /* These are kept for the tape's next use. */
    gpulap_ze_step *steps;
    char *text;
    gpulap_ze_slot **blocks;
    ze_event_handle_t *events;
    uint32_t step_capacity;
    uint32_t text_capacity;
    uint32_t block_capacity;
    uint32_t event_capacity;
} gpulap_ze_tape;

gpulap_scope gpulap_ze_tape_begin(gpulap_ze_list *list, const gpulap_scope_desc *desc);
gpulap_status gpulap_ze_tape_end(gpulap_ze_list *list, gpulap_scope scope);
void gpulap_ze_tape_tag(gpulap_ze_list *list, const gpulap_scope_desc *desc);
ze_result_t gpulap_ze_tape_launch(gpulap_ze_list *list, const gpulap_ze_launch_request *launch);
/* Appends the commands that end the list. */
void gpulap_ze_tape_close(gpulap_ze_list *list);
/* Takes the tape from a list that is about to be reset or destroyed, after a short wait if it is still running. */
void gpulap_ze_tape_discard(gpulap_ze_list *list);

void gpulap_ze_tape_release(gpulap_ze_tape *tape);
void gpulap_ze_tapes_free(gpulap_ze *recorder);
/* How much of that block is in use. */
size_t gpulap_ze_tape_block_bytes(const gpulap_ze_tape *tape, uint32_t index);

/* Brings the current session's recording up to date, and returns the misuse that the new steps show. The recording
 * stays NULL while nothing is being recorded, or without memory. */
gpulap_status gpulap_ze_tape_replay(gpulap_ze_tape *tape);
void gpulap_ze_tape_leave_session(gpulap_ze_tape *tape);
/* Reports `problem` of the tape's first span. */
void gpulap_ze_tape_complain(const gpulap_ze_tape *tape, const char *problem);
/* The same for a recording that was never submitted, whose spans then count as `misuse`, and not as `not_run`. */
void gpulap_ze_tape_miss(gpulap_ze_tape *tape, const char *problem);

#endif
