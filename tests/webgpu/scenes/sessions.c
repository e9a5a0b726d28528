/* Scenes in which sessions come and go, are polled, or are fed by many threads. */
#include "scenes.h"

#include <gpulap/frame.h>

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <threads.h>

enum {
    THREADS = 8,
    ENCODERS_A_THREAD = 50
};

/* Nothing here waits for the GPU or stops the session, so frames are in flight at the limit. */
static void limit(stage *on)
{
    scene_start(on, GPULAP_SESSION_DESC(.frame_limit = 5));
    for (int frame = 0; frame < (scene_has("idles") ? 5 : 8); frame++) {
        WGPUCommandEncoder encoder = scene_encoder(on);
        scene_compute(on, encoder, "work", 3 * on->unit_workgroups);
        scene_submit(on, encoder);
        gpulap_frame(on->session);
    }
    while (!gpulap_session_has_ended(on->session)) {
        if (!scene_has("idles")) {
            gpulap_frame(on->session);
        }
        thrd_sleep(&(struct timespec){.tv_nsec = 1000L * 1000}, NULL);
    }
}

static void end_frame_when_done(WGPUQueueWorkDoneStatus status, void *on, void *has_ended)
{
    (void)status;
    scene_print_status("frame in a callback", gpulap_frame(((stage *)on)->session));
    *(bool *)has_ended = true;
}

/* Only gpulap_frame polls the device, so the callback runs inside it. */
static void callback(stage *on)
{
    WGPUCommandEncoder encoder = scene_encoder(on);
    scene_compute(on, encoder, "work", 10 * on->unit_workgroups);
    scene_submit(on, encoder);
    bool has_ended = false;
    wgpuQueueOnSubmittedWorkDone(on->gpu.queue,
                                 (WGPUQueueWorkDoneCallbackInfo){.mode = WGPUCallbackMode_AllowProcessEvents,
                                                                 .callback = end_frame_when_done,
                                                                 .userdata1 = on,
                                                                 .userdata2 = &has_ended});
    while (!has_ended) {
        thrd_sleep(&(struct timespec){.tv_nsec = 1000L * 1000}, NULL);
        gpulap_frame(on->session);
    }
    scene_frame(on, "work");
}

static void bad_descriptors(stage *on)
{
    gpulap_wgpu *recorder;
    gpulap_wgpu_desc desc = GPULAP_WGPU_DESC(.device = on->gpu.device, .session = on->session);
    scene_print_status("no adapter", gpulap_wgpu_create(&desc, &recorder));
    desc.size = 0;
    scene_print_status("no size", gpulap_wgpu_create(&desc, &recorder));
    scene_frame(on, "work");
}

static void start_late(stage *on)
{
    for (int frame = 0; frame < 1003; frame++) {
        if (frame == 1000) {
            scene_start(on, GPULAP_SESSION_DESC(.frame_limit = 0));
        }
        scene_frame(on, "work");
    }
}

/* Each change of session finds a scope, a pass and a scope in it open, and work in flight. */
static void change_sessions(stage *on)
{
    scene_fault.counts_debug_groups = true;
    scene_start(on, GPULAP_SESSION_DESC(.to_memory = true));
    for (int round = 0; round < 4; round++) {
        scene_frame(on, "before");
        WGPUCommandEncoder encoder = scene_encoder(on);
        gpulap_scope outer = gpulap_wgpu_begin(on->recorder, encoder, "outer");
        WGPUComputePassEncoder pass = scene_begin_compute(on, encoder, GPULAP_NAMED("pass"));
        gpulap_scope inner = gpulap_wgpu_begin(on->recorder, pass, "inner");
        if (round % 2) {
            gpulap_wgpu_attach(on->recorder, NULL);
        }
        gpulap_session_destroy(on->session);
        on->session = NULL;
        if (round >= 2) {
            scene_start(on, GPULAP_SESSION_DESC(.to_memory = round < 3));
        }
        gpulap_wgpu_dispatch(on->recorder, pass, 1, 1, 1);
        gpulap_wgpu_end(on->recorder, pass, inner);
        scene_end_compute(on, pass);
        scene_compute(on, encoder, "after", 1);
        gpulap_wgpu_end(on->recorder, encoder, outer);
        scene_submit(on, encoder);
        if (round < 2) {
            scene_start(on, GPULAP_SESSION_DESC(.to_memory = true));
        }
    }
    printf("open debug groups: %d\n", scene_fault.open_debug_groups);
}

static void recorder_goes_first(stage *on)
{
    for (int frame = 0; frame < 3; frame++) {
        WGPUCommandEncoder encoder = scene_encoder(on);
        scene_compute(on, encoder, "work", 3 * on->unit_workgroups);
        scene_submit(on, encoder);
    }
    gpulap_wgpu_destroy(on->recorder);
    on->recorder = NULL;
    scene_frame(on, "unrecorded");
}

static void add_trees(gpulap_session *session, int *count, int64_t *outer_ns, int64_t *pass_ns)
{
    for (const gpulap_frame_tree *tree; (tree = gpulap_session_poll(session));) {
        for (const gpulap_frame_node *root = tree->first_root; root; root = root->next_sibling) {
            *count += 1;
            *outer_ns += root->duration_ns;
            *pass_ns += root->first_child ? root->first_child->duration_ns : 0;
        }
    }
}

static void live(stage *on)
{
    scene_start(on, GPULAP_SESSION_DESC(.live = true));
    int count = 0;
    int64_t outer_ns = 0;
    int64_t pass_ns = 0;
    int frames = 0;
    /* Frames arrive without any wait for the GPU. */
    for (; count < 10; frames++) {
        WGPUCommandEncoder encoder = scene_encoder(on);
        gpulap_scope outer = gpulap_wgpu_begin(on->recorder, encoder, "outer");
        scene_compute(on, encoder, "pass", 1);
        gpulap_wgpu_end(on->recorder, encoder, outer);
        scene_submit(on, encoder);
        gpulap_frame(on->session);
        add_trees(on->session, &count, &outer_ns, &pass_ns);
        thrd_sleep(&(struct timespec){.tv_nsec = 10L * 1000 * 1000}, NULL);
    }
    gpulap_session_stop(on->session);
    add_trees(on->session, &count, &outer_ns, &pass_ns);
    printf("live: %d of %d frames, outer %" PRId64 ", pass %" PRId64 "\n", count, frames, outer_ns, pass_ns);
}

static atomic_int running_threads = THREADS;

static void *record_on_a_thread(void *user)
{
    const stage *on = user;
    for (int i = 0; i < ENCODERS_A_THREAD; i++) {
        WGPUCommandEncoder encoder = scene_encoder(on);
        gpulap_scope job = gpulap_wgpu_begin(on->recorder, encoder, "job");
        WGPUComputePassEncoder pass = scene_begin_compute(on, encoder, GPULAP_NAMED("pass"));
        for (int j = 0; j < 10; j++) {
            gpulap_scope step = gpulap_wgpu_begin(on->recorder, pass, "step");
            if (j == i && scene_has("hasty")) {
                thrd_sleep(&(struct timespec){.tv_nsec = (j + 1L) * j * 2000 * 1000}, NULL);
            }
            gpulap_wgpu_end(on->recorder, pass, step);
        }
        gpulap_wgpu_dispatch(on->recorder, pass, 1, 1, 1);
        scene_end_compute(on, pass);
        gpulap_wgpu_end(on->recorder, encoder, job);
        scene_submit(on, encoder);
    }
    atomic_fetch_sub(&running_threads, 1);
    return NULL;
}

/* Frames end while the threads record and submit. They are POSIX threads, which ThreadSanitizer can follow. */
static void threads(stage *on)
{
    pthread_t started[THREADS];
    for (int i = 0; i < THREADS; i++) {
        if (pthread_create(&started[i], NULL, record_on_a_thread, on) != 0) {
            kit_fail("cannot start a thread", KIT_TEXT(NULL));
        }
    }
    while (atomic_load(&running_threads) > 0) {
        gpulap_frame(on->session);
        thrd_sleep(&(struct timespec){.tv_nsec = 1000L * 1000}, NULL);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(started[i], NULL);
    }
}

static bool print_window(void *user, bool is_open)
{
    (void)user;
    printf("window %s after %d submits\n", is_open ? "opens" : "closes", scene_fault.submits);
    return false;
}

/* Four rounds, each of a submit with the tag "reset" and then twelve of one dispatch. */
static void resets(stage *on)
{
    if (scene_has("from-environment")) {
        gpulap_session_start_from_environment(&on->session);
        gpulap_wgpu_attach(on->recorder, on->session);
    } else {
        gpulap_window_desc window = GPULAP_WINDOW_DESC(.after = "reset", .after_count = 2, .until = "reset",
                                                       .limit = 10, .on_window = print_window);
        scene_start(on, GPULAP_SESSION_DESC(.window = &window));
    }
    scene_fault.counts_submits = true;
    for (int round = 1; round <= 4; round++) {
        WGPUCommandEncoder encoder = scene_encoder(on);
        gpulap_wgpu_tag(on->recorder, encoder, "reset");
        scene_submit(on, encoder);
        for (int step = 1; step <= 12; step++) {
            char name[32];
            snprintf(name, sizeof name, "step %d.%d", round, step);
            encoder = scene_encoder(on);
            scene_compute(on, encoder, name, 1);
            scene_submit(on, encoder);
        }
    }
    printf("%d maps\n", scene_fault.maps);
}

static void skip_frames(stage *on)
{
    scene_start(on, GPULAP_SESSION_DESC(.window = &GPULAP_WINDOW_DESC(.skip_frames = 50, .frames = 3)));
    scene_fault.counts_submits = true;
    for (int frame = 1; frame <= 100; frame++) {
        scene_frame(on, frame > 50 && frame <= 53 ? "inside" : "outside");
    }
    printf("%d maps, %d stamped passes\n", scene_fault.maps, scene_fault.stamped_passes);
}

static void budget(stage *on)
{
    scene_start(on, GPULAP_SESSION_DESC(.window = &GPULAP_WINDOW_DESC(.budget = 0.001)));
    scene_fault.counts_submits = true;
    for (int frame = 0; frame < 1000; frame++) {
        scene_frame(on, "work");
        kit_wait(&on->gpu);
        thrd_sleep(&(struct timespec){.tv_nsec = 500L * 1000}, NULL);
    }
    printf("%d maps, %d stamped passes\n", scene_fault.maps, scene_fault.stamped_passes);
}

const scene session_scenes[] = {
    {"budget", budget, true},
    {"resets", resets, true},
    {"skip-frames", skip_frames, true},
    {"limit", limit, true},
    {"callback", callback, false},
    {"bad-descriptors", bad_descriptors, false},
    {"start-late", start_late, true},
    {"change-sessions", change_sessions, true},
    {"recorder-goes-first", recorder_goes_first, false},
    {"live", live, true},
    {"threads", threads, false},
    {NULL, NULL, false},
};
