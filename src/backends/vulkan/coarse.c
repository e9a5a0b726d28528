#include "backends/vulkan/coarse.h"

/* The one in front resets both slots. */
static bool record(const gpulap_vk_device *device, VkCommandPool pool, const gpulap_recording *recording,
                   const gpulap_slot_range *slot, bool is_front, VkCommandBuffer *buffer)
{
    VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    if (!*buffer) {
        *buffer = gpulap_vk_device_allocate_buffer(device, pool);
    }
    if (!*buffer || device->vk.BeginCommandBuffer(*buffer, &info) != VK_SUCCESS) {
        return false;
    }
    uint32_t range_count;
    uint32_t slot_count;
    const gpulap_slot_range *ranges = gpulap_recording_ranges(recording, &range_count, &slot_count);
    for (uint32_t i = 0; is_front && i < range_count; i++) {
        device->vk.CmdResetQueryPool(*buffer, gpulap_vk_pool(&ranges[i]), ranges[i].first, ranges[i].count);
    }
    gpulap_vk_write_stamp(device, *buffer, slot, false);
    return device->vk.EndCommandBuffer(*buffer) == VK_SUCCESS;
}

bool gpulap_vk_coarse_create(const gpulap_vk_device *device, VkCommandPool pool, gpulap_vk_coarse *coarse)
{
    gpulap_recording *recording = gpulap_recording_create(device->core);
    if (!recording) {
        return false;
    }
    gpulap_slot_range slots[2];
    gpulap_stamp begin = gpulap_recording_stamp(recording, 1, &slots[0]);
    gpulap_stamp end = gpulap_recording_stamp(recording, 1, &slots[1]);
    if (!GPULAP_IS_STAMP(begin) || !GPULAP_IS_STAMP(end) ||
        !record(device, pool, recording, &slots[0], true, &coarse->front) ||
        !record(device, pool, recording, &slots[1], false, &coarse->back)) {
        gpulap_recording_release(recording);
        return false;
    }
    gpulap_recording_submit_span(recording, device->submit_site, begin, end);
    gpulap_recording_finish(recording);
    coarse->recording = recording;
    return true;
}
