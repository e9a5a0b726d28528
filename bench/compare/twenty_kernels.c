/* Runs twenty named kernels, "kernel 00" to "kernel 19", with a barrier after each. The longest takes three times as
 * long as the shortest, and every fourth waits on memory. `--slow N` gives kernel N a tenth more work. */
#include "vulkan_kit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernel.comp.h"

enum {
    KERNEL_COUNT = 20,
    INPUT_BYTES = 4 << 20,
    WORKGROUP_SIZE = 64
};

/* A software driver gets less of everything. */
typedef struct scale {
    uint32_t steps;
    uint32_t workgroups;
    uint32_t arithmetic_iterations;
    uint32_t memory_iterations;
} scale;

static const scale gpu_scale = {30, 256, 2000, 30};
static const scale software_scale = {10, 4, 30, 10};

static uint32_t read_slow_kernel(int count, char **arguments)
{
    if (count == 1) {
        return KERNEL_COUNT;
    }
    char *end = NULL;
    unsigned long index = count == 3 && strcmp(arguments[1], "--slow") == 0 ? strtoul(arguments[2], &end, 10) : 0;
    if (!end || end == arguments[2] || *end || index >= KERNEL_COUNT) {
        kit_fail("usage: gpulap-bench-twenty-kernels [--slow N], with N from 0 to %d", KERNEL_COUNT - 1);
    }
    return (uint32_t)index;
}

static bool reads_memory(uint32_t kernel)
{
    return kernel % 4 == 3;
}

static void record_step(VkCommandBuffer commands, const kit_pipeline *kernels, const scale *size, uint32_t slow_kernel)
{
    for (uint32_t i = 0; i < KERNEL_COUNT; i++) {
        uint32_t iterations = (reads_memory(i) ? size->memory_iterations : size->arithmetic_iterations) * (10 + i);
        iterations += i == slow_kernel ? iterations / 10 : 0;
        kit_bind(commands, &kernels[i]);
        kit_push(commands, &kernels[i], &iterations, sizeof iterations);
        vkCmdDispatch(commands, size->workgroups, 1, 1);
        kit_compute_barrier(commands);
    }
}

int main(int argument_count, char **arguments)
{
    uint32_t slow_kernel = read_slow_kernel(argument_count, arguments);
    vulkan_kit kit = kit_create_instance(NULL);
    kit_create_device(&kit, NULL);
    const scale *size = kit.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU ? &software_scale : &gpu_scale;
    kit_buffer inputs = kit_create_device_buffer(&kit, INPUT_BYTES);
    kit_buffer results = kit_create_device_buffer(&kit, sizeof(uint32_t) * size->workgroups * WORKGROUP_SIZE);

    kit_pipeline kernels[KERNEL_COUNT];
    for (uint32_t i = 0; i < KERNEL_COUNT; i++) {
        char name[16];
        snprintf(name, sizeof name, "kernel %02u", i);
        kernels[i] = kit_create_compute(&kit, &(kit_compute_desc){.name = name,
                                                                  .shader = KIT_SHADER(kernel_comp),
                                                                  .bindings = {{&inputs, NULL}, {&results, NULL}},
                                                                  .constants = {reads_memory(i)},
                                                                  .constant_count = 1});
    }

    VkCommandBuffer commands = kit_begin_new(&kit, 0);
    vkCmdFillBuffer(commands, inputs.buffer, 0, VK_WHOLE_SIZE, 0);
    kit_barrier(commands);
    kit_end(commands);
    kit_submit_and_wait(&kit, commands);

    commands = kit_begin_new(&kit, 0);
    record_step(commands, kernels, size, slow_kernel);
    kit_end(commands);
    for (uint32_t step = 0; step < size->steps; step++) {
        kit_submit_and_wait(&kit, commands);
    }

    for (uint32_t i = 0; i < KERNEL_COUNT; i++) {
        kit_destroy_pipeline(&kit, &kernels[i]);
    }
    kit_destroy_buffer(&kit, &inputs);
    kit_destroy_buffer(&kit, &results);
    kit_destroy(&kit);
    return 0;
}
