/* Programs that ask the device about itself. They print the answers, which a profiler must not change. */
#include "scenario.h"

#include <inttypes.h>

static VkQueryPool create_pool(const vulkan_kit *kit, VkQueryType type, uint32_t count,
                               VkQueryPipelineStatisticFlags statistics)
{
    VkQueryPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                  .queryType = type,
                                  .queryCount = count,
                                  .pipelineStatistics = statistics};
    VkQueryPool pool = VK_NULL_HANDLE;
    KIT_CHECK(vkCreateQueryPool(kit->device, &info, NULL, &pool));
    return pool;
}

/* Two of three timestamps are written, around "timed". The program has turned host query reset off. */
static void own_timestamps(void)
{
    static const VkPhysicalDeviceVulkan12Features no_features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
    const VkQueryResultFlags flags = VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WITH_AVAILABILITY_BIT;
    vulkan_kit kit = open_device(2, NULL, &no_features);
    kernel work = kernel_create(&kit, "timed");
    work.rounds = 20000;
    VkQueryPool pool = create_pool(&kit, VK_QUERY_TYPE_TIMESTAMP, 3, 0);
    kit_buffer copied = kit_create_host_buffer(&kit, 2 * sizeof(uint64_t));
    struct {
        uint64_t ticks;
        uint64_t available;
    } results[3] = {0};

    VkCommandBuffer commands = kit_begin_new(&kit, 0);
    vkCmdResetQueryPool(commands, pool, 0, 3);
    finish(&kit, commands);
    VkResult unwritten = vkGetQueryPoolResults(kit.device, pool, 0, 3, sizeof results, results, sizeof *results, flags);

    commands = kit_begin_new(&kit, 0);
    vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, pool, 0);
    kernel_step(commands, &work);
    vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool, 1);
    vkCmdCopyQueryPoolResults(commands, pool, 0, 2, copied.buffer, 0, sizeof(uint64_t),
                              VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
    kit_barrier(commands);
    finish(&kit, commands);
    VkResult written = vkGetQueryPoolResults(kit.device, pool, 0, 2, sizeof results, results, sizeof *results, flags);
    VkResult partly = vkGetQueryPoolResults(kit.device, pool, 0, 3, sizeof results, results, sizeof *results, flags);

    say("results %d %d %d", (int)unwritten, (int)written, (int)partly);
    say("available %d %d %d", results[0].available != 0, results[1].available != 0, results[2].available != 0);
    const uint64_t *copies = copied.mapped;
    EXPECT(results[0].ticks < results[1].ticks);
    EXPECT(copies[0] == results[0].ticks && copies[1] == results[1].ticks);
    kit_destroy_buffer(&kit, &copied);
    vkDestroyQueryPool(kit.device, pool, NULL);
    kernel_check_and_destroy(&kit, &work, 1);
    kit_destroy(&kit);
}

/* One query stays active across two dispatches and a render pass: occlusion or, by variant, pipeline statistics. */
static void active_query(void)
{
    const bool counts_statistics = variant_is("statistics");
    vulkan_kit kit = open_instance(0);
    VkPhysicalDeviceFeatures features;
    vkGetPhysicalDeviceFeatures(kit.physical_device, &features);
    if (!(counts_statistics ? features.pipelineStatisticsQuery : features.occlusionQueryPrecise)) {
        lack("that kind of query");
    }
    features = (VkPhysicalDeviceFeatures){.pipelineStatisticsQuery = counts_statistics,
                                          .occlusionQueryPrecise = !counts_statistics};
    kit_create_device(&kit, &(kit_device_desc){.features = &features});
    kernel work = kernel_create(&kit, "counted");
    canvas picture = canvas_create(&kit, "shadows", 1, false);
    VkQueryPool pool = counts_statistics ? create_pool(&kit, VK_QUERY_TYPE_PIPELINE_STATISTICS, 1,
                                                       VK_QUERY_PIPELINE_STATISTIC_INPUT_ASSEMBLY_VERTICES_BIT |
                                                           VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT)
                                         : create_pool(&kit, VK_QUERY_TYPE_OCCLUSION, 1, 0);

    VkCommandBuffer commands = kit_begin_new(&kit, 0);
    vkCmdResetQueryPool(commands, pool, 0, 1);
    vkCmdBeginQuery(commands, pool, 0, counts_statistics ? 0 : VK_QUERY_CONTROL_PRECISE_BIT);
    kernel_step(commands, &work);
    canvas_pass(commands, &picture);
    kernel_step(commands, &work);
    vkCmdEndQuery(commands, pool, 0);
    finish(&kit, commands);

    uint64_t counts[2] = {0};
    KIT_CHECK(vkGetQueryPoolResults(kit.device, pool, 0, 1, sizeof counts, counts, sizeof counts,
                                    VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT));
    say("counts %" PRIu64 " %" PRIu64, counts[0], counts[1]);
    vkDestroyQueryPool(kit.device, pool, NULL);
    canvas_check_and_destroy(&kit, &picture, 1);
    kernel_check_and_destroy(&kit, &work, 2);
    kit_destroy(&kit);
}

/* Programs test for features by looking commands up, and by trying to create a device. */
static void feature_probes(void)
{
    vulkan_kit kit = open_instance(0);
    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueFamilyIndex = kit.family,
                                     .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue,
                               .enabledExtensionCount = 1,
                               .ppEnabledExtensionNames = LIST("VK_EXT_no_such_extension")};
    VkDevice device = VK_NULL_HANDLE;
    say("unknown extension %d", (int)vkCreateDevice(kit.physical_device, &info, NULL, &device));

    kit_create_device(&kit, NULL);
    for (const char *const *name =
             LIST("vkCmdDispatch", "vkQueueSubmit2KHR", "vkCmdBeginRenderingKHR", "vkCmdDrawMeshTasksEXT",
                  "vkQueuePresentKHR", "vkGetCalibratedTimestampsEXT", "vkResetQueryPoolEXT", "vkNoSuchCommand");
         *name; name++) {
        say("%s %s", *name, vkGetDeviceProcAddr(kit.device, *name) ? "found" : "missing");
    }
    run_new_kernel(&kit, "probed", 1);
    kit_destroy(&kit);
}

const scenario query_scenarios[] = {
    SCENARIO(own_timestamps),
    SCENARIO(active_query),
    SCENARIO(feature_probes),
    {0},
};
