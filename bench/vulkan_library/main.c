/* The CPU time of a Vulkan scope beyond the driver's own calls, on a null driver and on the machine's best. */
#undef VK_NO_PROTOTYPES
#include "common/bench.h"
#include "null_driver.h"
#include "os/os.h"
#include "vulkan_kit.h"

#include <gpulap/frame.h>

enum {
    PAIRS = 1000,
    WARM_UP_FRAMES = 10,
    FRAMES = 50
};

static _Thread_local uint64_t allocation_count;

#define COUNTED(name, parameters, arguments)                                                                           \
    void *__real_##name parameters;                                                                                    \
    void *__wrap_##name parameters;                                                                                    \
    void *__wrap_##name parameters                                                                                     \
    {                                                                                                                  \
        allocation_count++;                                                                                            \
        return __real_##name arguments;                                                                                \
    }
COUNTED(calloc, (size_t count, size_t bytes), (count, bytes))
COUNTED(malloc, (size_t bytes), (bytes))
COUNTED(realloc, (void *block, size_t bytes), (block, bytes))

typedef struct rig {
    const char *name;
    gpulap_vk_desc desc;
    VkQueue queue;
    VkCommandBuffer commands;
    VkQueryPool pool;
    PFN_vkCmdWriteTimestamp write_timestamp;
    PFN_vkBeginCommandBuffer begin;
    PFN_vkEndCommandBuffer end;
    PFN_vkQueueWaitIdle wait;
} rig;

static const VkCommandBufferBeginInfo once = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                              .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};

static double time_stamps_ns(const rig *r)
{
    r->begin(r->commands, &once);
    int64_t start_ns = gpulap_os_now_ns();
    for (uint32_t i = 0; i < 2 * PAIRS; i += 2) {
        r->write_timestamp(r->commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, r->pool, i);
        r->write_timestamp(r->commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, r->pool, i + 1);
    }
    double pair_ns = (double)(gpulap_os_now_ns() - start_ns) / PAIRS;
    r->end(r->commands);
    return pair_ns;
}

static double time_scopes_ns(gpulap_vk *recorder, VkCommandBuffer commands)
{
    int64_t start_ns = gpulap_os_now_ns();
    for (int i = 0; i < PAIRS; i++) {
        gpulap_scope scope = gpulap_vk_begin(recorder, commands, "shadows");
        __asm__ volatile("" ::: "memory"); /* stands for the work, so that the test of the recorder stays in the loop */
        gpulap_vk_end(recorder, commands, scope);
    }
    return (double)(gpulap_os_now_ns() - start_ns) / PAIRS;
}

/* Lets the pump catch up, as it does in a program whose frames take time. */
static void end_frame(gpulap_session *session)
{
    gpulap_frame(session);
    const gpulap_frame_tree *tree;
    while (!(tree = gpulap_session_poll(session))) {
        gpulap_os_sleep_ns(500000);
    }
    if (tree->timed != PAIRS + 1) {
        bench_fail("%d of a frame's %d spans were timed", (int)tree->timed, PAIRS + 1);
    }
}

static void measure(rig *r)
{
    gpulap_vk_desc *desc = &r->desc;
    PFN_vkGetDeviceProcAddr get_function =
        (PFN_vkGetDeviceProcAddr)desc->get_instance_proc_addr(desc->instance, "vkGetDeviceProcAddr");
    r->write_timestamp = (PFN_vkCmdWriteTimestamp)get_function(desc->device, "vkCmdWriteTimestamp");
    r->begin = (PFN_vkBeginCommandBuffer)get_function(desc->device, "vkBeginCommandBuffer");
    r->end = (PFN_vkEndCommandBuffer)get_function(desc->device, "vkEndCommandBuffer");
    r->wait = (PFN_vkQueueWaitIdle)get_function(desc->device, "vkQueueWaitIdle");
    desc->omits_debug_groups = true;
    gpulap_vk *off;
    gpulap_vk *recorder;
    if (gpulap_vk_create(desc, &off) || gpulap_session_start(&GPULAP_SESSION_DESC(.live = true), &desc->session) ||
        gpulap_vk_create(desc, &recorder)) {
        bench_fail("cannot start recording");
    }
    bench_samples stamps = {0};
    bench_samples added = {0};
    bench_samples idle = {0};
    for (int frame = -WARM_UP_FRAMES; frame < FRAMES; frame++) {
        allocation_count = frame == 0 ? 0 : allocation_count;
        double stamps_ns = time_stamps_ns(r);
        double off_ns = time_scopes_ns(off, r->commands);
        gpulap_vk_begin_commands_call(recorder, r->commands, &once);
        double on_ns = time_scopes_ns(recorder, r->commands);
        gpulap_vk_end_commands_call(recorder, r->commands);
        VkSubmitInfo batch = {
            .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &r->commands};
        KIT_CHECK(gpulap_vk_submit_call(recorder, r->queue, 1, &batch, VK_NULL_HANDLE));
        KIT_CHECK(r->wait(r->queue));
        end_frame(desc->session);
        if (frame >= 0) {
            bench_add_sample(&stamps, stamps_ns);
            bench_add_sample(&added, on_ns - stamps_ns);
            bench_add_sample(&idle, off_ns);
        }
    }
    uint64_t allocations = allocation_count;
    bench_row("%s\ttwo timestamps by hand\t%.1f ns\t", r->name, bench_median(&stamps));
    bench_row("\ta begin and an end, beyond those\t%.1f +- %.1f ns\t%s", bench_median(&added), bench_spread(&added),
              bench_at_most(bench_text("a begin and an end, on %s", r->name), bench_median(&added), 40, " ns"));
    bench_row("\tthe same without a session\t%.1f ns\t%s", bench_median(&idle),
              bench_at_most(bench_text("no session, on %s", r->name), bench_median(&idle), 2, " ns"));
    bench_row("\tgpulap's allocations in %d frames\t%d\t%s", FRAMES, (int)allocations,
              bench_at_most(bench_text("allocations, on %s", r->name), (double)allocations, 0, ""));
    gpulap_vk_destroy(recorder);
    gpulap_vk_destroy(off);
    gpulap_session_destroy(desc->session);
}

int main(void)
{
    bench_row("driver\tmedian over frames of %d scopes\t\ttarget", PAIRS);
    char null_commands;
    measure(&(rig){.name = "a null driver",
                   .desc = null_driver_desc(NULL),
                   .queue = null_driver_queue(0),
                   .commands = (VkCommandBuffer)(void *)&null_commands});

    vulkan_kit kit = kit_create_instance(NULL);
    kit_create_device(&kit, NULL);
    rig real = {
        .name = kit.properties.deviceName,
        .desc =
            GPULAP_VK_DESC(.get_instance_proc_addr = vkGetInstanceProcAddr, .instance = kit.instance,
                           .physical_device = kit.physical_device, .device = kit.device, .queue_family = kit.family),
        .queue = kit.queue,
        .commands = kit_allocate_commands(&kit, kit.pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY),
    };
    VkQueryPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                  .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                  .queryCount = 2 * PAIRS};
    KIT_CHECK(vkCreateQueryPool(kit.device, &info, NULL, &real.pool));
    measure(&real);
    vkDestroyQueryPool(kit.device, real.pool, NULL);
    kit_destroy(&kit);
    bench_print_table();
    bench_print_verdicts();
    return 0;
}
