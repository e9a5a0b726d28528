/* Many threads, queues, devices and instances. */
#include "scenario.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum {
    THREAD_COUNT = 6,
    MAX_FAMILIES = 8
};

typedef struct worker {
    pthread_t thread;
    vulkan_kit kit;
    pthread_mutex_t *queue_lock;
    char name[32];
} worker;

/* 20 submits of 5 dispatches each, from one command buffer that is recorded anew each time. */
static void *work_on_thread(void *argument)
{
    const worker *self = argument;
    const vulkan_kit *kit = &self->kit;
    kernel work = kernel_create(kit, self->name);
    VkCommandPool pool = kit_create_pool(kit, kit->family);
    VkCommandBuffer commands = kit_allocate_commands(kit, pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    VkFence fence = kit_create_fence(kit);
    for (int submit = 0; submit < 20; submit++) {
        kit_begin(commands, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
        for (int step = 0; step < 5; step++) {
            kernel_step(commands, &work);
        }
        kit_end(commands);
        pthread_mutex_lock(self->queue_lock);
        kit_submit(kit->queue, commands, fence);
        pthread_mutex_unlock(self->queue_lock);
        kit_wait(kit, fence);
    }
    vkDestroyFence(kit->device, fence, NULL);
    vkDestroyCommandPool(kit->device, pool, NULL);
    kernel_check_and_destroy(kit, &work, 100);
    return NULL;
}

/* Kernels "thread 0" to "thread 5". Even threads use the first kit's queue, odd ones the second's. */
static void run_workers(const vulkan_kit *even, const vulkan_kit *odd)
{
    static pthread_mutex_t locks[] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};
    worker workers[THREAD_COUNT];
    for (int i = 0; i < THREAD_COUNT; i++) {
        workers[i] = (worker){.kit = i % 2 ? *odd : *even};
        workers[i].queue_lock = &locks[workers[i].kit.queue != even->queue];
        snprintf(workers[i].name, sizeof workers[i].name, "thread %d", i);
        EXPECT(pthread_create(&workers[i].thread, NULL, work_on_thread, &workers[i]) == 0);
    }
    for (int i = 0; i < THREAD_COUNT; i++) {
        pthread_join(workers[i].thread, NULL);
    }
}

static vulkan_kit open_two_queues(void)
{
    vulkan_kit kit = open_instance(2);
    VkQueueFamilyProperties families[MAX_FAMILIES];
    kit_queue_families(&kit, families, MAX_FAMILIES);
    if (families[kit.family].queueCount < 2) {
        lack("a second queue");
    }
    kit_queue_request request = {kit.family, 2};
    kit_create_device(&kit,
                      &(kit_device_desc){.next = &timeline_feature, .queues = &request, .queue_request_count = 1});
    return kit;
}

static void threads_on_one_queue(void)
{
    vulkan_kit kit = open_device(0, NULL, NULL);
    run_workers(&kit, &kit);
    kit_destroy(&kit);
}

static void threads_on_two_queues(void)
{
    vulkan_kit kit = open_two_queues();
    vulkan_kit other = kit;
    other.queue = kit.queues[1];
    run_workers(&kit, &other);
    kit_destroy(&kit);
}

static void threads_on_two_devices(void)
{
    vulkan_kit kit = open_device(0, NULL, NULL);
    vulkan_kit other = kit;
    kit_create_device(&other, NULL);
    run_workers(&kit, &other);
    kit_destroy_device(&other);
    run_new_kernel(&kit, "survivor", 1);
    kit_destroy(&kit);
}

/* Two instances that overlap, and a third after both are gone. */
static void instances(void)
{
    vulkan_kit first = open_device(0, NULL, NULL);
    vulkan_kit second = open_device(1, NULL, NULL);
    run_new_kernel(&first, "first", 1);
    kit_destroy(&first);
    run_new_kernel(&second, "second", 2);
    kit_destroy(&second);
    vulkan_kit third = open_device(0, NULL, NULL);
    run_new_kernel(&third, "third", 3);
    kit_destroy(&third);
}

/* One recording is pending on two queues at once. */
static void simultaneous_on_two_queues(void)
{
    vulkan_kit kit = open_two_queues();
    kernel work = kernel_create(&kit, "both");
    VkCommandBuffer commands = kernel_record(&kit, &work, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
    VkSemaphore timeline = create_timeline(&kit);
    submit_after(kit.queues[0], commands, timeline, 1);
    submit_after(kit.queues[1], commands, timeline, 2);
    signal_timeline(&kit, timeline, 1);
    wait_for_timeline(&kit, timeline, 3);
    destroy_timeline(&kit, timeline);
    kernel_check_and_destroy(&kit, &work, 2);
    kit_destroy(&kit);
}

static void copy_three_times(const vulkan_kit *kit, VkQueue queue, uint32_t family)
{
    enum {
        COPY_BYTES = 65536
    };
    kit_buffer source = kit_create_host_buffer(kit, COPY_BYTES);
    kit_buffer copy = kit_create_host_buffer(kit, COPY_BYTES);
    VkCommandPool pool = kit_create_pool(kit, family);
    VkCommandBuffer commands = kit_allocate_commands(kit, pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    for (int i = 1; i <= 3; i++) {
        memset(source.mapped, i, COPY_BYTES);
        kit_begin(commands, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
        vkCmdCopyBuffer(commands, source.buffer, copy.buffer, 1, &(VkBufferCopy){.size = COPY_BYTES});
        kit_barrier(commands);
        kit_end(commands);
        kit_submit(queue, commands, VK_NULL_HANDLE);
        KIT_CHECK(vkQueueWaitIdle(queue));
        EXPECT(memcmp(source.mapped, copy.mapped, COPY_BYTES) == 0);
    }
    vkDestroyCommandPool(kit->device, pool, NULL);
    kit_destroy_buffer(kit, &source);
    kit_destroy_buffer(kit, &copy);
}

/* Three copies on up to two queues of each family that can copy and has timestamps. Prints a line for each queue. */
static void every_family(void)
{
    const VkQueueFlags shaders = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
    vulkan_kit kit = open_instance(1);
    VkQueueFamilyProperties families[MAX_FAMILIES];
    kit_queue_request requests[MAX_FAMILIES];
    uint32_t family_count = kit_queue_families(&kit, families, MAX_FAMILIES);
    uint32_t request_count = 0;
    for (uint32_t i = 0; i < family_count; i++) {
        if (families[i].queueFlags & (shaders | VK_QUEUE_TRANSFER_BIT) && families[i].timestampValidBits > 0) {
            requests[request_count++] = (kit_queue_request){i, families[i].queueCount > 1 ? 2 : 1};
        }
    }
    kit_create_device(&kit, &(kit_device_desc){.queues = requests, .queue_request_count = request_count});
    const VkQueue *queue = kit.queues;
    for (const kit_queue_request *request = requests; request < requests + request_count; request++) {
        for (uint32_t i = 0; i < request->count; i++) {
            copy_three_times(&kit, *queue++, request->family);
            say("queue %s shaders", families[request->family].queueFlags & shaders ? "with" : "without");
        }
    }
    kit_destroy(&kit);
}

const scenario concurrency_scenarios[] = {
    SCENARIO(threads_on_one_queue),
    SCENARIO(threads_on_two_queues),
    SCENARIO(threads_on_two_devices),
    SCENARIO(instances),
    SCENARIO(simultaneous_on_two_queues),
    SCENARIO(every_family),
    {0},
};
