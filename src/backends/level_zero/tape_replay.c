/* Tells a session what is on a tape. */
#include "backends/level_zero/tape.h"

static const gpulap_stamp no_stamp = GPULAP_NO_STAMP(GPULAP_UNTIMED_NOT_RUN);

/* The program may append kernels and copies to the list without gpulap. */
static const uint64_t unseen_amounts = 1 << GPULAP_AMOUNT_DISPATCHES | 1 << GPULAP_AMOUNT_COPIES |
                                       1 << GPULAP_AMOUNT_GRID_X | 1 << GPULAP_AMOUNT_GRID_Y |
                                       1 << GPULAP_AMOUNT_GRID_Z | 1 << GPULAP_AMOUNT_WORKGROUPS;

static gpulap_stamp number_stamp(gpulap_ze_tape *tape, const gpulap_ze_step *step)
{
    gpulap_slot_range unused;
    gpulap_stamp stamp = step->timing == GPULAP_TIMED ? gpulap_recording_stamp(tape->recording, 1, &unused)
                                                      : GPULAP_NO_STAMP(step->timing);
    tape->tick_count += GPULAP_IS_STAMP(stamp);
    return stamp;
}

static void replay_kernel(gpulap_ze_tape *tape, gpulap_ze_step *step)
{
    const gpulap_site *site = gpulap_ze_kernel_site(tape->recorder, &tape->text[step->name_offset], &step->shape);
    gpulap_workload workload = gpulap_ze_kernel_workload(&step->shape);
    step->stamps[0] = number_stamp(tape, step);
    step->stamps[1] = number_stamp(tape, step);
    gpulap_recording_begin_group(tape->recording, step->stamps[0],
                                 step->type == GPULAP_ZE_STEP_BRACKETED_KERNEL ? GPULAP_ZE_BRACKETED_FLAGS : 0);
    gpulap_recording_work(tape->recording, site, &workload);
    gpulap_recording_end_group(tape->recording, step->stamps[1]);
}

static void replay_named(gpulap_ze_tape *tape, gpulap_ze_step *step)
{
    gpulap_scope_desc desc = step->desc;
    desc.name = &tape->text[step->name_offset];
    desc.file = &tape->text[step->file_offset];
    bool is_tag = step->type == GPULAP_ZE_STEP_TAG;
    const gpulap_site *site = gpulap_site_of_scope(tape->recorder->session, &desc,
                                                   is_tag ? GPULAP_KIND_TAG : GPULAP_KIND_SCOPE, GPULAP_ZE_API_NAME);
    step->stamps[0] = number_stamp(tape, step);
    if (is_tag) {
        gpulap_recording_tag(tape->recording, site, step->stamps[0]);
    } else {
        step->scope = gpulap_recording_begin_scope(tape->recording, site, &desc, step->stamps[0]);
    }
}

static void replay_step(gpulap_ze_tape *tape, gpulap_ze_step *step, gpulap_status *status)
{
    step->stamps[0] = no_stamp;
    step->stamps[1] = no_stamp;
    if (step->type == GPULAP_ZE_STEP_BEGIN || step->type == GPULAP_ZE_STEP_TAG) {
        replay_named(tape, step);
    } else if (step->type != GPULAP_ZE_STEP_END) {
        replay_kernel(tape, step);
    } else if (gpulap_recording_unwind(tape->recording, tape->steps[step->scope_number - 1].scope, status)) {
        step->stamps[0] = number_stamp(tape, step);
        gpulap_recording_end_scope(tape->recording, step->stamps[0]);
    }
}

gpulap_status gpulap_ze_tape_replay(gpulap_ze_tape *tape)
{
    if (!tape->recording && gpulap_ze_is_recording(tape->recorder)) {
        tape->recording = gpulap_recording_create(tape->recorder->device);
    }
    if (tape->recording && tape->replayed_count == 0) {
        gpulap_recording_unseen_work(tape->recording, unseen_amounts);
        tape->tick_count = 0;
    }
    gpulap_status status = GPULAP_OK;
    while (tape->recording && tape->replayed_count < tape->step_count) {
        replay_step(tape, &tape->steps[tape->replayed_count++], &status);
    }
    return tape->recording && tape->state != GPULAP_ZE_TAPE_OPEN ? gpulap_recording_finish(tape->recording) : status;
}

void gpulap_ze_tape_complain(const gpulap_ze_tape *tape, const char *problem)
{
    gpulap_core_complain(tape->recorder->session, GPULAP_ERROR_MISSED_RESOLVE, &tape->text[tape->steps[0].name_offset],
                         problem);
}

void gpulap_ze_tape_miss(gpulap_ze_tape *tape, const char *problem)
{
    /* The core names a scope or a tag, and says nothing if there are only kernels. */
    if (gpulap_recording_miss(tape->recording, problem) == GPULAP_OK && tape->step_count > 0) {
        gpulap_ze_tape_complain(tape, problem);
    }
}

static bool ran_unseen(const gpulap_ze_tape *tape)
{
    return !tape->was_executed && tape->block_count > 0 && tape->blocks[0]->words[GPULAP_ZE_OPENING_WORD] != 0;
}

void gpulap_ze_tape_leave_session(gpulap_ze_tape *tape)
{
    if (!tape->recording) {
        return;
    }
    if (ran_unseen(tape)) {
        gpulap_ze_tape_miss(tape, "is in a list that was executed without gpulap_ze_execute");
    }
    /* The program is not at fault for scopes that a reset or the session's end cuts off. */
    while (tape->state == GPULAP_ZE_TAPE_OPEN && gpulap_recording_open_scopes(tape->recording) > 0) {
        gpulap_recording_end_scope(tape->recording, no_stamp);
    }
    gpulap_recording_release(tape->recording);
    tape->recording = NULL;
    tape->replayed_count = 0;
    for (uint32_t i = 0; i < tape->step_count; i++) {
        tape->steps[i].desc.parent = gpulap_no_parent();
    }
}
