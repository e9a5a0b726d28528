/* The life of a recorder, and its moves from one session to the next. */
#include "backends/vulkan/chain.h"
#include "backends/vulkan/library/buffers.h"
#include "backends/webgpu/unattached.h"
#include "core/text.h"
#include "library/library.h"

#include <stdlib.h>
#include <string.h>

static void load_functions(gpulap_vk *recorder)
{
    const gpulap_vk_desc *desc = &recorder->desc;
#define INSTANCE_FUNCTION(name) ((PFN_##name)desc->get_instance_proc_addr(desc->instance, #name))
    recorder->get_function = INSTANCE_FUNCTION(vkGetDeviceProcAddr);
    if (!desc->omits_debug_groups) {
        recorder->vk.begin_label = INSTANCE_FUNCTION(vkCmdBeginDebugUtilsLabelEXT);
        recorder->vk.end_label = INSTANCE_FUNCTION(vkCmdEndDebugUtilsLabelEXT);
    }
#undef INSTANCE_FUNCTION
#define LOAD(name) recorder->vk.name = (PFN_vk##name)recorder->get_function(desc->device, "vk" #name);
    GPULAP_VK_LIBRARY_FUNCTIONS(LOAD)
#undef LOAD
    PFN_vkVoidFunction extension = recorder->get_function(desc->device, "vkQueueSubmit2KHR");
    recorder->vk.QueueSubmit2 = extension ? (PFN_vkQueueSubmit2)extension : recorder->vk.QueueSubmit2;
}

static void query_physical(gpulap_vk *recorder)
{
    const gpulap_vk_desc *desc = &recorder->desc;
    gpulap_vk_instance instance = {
        .handle = desc->instance,
        .get_function = desc->get_instance_proc_addr,
        .api_version = desc->api_version ? desc->api_version : VK_API_VERSION_1_0,
        .has_properties2 = desc->api_version >= VK_API_VERSION_1_1 ||
                           desc->get_instance_proc_addr(desc->instance, "vkGetPhysicalDeviceProperties2KHR"),
    };
    gpulap_vk_physical_query(&instance, desc->physical_device, &recorder->physical);
}

static void keep_extensions(gpulap_vk *recorder, const VkDeviceCreateInfo *info)
{
    gpulap_vk_device_facts *facts = &recorder->facts;
    const char *wanted[] = {recorder->physical.calibration_extension, VK_EXT_HOST_QUERY_RESET_EXTENSION_NAME};
    for (size_t i = 0; i < sizeof wanted / sizeof *wanted; i++) {
        for (uint32_t j = 0; wanted[i] && j < info->enabledExtensionCount; j++) {
            if (strcmp(info->ppEnabledExtensionNames[j], wanted[i]) == 0) {
                facts->extensions[facts->info.enabledExtensionCount++] = wanted[i];
                break;
            }
        }
    }
    facts->info.ppEnabledExtensionNames = facts->extensions;
}

/* A driver may offer both extensions, and the program may have chosen the later one. */
static void choose_calibration(gpulap_vk_physical *physical, const VkDeviceCreateInfo *info)
{
    static const char later[] = "VK_KHR_calibrated_timestamps";
    for (uint32_t i = 0; physical->calibration_extension && i < info->enabledExtensionCount; i++) {
        if (strcmp(info->ppEnabledExtensionNames[i], later) == 0) {
            physical->calibration_extension = later;
        }
    }
}

static void keep_features(gpulap_vk_device_facts *facts, const VkDeviceCreateInfo *info)
{
    const VkDeviceGroupDeviceCreateInfo *group =
        gpulap_vk_chain_find(info->pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_DEVICE_CREATE_INFO);
    facts->group = (VkDeviceGroupDeviceCreateInfo){
        .sType = VK_STRUCTURE_TYPE_DEVICE_GROUP_DEVICE_CREATE_INFO,
        .physicalDeviceCount = group ? group->physicalDeviceCount : 1,
    };
    facts->host_reset = (VkPhysicalDeviceHostQueryResetFeatures){
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES,
        .pNext = &facts->group,
        .hostQueryReset = gpulap_vk_enables_host_reset(info),
    };
    facts->info.pNext = &facts->host_reset;
}

static VkQueue get_queue(const gpulap_vk *recorder, const VkDeviceQueueCreateInfo *made, uint32_t index)
{
    VkQueue handle = VK_NULL_HANDLE;
    if (made->flags) {
        VkDeviceQueueInfo2 info = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_INFO_2, NULL, made->flags, made->queueFamilyIndex,
                                   index};
        recorder->vk.GetDeviceQueue2(recorder->desc.device, &info, &handle);
    } else {
        recorder->vk.GetDeviceQueue(recorder->desc.device, made->queueFamilyIndex, index, &handle);
    }
    return handle;
}

static bool keep_queues(gpulap_vk *recorder, const VkDeviceCreateInfo *info)
{
    gpulap_vk_device_facts *facts = &recorder->facts;
    size_t count = 0;
    for (uint32_t i = 0; i < info->queueCreateInfoCount; i++) {
        count += info->pQueueCreateInfos[i].queueCount;
    }
    facts->queues = calloc(info->queueCreateInfoCount + 1, sizeof *facts->queues);
    recorder->queues = calloc(count + 1, sizeof *recorder->queues);
    if (!facts->queues || !recorder->queues) {
        return false;
    }
    facts->info.pQueueCreateInfos = facts->queues;
    facts->info.queueCreateInfoCount = info->queueCreateInfoCount;
    for (uint32_t i = 0; i < info->queueCreateInfoCount; i++) {
        const VkDeviceQueueCreateInfo *made = &info->pQueueCreateInfos[i];
        facts->queues[i].queueFamilyIndex = made->queueFamilyIndex;
        facts->queues[i].queueCount = made->queueCount;
        for (uint32_t index = 0; index < made->queueCount; index++) {
            recorder->queues[recorder->queue_count++] =
                (gpulap_vk_known_queue){get_queue(recorder, made, index), made->queueFamilyIndex, index};
        }
    }
    return true;
}

static bool has_family(const VkDeviceCreateInfo *info, uint32_t family)
{
    for (uint32_t i = 0; i < info->queueCreateInfoCount; i++) {
        if (info->pQueueCreateInfos[i].queueFamilyIndex == family) {
            return true;
        }
    }
    return false;
}

static gpulap_status refuse(const gpulap_vk_desc *desc, const char *problem)
{
    return gpulap_library_report(gpulap_library_of(desc->session), GPULAP_ERROR_INVALID_ARGUMENT,
                                 "a Vulkan recorder's descriptor %s", problem);
}

static gpulap_status learn_device(gpulap_vk *recorder)
{
    const gpulap_vk_desc *desc = &recorder->desc;
    const VkDeviceQueueCreateInfo one_queue = {.queueFamilyIndex = desc->queue_family, .queueCount = 1};
    const VkDeviceCreateInfo plain = {.queueCreateInfoCount = 1, .pQueueCreateInfos = &one_queue};
    const VkDeviceCreateInfo *info = desc->device_info ? desc->device_info : &plain;
    query_physical(recorder);
    if (desc->queue_family >= recorder->physical.family_count || !has_family(info, desc->queue_family)) {
        return refuse(desc, "has a queue_family of which the device has no queue");
    }
    load_functions(recorder);
    choose_calibration(&recorder->physical, info);
    keep_extensions(recorder, info);
    keep_features(&recorder->facts, info);
    return keep_queues(recorder, info) ? GPULAP_OK : GPULAP_ERROR_OUT_OF_MEMORY;
}

gpulap_status gpulap_vk_create_call(const gpulap_vk_desc *desc, gpulap_vk **recorder)
{
    *recorder = NULL;
    gpulap_vk_desc own;
    if (!gpulap_desc_copy(&own, sizeof own, desc)) {
        return refuse(&own, "has no size; make it with GPULAP_VK_DESC");
    }
    if (!own.get_instance_proc_addr || !own.instance || !own.physical_device || !own.device) {
        return refuse(&own, "needs get_instance_proc_addr, instance, physical_device and device");
    }
    gpulap_vk *created = calloc(1, sizeof *created);
    if (!created) {
        return gpulap_tell_if_no_memory(own.session, GPULAP_ERROR_OUT_OF_MEMORY);
    }
    created->desc = own;
    gpulap_status status = gpulap_tell_if_no_memory(own.session, learn_device(created));
    if (status == GPULAP_OK) {
        status = gpulap_vk_attach_call(created, own.session);
    }
    if (status != GPULAP_OK) {
        gpulap_vk_destroy_call(created);
        return status;
    }
    if (created->current) {
        created->current->joined_frame = 0;
    }
    *recorder = created;
    return GPULAP_OK;
}

static void drop_unused_links(gpulap_vk *recorder)
{
    for (gpulap_vk_link **place = &recorder->links; *place;) {
        gpulap_vk_link *link = *place;
        if (link != recorder->current && !gpulap_vk_buffers_hold(recorder, link) && gpulap_vk_link_is_idle(link)) {
            *place = link->older;
            gpulap_vk_link_destroy(link);
        } else {
            place = &link->older;
        }
    }
}

gpulap_status gpulap_vk_attach_call(gpulap_vk *recorder, gpulap_session *session)
{
    gpulap_vk_link *link = recorder->links;
    while (link && link->device->session != session) {
        link = link->older;
    }
    if (session && !link && (link = gpulap_vk_link_create(recorder, session))) {
        link->older = recorder->links;
        recorder->links = link;
    }
    if (link && link != recorder->current) {
        link->joined_frame = gpulap_core_current_frame(session);
    }
    recorder->current = link;
    recorder->session = link ? session : NULL;
    drop_unused_links(recorder);
    if (!recorder->links) {
        /* The wrappers now go blind, so nothing that is known of a buffer would stay true. */
        gpulap_vk_buffers_empty(recorder);
    }
    return gpulap_tell_if_no_memory(session, session && !link ? GPULAP_ERROR_OUT_OF_MEMORY : GPULAP_OK);
}

void gpulap_vk_destroy_call(gpulap_vk *recorder)
{
    gpulap_vk_buffers_empty(recorder);
    while (recorder->links) {
        gpulap_vk_link *link = recorder->links;
        recorder->links = link->older;
        gpulap_vk_link_destroy(link);
    }
    gpulap_vk_buffers_destroy(recorder);
    gpulap_handles_clear(&recorder->pipelines, free);
    free(recorder->facts.queues);
    free(recorder->queues);
    free(recorder);
}
