#include "backends/vulkan/readback.h"

#include <stdlib.h>

enum {
    SMALLEST_BUFFER_TICKS = 32 * 1024
};

static uint32_t choose_memory_type(const gpulap_vk_device *device, uint32_t allowed)
{
    const VkMemoryPropertyFlags needed = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    const VkMemoryPropertyFlags choices[] = {needed | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, needed};
    const VkPhysicalDeviceMemoryProperties *memory = &device->physical.memory;
    for (size_t choice = 0; choice < sizeof choices / sizeof *choices; choice++) {
        for (uint32_t type = 0; type < memory->memoryTypeCount; type++) {
            if (allowed >> type & 1 && (memory->memoryTypes[type].propertyFlags & choices[choice]) == choices[choice]) {
                return type;
            }
        }
    }
    return 0; /* not reached: Vulkan promises every buffer a coherent host-visible type */
}

static bool create_buffer(const gpulap_vk_device *device, gpulap_vk_readback *readback)
{
    VkBufferCreateInfo buffer_info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = (VkDeviceSize)readback->capacity * sizeof(uint64_t),
        .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT,
    };
    VkBuffer buffer;
    if (device->vk.CreateBuffer(device->handle, &buffer_info, NULL, &buffer) != VK_SUCCESS) {
        return false;
    }
    readback->buffer = buffer;
    VkMemoryRequirements requirements;
    device->vk.GetBufferMemoryRequirements(device->handle, buffer, &requirements);
    VkMemoryAllocateInfo memory_info = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .allocationSize = requirements.size,
        .memoryTypeIndex = choose_memory_type(device, requirements.memoryTypeBits),
    };
    VkDeviceMemory memory;
    if (device->vk.AllocateMemory(device->handle, &memory_info, NULL, &memory) != VK_SUCCESS) {
        return false;
    }
    readback->memory = memory;
    void *mapped = NULL;
    bool is_mapped = device->vk.BindBufferMemory(device->handle, buffer, memory, 0) == VK_SUCCESS &&
                     device->vk.MapMemory(device->handle, memory, 0, VK_WHOLE_SIZE, 0, &mapped) == VK_SUCCESS;
    readback->ticks = mapped;
    return is_mapped;
}

static gpulap_vk_readback *create(const gpulap_vk_device *device, uint32_t count)
{
    gpulap_vk_readback *readback = count <= UINT32_MAX / 2 ? calloc(1, sizeof *readback) : NULL;
    if (!readback) {
        return NULL;
    }
    readback->capacity = SMALLEST_BUFFER_TICKS;
    while (readback->capacity < count) {
        readback->capacity *= 2;
    }
    if (!create_buffer(device, readback)) {
        gpulap_vk_readback_destroy_all(device, readback);
        return NULL;
    }
    return readback;
}

gpulap_vk_readback *gpulap_vk_readback_borrow(const gpulap_vk_device *device, gpulap_vk_readback **list, uint32_t count,
                                              uint32_t *first)
{
    gpulap_vk_readback *readback = *list;
    for (; readback; readback = readback->next) {
        if (readback->borrowers == 0) {
            readback->used = 0;
        }
        if (count <= readback->capacity - readback->used) {
            break;
        }
    }
    if (!readback) {
        readback = create(device, count);
        if (!readback) {
            return NULL;
        }
        readback->next = *list;
        *list = readback;
    }
    *first = readback->used;
    readback->used += count;
    readback->borrowers++;
    return readback;
}

void gpulap_vk_readback_destroy_all(const gpulap_vk_device *device, gpulap_vk_readback *list)
{
    while (list) {
        gpulap_vk_readback *readback = list;
        list = list->next;
        device->vk.DestroyBuffer(device->handle, readback->buffer, NULL);
        device->vk.FreeMemory(device->handle, readback->memory, NULL);
        free(readback);
    }
}
