/* Work that goes on and on, for the size of a capture and for its survival. */
#include <inttypes.h>

#include "common/bench.h"
#include "os/os.h"
#include "worker.h"

#define FRAMES_IN_FLIGHT 2
#define STAGES_PER_FRAME 20
#define DISPATCHES_PER_STAGE 10
#define TICK_PAUSE_NS 1000000

/* Pipelines, grids and durations vary within a frame, since a run of equal spans would flatter the format. */
static void record_frame(const worker *self, VkCommandBuffer commands)
{
    kit_begin(commands, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    for (uint32_t stage = 0; stage < STAGES_PER_FRAME; stage++) {
        char name[32];
        snprintf(name, sizeof name, "stage %u", stage);
        kit_begin_label(&self->kit, commands, name);
        for (uint32_t i = 0; i < DISPATCHES_PER_STAGE; i++) {
            worker_bind_kernel(self, commands, (gpu_case)(i % GPU_CASE_COUNT), (stage * 7 + i * 13) % 64);
            vkCmdDispatch(commands, 1 + (stage + i) % 8, 1, 1);
            kit_compute_barrier(commands);
        }
        kit_end_label(&self->kit, commands);
    }
    kit_end(commands);
}

void worker_stream(const worker *self, uint32_t dispatches)
{
    const vulkan_kit *kit = &self->kit;
    VkCommandBuffer buffers[FRAMES_IN_FLIGHT];
    VkFence fences[FRAMES_IN_FLIGHT];
    for (size_t i = 0; i < FRAMES_IN_FLIGHT; i++) {
        buffers[i] = kit_allocate_commands(kit, kit->pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
        fences[i] = kit_create_fence(kit);
    }
    for (uint32_t frame = 0; frame < dispatches / (STAGES_PER_FRAME * DISPATCHES_PER_STAGE); frame++) {
        uint32_t turn = frame % FRAMES_IN_FLIGHT;
        if (frame >= FRAMES_IN_FLIGHT) {
            kit_wait(kit, fences[turn]);
        }
        record_frame(self, buffers[turn]);
        kit_submit(kit->queue, buffers[turn], fences[turn]);
    }
    KIT_CHECK(vkQueueWaitIdle(kit->queue));
    for (size_t i = 0; i < FRAMES_IN_FLIGHT; i++) {
        vkDestroyFence(kit->device, fences[i], NULL);
    }
}

/* Should the benchmark die first, the next reply ends this process with SIGPIPE. */
void worker_tick(const worker *self)
{
    VkCommandBuffer commands = kit_begin_new(&self->kit, 0);
    worker_bind_kernel(self, commands, GPU_TINY_BARRIERS, 0);
    for (int i = 0; i < TICK_DISPATCHES; i++) {
        vkCmdDispatch(commands, 1, 1, 1);
        kit_compute_barrier(commands);
    }
    kit_end(commands);
    VkFence fence = kit_create_fence(&self->kit);
    printf(BENCH_REPLY "%u\n", gpulap_os_process_id());
    for (;;) {
        kit_submit(self->kit.queue, commands, fence);
        kit_wait(&self->kit, fence);
        if (printf(BENCH_REPLY "%" PRId64 "\n", gpulap_os_now_ns()) < 0) {
            kit_fail("nobody is listening");
        }
        gpulap_os_sleep_ns(TICK_PAUSE_NS);
    }
}
