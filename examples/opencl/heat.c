/* Heat spreads through a plate.
 *
 *     gpulap record -- gpulap-example-opencl        every kernel and copy, with no help from the program
 *     gpulap-example-opencl heat.gpulap             its own scopes, tags and frames, for `gpulap report heat.gpulap`
 */
#include "opencl_kit.h"

#include <gpulap/opencl.h>

#include <stdio.h>
#include <stdlib.h>

enum {
    SIDE = 256,
    FRAMES = 20,
    STEP_PAIRS_PER_FRAME = 10
};

static const char source[] =
    "kernel void warm(global float *plate) { plate[get_global_id(0)] = 100; }\n"
    "kernel void diffuse(global const float *from, global float *to) {\n"
    "    size_t x = get_global_id(0), y = get_global_id(1), side = get_global_size(0), at = y * side + x;\n"
    "    bool is_edge = x == 0 || y == 0 || x == side - 1 || y == side - 1;\n"
    "    to[at] = is_edge ? from[at] : (from[at - 1] + from[at + 1] + from[at - side] + from[at + side]) / 4;\n"
    "}\n";

typedef struct simulation {
    cl_command_queue queue;
    cl_mem plates[2];
    cl_kernel warm;
    cl_kernel diffuse[2]; /* there, and back */
} simulation;

static simulation create_simulation(const clkit *kit)
{
    simulation heat = {.queue = clkit_queue(kit, CL_QUEUE_PROFILING_ENABLE)};
    for (int i = 0; i < 2; i++) {
        heat.plates[i] = clkit_buffer(kit, sizeof(float[SIDE][SIDE]));
    }
    heat.warm = clkit_kernel(kit, source, NULL, "warm", heat.plates, 1);
    for (int i = 0; i < 2; i++) {
        heat.diffuse[i] = clkit_kernel(kit, source, NULL, "diffuse", (cl_mem[]){heat.plates[i], heat.plates[!i]}, 2);
    }
    return heat;
}

static void destroy_simulation(const simulation *heat)
{
    for (int i = 0; i < 2; i++) {
        clReleaseKernel(heat->diffuse[i]);
        clReleaseMemObject(heat->plates[i]);
    }
    clReleaseKernel(heat->warm);
    clReleaseCommandQueue(heat->queue);
}

/* Returns the temperature a little way from the warm edge. */
static float run_frame(const simulation *heat, gpulap_cl *recorder)
{
    static const size_t global[] = {SIDE, SIDE};
    static const size_t local[] = {16, 16};
    cl_command_queue queue = heat->queue;

    gpulap_scope simulate = gpulap_cl_begin(recorder, queue, "simulate");
    CLKIT_CHECK(clEnqueueNDRangeKernel(queue, heat->warm, 1, NULL, global, NULL, 0, NULL, NULL));
    gpulap_scope spread = gpulap_cl_begin(recorder, queue, "spread");
    for (int step = 0; step < 2 * STEP_PAIRS_PER_FRAME; step++) {
        CLKIT_CHECK(clEnqueueNDRangeKernel(queue, heat->diffuse[step % 2], 2, NULL, global, local, 0, NULL, NULL));
    }
    gpulap_cl_end(recorder, queue, spread);
    gpulap_cl_end(recorder, queue, simulate);

    static float plate[SIDE][SIDE];
    CLKIT_CHECK(clEnqueueReadBuffer(queue, heat->plates[0], CL_FALSE, 0, sizeof plate, plate, 0, NULL, NULL));
    gpulap_cl_tag(recorder, queue, "read back");
    CLKIT_CHECK(clFinish(queue));
    return plate[10][SIDE / 2];
}

static void check(gpulap_status status, const char *what)
{
    if (status != GPULAP_OK) {
        fprintf(stderr, "cannot %s: %s\n", what, gpulap_status_message(status));
        exit(EXIT_FAILURE);
    }
}

int main(int argument_count, char **arguments)
{
    clkit kit = clkit_open();
    simulation heat = create_simulation(&kit);

    gpulap_session *session = NULL;
    if (argument_count > 1) {
        check(gpulap_session_start(&GPULAP_SESSION_DESC(.path = arguments[1]), &session), "start recording");
    }
    gpulap_cl *recorder = NULL;
    check(gpulap_cl_create(&GPULAP_CL_DESC(.device = kit.device, .session = session), &recorder), "time OpenCL");

    float temperature = 0;
    for (int frame = 0; frame < FRAMES; frame++) {
        temperature = run_frame(&heat, recorder);
        gpulap_frame(session);
    }
    printf("%.1f degrees\n", (double)temperature);

    gpulap_cl_destroy(recorder);
    check(gpulap_session_stop(session), "write the capture");
    gpulap_session_destroy(session);
    destroy_simulation(&heat);
    clkit_close(&kit);
    return 0;
}
