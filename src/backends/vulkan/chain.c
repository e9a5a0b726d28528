#include "backends/vulkan/chain.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vk_layer.h>

struct gpulap_vk_chain_copy {
    struct gpulap_vk_chain_copy *older;
    max_align_t structure[];
};

const void *gpulap_vk_chain_find(const void *chain, VkStructureType type)
{
    const VkBaseInStructure *structure = chain;
    while (structure && structure->sType != type) {
        structure = structure->pNext;
    }
    return structure;
}

static size_t structure_bytes(VkStructureType type)
{
    static const struct {
        uint32_t type;
        uint32_t flag_count;
    } features[] = {
#include "backends/vulkan/features.inc"
    };
    static const struct {
        VkStructureType type;
        size_t bytes;
    } others[] = {
        {VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO, sizeof(VkLayerDeviceCreateInfo)},
        {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, sizeof(VkPhysicalDeviceFeatures2)},
        {VK_STRUCTURE_TYPE_DEVICE_GROUP_DEVICE_CREATE_INFO, sizeof(VkDeviceGroupDeviceCreateInfo)},
        {VK_STRUCTURE_TYPE_DEVICE_PRIVATE_DATA_CREATE_INFO, sizeof(VkDevicePrivateDataCreateInfo)},
        {VK_STRUCTURE_TYPE_PERFORMANCE_QUERY_SUBMIT_INFO_KHR, sizeof(VkPerformanceQuerySubmitInfoKHR)},
        {VK_STRUCTURE_TYPE_PROTECTED_SUBMIT_INFO, sizeof(VkProtectedSubmitInfo)},
        {VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO, sizeof(VkTimelineSemaphoreSubmitInfo)},
    };
    for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
        if (others[i].type == type) {
            return others[i].bytes;
        }
    }
    for (size_t i = 0; i < sizeof features / sizeof *features; i++) {
        if (features[i].type == (uint32_t)type) {
            return sizeof(VkBaseInStructure) + features[i].flag_count * sizeof(VkBool32);
        }
    }
    return 0;
}

/* Copies the structures before `end`, and makes `rest` follow them. Returns the last copy through `last`. */
static bool copy_start(const void **chain, const void *end, const void *rest, gpulap_vk_chain_copies *copies,
                       void **last)
{
    VkBaseInStructure head = {0};
    VkBaseInStructure *previous = &head;
    for (const VkBaseInStructure *structure = *chain; structure != end; structure = structure->pNext) {
        size_t bytes = structure_bytes(structure->sType);
        /* With room for the padding at the structure's end. */
        struct gpulap_vk_chain_copy *copy = bytes ? calloc(1, sizeof *copy + bytes + sizeof(void *)) : NULL;
        if (!copy) {
            return false;
        }
        copy->older = copies->newest;
        copies->newest = copy;
        *last = memcpy(copy->structure, structure, bytes);
        previous->pNext = *last;
        previous = *last;
    }
    previous->pNext = rest;
    *chain = head.pNext;
    return true;
}

void *gpulap_vk_chain_edit(const void **chain, const void *target, gpulap_vk_chain_copies *copies)
{
    const void *rest = ((const VkBaseInStructure *)target)->pNext;
    void *last = NULL;
    return copy_start(chain, rest, rest, copies, &last) ? last : NULL;
}

bool gpulap_vk_chain_remove(const void **chain, const void *target, gpulap_vk_chain_copies *copies)
{
    void *last = NULL;
    return copy_start(chain, target, ((const VkBaseInStructure *)target)->pNext, copies, &last);
}

void gpulap_vk_chain_free(gpulap_vk_chain_copies *copies)
{
    while (copies->newest) {
        struct gpulap_vk_chain_copy *copy = copies->newest;
        copies->newest = copy->older;
        free(copy);
    }
}
