/* The probe's jobs as OpenCL kernels, and its stamps as their events' times. A batch has no times of its own, so
 * it takes the first start and the last end. */
#include "doctor/probe.h"

#include "os/os.h"

#include <CL/cl.h>

/* clang-format off */
#define FUNCTIONS(X) \
    X(clBuildProgram) X(clCreateBuffer) X(clCreateCommandQueue) X(clCreateContext) X(clCreateKernel) \
    X(clCreateProgramWithSource) X(clEnqueueNDRangeKernel) X(clFinish) X(clGetDeviceIDs) X(clGetDeviceInfo) \
    X(clGetEventProfilingInfo) X(clGetPlatformIDs) X(clReleaseCommandQueue) X(clReleaseContext) X(clReleaseEvent) \
    X(clReleaseKernel) X(clReleaseMemObject) X(clReleaseProgram) X(clSetKernelArg)
/* clang-format on */

static const char source[] = "kernel void spin(global uint *result, uint rounds) {\n"
                             "    uint state = get_global_id(0) + 1;\n"
                             "    for (uint i = 0; i < 32 * rounds; i++)\n"
                             "        state = (state ^ (state >> 13)) * 747796405u + i;\n"
                             "    *result = state;\n"
                             "}\n";

static struct {
    FUNCTIONS(PROBE_MEMBER)
} api;

static struct {
    cl_device_id devices[GPULAP_PROBE_MAX_DEVICES];
    cl_context context;
    cl_command_queue queues[2]; /* without profiling, and with */
    cl_program program;
    cl_kernel kernel;
    cl_mem buffer;
} cl;

static bool is_software(cl_device_id device)
{
    cl_device_type type = 0;
    PROBE_CHECK(api.clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL));
    return type & CL_DEVICE_TYPE_CPU;
}

static void list(void)
{
    void *library = gpulap_probe_load(GPULAP_OS_OPENCL_LIBRARY,
                                      GPULAP_OS_LOADER_CURE("an OpenCL loader (Debian: ocl-icd-libopencl1)"));
    FUNCTIONS(PROBE_FIND)
    cl_platform_id platforms[GPULAP_PROBE_MAX_DEVICES];
    cl_uint platform_count = 0;
    api.clGetPlatformIDs(GPULAP_PROBE_MAX_DEVICES, platforms, &platform_count);
    cl_uint count = 0;
    for (cl_uint i = 0; i < platform_count && i < GPULAP_PROBE_MAX_DEVICES; i++) {
        cl_uint room = GPULAP_PROBE_MAX_DEVICES - count;
        cl_uint found = 0;
        if (api.clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, room, cl.devices + count, &found) == CL_SUCCESS) {
            count += found < room ? found : room;
        }
    }
    if (!count) {
        gpulap_probe_absent("the loader finds no driver with a device",
                            "install your GPU's OpenCL driver, which belongs in /etc/OpenCL/vendors");
    }
    for (cl_uint i = 0; i < count; i++) {
        char name[1024] = "";
        char driver[1024] = "";
        PROBE_CHECK(api.clGetDeviceInfo(cl.devices[i], CL_DEVICE_NAME, sizeof name - 1, name, NULL));
        api.clGetDeviceInfo(cl.devices[i], CL_DRIVER_VERSION, sizeof driver - 1, driver, NULL);
        gpulap_probe_add_device(name, driver, is_software(cl.devices[i]));
    }
}

static gpulap_probe_device open_device(uint32_t index)
{
    cl_device_id device = cl.devices[index];
    cl_int error = CL_SUCCESS;
    cl.context = api.clCreateContext(NULL, 1, &device, NULL, NULL, &error);
    gpulap_probe_check(error, "clCreateContext");
    for (int is_timed = 0; is_timed < 2; is_timed++) {
        cl.queues[is_timed] =
            api.clCreateCommandQueue(cl.context, device, is_timed ? CL_QUEUE_PROFILING_ENABLE : 0, &error);
        gpulap_probe_check(error, "clCreateCommandQueue");
    }
    cl.program = api.clCreateProgramWithSource(cl.context, 1, (const char *[]){source}, NULL, &error);
    gpulap_probe_check(error, "clCreateProgramWithSource");
    PROBE_CHECK(api.clBuildProgram(cl.program, 1, &device, "", NULL, NULL));
    cl.kernel = api.clCreateKernel(cl.program, "spin", &error);
    gpulap_probe_check(error, "clCreateKernel");
    cl.buffer = api.clCreateBuffer(cl.context, CL_MEM_WRITE_ONLY, sizeof(cl_uint), NULL, &error);
    gpulap_probe_check(error, "clCreateBuffer");
    PROBE_CHECK(api.clSetKernelArg(cl.kernel, 0, sizeof(cl_mem), &cl.buffer));
    return (gpulap_probe_device){
        .period_ns = 1, .valid_bits = 64, .is_software = is_software(device), .is_in_order = true};
}

static uint64_t read_ticks(cl_event event, cl_profiling_info which)
{
    cl_ulong ticks = 0;
    PROBE_CHECK(api.clGetEventProfilingInfo(event, which, sizeof ticks, &ticks, NULL));
    return ticks;
}

static void run(const gpulap_probe_batch *batch, gpulap_probe_outcome *outcome)
{
    cl_command_queue queue = cl.queues[batch->is_timed];
    cl_event events[GPULAP_PROBE_MAX_JOBS];
    const size_t one = 1;
    outcome->submit_ns = gpulap_os_now_ns();
    for (uint32_t job = 0; job < batch->job_count; job++) {
        PROBE_CHECK(api.clSetKernelArg(cl.kernel, 1, sizeof(cl_uint), &batch->rounds[job % 2]));
        PROBE_CHECK(api.clEnqueueNDRangeKernel(queue, cl.kernel, 1, NULL, &one, &one, 0, NULL,
                                               batch->is_timed ? &events[job] : NULL));
    }
    PROBE_CHECK(api.clFinish(queue));
    outcome->done_ns = gpulap_os_now_ns();
    for (uint32_t job = 0; batch->is_timed && job < batch->job_count; job++) {
        outcome->ticks[2 * job + 1] = read_ticks(events[job], CL_PROFILING_COMMAND_START);
        outcome->ticks[2 * job + 2] = read_ticks(events[job], CL_PROFILING_COMMAND_END);
        outcome->ticks[2 * job + 3] = outcome->ticks[2 * job + 2];
        PROBE_CHECK(api.clReleaseEvent(events[job]));
    }
    outcome->ticks[0] = outcome->ticks[1];
}

static void close_device(void)
{
    api.clReleaseKernel(cl.kernel);
    api.clReleaseProgram(cl.program);
    api.clReleaseMemObject(cl.buffer);
    api.clReleaseCommandQueue(cl.queues[0]);
    api.clReleaseCommandQueue(cl.queues[1]);
    api.clReleaseContext(cl.context);
}

const gpulap_probe_api gpulap_probe_opencl = {"opencl", list, open_device, run, close_device};
