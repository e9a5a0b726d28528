/* usage: vulkan_library_scenario NAME CAPTURE [VARIANT] */
#include "scenario.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "spin.comp.h"

enum {
    STATUS_LACKS_FEATURE = 77,
    MAX_FAMILIES = 16
};

/* The program's view of the labels that the recorder pushes. */
static PFN_vkCmdBeginDebugUtilsLabelEXT real_begin_label;
static PFN_vkCmdEndDebugUtilsLabelEXT real_end_label;
static _Atomic uint32_t begun_labels;
static _Atomic uint32_t ended_labels;

static VKAPI_ATTR void VKAPI_CALL begin_label(VkCommandBuffer commands, const VkDebugUtilsLabelEXT *label)
{
    begun_labels++;
    real_begin_label(commands, label);
}

static VKAPI_ATTR void VKAPI_CALL end_label(VkCommandBuffer commands)
{
    ended_labels++;
    real_end_label(commands);
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_function(VkInstance instance, const char *name)
{
    PFN_vkVoidFunction function = vkGetInstanceProcAddr(instance, name);
    if (function && strcmp(name, "vkCmdBeginDebugUtilsLabelEXT") == 0) {
        real_begin_label = (PFN_vkCmdBeginDebugUtilsLabelEXT)function;
        return (PFN_vkVoidFunction)begin_label;
    }
    if (function && strcmp(name, "vkCmdEndDebugUtilsLabelEXT") == 0) {
        real_end_label = (PFN_vkCmdEndDebugUtilsLabelEXT)function;
        return (PFN_vkVoidFunction)end_label;
    }
    return function;
}

static void print_error(void *user, gpulap_status status, const char *message)
{
    (void)user;
    (void)status;
    printf("scenario: error: %s\n", message);
}

bool stage_is(const stage *s, const char *variant)
{
    return strcmp(s->variant, variant) == 0;
}

gpulap_session *stage_start_session(const char *path, gpulap_session_desc desc)
{
    desc.size = sizeof desc;
    desc.path = path;
    desc.on_error = print_error;
    gpulap_session *session;
    EXPECT(gpulap_session_start(&desc, &session) == GPULAP_OK);
    return session;
}

static uint32_t find_transfer_family(const vulkan_kit *kit)
{
    VkQueueFamilyProperties families[MAX_FAMILIES];
    uint32_t count = kit_queue_families(kit, families, MAX_FAMILIES);
    for (uint32_t i = 0; i < count && families[kit->family].queueCount > 1; i++) {
        VkQueueFlags kinds = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT;
        if ((families[i].queueFlags & kinds) == VK_QUEUE_TRANSFER_BIT && families[i].timestampValidBits) {
            return i;
        }
    }
    fputs("the device lacks a second queue or a transfer family\n", stderr);
    _Exit(STATUS_LACKS_FEATURE);
}

void stage_open(stage *s, const stage_desc *desc)
{
    vulkan_kit *kit = &s->kit;
    *kit = kit_create_instance(
        &(kit_instance_desc){.api_version = VK_API_VERSION_1_3, .without_debug_utils = stage_is(s, "no_debug_utils")});
    VkPhysicalDeviceVulkan13Features newest = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
                                               .synchronization2 = VK_TRUE,
                                               .dynamicRendering = VK_TRUE};
    VkPhysicalDeviceVulkan12Features newer = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .pNext = &newest, .hostQueryReset = VK_TRUE};
    VkPhysicalDeviceVulkan11Features features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, .pNext = &newer, .multiview = VK_TRUE};
    const char *calibration = VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME;
    const char *extensions[] = {kit_has_device_extension(kit, calibration) ? calibration : NULL, NULL};
    s->transfer_family = desc->has_more_queues ? find_transfer_family(kit) : 0;
    const kit_queue_request requests[] = {{kit->family, 1 + desc->has_more_queues}, {s->transfer_family, 1}};
    const VkDeviceQueueCreateInfo queues[] = {{.queueFamilyIndex = requests[0].family, .queueCount = requests[0].count},
                                              {.queueFamilyIndex = requests[1].family, .queueCount = 1}};
    const VkDeviceCreateInfo info = {.pNext = &features,
                                     .queueCreateInfoCount = 1 + desc->has_more_queues,
                                     .pQueueCreateInfos = queues,
                                     .enabledExtensionCount = extensions[0] != NULL,
                                     .ppEnabledExtensionNames = extensions};
    kit_create_device(kit, &(kit_device_desc){.extensions = extensions,
                                              .next = &features,
                                              .queues = requests,
                                              .queue_request_count = info.queueCreateInfoCount});
    s->results = kit_create_host_buffer(kit, 64 * sizeof(uint32_t));
    s->spin = kit_create_compute(
        kit,
        &(kit_compute_desc){.name = "spin", .shader = KIT_SHADER(spin_comp), .bindings = {{.buffer = &s->results}}});
    s->commands = kit_allocate_commands(kit, kit->pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    s->fence = kit_create_fence(kit);

    s->session = desc->has_no_session ? NULL : stage_start_session(s->path, desc->session);
    gpulap_vk_desc recorder =
        GPULAP_VK_DESC(.get_instance_proc_addr = get_function, .api_version = VK_API_VERSION_1_3,
                       .instance = kit->instance, .physical_device = kit->physical_device, .device = kit->device,
                       .device_info = &info, .queue_family = kit->family, .session = s->session,
                       .max_slots = desc->max_slots, .omits_debug_groups = stage_is(s, "no_groups"));
    EXPECT(gpulap_vk_create(&recorder, &s->recorder) == GPULAP_OK);
    gpulap_vk_pipeline_desc spin =
        GPULAP_VK_PIPELINE_DESC(.name = "spin", .code = spin_comp, .code_bytes = sizeof spin_comp);
    EXPECT(gpulap_vk_describe_pipeline(s->recorder, s->spin.pipeline, &spin) == GPULAP_OK);
}

static void stage_close(stage *s)
{
    KIT_CHECK(vkDeviceWaitIdle(s->kit.device));
    gpulap_vk_destroy(s->recorder);
    gpulap_session_destroy(s->session);
    printf("scenario: labels: %u begun, %u ended\n", begun_labels, ended_labels);
    vkDestroyFence(s->kit.device, s->fence, NULL);
    kit_destroy_pipeline(&s->kit, &s->spin);
    kit_destroy_buffer(&s->kit, &s->results);
    kit_destroy(&s->kit);
}

void stage_begin(const stage *s, VkCommandBuffer commands, VkCommandBufferUsageFlags usage)
{
    VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, .flags = usage};
    KIT_CHECK(gpulap_vk_begin_commands(s->recorder, commands, &info));
}

VkCommandBuffer stage_begin_secondary(const stage *s, const kit_target *target)
{
    VkCommandBuffer commands = kit_allocate_commands(&s->kit, s->kit.pool, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
    VkCommandBufferInheritanceInfo inheritance = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO,
                                                  .renderPass = target ? target->render_pass : VK_NULL_HANDLE};
    VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                     .flags = target ? VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT : 0,
                                     .pInheritanceInfo = &inheritance};
    KIT_CHECK(gpulap_vk_begin_commands(s->recorder, commands, &info));
    return commands;
}

void stage_end(const stage *s, VkCommandBuffer commands)
{
    KIT_CHECK(gpulap_vk_end_commands(s->recorder, commands));
}

void stage_spin(const stage *s, VkCommandBuffer commands, uint32_t rounds)
{
    kit_bind(commands, &s->spin);
    kit_push(commands, &s->spin, &rounds, sizeof rounds);
    vkCmdDispatch(commands, 1, 1, 1);
    kit_barrier(commands);
}

void stage_scope(const stage *s, VkCommandBuffer commands, const char *name)
{
    gpulap_scope scope = gpulap_vk_begin(s->recorder, commands, name);
    stage_spin(s, commands, 100);
    EXPECT(gpulap_vk_end(s->recorder, commands, scope) == GPULAP_OK);
}

void stage_run(const stage *s, uint32_t count, const VkCommandBuffer *commands)
{
    if (stage_is(s, "submit2")) {
        VkCommandBufferSubmitInfo infos[8];
        for (uint32_t i = 0; i < count; i++) {
            infos[i] = (VkCommandBufferSubmitInfo){.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO,
                                                   .commandBuffer = commands[i]};
        }
        VkSubmitInfo2 info = {
            .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2, .commandBufferInfoCount = count, .pCommandBufferInfos = infos};
        KIT_CHECK(gpulap_vk_submit2(s->recorder, s->kit.queue, 1, &info, s->fence));
    } else {
        VkSubmitInfo info = {
            .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = count, .pCommandBuffers = commands};
        KIT_CHECK(gpulap_vk_submit(s->recorder, s->kit.queue, 1, &info, s->fence));
    }
    kit_wait(&s->kit, s->fence);
}

void stage_frame(const stage *s, const char *name)
{
    stage_begin(s, s->commands, ONCE);
    stage_scope(s, s->commands, name);
    stage_end(s, s->commands);
    stage_run(s, 1, &s->commands);
    EXPECT(gpulap_frame(s->session) == GPULAP_OK);
}

int main(int argument_count, char **arguments)
{
    static const struct {
        const char *name;
        void (*run)(stage *s);
    } scenarios[] = {
#define ENTRY(name) {#name, scenario_##name},
        SCENARIOS(ENTRY)
#undef ENTRY
    };
    for (size_t i = 0; argument_count >= 3 && i < sizeof scenarios / sizeof *scenarios; i++) {
        if (strcmp(arguments[1], scenarios[i].name) == 0) {
            stage s = {.path = arguments[2], .variant = argument_count > 3 ? arguments[3] : ""};
            scenarios[i].run(&s);
            stage_close(&s);
            return 0;
        }
    }
    kit_fail("usage: vulkan_library_scenario NAME CAPTURE [VARIANT]");
}
