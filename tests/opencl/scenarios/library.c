/* Programs that use the library. Their first argument is the capture's path. */
#include "scenario.h"

#include <gpulap/opencl.h>

#include <inttypes.h>
#include <stdio.h>

typedef struct recording {
    gpulap_session *session;
    gpulap_cl *recorder;
    cl_command_queue queue;
} recording;

static void print_error(void *user, gpulap_status status, const char *message)
{
    (void)user;
    (void)status;
    printf("error: %s\n", message);
}

static gpulap_session *start_session(const char *path, const gpulap_window_desc *window)
{
    gpulap_session *session = NULL;
    clkit_check((cl_int)gpulap_session_start(
                    &GPULAP_SESSION_DESC(.path = path, .window = window, .on_error = print_error), &session),
                "gpulap_session_start");
    return session;
}

static recording start(const scene *s)
{
    recording r = {.session = start_session(s->arguments[0], NULL),
                   .queue = clkit_queue(&s->kit, CL_QUEUE_PROFILING_ENABLE)};
    clkit_check((cl_int)gpulap_cl_create(&GPULAP_CL_DESC(.device = s->kit.device, .session = r.session), &r.recorder),
                "gpulap_cl_create");
    return r;
}

/* Neither flushes nor waits. */
static void stop(const recording *r)
{
    gpulap_session_destroy(r->session);
    gpulap_cl_destroy(r->recorder);
    clReleaseCommandQueue(r->queue);
}

/* Prints the time of the kernels in "inner", and of the one that is only in "outer". */
void scenario_scopes(const scene *s)
{
    recording r = start(s);
    cl_kernel kernel = scene_slow_kernel(s);
    cl_ulong totals_ns[2] = {0};
    for (int frame = 0; frame < 3; frame++) {
        cl_event events[2];
        scene_launch(r.queue, kernel, 2);
        gpulap_scope outer = gpulap_cl_begin(r.recorder, r.queue, "outer");
        gpulap_scope inner =
            gpulap_cl_begin_with(r.recorder, r.queue, &GPULAP_SCOPE_DESC(.name = "inner", .bytes = 256));
        events[0] = scene_launch_after(r.queue, kernel, NULL);
        gpulap_cl_end(r.recorder, r.queue, inner);
        events[1] = scene_launch_after(r.queue, kernel, NULL);
        gpulap_cl_end(r.recorder, r.queue, outer);
        gpulap_cl_tag(r.recorder, r.queue, "done");
        CLKIT_CHECK(clWaitForEvents(2, events));
        for (int i = 0; i < 2; i++) {
            totals_ns[i] +=
                scene_time(events[i], CL_PROFILING_COMMAND_END) - scene_time(events[i], CL_PROFILING_COMMAND_START);
            clReleaseEvent(events[i]);
        }
        gpulap_frame(r.session);
    }
    printf("%" PRIu64 " %" PRIu64 "\n", totals_ns[0], totals_ns[1]);
    clReleaseKernel(kernel);
    stop(&r);
}

/* 10,000 tags, and one scope. */
void scenario_tags(const scene *s)
{
    recording r = start(s);
    gpulap_cl_end(r.recorder, r.queue, gpulap_cl_begin(r.recorder, r.queue, "empty"));
    for (int i = 0; i < 10000; i++) {
        gpulap_cl_tag(r.recorder, r.queue, "tick");
        if (i % 1000 == 0) {
            CLKIT_CHECK(clFinish(r.queue));
        }
    }
    stop(&r);
}

void scenario_unfit_queues(const scene *s)
{
    recording r = start(s);
    cl_command_queue unordered =
        clkit_queue(&s->kit, CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    gpulap_cl_end(r.recorder, s->queue, gpulap_cl_begin(r.recorder, s->queue, "plain scope"));
    gpulap_cl_tag(r.recorder, s->queue, "plain tag");
    gpulap_cl_end(r.recorder, unordered, gpulap_cl_begin(r.recorder, unordered, "unordered scope"));
    gpulap_cl_tag(r.recorder, unordered, "unordered tag");
    gpulap_cl_forget(r.recorder, unordered);
    clReleaseCommandQueue(unordered);
    stop(&r);
}

void scenario_misuse(const scene *s)
{
    recording r = start(s);
    gpulap_scope outer = gpulap_cl_begin(r.recorder, r.queue, "outer");
    gpulap_cl_begin(r.recorder, r.queue, "forgotten");
    printf("%d\n", gpulap_cl_end(r.recorder, s->queue, outer) == GPULAP_ERROR_STALE_HANDLE);
    printf("%d\n", gpulap_cl_end(r.recorder, r.queue, outer) == GPULAP_ERROR_UNCLOSED_SCOPE);
    printf("%d\n", gpulap_cl_end(r.recorder, r.queue, outer) != GPULAP_OK);
    printf("%d\n", gpulap_cl_tag(r.recorder, NULL, "nowhere") == GPULAP_ERROR_INVALID_ARGUMENT);
    gpulap_cl *none = NULL;
    printf("%d\n", gpulap_cl_create(&GPULAP_CL_DESC(.session = r.session), &none) == GPULAP_ERROR_INVALID_ARGUMENT);
    printf("%d\n", gpulap_cl_end(none, r.queue, gpulap_cl_begin(none, r.queue, "unrecorded")) == GPULAP_OK);
    stop(&r);
}

/* A scope is open across the move from one session to the next. */
void scenario_two_sessions(const scene *s)
{
    recording r = start(s);
    gpulap_cl_tag(r.recorder, r.queue, "first");
    gpulap_scope across = gpulap_cl_begin(r.recorder, r.queue, "across");
    gpulap_session_destroy(r.session);
    gpulap_cl_tag(r.recorder, r.queue, "between");
    r.session = start_session(s->arguments[1], NULL);
    gpulap_cl_attach(r.recorder, r.session);
    printf("%d\n", gpulap_cl_end(r.recorder, r.queue, across) == GPULAP_OK);
    gpulap_cl_tag(r.recorder, r.queue, "second");
    stop(&r);
}

/* A scope and a tag in each of 100 frames, of which the window holds three. */
void scenario_windowed(const scene *s)
{
    recording r = start(s);
    gpulap_session_destroy(r.session);
    r.session = start_session(s->arguments[0], &GPULAP_WINDOW_DESC(.skip_frames = 50, .frames = 3));
    gpulap_cl_attach(r.recorder, r.session);
    for (int frame = 0; frame < 100; frame++) {
        gpulap_cl_end(r.recorder, r.queue, gpulap_cl_begin(r.recorder, r.queue, "step"));
        gpulap_cl_tag(r.recorder, r.queue, "stepped");
        CLKIT_CHECK(clFinish(r.queue));
        gpulap_frame(r.session);
    }
    stop(&r);
}
