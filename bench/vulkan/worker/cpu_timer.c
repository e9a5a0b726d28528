/* The CPU time of recording commands and of submitting them. All that is recorded also runs, untimed, so that a
 * profiler takes its everyday path and not the one for discarded command buffers. */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

#include "common/bench.h"
#include "os/os.h"
#include "worker.h"

#define BUFFERS_PER_THREAD 4
#define SUBMIT_COUNT 64

typedef struct recorder {
    cpu_timer *timer;
    pthread_t thread;
    VkCommandPool pool;
    VkQueryPool queries;
    /* Beginning a buffer frees what it held, so each kind of recording has its own, and pays only for itself. */
    VkCommandBuffer buffers[RECORD_CASE_COUNT][2][BUFFERS_PER_THREAD];
    int64_t elapsed_ns;
} recorder;

struct cpu_timer {
    const worker *owner;
    clockid_t clock;
    recorder recorders[MAX_RECORDING_THREADS];
    record_request request;
    atomic_uint ready_threads;
    VkCommandBuffer small_buffers[SUBMIT_COUNT];
    VkFence fences[SUBMIT_COUNT];
};

static int64_t read_clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

/* Some sandboxes count a thread's CPU time in ticks of 10 ms, whatever clock_getres says. */
static clockid_t choose_clock(void)
{
    const int readings = 16;
    int changes = 0;
    int64_t previous_ns = read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    for (int i = 0; i < readings; i++) {
        int64_t now_ns = read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
        changes += now_ns != previous_ns;
        previous_ns = now_ns;
    }
    return changes > readings / 2 ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC;
}

static void create_recorder(cpu_timer *timer, recorder *self)
{
    const vulkan_kit *kit = &timer->owner->kit;
    self->timer = timer;
    self->pool = kit_create_pool(kit, kit->family);
    self->queries = worker_create_queries(timer->owner, BUFFERS_PER_THREAD * MAX_COMMANDS);
    for (size_t which = 0; which < RECORD_CASE_COUNT; which++) {
        for (size_t has_stamps = 0; has_stamps < 2; has_stamps++) {
            for (size_t i = 0; i < BUFFERS_PER_THREAD; i++) {
                self->buffers[which][has_stamps][i] =
                    kit_allocate_commands(kit, self->pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
            }
        }
    }
}

cpu_timer *cpu_timer_create(const worker *owner)
{
    cpu_timer *timer = calloc(1, sizeof *timer);
    if (!timer) {
        kit_fail("out of memory");
    }
    timer->owner = owner;
    timer->clock = choose_clock();
    for (size_t i = 0; i < MAX_RECORDING_THREADS; i++) {
        create_recorder(timer, &timer->recorders[i]);
    }
    for (size_t i = 0; i < SUBMIT_COUNT; i++) {
        timer->fences[i] = kit_create_fence(&owner->kit);
        timer->small_buffers[i] = kit_allocate_commands(&owner->kit, owner->kit.pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    }
    return timer;
}

void cpu_timer_destroy(cpu_timer *timer)
{
    VkDevice device = timer->owner->kit.device;
    for (size_t i = 0; i < MAX_RECORDING_THREADS; i++) {
        vkDestroyCommandPool(device, timer->recorders[i].pool, NULL);
        vkDestroyQueryPool(device, timer->recorders[i].queries, NULL);
    }
    for (size_t i = 0; i < SUBMIT_COUNT; i++) {
        vkDestroyFence(device, timer->fences[i], NULL);
    }
    free(timer);
}

bool cpu_timer_uses_thread_clock(const cpu_timer *timer)
{
    return timer->clock == CLOCK_THREAD_CPUTIME_ID;
}

static void record_buffer(const worker *owner, const record_request *request, VkCommandBuffer commands,
                          VkQueryPool queries, uint32_t first_query)
{
    bool draws = request->which == RECORD_DRAW;
    kit_begin(commands, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    if (request->has_stamps) {
        vkCmdResetQueryPool(commands, queries, first_query, request->commands);
    }
    if (draws) {
        kit_begin_render_pass(commands, &owner->target, VK_SUBPASS_CONTENTS_INLINE);
        kit_bind(commands, &owner->dot);
    } else {
        worker_bind_kernel(owner, commands, GPU_TINY_BARRIERS, 0);
    }
    for (uint32_t i = 0; i < request->commands; i++) {
        if (draws) {
            vkCmdDraw(commands, 3, 1, 0, 0);
        } else {
            vkCmdDispatch(commands, 1, 1, 1);
        }
        if (request->has_stamps) {
            vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, queries, first_query + i);
        }
        if (request->which == RECORD_DISPATCH_AND_BARRIER) {
            kit_compute_barrier(commands);
        }
    }
    if (draws) {
        vkCmdEndRenderPass(commands);
    }
    kit_end(commands);
}

static void *run_recorder(void *argument)
{
    recorder *self = argument;
    cpu_timer *timer = self->timer;
    const record_request request = timer->request;
    /* Threads woken from a sleeping barrier start too far apart to contend for anything. */
    atomic_fetch_add(&timer->ready_threads, 1);
    while (atomic_load(&timer->ready_threads) < request.threads) {
        sched_yield();
    }
    int64_t start_ns = read_clock_ns(timer->clock);
    for (uint32_t i = 0; i < BUFFERS_PER_THREAD; i++) {
        record_buffer(timer->owner, &request, self->buffers[request.which][request.has_stamps][i], self->queries,
                      i * MAX_COMMANDS);
    }
    self->elapsed_ns = read_clock_ns(timer->clock) - start_ns;
    return NULL;
}

double cpu_timer_command_ns(cpu_timer *timer, const record_request *request)
{
    timer->request = *request;
    atomic_store(&timer->ready_threads, 0);
    recorder *end = timer->recorders + request->threads;
    for (recorder *each = timer->recorders; each < end; each++) {
        if (pthread_create(&each->thread, NULL, run_recorder, each) != 0) {
            kit_fail("cannot start a thread");
        }
    }
    int64_t total_ns = 0;
    for (recorder *each = timer->recorders; each < end; each++) {
        pthread_join(each->thread, NULL);
        total_ns += each->elapsed_ns;
    }
    for (recorder *each = timer->recorders; each < end; each++) {
        VkSubmitInfo info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                             .commandBufferCount = BUFFERS_PER_THREAD,
                             .pCommandBuffers = each->buffers[request->which][request->has_stamps]};
        KIT_CHECK(vkQueueSubmit(timer->owner->kit.queue, 1, &info, VK_NULL_HANDLE));
    }
    KIT_CHECK(vkQueueWaitIdle(timer->owner->kit.queue));
    return (double)total_ns / (request->threads * BUFFERS_PER_THREAD * request->commands);
}

double cpu_timer_submit_ns(cpu_timer *timer, bool has_fence)
{
    const vulkan_kit *kit = &timer->owner->kit;
    const record_request one_dispatch = {.which = RECORD_DISPATCH_AND_BARRIER, .commands = 1};
    for (size_t i = 0; i < SUBMIT_COUNT; i++) {
        record_buffer(timer->owner, &one_dispatch, timer->small_buffers[i], VK_NULL_HANDLE, 0);
    }
    bench_samples calls = {0};
    for (size_t i = 0; i < SUBMIT_COUNT; i++) {
        int64_t start_ns = gpulap_os_now_ns();
        kit_submit(kit->queue, timer->small_buffers[i], has_fence ? timer->fences[i] : VK_NULL_HANDLE);
        bench_add_sample(&calls, (double)(gpulap_os_now_ns() - start_ns));
    }
    KIT_CHECK(vkQueueWaitIdle(kit->queue));
    KIT_CHECK(vkResetFences(kit->device, SUBMIT_COUNT, timer->fences));
    return bench_median(&calls);
}
