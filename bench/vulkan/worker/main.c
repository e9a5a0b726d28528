#include <stdlib.h>
#include <string.h>

#include "common/bench.h"
#include "os/os.h"
#include "worker.h"

#include "dot.frag.h"
#include "dot.vert.h"
#include "spin.comp.h"

#define MAX_FAMILIES 16

VkQueryPool worker_create_queries(const worker *self, uint32_t count)
{
    VkQueryPoolCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = count};
    VkQueryPool pool = VK_NULL_HANDLE;
    KIT_CHECK(vkCreateQueryPool(self->kit.device, &info, NULL, &pool));
    return pool;
}

void worker_bind_kernel(const worker *self, VkCommandBuffer commands, gpu_case which, uint32_t iterations)
{
    kit_bind(commands, &self->kernels[which]);
    kit_push(commands, &self->kernels[which], &iterations, sizeof iterations);
}

static kit_pipeline create_kernel(const worker *self, const char *name)
{
    return kit_create_compute(
        &self->kit,
        &(kit_compute_desc){.name = name, .shader = KIT_SHADER(spin_comp), .bindings = {{.buffer = &self->results}}});
}

static void create_worker(worker *self)
{
    vulkan_kit *kit = &self->kit;
    *kit = kit_create_instance(&(kit_instance_desc){.name = "gpulap-bench", .api_version = VK_API_VERSION_1_2});
    VkQueueFamilyProperties families[MAX_FAMILIES];
    kit_queue_families(kit, families, MAX_FAMILIES);
    self->timestamp_bits = families[kit->family].timestampValidBits;
    if (kit->properties.apiVersion < VK_API_VERSION_1_2 || self->timestamp_bits == 0) {
        kit_fail("the benchmark needs Vulkan 1.2 and timestamps, which %s lacks", kit->properties.deviceName);
    }
    VkPhysicalDeviceTimelineSemaphoreFeatures timeline = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES, .timelineSemaphore = VK_TRUE};
    kit_create_device(kit, &(kit_device_desc){.next = &timeline});

    self->results = kit_create_device_buffer(kit, sizeof(float) * WORKGROUPS * WORKGROUP_SIZE);
    for (gpu_case which = 0; which < GPU_CASE_COUNT; which++) {
        self->kernels[which] = create_kernel(self, gpu_case_name(which));
    }
    for (size_t i = 0; i < MIXED_KERNEL_COUNT; i++) {
        self->mixed_kernels[i] = create_kernel(self, mixed_kernel_name(i));
    }
    self->target = kit_create_target(kit, &(kit_image_desc){.width = 16, .height = 16});
    self->dot = kit_create_graphics(kit, &(kit_graphics_desc){.name = "dot",
                                                              .vertex_shader = KIT_SHADER(dot_vert),
                                                              .fragment_shader = KIT_SHADER(dot_frag),
                                                              .target = &self->target});
}

static void destroy_worker(worker *self)
{
    kit_destroy_pipeline(&self->kit, &self->dot);
    kit_destroy_target(&self->kit, &self->target);
    for (size_t i = 0; i < GPU_CASE_COUNT; i++) {
        kit_destroy_pipeline(&self->kit, &self->kernels[i]);
    }
    for (size_t i = 0; i < MIXED_KERNEL_COUNT; i++) {
        kit_destroy_pipeline(&self->kit, &self->mixed_kernels[i]);
    }
    kit_destroy_buffer(&self->kit, &self->results);
    kit_destroy(&self->kit);
}

static uint32_t take_number(char **cursor, uint32_t least, uint32_t most)
{
    const char *start = *cursor;
    unsigned long number = strtoul(start, cursor, 10);
    if (*cursor == start || number < least || number > most) {
        kit_fail("expected a number from %u to %u at \"%s\"", least, most, start);
    }
    return (uint32_t)number;
}

static double answer_gpu(gpu_timer *timer, char *numbers)
{
    gpu_request request = {0};
    request.which = (gpu_case)take_number(&numbers, 0, GPU_CASE_COUNT - 1);
    request.stamps = (hand_stamps)take_number(&numbers, 0, STAMPS_COUNT - 1);
    request.dispatches = take_number(&numbers, 1, MAX_COMMANDS);
    request.iterations = take_number(&numbers, 0, UINT32_MAX);
    request.batches = take_number(&numbers, 1, MAX_BATCHES);
    return gpu_timer_dispatch_ns(timer, &request);
}

static double answer_mixed(gpu_timer *timer, char *numbers)
{
    gpu_request request = {.which = GPU_BARRIERS, .is_mixed = true};
    request.dispatches = take_number(&numbers, 1, MAX_COMMANDS);
    request.iterations = take_number(&numbers, 0, UINT16_MAX);
    request.batches = take_number(&numbers, 1, MAX_BATCHES);
    return gpu_timer_dispatch_ns(timer, &request);
}

static double answer_warm(gpu_timer *timer, char *numbers)
{
    const gpu_request request = {.which = GPU_OVERLAPPING, .dispatches = 100, .iterations = 1000, .batches = 1};
    int64_t end_ns = gpulap_os_now_ns() + (int64_t)take_number(&numbers, 0, UINT32_MAX) * 1000000;
    while (gpulap_os_now_ns() < end_ns) {
        gpu_timer_dispatch_ns(timer, &request);
    }
    return 0;
}

static double answer_record(cpu_timer *timer, char *numbers)
{
    record_request request;
    request.which = (record_case)take_number(&numbers, 0, RECORD_CASE_COUNT - 1);
    request.has_stamps = take_number(&numbers, STAMPS_NONE, STAMPS_SHARED) == STAMPS_SHARED;
    request.commands = take_number(&numbers, 1, MAX_COMMANDS);
    request.threads = take_number(&numbers, 1, MAX_RECORDING_THREADS);
    return cpu_timer_command_ns(timer, &request);
}

static double answer(gpu_timer *gpu, cpu_timer *cpu, char *line)
{
    char *numbers = line + strcspn(line, " \n");
    if (*numbers) {
        *numbers++ = '\0';
    }
    if (strcmp(line, "gpu") == 0) {
        return answer_gpu(gpu, numbers);
    }
    if (strcmp(line, "mixed") == 0) {
        return answer_mixed(gpu, numbers);
    }
    if (strcmp(line, "warm") == 0) {
        return answer_warm(gpu, numbers);
    }
    if (strcmp(line, "record") == 0) {
        return answer_record(cpu, numbers);
    }
    if (strcmp(line, "submit") == 0) {
        return cpu_timer_submit_ns(cpu, take_number(&numbers, 0, 1));
    }
    if (strcmp(line, "clock") == 0) {
        return cpu_timer_uses_thread_clock(cpu);
    }
    kit_fail("unknown request \"%s\"", line);
}

static void serve(const worker *self)
{
    gpu_timer *gpu = gpu_timer_create(self);
    cpu_timer *cpu = cpu_timer_create(self);
    puts(BENCH_REPLY "ready");
    char line[128];
    while (fgets(line, sizeof line, stdin)) {
        printf(BENCH_REPLY "%f\n", answer(gpu, cpu, line));
    }
    cpu_timer_destroy(cpu);
    gpu_timer_destroy(gpu);
}

int main(int argument_count, char **arguments)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    worker self;
    create_worker(&self);
    if (argument_count == 1) {
        serve(&self);
    } else if (strcmp(arguments[1], "device") == 0) {
        printf(BENCH_REPLY "%d %s\n", self.kit.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU,
               self.kit.properties.deviceName);
    } else if (strcmp(arguments[1], "stream") == 0 && argument_count == 3) {
        char *numbers = arguments[2];
        worker_stream(&self, take_number(&numbers, 1, UINT32_MAX));
    } else if (strcmp(arguments[1], "tick") == 0) {
        worker_tick(&self);
    } else {
        kit_fail("unknown request \"%s\"; this program is run by gpulap-bench", arguments[1]);
    }
    destroy_worker(&self);
    return 0;
}
