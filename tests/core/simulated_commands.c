/* The simulated device's command buffers: each call describes work to the core, and keeps what the device will do. */
#include "simulated_state.h"

#include "capture/array.h"

#include <stdlib.h>

static const gpulap_workload one_dispatch = {
    .amounts = {[GPULAP_AMOUNT_DISPATCHES] = 1,
                [GPULAP_AMOUNT_GRID_X] = 1,
                [GPULAP_AMOUNT_GRID_Y] = 1,
                [GPULAP_AMOUNT_GRID_Z] = 1,
                [GPULAP_AMOUNT_WORKGROUPS] = 1},
};

simulated_commands *simulated_commands_create(simulated_device *device)
{
    simulated_commands *commands = simulated_allocate(sizeof *commands);
    commands->device = device;
    commands->recording = gpulap_recording_create(device->device);
    if (!commands->recording) {
        abort();
    }
    atomic_fetch_add(&device->object_count, 1);
    simulated_commands_hold(commands);
    return commands;
}

void simulated_commands_hold(simulated_commands *commands)
{
    atomic_fetch_add(&commands->holders, 1);
}

static void forget_stamps(simulated_commands *commands)
{
    for (uint32_t i = 0; i < commands->step_count; i++) {
        simulated_step *step = &commands->steps[i];
        if (step->slot && !step->is_included) {
            atomic_store(&step->slot->is_live, false);
        }
        step->slot = NULL;
    }
}

void simulated_commands_let_go(simulated_commands *commands)
{
    if (atomic_fetch_sub(&commands->holders, 1) != 1) {
        return;
    }
    forget_stamps(commands);
    for (uint32_t i = 0; i < commands->included_count; i++) {
        simulated_commands_let_go(commands->included[i]);
    }
    atomic_fetch_sub(&commands->device->object_count, 1);
    free(commands->steps);
    free(commands->included);
    free(commands);
}

void simulated_commands_free(simulated_commands *commands)
{
    gpulap_recording *recording = commands->recording;
    simulated_commands_let_go(commands);
    gpulap_recording_release(recording);
}

gpulap_recording *simulated_recording(const simulated_commands *commands)
{
    return commands->recording;
}

simulated_execution simulated_submit(simulated_commands *commands)
{
    simulated_execution execution = simulated_submit_batch(commands->device, SIMULATED_BATCH(.parts = {commands}));
    simulated_commands_free(commands);
    return execution;
}

/* Stamps and work */

static void add_step(simulated_commands *commands, simulated_step step)
{
    if (!GPULAP_RESERVE(commands->steps, commands->step_capacity, commands->step_count + 1)) {
        abort();
    }
    commands->steps[commands->step_count++] = step;
}

gpulap_stamp simulated_stamp(simulated_commands *commands, simulated_fault fault)
{
    if (commands->is_in_pass && commands->device->desc.is_metal_like) {
        return GPULAP_NO_STAMP(GPULAP_UNTIMED_UNSUPPORTED);
    }
    gpulap_slot_range range;
    gpulap_stamp stamp = gpulap_recording_stamp(commands->recording, 1, &range);
    if (GPULAP_IS_STAMP(stamp)) {
        simulated_slot *slot = simulated_find_slot(range.page, range.first);
        simulated_require(commands->device, !atomic_exchange(&slot->is_live, true),
                          "a slot was handed out while it was still live");
        add_step(commands, (simulated_step){.slot = slot, .fault = fault});
    }
    return stamp;
}

void simulated_drop_stamps(simulated_commands *commands, gpulap_timing reason)
{
    forget_stamps(commands);
    gpulap_recording_drop_stamps(commands->recording, reason);
}

static void add_work(simulated_commands *commands, int64_t duration_ns)
{
    add_step(commands, (simulated_step){.duration_ns = duration_ns});
    commands->pass_ns = commands->is_in_pass ? commands->pass_ns + duration_ns : 0;
}

void simulated_work(simulated_commands *commands, const char *name, int64_t duration_ns)
{
    gpulap_recording_work(commands->recording, simulated_site(commands->device, GPULAP_KIND_DISPATCH, name),
                          &one_dispatch);
    add_work(commands, duration_ns);
}

void simulated_pass_work(simulated_commands *commands, const gpulap_site *site, int64_t duration_ns)
{
    gpulap_recording_pass_work(commands->recording, site, &one_dispatch);
    add_work(commands, duration_ns);
}

void simulated_faulty_dispatch(simulated_commands *commands, const char *name, int64_t duration_ns,
                               simulated_fault begin, simulated_fault end)
{
    gpulap_recording_begin_group(commands->recording, simulated_stamp(commands, begin), 0);
    simulated_work(commands, name, duration_ns);
    gpulap_recording_end_group(commands->recording, simulated_stamp(commands, end));
}

void simulated_dispatch(simulated_commands *commands, const char *name, int64_t duration_ns)
{
    simulated_faulty_dispatch(commands, name, duration_ns, SIMULATED_SOUND, SIMULATED_SOUND);
}

/* What goes around work */

void simulated_begin_group(simulated_commands *commands)
{
    gpulap_recording_begin_group(commands->recording, simulated_stamp(commands, SIMULATED_SOUND), 0);
}

void simulated_end_group(simulated_commands *commands)
{
    gpulap_recording_end_group(commands->recording, simulated_stamp(commands, SIMULATED_SOUND));
}

static gpulap_stamp stamp_pass_begin(simulated_commands *commands)
{
    commands->pass_step = commands->step_count;
    gpulap_stamp stamp = simulated_stamp(commands, SIMULATED_SOUND);
    commands->is_in_pass = true;
    commands->pass_ns = 0;
    return stamp;
}

static gpulap_stamp stamp_pass_end(simulated_commands *commands)
{
    commands->is_in_pass = false;
    gpulap_stamp stamp = simulated_stamp(commands, SIMULATED_SOUND);
    if (commands->device->desc.is_metal_like && commands->pass_ns == 0) {
        for (uint32_t i = commands->pass_step; i < commands->step_count; i++) {
            commands->steps[i].fault = SIMULATED_UNWRITTEN;
        }
    }
    return stamp;
}

static gpulap_stamp stamp_scope_begin(simulated_commands *commands)
{
    commands->pass_ns = commands->is_in_pass ? commands->pass_ns : 0;
    return simulated_stamp(commands, SIMULATED_SOUND);
}

static gpulap_stamp stamp_scope_end(simulated_commands *commands)
{
    if (!commands->device->desc.is_metal_like) {
        return simulated_stamp(commands, SIMULATED_SOUND);
    }
    bool follows_work = commands->step_count > 0 && !commands->steps[commands->step_count - 1].slot;
    return simulated_stamp(commands, commands->pass_ns || follows_work ? SIMULATED_SHIFTED(-commands->pass_ns * 2 / 5)
                                                                       : SIMULATED_READS(0));
}

void simulated_begin_pass(simulated_commands *commands, const char *name)
{
    gpulap_recording_begin_span(commands->recording, simulated_site(commands->device, GPULAP_KIND_COMPUTE_PASS, name),
                                stamp_pass_begin(commands), 0);
}

void simulated_end_pass(simulated_commands *commands)
{
    gpulap_recording_end_span(commands->recording, stamp_pass_end(commands));
}

void simulated_begin_scope(simulated_commands *commands, const char *name)
{
    gpulap_recording_begin_span(commands->recording, simulated_site(commands->device, GPULAP_KIND_SCOPE, name),
                                stamp_scope_begin(commands), 0);
}

void simulated_end_scope(simulated_commands *commands)
{
    gpulap_recording_end_span(commands->recording, stamp_scope_end(commands));
}

void simulated_begin_label(simulated_commands *commands, const char *name)
{
    gpulap_recording_begin_label(commands->recording, simulated_site(commands->device, GPULAP_KIND_SCOPE, name));
}

void simulated_end_label(simulated_commands *commands)
{
    gpulap_recording_end_label(commands->recording);
}

/* The user's scopes */

typedef enum user_scope_type {
    STAMPED_SCOPE,
    DERIVED_SCOPE,
    PASS_SCOPE
} user_scope_type;

static gpulap_scope begin_user_scope(simulated_commands *commands, const gpulap_scope_desc *desc, user_scope_type type,
                                     gpulap_stamp stamp)
{
    gpulap_kind kind = type == PASS_SCOPE ? GPULAP_KIND_COMPUTE_PASS : GPULAP_KIND_SCOPE;
    const gpulap_site *site = gpulap_site_of_scope(commands->device->session, desc, kind, "simulated");
    gpulap_scope scope = gpulap_recording_begin_scope(commands->recording, site, desc, stamp);
    scope.backend = type;
    return scope;
}

gpulap_scope simulated_begin(simulated_commands *commands, const gpulap_scope_desc *desc)
{
    return begin_user_scope(commands, desc, STAMPED_SCOPE, stamp_scope_begin(commands));
}

gpulap_scope simulated_begin_derived(simulated_commands *commands, const gpulap_scope_desc *desc)
{
    return begin_user_scope(commands, desc, DERIVED_SCOPE, GPULAP_DERIVED);
}

gpulap_scope simulated_begin_user_pass(simulated_commands *commands, const gpulap_scope_desc *desc)
{
    return begin_user_scope(commands, desc, PASS_SCOPE, stamp_pass_begin(commands));
}

gpulap_status simulated_end(simulated_commands *commands, gpulap_scope scope)
{
    gpulap_status status;
    if (gpulap_recording_unwind(commands->recording, scope, &status)) {
        gpulap_stamp stamp = GPULAP_DERIVED;
        if (scope.backend != DERIVED_SCOPE) {
            stamp = scope.backend == PASS_SCOPE ? stamp_pass_end(commands) : stamp_scope_end(commands);
        }
        gpulap_recording_end_scope(commands->recording, stamp);
    }
    return status;
}

void simulated_tag(simulated_commands *commands, const char *name)
{
    gpulap_recording_tag(commands->recording, simulated_site(commands->device, GPULAP_KIND_TAG, name),
                         simulated_stamp(commands, SIMULATED_SOUND));
}

/* Other command buffers */

static void take_steps(simulated_commands *commands, simulated_commands *inner)
{
    gpulap_recording_finish(inner->recording);
    if (!GPULAP_RESERVE(commands->included, commands->included_capacity, commands->included_count + 1)) {
        abort();
    }
    commands->included[commands->included_count++] = inner;
    simulated_commands_hold(inner);
    for (uint32_t i = 0; i < inner->step_count; i++) {
        simulated_step step = inner->steps[i];
        step.is_included = true;
        add_step(commands, step);
    }
}

void simulated_include(simulated_commands *commands, simulated_commands *inner)
{
    take_steps(commands, inner);
    gpulap_recording_include(commands->recording, inner->recording);
}

void simulated_include_between(simulated_commands *commands, simulated_commands *inner, const char *name)
{
    gpulap_stamp begin = simulated_stamp(commands, SIMULATED_SOUND);
    take_steps(commands, inner);
    gpulap_stamp end = simulated_stamp(commands, SIMULATED_SOUND);
    gpulap_recording_include_between(commands->recording, inner->recording,
                                     simulated_site(commands->device, GPULAP_KIND_SCOPE, name), begin, end);
}
