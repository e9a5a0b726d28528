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
    for (int frame = 0; frame < 8; frame++) {
        WGPUCommandEncoder encoder = scene_encoder(on);
        scene_compute(on, encoder, "work", 3 * on->unit_workgroups);
        scene_submit(on, encoder);
        gpulap_frame(on->session);
    }
    while (!gpulap_session_has_ended(on->session)) {
        gpulap_frame(on->session);
        thrd_sleep(&(struct timespec){.tv_nsec = 1000L * 1000}, NULL);
    }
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
            gpulap_wgpu_end(on->recorder, pass, gpulap_wgpu_begin(on->recorder, pass, "step"));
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

const scene session_scenes[] = {
    {"limit", limit, true},
    {"start-late", start_late, true},
    {"change-sessions", change_sessions, true},
    {"recorder-goes-first", recorder_goes_first, false},
    {"live", live, true},
    {"threads", threads, false},
    {NULL, NULL, false},
};
