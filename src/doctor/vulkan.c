/* The probe's jobs as Vulkan dispatches, and its stamps as queries at the bottom of the pipe. */
#include "doctor/probe.h"

#include "os/os.h"

#include <string.h>
#include <vulkan/vulkan.h>

#include "spin.comp.h"

/* clang-format off */
#define FUNCTIONS(X) \
    X(vkAllocateCommandBuffers) X(vkAllocateDescriptorSets) X(vkAllocateMemory) X(vkBeginCommandBuffer) \
    X(vkBindBufferMemory) X(vkCmdBeginRenderPass) X(vkCmdBindDescriptorSets) X(vkCmdBindPipeline) X(vkCmdDispatch) \
    X(vkCmdEndRenderPass) X(vkCmdPipelineBarrier) X(vkCmdPushConstants) X(vkCmdResetQueryPool) X(vkCmdWriteTimestamp) \
    X(vkCreateBuffer) X(vkCreateCommandPool) X(vkCreateComputePipelines) X(vkCreateDescriptorPool) \
    X(vkCreateDescriptorSetLayout) X(vkCreateDevice) X(vkCreateFramebuffer) X(vkCreateInstance) \
    X(vkCreatePipelineLayout) X(vkCreateQueryPool) X(vkCreateRenderPass) X(vkCreateShaderModule) X(vkDestroyBuffer) \
    X(vkDestroyCommandPool) X(vkDestroyDescriptorPool) X(vkDestroyDescriptorSetLayout) X(vkDestroyDevice) \
    X(vkDestroyFramebuffer) X(vkDestroyInstance) X(vkDestroyPipeline) X(vkDestroyPipelineLayout) \
    X(vkDestroyQueryPool) X(vkDestroyRenderPass) X(vkDestroyShaderModule) X(vkEndCommandBuffer) \
    X(vkEnumerateDeviceExtensionProperties) X(vkEnumerateInstanceExtensionProperties) \
    X(vkEnumeratePhysicalDevices) X(vkFreeMemory) X(vkGetBufferMemoryRequirements) X(vkGetDeviceQueue) \
    X(vkGetPhysicalDeviceProperties) X(vkGetPhysicalDeviceProperties2) X(vkGetPhysicalDeviceQueueFamilyProperties) \
    X(vkGetQueryPoolResults) X(vkQueueSubmit) X(vkQueueWaitIdle) X(vkResetCommandPool) X(vkUpdateDescriptorSets)
/* clang-format on */

#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name

enum {
    MAX_FAMILIES = 32,
    MAX_EXTENSIONS = 1024,
    ENUMERATE_PORTABILITY = 1, /* VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR, which older headers lack */
    TARGET_PIXELS = 16,
    BUFFER_BYTES = 128 * sizeof(uint32_t)
};

static struct {
    FUNCTIONS(PROBE_MEMBER)
} api;

static struct {
    VkInstance instance;
    VkPhysicalDevice physical_devices[GPULAP_PROBE_MAX_DEVICES];
    VkDevice device;
    VkQueue queue;
    VkCommandPool command_pool;
    VkCommandBuffer commands;
    VkQueryPool queries;
    VkBuffer buffer;
    VkDeviceMemory memory;
    VkDescriptorSetLayout set_layout;
    VkDescriptorPool descriptor_pool;
    VkDescriptorSet set;
    VkPipelineLayout layout;
    VkPipeline pipeline;
    VkRenderPass render_pass;
    VkFramebuffer framebuffer;
} vk;

static void add_device(VkPhysicalDevice device)
{
    VkPhysicalDeviceDriverProperties driver = {TYPE(PHYSICAL_DEVICE_DRIVER_PROPERTIES)};
    VkPhysicalDeviceProperties2 all = {TYPE(PHYSICAL_DEVICE_PROPERTIES_2), .pNext = &driver};
    api.vkGetPhysicalDeviceProperties(device, &all.properties);
    if (all.properties.apiVersion >= VK_API_VERSION_1_2) {
        api.vkGetPhysicalDeviceProperties2(device, &all);
    }
    gpulap_probe_add_device(all.properties.deviceName, *driver.driverInfo ? driver.driverInfo : driver.driverName,
                            all.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU);
}

/* The loader hides a driver such as MoltenVK unless the first is enabled, and its devices insist on the second. */
static const char *const portability_of_instance = "VK_KHR_portability_enumeration";
static const char *const portability_of_device = "VK_KHR_portability_subset";

/* Without a device, this looks among the instance's. */
static bool has_extension(VkPhysicalDevice device, const char *name)
{
    static VkExtensionProperties extensions[MAX_EXTENSIONS];
    uint32_t count = MAX_EXTENSIONS;
    VkResult result = device ? api.vkEnumerateDeviceExtensionProperties(device, NULL, &count, extensions)
                             : api.vkEnumerateInstanceExtensionProperties(NULL, &count, extensions);
    for (uint32_t i = 0; result >= VK_SUCCESS && i < count; i++) {
        if (strcmp(extensions[i].extensionName, name) == 0) {
            return true;
        }
    }
    return false;
}

static void list(void)
{
    void *library =
        gpulap_probe_load(GPULAP_OS_VULKAN_LIBRARY, GPULAP_OS_LOADER_CURE("the Vulkan loader (Debian: libvulkan1)"));
    FUNCTIONS(PROBE_FIND)
    const VkApplicationInfo application = {TYPE(APPLICATION_INFO), .apiVersion = VK_API_VERSION_1_2};
    bool knows_portability = has_extension(NULL, portability_of_instance);
    const VkInstanceCreateInfo instance = {TYPE(INSTANCE_CREATE_INFO), .pApplicationInfo = &application,
                                           .flags = knows_portability ? ENUMERATE_PORTABILITY : 0,
                                           .enabledExtensionCount = knows_portability,
                                           .ppEnabledExtensionNames = &portability_of_instance};
    VkResult result = api.vkCreateInstance(&instance, NULL, &vk.instance);
    gpulap_probe_check(result == VK_ERROR_INCOMPATIBLE_DRIVER ? 0 : result, "vkCreateInstance");
    uint32_t count = GPULAP_PROBE_MAX_DEVICES;
    if (result != VK_SUCCESS || api.vkEnumeratePhysicalDevices(vk.instance, &count, vk.physical_devices) < 0 ||
        !count) {
        gpulap_probe_absent("the loader finds no driver with a device",
                            GPULAP_OS_VULKAN_DRIVER_CURE ", and check VK_DRIVER_FILES and VK_ICD_FILENAMES");
    }
    for (uint32_t i = 0; i < count; i++) {
        add_device(vk.physical_devices[i]);
    }
}

static void create_bindings(void)
{
    const VkBufferCreateInfo buffer = {TYPE(BUFFER_CREATE_INFO), .size = BUFFER_BYTES,
                                       .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
    PROBE_CHECK(api.vkCreateBuffer(vk.device, &buffer, NULL, &vk.buffer));
    VkMemoryRequirements needs;
    api.vkGetBufferMemoryRequirements(vk.device, vk.buffer, &needs);
    const VkMemoryAllocateInfo memory = {TYPE(MEMORY_ALLOCATE_INFO), .allocationSize = needs.size,
                                         .memoryTypeIndex = (uint32_t)__builtin_ctz(needs.memoryTypeBits)};
    PROBE_CHECK(api.vkAllocateMemory(vk.device, &memory, NULL, &vk.memory));
    PROBE_CHECK(api.vkBindBufferMemory(vk.device, vk.buffer, vk.memory, 0));

    const VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    const VkDescriptorSetLayoutCreateInfo layout = {
        TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO), .bindingCount = 1,
        .pBindings = &(VkDescriptorSetLayoutBinding){0, type, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL}};
    PROBE_CHECK(api.vkCreateDescriptorSetLayout(vk.device, &layout, NULL, &vk.set_layout));
    const VkDescriptorPoolCreateInfo pool = {TYPE(DESCRIPTOR_POOL_CREATE_INFO), .maxSets = 1, .poolSizeCount = 1,
                                             .pPoolSizes = &(VkDescriptorPoolSize){type, 1}};
    PROBE_CHECK(api.vkCreateDescriptorPool(vk.device, &pool, NULL, &vk.descriptor_pool));
    const VkDescriptorSetAllocateInfo set = {TYPE(DESCRIPTOR_SET_ALLOCATE_INFO), .descriptorPool = vk.descriptor_pool,
                                             .descriptorSetCount = 1, .pSetLayouts = &vk.set_layout};
    PROBE_CHECK(api.vkAllocateDescriptorSets(vk.device, &set, &vk.set));
    const VkWriteDescriptorSet write = {TYPE(WRITE_DESCRIPTOR_SET), .dstSet = vk.set, .descriptorCount = 1,
                                        .descriptorType = type,
                                        .pBufferInfo = &(VkDescriptorBufferInfo){vk.buffer, 0, VK_WHOLE_SIZE}};
    api.vkUpdateDescriptorSets(vk.device, 1, &write, 0, NULL);
}

static void create_pipeline(void)
{
    const VkPipelineLayoutCreateInfo layout = {
        TYPE(PIPELINE_LAYOUT_CREATE_INFO), .setLayoutCount = 1, .pSetLayouts = &vk.set_layout,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges = &(VkPushConstantRange){VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(uint32_t)}};
    PROBE_CHECK(api.vkCreatePipelineLayout(vk.device, &layout, NULL, &vk.layout));
    VkComputePipelineCreateInfo pipeline = {
        TYPE(COMPUTE_PIPELINE_CREATE_INFO), .layout = vk.layout,
        .stage = {TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO), .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = "main"}};
    const VkShaderModuleCreateInfo code = {TYPE(SHADER_MODULE_CREATE_INFO), .codeSize = sizeof spin_comp,
                                           .pCode = spin_comp};
    PROBE_CHECK(api.vkCreateShaderModule(vk.device, &code, NULL, &pipeline.stage.module));
    PROBE_CHECK(api.vkCreateComputePipelines(vk.device, VK_NULL_HANDLE, 1, &pipeline, NULL, &vk.pipeline));
    api.vkDestroyShaderModule(vk.device, pipeline.stage.module, NULL);
}

static void begin_commands(void)
{
    PROBE_CHECK(api.vkResetCommandPool(vk.device, vk.command_pool, 0));
    PROBE_CHECK(api.vkBeginCommandBuffer(vk.commands, &(VkCommandBufferBeginInfo){TYPE(COMMAND_BUFFER_BEGIN_INFO)}));
}

/* Returns the time of the submit. */
static int64_t submit_and_wait(void)
{
    PROBE_CHECK(api.vkEndCommandBuffer(vk.commands));
    const VkSubmitInfo submit = {TYPE(SUBMIT_INFO), .commandBufferCount = 1, .pCommandBuffers = &vk.commands};
    int64_t submit_ns = gpulap_os_now_ns();
    PROBE_CHECK(api.vkQueueSubmit(vk.queue, 1, &submit, VK_NULL_HANDLE));
    PROBE_CHECK(api.vkQueueWaitIdle(vk.queue));
    return submit_ns;
}

static void add_render_pass(void)
{
    const VkRenderPassBeginInfo begin = {TYPE(RENDER_PASS_BEGIN_INFO), .renderPass = vk.render_pass,
                                         .framebuffer = vk.framebuffer,
                                         .renderArea.extent = {TARGET_PIXELS, TARGET_PIXELS}};
    api.vkCmdBeginRenderPass(vk.commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
    api.vkCmdEndRenderPass(vk.commands);
}

static void run_render_pass(void)
{
    const VkRenderPassCreateInfo pass = {
        TYPE(RENDER_PASS_CREATE_INFO), .subpassCount = 1,
        .pSubpasses = &(VkSubpassDescription){.pipelineBindPoint = VK_PIPELINE_BIND_POINT_GRAPHICS}};
    PROBE_CHECK(api.vkCreateRenderPass(vk.device, &pass, NULL, &vk.render_pass));
    const VkFramebufferCreateInfo target = {TYPE(FRAMEBUFFER_CREATE_INFO), .renderPass = vk.render_pass,
                                            .width = TARGET_PIXELS, .height = TARGET_PIXELS, .layers = 1};
    PROBE_CHECK(api.vkCreateFramebuffer(vk.device, &target, NULL, &vk.framebuffer));
    begin_commands();
    add_render_pass();
    submit_and_wait();
}

/* The first that computes, and that draws too if any does. */
static uint32_t choose_family(VkPhysicalDevice device, VkQueueFamilyProperties *chosen)
{
    VkQueueFamilyProperties families[MAX_FAMILIES];
    uint32_t count = MAX_FAMILIES;
    api.vkGetPhysicalDeviceQueueFamilyProperties(device, &count, families);
    const VkQueueFlags wishes[] = {VK_QUEUE_COMPUTE_BIT | VK_QUEUE_GRAPHICS_BIT, VK_QUEUE_COMPUTE_BIT};
    for (size_t wish = 0; wish < sizeof wishes / sizeof *wishes; wish++) {
        for (uint32_t i = 0; i < count; i++) {
            if ((families[i].queueFlags & wishes[wish]) == wishes[wish]) {
                *chosen = families[i];
                return i;
            }
        }
    }
    gpulap_probe_fail("it has no queue that can run a compute shader");
}

static gpulap_probe_device open_device(uint32_t index)
{
    VkPhysicalDevice physical_device = vk.physical_devices[index];
    VkQueueFamilyProperties family;
    const VkDeviceQueueCreateInfo queue = {TYPE(DEVICE_QUEUE_CREATE_INFO),
                                           .queueFamilyIndex = choose_family(physical_device, &family), .queueCount = 1,
                                           .pQueuePriorities = &(float){1}};
    const VkDeviceCreateInfo device = {TYPE(DEVICE_CREATE_INFO), .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue,
                                       .enabledExtensionCount = has_extension(physical_device, portability_of_device),
                                       .ppEnabledExtensionNames = &portability_of_device};
    PROBE_CHECK(api.vkCreateDevice(physical_device, &device, NULL, &vk.device));
    api.vkGetDeviceQueue(vk.device, queue.queueFamilyIndex, 0, &vk.queue);
    const VkCommandPoolCreateInfo pool = {TYPE(COMMAND_POOL_CREATE_INFO), .queueFamilyIndex = queue.queueFamilyIndex};
    PROBE_CHECK(api.vkCreateCommandPool(vk.device, &pool, NULL, &vk.command_pool));
    const VkCommandBufferAllocateInfo commands = {TYPE(COMMAND_BUFFER_ALLOCATE_INFO), .commandPool = vk.command_pool,
                                                  .commandBufferCount = 1};
    PROBE_CHECK(api.vkAllocateCommandBuffers(vk.device, &commands, &vk.commands));
    const VkQueryPoolCreateInfo queries = {TYPE(QUERY_POOL_CREATE_INFO), .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                           .queryCount = GPULAP_PROBE_MAX_STAMPS};
    PROBE_CHECK(api.vkCreateQueryPool(vk.device, &queries, NULL, &vk.queries));
    create_bindings();
    create_pipeline();

    VkPhysicalDeviceProperties properties;
    api.vkGetPhysicalDeviceProperties(physical_device, &properties);
    return (gpulap_probe_device){
        .period_ns = properties.limits.timestampPeriod,
        .valid_bits = family.timestampValidBits,
        .is_software = properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU,
        .run_render_pass = family.queueFlags & VK_QUEUE_GRAPHICS_BIT ? run_render_pass : NULL,
    };
}

static void add_barrier(void)
{
    const VkMemoryBarrier barrier = {TYPE(MEMORY_BARRIER), .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT,
                                     .dstAccessMask = VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT};
    api.vkCmdPipelineBarrier(vk.commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 1,
                             &barrier, 0, NULL, 0, NULL);
}

static void add_stamp(const gpulap_probe_batch *batch, uint32_t index)
{
    if (batch->is_timed) {
        api.vkCmdWriteTimestamp(vk.commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, vk.queries, index);
    }
    if (batch->flushes_at_stamps) {
        add_barrier();
    }
}

static void run(const gpulap_probe_batch *batch, gpulap_probe_outcome *outcome)
{
    uint32_t stamp_count = gpulap_probe_stamp_count(batch);
    begin_commands();
    if (stamp_count) {
        api.vkCmdResetQueryPool(vk.commands, vk.queries, 0, stamp_count);
    }
    api.vkCmdBindPipeline(vk.commands, VK_PIPELINE_BIND_POINT_COMPUTE, vk.pipeline);
    api.vkCmdBindDescriptorSets(vk.commands, VK_PIPELINE_BIND_POINT_COMPUTE, vk.layout, 0, 1, &vk.set, 0, NULL);
    add_stamp(batch, 0);
    /* Some drivers write stamps late only after a pass in the same command buffer. */
    if (vk.framebuffer && batch->is_timed) {
        add_render_pass();
    }
    for (uint32_t job = 0; job < batch->job_count; job++) {
        api.vkCmdPushConstants(vk.commands, vk.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(uint32_t),
                               &batch->rounds[job % 2]);
        add_stamp(batch, 2 * job + 1);
        api.vkCmdDispatch(vk.commands, 1, 1, 1);
        add_stamp(batch, 2 * job + 2);
        if (!batch->may_overlap) {
            add_barrier();
        }
    }
    add_stamp(batch, stamp_count - 1);
    outcome->submit_ns = submit_and_wait();
    outcome->done_ns = gpulap_os_now_ns();
    if (stamp_count) {
        PROBE_CHECK(api.vkGetQueryPoolResults(vk.device, vk.queries, 0, stamp_count, sizeof outcome->ticks,
                                              outcome->ticks, sizeof *outcome->ticks,
                                              VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT));
    }
}

static void close_device(void)
{
    api.vkDestroyCommandPool(vk.device, vk.command_pool, NULL);
    api.vkDestroyFramebuffer(vk.device, vk.framebuffer, NULL);
    api.vkDestroyRenderPass(vk.device, vk.render_pass, NULL);
    api.vkDestroyPipeline(vk.device, vk.pipeline, NULL);
    api.vkDestroyPipelineLayout(vk.device, vk.layout, NULL);
    api.vkDestroyDescriptorPool(vk.device, vk.descriptor_pool, NULL);
    api.vkDestroyDescriptorSetLayout(vk.device, vk.set_layout, NULL);
    api.vkDestroyBuffer(vk.device, vk.buffer, NULL);
    api.vkFreeMemory(vk.device, vk.memory, NULL);
    api.vkDestroyQueryPool(vk.device, vk.queries, NULL);
    api.vkDestroyDevice(vk.device, NULL);
    api.vkDestroyInstance(vk.instance, NULL);
}

const gpulap_probe_api gpulap_probe_vulkan = {"vulkan", list, open_device, run, close_device};
