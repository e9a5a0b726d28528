/* Scenes of misuse, and of work that is lost. Each ends with a frame that should be fine. */
#include "scenes.h"

#include <stdio.h>
#include <threads.h>

static void end_with_a_fine_frame(stage *on)
{
    scene_print_status("frame", gpulap_frame(on->session));
    scene_print_status("next frame", scene_frame(on, "fine"));
}

static void unclosed(stage *on)
{
    scene_fault.counts_debug_groups = true;
    WGPUCommandEncoder encoder = scene_encoder(on);
    gpulap_wgpu_begin(on->recorder, encoder, "open at finish");
    gpulap_scope outer = gpulap_wgpu_begin(on->recorder, encoder, "outer");
    gpulap_wgpu_begin(on->recorder, encoder, "open in outer");
    WGPUComputePassEncoder pass = scene_begin_compute(on, encoder, GPULAP_NAMED("pass"));
    gpulap_wgpu_begin(on->recorder, pass, "open in pass");
    gpulap_wgpu_dispatch(on->recorder, pass, 1, 1, 1);
    scene_print_status("end of pass", scene_end_compute(on, pass));
    scene_print_status("end of outer", gpulap_wgpu_end(on->recorder, encoder, outer));
    scene_submit(on, encoder);
    printf("open debug groups: %d\n", scene_fault.open_debug_groups);
    end_with_a_fine_frame(on);
}

static void wrong_ends(stage *on)
{
    gpulap_wgpu *recorder = on->recorder;
    scene_fault.counts_debug_groups = true;
    WGPUCommandEncoder encoder = scene_encoder(on);
    WGPUCommandEncoder other = scene_encoder(on);
    gpulap_scope twice = gpulap_wgpu_begin(recorder, encoder, "twice");
    gpulap_wgpu_end(recorder, encoder, twice);
    scene_print_status("second end", gpulap_wgpu_end(recorder, encoder, twice));

    gpulap_scope astray = gpulap_wgpu_begin(recorder, encoder, "astray");
    scene_print_status("on another encoder", gpulap_wgpu_end(recorder, other, astray));
    WGPUComputePassEncoder pass = scene_begin_compute(on, encoder, GPULAP_NAMED("pass"));
    scene_print_status("on its pass", gpulap_wgpu_end(recorder, pass, astray));
    gpulap_wgpu_dispatch(recorder, pass, 1, 1, 1);
    scene_end_compute(on, pass);
    scene_print_status("on its encoder", gpulap_wgpu_end(recorder, encoder, astray));
    scene_submit(on, encoder);

    scene_compute(on, other, "later", 1);
    scene_print_status("after its submit", gpulap_wgpu_end(recorder, other, astray));
    scene_submit(on, other);
    printf("open debug groups: %d\n", scene_fault.open_debug_groups);
    end_with_a_fine_frame(on);
}

/* While a pass is open, WebGPU refuses every command on its encoder. */
static void locked_encoder(stage *on)
{
    gpulap_wgpu *recorder = on->recorder;
    scene_fault.counts_debug_groups = true;
    WGPUCommandEncoder encoder = scene_encoder(on);
    gpulap_scope outer = gpulap_wgpu_begin(recorder, encoder, "outer");
    WGPUComputePassEncoder pass = scene_begin_compute(on, encoder, GPULAP_NAMED("still open"));
    gpulap_scope inner = gpulap_wgpu_begin(recorder, pass, "inner");
    gpulap_wgpu_end(recorder, encoder, gpulap_wgpu_begin(recorder, encoder, "intruder"));
    scene_print_status("end of outer", gpulap_wgpu_end(recorder, encoder, outer));
    gpulap_wgpu_dispatch(recorder, pass, 1, 1, 1);
    gpulap_wgpu_end(recorder, pass, inner);
    scene_end_compute(on, pass);

    pass = scene_begin_compute(on, encoder, GPULAP_NAMED("plainly ended"));
    gpulap_wgpu_dispatch(recorder, pass, 1, 1, 1);
    wgpuComputePassEncoderEnd(pass);
    wgpuComputePassEncoderRelease(pass);
    scene_submit(on, encoder);
    printf("open debug groups: %d\n", scene_fault.open_debug_groups);
    end_with_a_fine_frame(on);
}

static int submit_plainly(void *user)
{
    const stage *on = user;
    WGPUCommandEncoder encoder = scene_encoder(on);
    scene_compute(on, encoder, "slipped", 1);
    WGPUCommandBuffer commands = scene_has("plain-finish") ? wgpuCommandEncoderFinish(encoder, NULL)
                                                           : gpulap_wgpu_finish(on->recorder, encoder, NULL);
    if (scene_has("plain-finish")) {
        gpulap_wgpu_submit(on->recorder, on->gpu.queue, 1, &commands);
    } else {
        wgpuQueueSubmit(on->gpu.queue, 1, &commands);
    }
    wgpuCommandBufferRelease(commands);
    wgpuCommandEncoderRelease(encoder);
    return 0;
}

static void missed(stage *on)
{
    submit_plainly(on);
    end_with_a_fine_frame(on);
}

static void missed_without_frames(stage *on)
{
    submit_plainly(on);
}

static void missed_on_a_thread(stage *on)
{
    thrd_t thread;
    if (thrd_create(&thread, submit_plainly, on) != thrd_success || thrd_join(thread, NULL) != thrd_success) {
        kit_fail("cannot run a thread", KIT_TEXT(NULL));
    }
    if (!scene_has("stops")) {
        scene_print_status("first frame", gpulap_frame(on->session));
        thrd_sleep(&(struct timespec){.tv_sec = 1, .tv_nsec = 100L * 1000 * 1000}, NULL);
        end_with_a_fine_frame(on);
    }
}

/* An encoder that is still in use after the end of its frame. */
static void held(stage *on)
{
    scene_fault.counts_debug_groups = true;
    WGPUCommandEncoder encoder = scene_encoder(on);
    gpulap_scope scope = gpulap_wgpu_begin(on->recorder, encoder, "held");
    scene_compute(on, encoder, "pass", 1);
    scene_print_status("first frame", gpulap_frame(on->session));
    gpulap_wgpu_end(on->recorder, encoder, scope);
    scene_submit(on, encoder);
    printf("open debug groups: %d\n", scene_fault.open_debug_groups);
    end_with_a_fine_frame(on);
}

static void thrown_away(stage *on)
{
    WGPUCommandEncoder encoder = scene_encoder(on);
    gpulap_wgpu_begin(on->recorder, encoder, "thrown away");
    scene_compute(on, encoder, "pass", 1);
    if (!scene_has("untold")) {
        gpulap_wgpu_discard(on->recorder, encoder);
    }
    wgpuCommandEncoderRelease(encoder);

    encoder = scene_encoder(on);
    scene_compute(on, encoder, "finished", 1);
    WGPUCommandBuffer commands = gpulap_wgpu_finish(on->recorder, encoder, NULL);
    gpulap_wgpu_discard(on->recorder, commands);
    wgpuCommandBufferRelease(commands);
    wgpuCommandEncoderRelease(encoder);
    end_with_a_fine_frame(on);
}

static void foreign_pass(stage *on)
{
    WGPUCommandEncoder encoder = scene_encoder(on);
    WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, NULL);
    gpulap_wgpu_end(on->recorder, pass, gpulap_wgpu_begin(on->recorder, pass, "inside"));
    scene_end_compute(on, pass);
    scene_submit(on, encoder);
    end_with_a_fine_frame(on);
}

/* Faults of the driver */

static void wait_for_live_frame(const stage *on)
{
    kit_wait(&on->gpu);
    while (!gpulap_session_poll(on->session)) {
        thrd_sleep(&(struct timespec){.tv_nsec = 1000L * 1000}, NULL);
    }
}

/* Each frame is over before the next begins, so that all use the same slots. */
static void reused_slots(stage *on)
{
    scene_start(on, GPULAP_SESSION_DESC(.live = true));
    for (int frame = 0; frame < 6; frame++) {
        bool is_heavy = frame % 2 == 0;
        scene_fault.drops_pass_stamps = !is_heavy && scene_has("drops-stamps");
        scene_fault.drops_submits = !is_heavy && scene_has("drops-submits");
        WGPUCommandEncoder encoder = scene_encoder(on);
        if (is_heavy) {
            scene_compute(on, encoder, "heavy", 10 * on->unit_workgroups);
        } else {
            scene_end_compute(on, scene_begin_compute(on, encoder, GPULAP_NAMED("empty")));
        }
        scene_submit(on, encoder);
        scene_fault.drops_submits = false;
        kit_wait(&on->gpu); /* so that a late resolve goes out with the frame */
        gpulap_frame(on->session);
        wait_for_live_frame(on);
    }
}

static void no_query_set(stage *on)
{
    scene_fault.fails_query_sets = true;
    WGPUCommandEncoder encoder = scene_encoder(on);
    gpulap_scope scope = gpulap_wgpu_begin(on->recorder, encoder, "starved");
    scene_compute(on, encoder, "pass", 1);
    gpulap_wgpu_end(on->recorder, encoder, scope);
    scene_submit(on, encoder);
    scene_fault.fails_query_sets = false;
    end_with_a_fine_frame(on);
}

static void lost_device(stage *on)
{
    scene_fault.fails_maps = true;
    scene_frame(on, "last");
}

const scene loss_scenes[] = {
    {"lost-device", lost_device, false},
    {"unclosed", unclosed, false},
    {"wrong-ends", wrong_ends, false},
    {"locked-encoder", locked_encoder, false},
    {"missed", missed, false},
    {"missed-without-frames", missed_without_frames, false},
    {"missed-on-a-thread", missed_on_a_thread, false},
    {"held", held, false},
    {"thrown-away", thrown_away, false},
    {"foreign-pass", foreign_pass, false},
    {"reused-slots", reused_slots, true},
    {"no-query-set", no_query_set, false},
    {NULL, NULL, false},
};
