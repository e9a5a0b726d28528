/* A Vulkan device as a source of ticks: its query pools, its calibration, and the writing of one stamp. */
#ifndef GPULAP_BACKENDS_VULKAN_DEVICE_H
#define GPULAP_BACKENDS_VULKAN_DEVICE_H

#include "backends/vulkan/physical.h"
#include "backends/webgpu/quirks.h"
#include "os/thread.h"

#include <gpulap/backend.h>
#include <stdatomic.h>

#define GPULAP_VK_API "vulkan"

#define GPULAP_VK_FUNCTIONS(F)                                                                                         \
    F(AllocateCommandBuffers)                                                                                          \
    F(AllocateMemory)                                                                                                  \
    F(BeginCommandBuffer)                                                                                              \
    F(BindBufferMemory)                                                                                                \
    F(CmdCopyQueryPoolResults)                                                                                         \
    F(CmdPipelineBarrier)                                                                                              \
    F(CmdResetQueryPool)                                                                                               \
    F(CmdWriteTimestamp)                                                                                               \
    F(CreateBuffer)                                                                                                    \
    F(CreateCommandPool)                                                                                               \
    F(CreateFence)                                                                                                     \
    F(CreateQueryPool)                                                                                                 \
    F(DestroyBuffer)                                                                                                   \
    F(DestroyCommandPool)                                                                                              \
    F(DestroyFence)                                                                                                    \
    F(DestroyQueryPool)                                                                                                \
    F(EndCommandBuffer)                                                                                                \
    F(FreeCommandBuffers)                                                                                              \
    F(FreeMemory)                                                                                                      \
    F(GetBufferMemoryRequirements)                                                                                     \
    F(GetFenceStatus)                                                                                                  \
    F(GetQueryPoolResults)                                                                                             \
    F(MapMemory)                                                                                                       \
    F(QueueSubmit)                                                                                                     \
    F(ResetFences)                                                                                                     \
    F(WaitForFences)

typedef struct gpulap_vk_device_desc {
    gpulap_session *session;
    gpulap_detail detail;
    const gpulap_vk_physical *physical;
    VkDevice handle;
    const VkDeviceCreateInfo *create_info; /* as the device was really created */
    PFN_vkGetDeviceProcAddr get_function;
    /* Makes a command buffer of ours usable, where we sit below the loader. Optional. */
    VkResult(VKAPI_PTR *adopt_object)(VkDevice device, void *object);
    uint32_t max_slots; /* 0 means the core's default */
} gpulap_vk_device_desc;

typedef struct gpulap_vk_family {
    uint32_t index;
    VkQueueFlags flags;
    uint32_t valid_bits;
    uint32_t queue_count; /* that the program created */
    bool can_stamp;
    bool needs_host;
} gpulap_vk_family;

typedef struct gpulap_vk_device {
    VkDevice handle;
    struct {
#define GPULAP_VK_MEMBER(name) PFN_vk##name name;
        GPULAP_VK_FUNCTIONS(GPULAP_VK_MEMBER)
#undef GPULAP_VK_MEMBER
        PFN_vkResetQueryPool ResetQueryPool; /* NULL unless enabled, like the next */
        PFN_vkGetCalibratedTimestampsEXT GetCalibratedTimestamps;
    } vk;
    VkResult(VKAPI_PTR *adopt_object)(VkDevice device, void *object);
    gpulap_vk_physical physical;
    gpulap_quirks quirks;
    /* One more than there are, for a family beyond those that were listed. */
    gpulap_vk_family families[GPULAP_VK_MAX_FAMILIES + 1];

    gpulap_session *session;
    gpulap_device *core;
    gpulap_detail detail;
    const gpulap_site *submit_site;
    atomic_bool has_stamped_secondaries; /* other than twins */
    /* Held briefly where a submit must look at an earlier one, which may be another queue's. Never while recording. */
    gpulap_mutex flight_lock;
} gpulap_vk_device;

/* Returns NULL without memory. */
gpulap_vk_device *gpulap_vk_device_create(const gpulap_vk_device_desc *desc);
/* Pump only. Release the device's recordings, and destroy its queues' flights, first. */
void gpulap_vk_device_destroy(gpulap_vk_device *device);

const gpulap_vk_family *gpulap_vk_device_family(const gpulap_vk_device *device, uint32_t index);
bool gpulap_vk_device_calibrate(const gpulap_vk_device *device, uint64_t *ticks, int64_t *host_ns);
/* Returns VK_NULL_HANDLE on failure. */
VkCommandBuffer gpulap_vk_device_allocate_at_level(const gpulap_vk_device *device, VkCommandPool pool,
                                                   VkCommandBufferLevel level);
static inline VkCommandBuffer gpulap_vk_device_allocate_buffer(const gpulap_vk_device *device, VkCommandPool pool)
{
    return gpulap_vk_device_allocate_at_level(device, pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
}

static inline VkQueryPool gpulap_vk_pool(const gpulap_slot_range *slots)
{
    return (VkQueryPool)slots->page;
}

/* Writes a stamp outside a render pass, once all earlier work is done. If it `isolates`, later work waits for it. */
void gpulap_vk_write_stamp(const gpulap_vk_device *device, VkCommandBuffer buffer, const gpulap_slot_range *slots,
                           bool isolates);

bool gpulap_vk_enables_host_reset(const VkDeviceCreateInfo *info);

#endif
