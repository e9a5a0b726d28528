/* Scopes, and what an encoder is told. TypeScript sees to it that each begin has its end. */
#include "backends/javascript/bridge.h"
#include "core/recording.h"
#include "core/session.h"

#include <stdlib.h>

const gpulap_site *gpulap_js_site(gpulap_kind kind, const char *name)
{
    bool is_unnamed = !(name && *name) && (kind == GPULAP_KIND_COMPUTE_PASS || kind == GPULAP_KIND_RENDER_PASS);
    if (is_unnamed) {
        name = gpulap_wgpu_pass_name(kind);
    }
    return gpulap_site_intern(gpulap_js.session,
                              &GPULAP_SITE_DESC(.kind = kind, .name = name, .is_unnamed = is_unnamed,
                                                .api = kind == GPULAP_KIND_CPU ? "cpu" : GPULAP_WGPU_API_NAME));
}

static gpulap_scope_desc describe(const gpulap_js_scope *outer, double bytes, double items, double flops)
{
    return (gpulap_scope_desc){.size = sizeof(gpulap_scope_desc),
                               .parent = outer ? outer->parent : gpulap_no_parent(),
                               .bytes = (uint64_t)bytes,
                               .items = (uint64_t)items,
                               .flops = (uint64_t)flops};
}

gpulap_js_scope *gpulap_js_begin_scope(const gpulap_site *site, const gpulap_js_scope *outer, double bytes,
                                       double items, double flops, double now_ms)
{
    gpulap_js_scope *scope = malloc(sizeof *scope);
    if (!scope) {
        gpulap_core_lose(gpulap_js.session, GPULAP_UNTIMED_OUT_OF_MEMORY, 1);
        return NULL;
    }
    gpulap_scope_desc desc = describe(outer, bytes, items, flops);
    scope->parent = gpulap_core_begin_parent(gpulap_js.session, site, &desc, gpulap_js_ns(now_ms));
    return scope;
}

void gpulap_js_end_scope(const gpulap_js_scope *scope)
{
    gpulap_core_end_parent(gpulap_js.session, scope ? scope->parent : gpulap_no_parent());
}

gpulap_recording *gpulap_js_create_recording(void)
{
    gpulap_recording *recording = gpulap_recording_create(gpulap_js.device);
    if (recording) {
        gpulap_recording_unseen_work(recording, GPULAP_WGPU_AMOUNT(COPIES));
    } else {
        gpulap_core_lose(gpulap_js.session, GPULAP_UNTIMED_OUT_OF_MEMORY, 1);
    }
    return recording;
}

gpulap_timing gpulap_js_choose_timing(double now_ms)
{
    if (!gpulap_js.has_timestamps) {
        return GPULAP_UNTIMED_UNSUPPORTED;
    }
    if (gpulap_core_outlook(gpulap_js.session, gpulap_js_ns(now_ms)) >= GPULAP_OUTLOOK_NOT_YET) {
        return GPULAP_UNTIMED_OUTSIDE_WINDOW;
    }
    return gpulap_queue_sample(gpulap_js.queue) ? GPULAP_TIMED : GPULAP_UNTIMED_SAMPLED_OUT;
}

void gpulap_js_begin_group(gpulap_recording *recording, const gpulap_site *site, const gpulap_js_scope *scope,
                           double bytes, double items, double flops)
{
    gpulap_scope_desc desc = describe(scope, bytes, items, flops);
    gpulap_recording_begin_scope(recording, site, &desc,
                                 gpulap_js.has_timestamps ? GPULAP_DERIVED
                                                          : GPULAP_NO_STAMP(GPULAP_UNTIMED_UNSUPPORTED));
}

void gpulap_js_end_group(gpulap_recording *recording)
{
    gpulap_recording_end_scope(recording,
                               gpulap_js.has_timestamps ? GPULAP_DERIVED : GPULAP_NO_STAMP(GPULAP_UNTIMED_UNSUPPORTED));
}

int32_t gpulap_js_take_pair(gpulap_recording *recording)
{
    gpulap_slot_range slots;
    gpulap_stamp stamp = gpulap_recording_stamp(recording, GPULAP_JS_PAIR_SLOTS, &slots);
    return GPULAP_IS_STAMP(stamp) ? (int32_t)slots.page : -(int32_t)(stamp - GPULAP_NO_STAMP(0));
}

static gpulap_stamp pass_stamp(const gpulap_recording *recording, gpulap_timing timing, uint32_t slot)
{
    return timing == GPULAP_TIMED ? recording->slot_count - GPULAP_JS_PAIR_SLOTS + slot : GPULAP_NO_STAMP(timing);
}

void gpulap_js_begin_pass(gpulap_recording *recording, const gpulap_site *site, const gpulap_js_scope *scope,
                          gpulap_timing timing)
{
    gpulap_scope_desc desc = describe(scope, 0, 0, 0);
    gpulap_recording_begin_scope(recording, site, &desc, pass_stamp(recording, timing, 0));
}

void gpulap_js_end_pass(gpulap_recording *recording, gpulap_timing timing)
{
    gpulap_recording_end_scope(recording, pass_stamp(recording, timing, 1));
}

void gpulap_js_begin_label(gpulap_recording *recording, const gpulap_site *site)
{
    gpulap_recording_begin_label(recording, site);
}

void gpulap_js_end_label(gpulap_recording *recording)
{
    gpulap_recording_end_label(recording);
}

void gpulap_js_marker(gpulap_recording *recording, const gpulap_site *site)
{
    gpulap_recording_mark(recording, site);
}

void gpulap_js_dispatch(gpulap_recording *recording, const gpulap_site *pipeline, double x, double y, double z)
{
    gpulap_workload workload = {.unknown = x < 0 ? GPULAP_WGPU_GRID : 0, .amounts[GPULAP_AMOUNT_DISPATCHES] = 1};
    if (x >= 0) {
        workload.amounts[GPULAP_AMOUNT_GRID_X] = (uint64_t)x;
        workload.amounts[GPULAP_AMOUNT_GRID_Y] = (uint64_t)y;
        workload.amounts[GPULAP_AMOUNT_GRID_Z] = (uint64_t)z;
        workload.amounts[GPULAP_AMOUNT_WORKGROUPS] = (uint64_t)x * (uint64_t)y * (uint64_t)z;
    }
    gpulap_recording_pass_work(recording, pipeline, &workload);
}

void gpulap_js_draws(gpulap_recording *recording, const gpulap_site *pipeline, uint32_t count, double vertices,
                     double instances)
{
    gpulap_workload workload = {.unknown = vertices < 0 ? GPULAP_WGPU_GEOMETRY : 0,
                                .amounts[GPULAP_AMOUNT_DRAWS] = count};
    if (vertices >= 0) {
        workload.amounts[GPULAP_AMOUNT_VERTICES] = (uint64_t)vertices;
        workload.amounts[GPULAP_AMOUNT_INSTANCES] = (uint64_t)instances;
    }
    gpulap_recording_pass_work(recording, pipeline, &workload);
    /* A bundle's draws come in one call, so that a bundle costs the same whatever its size. */
    if (!recording->lacks_steps) {
        recording->arrays.steps[recording->step_count - 1].command_count += count - 1;
    }
}

void gpulap_js_unseen_work(gpulap_recording *recording, gpulap_kind kind)
{
    if (kind == GPULAP_KIND_SCOPE) {
        gpulap_recording_work(recording, NULL, &(gpulap_workload){.unknown = GPULAP_WGPU_PASS_WORK});
    } else {
        uint64_t unknown = kind == GPULAP_KIND_COMPUTE_PASS ? GPULAP_WGPU_COMPUTE_WORK : GPULAP_WGPU_RENDER_WORK;
        gpulap_recording_pass_work(recording, NULL, &(gpulap_workload){.unknown = unknown});
    }
}

void gpulap_js_discard(gpulap_recording *recording)
{
    /* A frame limit stops the session without warning, and what is unsubmitted then must still be counted. */
    bool was_stopped = atomic_exchange(&gpulap_js.session->is_stopped, false);
    gpulap_recording_release(recording);
    atomic_store(&gpulap_js.session->is_stopped, was_stopped);
}
