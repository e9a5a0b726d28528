/* Each kind of command. */
#include "scenario.h"

#include <CL/cl_ext.h>
#include <stdio.h>
#include <stdlib.h>

static void print_sum(const char *what, const unsigned char *bytes, size_t size_bytes)
{
    unsigned sum = 0;
    for (size_t i = 0; i < size_bytes; i++) {
        sum = sum * 31 + bytes[i];
    }
    printf("%s %u\n", what, sum);
}

static void print_buffer(const scene *s)
{
    unsigned char bytes[SCENE_BYTES];
    CLKIT_CHECK(clEnqueueReadBuffer(s->queue, s->buffer, CL_TRUE, 0, sizeof bytes, bytes, 0, NULL, NULL));
    print_sum("buffer", bytes, sizeof bytes);
}

void scenario_kernels(const scene *s)
{
    cl_kernel kernels[] = {scene_kernel(s, "sized"), scene_kernel(s, "unsized"), scene_kernel(s, "task")};
    const size_t global[] = {32, 12};
    const size_t local[] = {8, 4};
    for (int i = 0; i < 5; i++) {
        CLKIT_CHECK(clEnqueueNDRangeKernel(s->queue, kernels[0], 2, NULL, global, local, 0, NULL, NULL));
    }
    CLKIT_CHECK(clEnqueueNDRangeKernel(s->queue, kernels[1], 2, NULL, global, NULL, 0, NULL, NULL));
    CLKIT_CHECK(clEnqueueMarkerWithWaitList(s->queue, 0, NULL, NULL));
    CLKIT_CHECK(clEnqueueTask(s->queue, kernels[2], 0, NULL, NULL));
    print_buffer(s);
    for (size_t i = 0; i < 3; i++) {
        clReleaseKernel(kernels[i]);
    }
}

static const size_t origin[3] = {0};
static const cl_uint pattern[4] = {1, 2, 3, 4};
static unsigned char host[SCENE_BYTES] = {5, 6, 7};

static void transfer_buffers(const scene *s)
{
    cl_command_queue queue = s->queue;
    cl_mem other = clkit_buffer(&s->kit, SCENE_BYTES);
    const size_t region[] = {10, 3, 2};
    CLKIT_CHECK(clEnqueueFillBuffer(queue, other, pattern, 4, 0, 400, 0, NULL, NULL));
    CLKIT_CHECK(clEnqueueWriteBuffer(queue, other, CL_FALSE, 8, 100, host, 0, NULL, NULL));
    CLKIT_CHECK(clEnqueueCopyBuffer(queue, other, s->buffer, 0, 0, 200, 0, NULL, NULL));
    CLKIT_CHECK(
        clEnqueueWriteBufferRect(queue, other, CL_TRUE, origin, origin, region, 0, 0, 0, 0, host, 0, NULL, NULL));
    CLKIT_CHECK(clEnqueueCopyBufferRect(queue, other, s->buffer, origin, origin, region, 0, 0, 0, 0, 0, NULL, NULL));
    CLKIT_CHECK(
        clEnqueueReadBufferRect(queue, other, CL_TRUE, origin, origin, region, 0, 0, 0, 0, host, 0, NULL, NULL));
    CLKIT_CHECK(clEnqueueMigrateMemObjects(queue, 1, &other, 0, 0, NULL, NULL));
    unsigned char *mapped = clEnqueueMapBuffer(queue, other, CL_TRUE, CL_MAP_READ, 0, 300, 0, NULL, NULL, NULL);
    print_sum("mapped", mapped, 300);
    CLKIT_CHECK(clEnqueueUnmapMemObject(queue, other, mapped, 0, NULL, NULL));
    clReleaseMemObject(other);
}

static void transfer_images(const scene *s)
{
    cl_command_queue queue = s->queue;
    const cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
    const cl_image_desc desc = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 8, .image_height = 4};
    const size_t region[] = {8, 4, 1};
    cl_mem first = clCreateImage(s->kit.context, 0, &format, &desc, NULL, NULL);
    cl_mem second = clCreateImage(s->kit.context, 0, &format, &desc, NULL, NULL);
    CLKIT_CHECK(clEnqueueWriteImage(queue, first, CL_TRUE, origin, region, 0, 0, host, 0, NULL, NULL));
    CLKIT_CHECK(clEnqueueFillImage(queue, second, pattern, origin, region, 0, NULL, NULL));
    CLKIT_CHECK(clEnqueueCopyImageToBuffer(queue, second, s->buffer, origin, region, 512, 0, NULL, NULL));
    CLKIT_CHECK(clEnqueueCopyImage(queue, first, second, origin, origin, region, 0, NULL, NULL));
    CLKIT_CHECK(clEnqueueCopyBufferToImage(queue, s->buffer, first, 0, origin, region, 0, NULL, NULL));
    CLKIT_CHECK(clEnqueueReadImage(queue, first, CL_TRUE, origin, region, 0, 0, host, 0, NULL, NULL));
    size_t pitch = 0;
    unsigned char *mapped =
        clEnqueueMapImage(queue, second, CL_TRUE, CL_MAP_READ, origin, region, &pitch, NULL, 0, NULL, NULL, NULL);
    print_sum("image", mapped, 32);
    CLKIT_CHECK(clEnqueueUnmapMemObject(queue, second, mapped, 0, NULL, NULL));
    clReleaseMemObject(first);
    clReleaseMemObject(second);
}

static void transfer_shared_memory(const scene *s)
{
    cl_command_queue queue = s->queue;
    unsigned char *shared = clSVMAlloc(s->kit.context, 0, SCENE_BYTES, 0);
    CLKIT_CHECK(clEnqueueSVMMemFill(queue, shared, pattern, 4, 800, 0, NULL, NULL));
    CLKIT_CHECK(clEnqueueSVMMemcpy(queue, CL_FALSE, shared, host, 700, 0, NULL, NULL));
    CLKIT_CHECK(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, shared, 600, 0, NULL, NULL));
    print_sum("shared", shared, 600);
    CLKIT_CHECK(clEnqueueSVMUnmap(queue, shared, 0, NULL, NULL));
    CLKIT_CHECK(clFinish(queue));
    clSVMFree(s->kit.context, shared);
}

void scenario_transfers(const scene *s)
{
    transfer_buffers(s);
    transfer_images(s);
    transfer_shared_memory(s);
    print_buffer(s);
}

/* Four kernels of one name, each released before the next so that handles come back. The first and last are alike. */
void scenario_identities(const scene *s)
{
    static const char source[] = "kernel void same(global uint *words) { words[0] = 1; }";
    static const char edited[] = "kernel void same(global uint *words) { words[0] = 2; }";
    const char *const variants[][2] = {{source, NULL}, {edited, NULL}, {source, "-DTILE=8"}, {source, ""}};
    for (size_t i = 0; i < 4; i++) {
        cl_kernel kernel = clkit_kernel(&s->kit, variants[i][0], variants[i][1], "same", &s->buffer, 1);
        scene_launch(s->queue, kernel, 1);
        CLKIT_CHECK(clFinish(s->queue));
        clReleaseKernel(kernel);
    }
}

/* Launches a kernel for each argument, named after it. */
void scenario_named(const scene *s)
{
    for (char **name = s->arguments; *name; name++) {
        cl_kernel kernel = scene_kernel(s, *name);
        scene_launch(s->queue, kernel, 1);
        clReleaseKernel(kernel);
    }
}

#define EXTENSION(s, name) (__extension__(name##_fn) clGetExtensionFunctionAddressForPlatform((s)->kit.platform, #name))

void scenario_usm(const scene *s)
{
    unsigned char memory[SCENE_BYTES] = {0};
    CLKIT_CHECK(EXTENSION(s, clEnqueueMemFillINTEL)(s->queue, memory, pattern, 1, 300, 0, NULL, NULL));
    CLKIT_CHECK(EXTENSION(s, clEnqueueMemcpyINTEL)(s->queue, CL_FALSE, memory, host, 200, 0, NULL, NULL));
    printf("no queue: %d\n", EXTENSION(s, clEnqueueMemcpyINTEL)(NULL, CL_FALSE, memory, host, 1, 0, NULL, NULL));
    printf("absent: %d\n", EXTENSION(s, clEnqueueMemsetINTEL) == NULL);
    print_sum("memory", memory, sizeof memory);
}

void scenario_command_buffer(const scene *s)
{
    cl_command_queue queue = s->queue;
    cl_kernel kernel = scene_kernel(s, "inside");
    const size_t global = 64;
    cl_command_buffer_khr buffer = EXTENSION(s, clCreateCommandBufferKHR)(1, &queue, NULL, NULL);
    CLKIT_CHECK(EXTENSION(s, clCommandNDRangeKernelKHR)(buffer, NULL, NULL, kernel, 1, NULL, &global, NULL, 0, NULL,
                                                        NULL, NULL));
    CLKIT_CHECK(EXTENSION(s, clFinalizeCommandBufferKHR)(buffer));
    CLKIT_CHECK(EXTENSION(s, clEnqueueCommandBufferKHR)(0, NULL, buffer, 0, NULL, NULL));
    print_buffer(s);
    clReleaseKernel(kernel);
}

/* Six steps, each of three kernels on one queue and then one on another. */
void scenario_frames(const scene *s)
{
    cl_command_queue other = clkit_queue(&s->kit, 0);
    cl_kernel work = scene_kernel(s, "work");
    cl_kernel step = scene_kernel(s, "end_step");
    for (int i = 0; i < 6; i++) {
        scene_launch(s->queue, work, 3);
        scene_launch(other, step, 1);
    }
    CLKIT_CHECK(clFinish(other));
    clReleaseKernel(work);
    clReleaseKernel(step);
    clReleaseCommandQueue(other);
}

/* Four rounds of "reset", and then fifteen kernels named after the round, each larger than the last. They take turns
 * on two queues. */
void scenario_resets(const scene *s)
{
    cl_command_queue queues[] = {s->queue, clkit_queue(&s->kit, 0)};
    cl_kernel reset = scene_kernel(s, "reset");
    for (int round = 1; round <= 4; round++) {
        char name[32];
        snprintf(name, sizeof name, "round%d", round);
        cl_kernel kernel = scene_kernel(s, name);
        scene_launch(s->queue, reset, 1);
        for (size_t size = 1; size <= 15; size++) {
            CLKIT_CHECK(clEnqueueNDRangeKernel(queues[size % 2], kernel, 1, NULL, &size, NULL, 0, NULL, NULL));
        }
        clReleaseKernel(kernel);
    }
    CLKIT_CHECK(clFinish(queues[1]));
    clReleaseCommandQueue(queues[1]);
    clReleaseKernel(reset);
}
