/* A square convolution over an image, to compare workgroup sizes and the cost of two built-ins. It checks its result.
 * It takes its session from the environment: set GPULAP_OUTPUT, or run it under `gpulap record`. */
#include "webgpu_kit.h"

#include <gpulap/webgpu.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    CHECKED_PIXELS = 4096,
    MAX_PIXELS = 1 << 25 /* 128 MiB, which any device can bind */
};

static const char usage[] = "usage: webgpu-convolution [OPTION]...\n"
                            "  --size WIDTHxHEIGHT   of the image (4000x1000)\n"
                            "  --kernel N            of the N x N weights, odd (21)\n"
                            "  --workgroup-size N    from 1 to 256 (64)\n"
                            "  --builtins            also read num_workgroups and local_invocation_index\n"
                            "  --repeats N           each is a frame (10)\n";

typedef struct options {
    uint32_t width;
    uint32_t height;
    uint32_t kernel;
    uint32_t workgroup_size;
    uint32_t repeats;
    bool uses_builtins;
} options;

/* Options */

static _Noreturn void refuse(const char *option, const char *problem)
{
    fprintf(stderr, "webgpu-convolution: %s %s\n%s", option, problem, usage);
    exit(2);
}

/* Reads a number that ends at `ending`, and moves `*text` past both. */
static uint32_t read_number(const char *option, const char **text, char ending, uint32_t max)
{
    char *end = NULL;
    unsigned long value = *text ? strtoul(*text, &end, 10) : 0;
    if (value < 1 || value > max || *end != ending) {
        char problem[64];
        snprintf(problem, sizeof problem, "takes %s from 1 to %u", ending ? "WIDTHxHEIGHT, each" : "a number", max);
        refuse(option, problem);
    }
    *text = end + 1;
    return (uint32_t)value;
}

static options read_options(char **arguments)
{
    options read = {.width = 4000, .height = 1000, .kernel = 21, .workgroup_size = 64, .repeats = 10};
    while (*arguments) {
        const char *option = *arguments++;
        if (strcmp(option, "--help") == 0) {
            fputs(usage, stdout);
            exit(0);
        }
        if (strcmp(option, "--builtins") == 0) {
            read.uses_builtins = true;
            continue;
        }
        const char *value = *arguments++;
        if (strcmp(option, "--size") == 0) {
            read.width = read_number(option, &value, 'x', 65535);
            read.height = read_number(option, &value, 0, 65535);
        } else if (strcmp(option, "--kernel") == 0) {
            read.kernel = read_number(option, &value, 0, 63);
        } else if (strcmp(option, "--workgroup-size") == 0) {
            read.workgroup_size = read_number(option, &value, 0, 256);
        } else if (strcmp(option, "--repeats") == 0) {
            read.repeats = read_number(option, &value, 0, 1000000);
        } else {
            refuse(option, "is not an option");
        }
    }
    if (read.kernel % 2 == 0) {
        refuse("--kernel", "must be odd");
    }
    if ((uint64_t)read.width * read.height > MAX_PIXELS) {
        refuse("--size", "allows 33,554,432 pixels at most");
    }
    return read;
}

/* The convolution. Pixels and weights are small whole numbers, so that any order of additions gives the same sum. */

static const char shader_format[] =
    "const WIDTH = %u;\n"
    "const HEIGHT = %u;\n"
    "const KERNEL = %u;\n"
    "const GROUP = %u;\n"
    "@group(0) @binding(0) var<storage, read> image: array<f32>;\n"
    "@group(0) @binding(1) var<storage, read> weights: array<f32>;\n"
    "@group(0) @binding(2) var<storage, read_write> result: array<f32>;\n"
    "fn convolve(x: i32, y: i32) {\n"
    "    if (x >= WIDTH) { return; }\n"
    "    var sum = 0.0;\n"
    "    for (var j = 0; j < KERNEL; j++) {\n"
    "        let row = clamp(y + j - KERNEL / 2, 0, HEIGHT - 1) * WIDTH;\n"
    "        for (var i = 0; i < KERNEL; i++) {\n"
    "            sum += image[row + clamp(x + i - KERNEL / 2, 0, WIDTH - 1)] * weights[j * KERNEL + i];\n"
    "        }\n"
    "    }\n"
    "    result[y * WIDTH + x] = sum;\n"
    "}\n"
    "@compute @workgroup_size(GROUP)\n"
    "%s";

static const char plain_main[] = "fn main(@builtin(global_invocation_id) id: vec3u) {\n"
                                 "    convolve(i32(id.x), i32(id.y));\n"
                                 "}\n";

/* The condition never holds, but a compiler cannot know that, and so has to read both. */
static const char builtins_main[] =
    "fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u,\n"
    "        @builtin(local_invocation_index) lane: u32) {\n"
    "    convolve(i32(id.x), i32(id.y));\n"
    "    if (lane >= groups.x * GROUP) { result[0] = 0.0; }\n"
    "}\n";

static WGPUComputePipeline create_pipeline(gpulap_wgpu *recorder, WGPUDevice device, const options *chosen)
{
    char code[sizeof shader_format + sizeof builtins_main + 32];
    snprintf(code, sizeof code, shader_format, chosen->width, chosen->height, chosen->kernel, chosen->workgroup_size,
             chosen->uses_builtins ? builtins_main : plain_main);
    WGPUShaderModule module = gpulap_wgpu_create_shader_module(recorder, device, KIT_WGSL(code));
    WGPUComputePipeline pipeline = gpulap_wgpu_create_compute_pipeline(
        recorder, device,
        &(WGPUComputePipelineDescriptor){.label = KIT_TEXT("convolve"),
                                         .compute = {.module = module, .entryPoint = KIT_TEXT("main")}});
    gpulap_wgpu_forget(recorder, module);
    wgpuShaderModuleRelease(module);
    return pipeline;
}

static float *make_values(size_t count, uint32_t seed)
{
    float *values = malloc(count * sizeof *values);
    if (!values) {
        kit_fail("out of memory", KIT_TEXT(NULL));
    }
    for (size_t i = 0; i < count; i++) {
        seed = seed * 1664525 + 1013904223;
        values[i] = (float)(seed >> 28);
    }
    return values;
}

static size_t clamped(size_t at, uint32_t step, uint32_t kernel, uint32_t length)
{
    size_t moved = at + step < kernel / 2 ? 0 : at + step - kernel / 2;
    return moved < length ? moved : length - 1;
}

/* Checks pixels spread over the image, the first and the last among them. */
static bool is_right(const options *chosen, const float *image, const float *weights, const float *result)
{
    uint64_t last = (uint64_t)chosen->width * chosen->height - 1;
    for (uint64_t sample = 0; sample <= CHECKED_PIXELS; sample++) {
        size_t pixel = (size_t)(last * sample / CHECKED_PIXELS);
        float sum = 0;
        for (uint32_t j = 0; j < chosen->kernel; j++) {
            size_t row = clamped(pixel / chosen->width, j, chosen->kernel, chosen->height) * chosen->width;
            for (uint32_t i = 0; i < chosen->kernel; i++) {
                sum += image[row + clamped(pixel % chosen->width, i, chosen->kernel, chosen->width)] *
                       weights[j * chosen->kernel + i];
            }
        }
        if (result[pixel] != sum) {
            fprintf(stderr, "webgpu-convolution: pixel %zu is %g, and should be %g\n", pixel, result[pixel], sum);
            return false;
        }
    }
    return true;
}

static void convolve(gpulap_wgpu *recorder, const kit_gpu *gpu, WGPUComputePipeline pipeline, WGPUBindGroup group,
                     const options *chosen)
{
    uint64_t pixels = (uint64_t)chosen->width * chosen->height;
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu->device, NULL);
    WGPUComputePassEncoder pass =
        gpulap_wgpu_begin_compute_pass_with(recorder, encoder, NULL,
                                            &GPULAP_SCOPE_DESC(.name = "convolution", .items = pixels,
                                                               .flops = pixels * 2 * chosen->kernel * chosen->kernel));
    gpulap_wgpu_set_compute_pipeline(recorder, pass, pipeline);
    wgpuComputePassEncoderSetBindGroup(pass, 0, group, 0, NULL);
    gpulap_wgpu_dispatch(recorder, pass, (chosen->width - 1) / chosen->workgroup_size + 1, chosen->height, 1);
    gpulap_wgpu_end_compute_pass(recorder, pass);
    wgpuComputePassEncoderRelease(pass);
    WGPUCommandBuffer commands = gpulap_wgpu_finish(recorder, encoder, NULL);
    gpulap_wgpu_submit(recorder, gpu->queue, 1, &commands);
    wgpuCommandBufferRelease(commands);
    wgpuCommandEncoderRelease(encoder);
}

int main(int argument_count, char **arguments)
{
    options chosen = read_options(arguments + (argument_count > 0));
    kit_gpu gpu = kit_find_adapter();
    WGPUFeatureName features[GPULAP_WGPU_MAX_FEATURES];
    kit_open_device(&gpu, features, gpulap_wgpu_features(gpu.adapter, features));

    gpulap_session *session;
    gpulap_wgpu *recorder;
    gpulap_status status = gpulap_session_start_from_environment(&session);
    gpulap_wgpu_create(&GPULAP_WGPU_DESC(.instance = gpu.instance, .adapter = gpu.adapter, .device = gpu.device,
                                         .session = session, .sees_all_work = true),
                       &recorder);

    size_t pixels = (size_t)chosen.width * chosen.height;
    size_t weight_count = (size_t)chosen.kernel * chosen.kernel;
    float *image = make_values(pixels, 1);
    float *weights = make_values(weight_count, 2);
    float *result = make_values(pixels, 3);
    WGPUBuffer buffers[] = {kit_create_buffer(&gpu, image, pixels * sizeof(float)),
                            kit_create_buffer(&gpu, weights, weight_count * sizeof(float)),
                            kit_create_buffer(&gpu, result, pixels * sizeof(float))};
    WGPUComputePipeline pipeline = create_pipeline(recorder, gpu.device, &chosen);
    WGPUBindGroup group = kit_bind(&gpu, pipeline, buffers, 3);

    for (uint32_t i = 0; i < chosen.repeats; i++) {
        convolve(recorder, &gpu, pipeline, group, &chosen);
        kit_wait(&gpu);
        gpulap_frame(session);
    }
    kit_read_buffer(&gpu, buffers[2], result, pixels * sizeof(float));
    bool has_passed = is_right(&chosen, image, weights, result);
    printf("%u x %u over %u x %u, workgroup size %u: the result is %s\n", chosen.kernel, chosen.kernel, chosen.width,
           chosen.height, chosen.workgroup_size, has_passed ? "right" : "WRONG");

    status = status == GPULAP_OK ? gpulap_session_stop(session) : status;
    gpulap_wgpu_destroy(recorder);
    gpulap_session_destroy(session);
    wgpuBindGroupRelease(group);
    wgpuComputePipelineRelease(pipeline);
    for (size_t i = 0; i < 3; i++) {
        wgpuBufferRelease(buffers[i]);
    }
    free(image);
    free(weights);
    free(result);
    kit_close(&gpu);
    return has_passed && status == GPULAP_OK ? 0 : 1;
}
