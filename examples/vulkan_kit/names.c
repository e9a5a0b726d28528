#include "vulkan_kit.h"

void kit_name(const vulkan_kit *kit, VkObjectType type, uint64_t handle, const char *name)
{
    if (kit->set_object_name && name) {
        VkDebugUtilsObjectNameInfoEXT info = {.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
                                              .objectType = type,
                                              .objectHandle = handle,
                                              .pObjectName = name};
        KIT_CHECK(kit->set_object_name(kit->device, &info));
    }
}

static VkDebugUtilsLabelEXT make_label(const char *name)
{
    return (VkDebugUtilsLabelEXT){.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, .pLabelName = name};
}

void kit_begin_label(const vulkan_kit *kit, VkCommandBuffer commands, const char *name)
{
    if (kit->begin_label) {
        VkDebugUtilsLabelEXT label = make_label(name);
        kit->begin_label(commands, &label);
    }
}

void kit_end_label(const vulkan_kit *kit, VkCommandBuffer commands)
{
    if (kit->end_label) {
        kit->end_label(commands);
    }
}

void kit_begin_queue_label(const vulkan_kit *kit, VkQueue queue, const char *name)
{
    if (kit->begin_queue_label) {
        VkDebugUtilsLabelEXT label = make_label(name);
        kit->begin_queue_label(queue, &label);
    }
}

void kit_end_queue_label(const vulkan_kit *kit, VkQueue queue)
{
    if (kit->end_queue_label) {
        kit->end_queue_label(queue);
    }
}
