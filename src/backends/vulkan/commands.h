/* Decides where in a command buffer the stamps go. It is told of each command just before or after the driver is.
 *
 * Stamps that are recorded into a buffer cannot be switched off. Where an execution may have to run without them,
 * they go into a twin, which gets every command as well, and submit chooses between the two. */
#ifndef GPULAP_BACKENDS_VULKAN_COMMANDS_H
#define GPULAP_BACKENDS_VULKAN_COMMANDS_H

#include "backends/vulkan/device.h"

/* The execution that last used a buffer's slots. Guarded by the device's flight lock. */
typedef struct gpulap_vk_last_use {
    struct gpulap_vk_flight *flight;
    uint64_t serial;
} gpulap_vk_last_use;

/* In multiview, a stamp takes a slot for each view, and only the first is of use. The others are reset but never
 * copied: validation layers take them for unwritten, and a copy that waits for an unwritten slot would hang. */
typedef struct gpulap_vk_padding {
    uint32_t first; /* among all the slots of the recording */
    uint32_t count;
} gpulap_vk_padding;

typedef struct gpulap_vk_commands {
    /* Set by the owner, once */
    gpulap_vk_device *device;
    const gpulap_vk_family *family;
    VkCommandPool pool;
    VkCommandBuffer handle;
    bool is_secondary;
    bool is_protected;
    bool may_be_replaced; /* the program can record the buffer again unseen, and its stamps are then never written */

    bool is_sampled_out; /* set by an owner that cannot make twins, before each begin */

    /* NULL while nothing is recorded. The functions below other than begin and discard then must not be called. */
    gpulap_recording *recording;
    VkCommandBuffer twin;
    VkCommandBuffer spare_twin; /* of an earlier recording; its pool resets it whenever it does the program's */
    gpulap_vk_last_use last_use;
    gpulap_vk_padding *paddings; /* in order */
    uint32_t padding_count;
    uint32_t padding_capacity;
    struct gpulap_vk_progress {
        bool can_stamp;
        bool is_spared;            /* it has no stamps because of the window or the budget */
        bool has_unwritten_stamps; /* those of secondaries' twins that it does not execute */
        bool is_simultaneous;
        bool is_finished;
        bool has_work;
        bool waits_for_event;
        bool is_in_pass;
        bool is_suspended; /* or will be, when the pass at hand ends */
        bool starts_resumed;
        uint32_t view_count;
        VkPipelineStageFlags2 group_stages; /* of the open group; 0 if there is none */
        bool has_last_stamp;                /* which the next span can share */
        bool has_barrier_since;
        gpulap_stamp last_stamp;
    } progress;
} gpulap_vk_commands;

/* `view_mask` is that of the inherited pass, if any. `can_twin` says that the caller can repeat every command. */
void gpulap_vk_commands_begin(gpulap_vk_commands *commands, const VkCommandBufferBeginInfo *info, uint32_t view_mask,
                              bool can_twin);
/* Before the driver's end. `is_twin_whole` says that the twin did get every command. */
void gpulap_vk_commands_end(gpulap_vk_commands *commands, bool is_twin_whole);
/* Before the buffer is reset or freed. */
void gpulap_vk_commands_discard(gpulap_vk_commands *commands);
/* In place of that before it is freed, if it may ever have had a twin. */
void gpulap_vk_commands_free(gpulap_vk_commands *commands);

/* Writes a stamp here, if one can be. */
gpulap_stamp gpulap_vk_commands_stamp(gpulap_vk_commands *commands);

/* Whether the next work gets a span, or a place in a group, and so needs a site. */
static inline bool gpulap_vk_commands_need_site(const gpulap_vk_commands *commands)
{
    gpulap_detail detail = commands->device->detail;
    return detail == GPULAP_DETAIL_DISPATCH || (detail == GPULAP_DETAIL_PASS && !commands->progress.is_in_pass);
}

/* `stages` are those that a barrier must wait for to be waiting for this work. */
void gpulap_vk_commands_before_work(gpulap_vk_commands *commands, VkPipelineStageFlags2 stages);
void gpulap_vk_commands_after_work(gpulap_vk_commands *commands, const gpulap_site *site,
                                   const gpulap_workload *workload);

void gpulap_vk_commands_before_barrier(gpulap_vk_commands *commands, VkPipelineStageFlags2 source_stages);
void gpulap_vk_commands_before_event_wait(gpulap_vk_commands *commands);

void gpulap_vk_commands_before_pass(gpulap_vk_commands *commands, const gpulap_site *site, VkRenderingFlags flags);
/* After the pass has begun, and after each step to the next subpass. */
void gpulap_vk_commands_enter_subpass(gpulap_vk_commands *commands, uint32_t view_mask);
void gpulap_vk_commands_after_pass(gpulap_vk_commands *commands);

/* Around the execution of one secondary buffer. Pass what the first returns to the second. */
gpulap_stamp gpulap_vk_commands_before_secondary(gpulap_vk_commands *commands, const gpulap_vk_commands *secondary);
/* In between: what the program's buffer executes in the secondary's place. A twin executes the twin, if there is one.
 */
VkCommandBuffer gpulap_vk_commands_to_execute(const gpulap_vk_commands *commands, const gpulap_vk_commands *secondary);
void gpulap_vk_commands_after_secondary(gpulap_vk_commands *commands, const gpulap_vk_commands *secondary,
                                        gpulap_stamp begin);

#endif
