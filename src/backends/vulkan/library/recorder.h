/* The library's recorder: what it knows of a device, whatever sessions come and go. */
#ifndef GPULAP_BACKENDS_VULKAN_LIBRARY_RECORDER_H
#define GPULAP_BACKENDS_VULKAN_LIBRARY_RECORDER_H

#include "backends/vulkan/queue.h"
#include "core/handles.h"

#include <gpulap/vulkan.h>

#define GPULAP_VK_LIBRARY_FUNCTIONS(F)                                                                                 \
    F(BeginCommandBuffer)                                                                                              \
    F(CmdDispatch)                                                                                                     \
    F(CmdExecuteCommands)                                                                                              \
    F(CmdSetEvent)                                                                                                     \
    F(CreateEvent)                                                                                                     \
    F(DestroyEvent)                                                                                                    \
    F(EndCommandBuffer)                                                                                                \
    F(GetDeviceQueue)                                                                                                  \
    F(GetDeviceQueue2)                                                                                                 \
    F(GetEventStatus)                                                                                                  \
    F(QueueSubmit)                                                                                                     \
    F(QueueSubmit2)                                                                                                    \
    F(ResetEvent)

typedef struct gpulap_vk_known_queue {
    VkQueue handle;
    uint32_t family;
    uint32_t index;
} gpulap_vk_known_queue;

/* The device in one session. It owns query pools, so it lasts while any command buffer holds stamps in them. */
typedef struct gpulap_vk_link {
    struct gpulap_vk_link *older;
    gpulap_vk *recorder;
    gpulap_vk_device *device;
    uint64_t joined_frame;     /* in which buffers may have been begun unseen; 0 if it came with the recorder */
    gpulap_vk_queue *queues[]; /* as the recorder's */
} gpulap_vk_link;

/* The parts of the device's create info that a link reads. */
typedef struct gpulap_vk_device_facts {
    VkDeviceCreateInfo info;
    VkDeviceQueueCreateInfo *queues;
    const char *extensions[2];
    VkPhysicalDeviceHostQueryResetFeatures host_reset;
    VkDeviceGroupDeviceCreateInfo group;
} gpulap_vk_device_facts;

struct gpulap_vk {
    /* The public header reads these two. Only an attach changes them and the next. */
    gpulap_session *session;
    gpulap_vk_link *links;
    gpulap_vk_link *current;

    gpulap_vk_desc desc;
    PFN_vkGetDeviceProcAddr get_function;
    struct {
#define GPULAP_VK_MEMBER(name) PFN_vk##name name;
        GPULAP_VK_LIBRARY_FUNCTIONS(GPULAP_VK_MEMBER)
#undef GPULAP_VK_MEMBER
        PFN_vkCmdBeginDebugUtilsLabelEXT begin_label; /* NULL without debug groups */
        PFN_vkCmdEndDebugUtilsLabelEXT end_label;
    } vk;
    gpulap_vk_physical physical;
    gpulap_vk_device_facts facts;
    gpulap_vk_known_queue *queues;
    uint32_t queue_count;

    _Atomic(struct gpulap_vk_buffer *) newest_buffer;
    gpulap_handles buffers;
    gpulap_handles pipelines;
};

/* link.c. Returns NULL without memory. */
gpulap_vk_link *gpulap_vk_link_create(gpulap_vk *recorder, gpulap_session *session);
/* Whether the budget lets a buffer that begins now have stamps. */
bool gpulap_vk_link_sample(const gpulap_vk_link *link, uint32_t family);
/* Whether the GPU is done with all that the link submitted. */
bool gpulap_vk_link_is_idle(const gpulap_vk_link *link);
/* No buffer may have a share in it. Blocks until its results are read. */
void gpulap_vk_link_destroy(gpulap_vk_link *link);

/* submit.c. What a link's queues call, during a submit through the recorder. */
gpulap_vk_commands *gpulap_vk_find_submitted(VkCommandBuffer handle);
VKAPI_ATTR VkResult VKAPI_CALL gpulap_vk_pass_on(VkQueue queue, uint32_t count, const VkSubmitInfo *batches,
                                                 VkFence fence);

/* pipelines.c. The pipeline need not have been described. */
const gpulap_site *gpulap_vk_pipeline_site(gpulap_vk *recorder, gpulap_session *session, VkPipeline handle);
const char *gpulap_vk_pipeline_name(gpulap_vk *recorder, VkPipeline handle);

#endif
