/* Decides which of the streams' devices are one physical device, and whose work was seen twice. */
#include "analysis/state.h"

#include <stdlib.h>
#include <string.h>

/* `groups` has, for each device of the capture, the device that stands for its physical one, or GPULAP_NO_INDEX. */

static bool group_has_stream(const gpulap_capture_info *capture, const uint32_t *groups, uint32_t group,
                             const gpulap_stream_info *stream)
{
    for (uint32_t i = 0; i < capture->device_count; i++) {
        if (groups[i] == group && capture->devices[i]->stream == stream) {
            return true;
        }
    }
    return false;
}

/* Without a UUID, the name decides within a process. A module's own devices of one name are several of one model. */
static bool belongs_with(const gpulap_capture_info *capture, const uint32_t *groups, const gpulap_device_info *device,
                         const gpulap_device_info *other)
{
    if (device->is_host || other->is_host) {
        return device->is_host == other->is_host;
    }
    if (gpulap_has_uuid(device)) {
        return gpulap_is_same_device(device, other);
    }
    return device->stream != other->stream && gpulap_is_same_process(device->stream, other->stream) &&
           strcmp(device->name, other->name) == 0 &&
           (gpulap_is_library(device->stream) ||
            !group_has_stream(capture, groups, groups[other->index], device->stream));
}

/* Those that say most about themselves go first, and stand for their groups. */
static void group_devices(const gpulap_capture_info *capture, uint32_t *groups)
{
    memset(groups, 0xff, capture->device_count * sizeof *groups);
    for (int turn = 0; turn < 4; turn++) {
        for (uint32_t i = 0; i < capture->device_count; i++) {
            const gpulap_device_info *device = capture->devices[i];
            if (2 * !gpulap_has_uuid(device) + gpulap_is_library(device->stream) != turn) {
                continue;
            }
            uint32_t other = 0;
            while (other < capture->device_count && (groups[other] == GPULAP_NO_INDEX ||
                                                     !belongs_with(capture, groups, device, capture->devices[other]))) {
                other++;
            }
            groups[i] = other < capture->device_count ? groups[other] : i;
        }
    }
}

static uint32_t device_index(gpulap_summary *summary, const gpulap_device_info *info)
{
    for (uint32_t i = 0; i < summary->device_count; i++) {
        if (summary->devices[i].info == info) {
            return i;
        }
    }
    summary->devices[summary->device_count].info = info;
    return summary->device_count++;
}

static void list_devices(gpulap_summary *summary, const uint32_t *groups, bool is_host)
{
    for (uint32_t i = 0; i < summary->queue_count; i++) {
        const gpulap_device_info *info = summary->capture.queues[i]->device;
        if (info->is_host == is_host) {
            summary->queues[i].info = summary->capture.queues[i];
            summary->queues[i].device = device_index(summary, summary->capture.devices[groups[info->index]]);
        }
    }
}

/* An API such as WebGPU runs on top of another. These run on the driver itself, so no other API's module sees them. */
static bool may_run_on(const char *api, const char *module_api)
{
    static const char *const native_apis[] = {"vulkan", "opencl", "cuda", "level_zero"};
    for (size_t i = 0; i < sizeof native_apis / sizeof *native_apis; i++) {
        if (strcmp(api, native_apis[i]) == 0) {
            return strcmp(api, module_api) == 0;
        }
    }
    return strcmp(api, "webgpu") != 0 || strcmp(module_api, "vulkan") == 0;
}

static void find_second_sighting(gpulap_summary *summary, const gpulap_analysis *analysis, gpulap_queue_summary *queue)
{
    const gpulap_device_info *own = queue->info->device;
    for (uint32_t i = 0; i < summary->queue_count && !queue->is_seen_twice; i++) {
        const gpulap_device_info *other = summary->queues[i].info->device;
        const gpulap_queue_state *state = gpulap_queue_state_of(analysis, summary->queues[i].info);
        if (summary->queues[i].device == queue->device && state && state->was_busy &&
            !gpulap_is_library(other->stream) && gpulap_is_same_process(own->stream, other->stream) &&
            may_run_on(own->api, other->api)) {
            queue->is_seen_twice = true;
            summary->devices[queue->device].second_sighting = other->stream;
            summary->has_work_seen_twice = true;
        }
    }
}

bool gpulap_summarize_devices(gpulap_summary *summary, const gpulap_analysis *analysis)
{
    const gpulap_capture_info *capture = &summary->capture;
    summary->devices = calloc((size_t)capture->device_count + 1, sizeof *summary->devices);
    summary->queues = calloc((size_t)capture->queue_count + 1, sizeof *summary->queues);
    uint32_t *groups = calloc((size_t)capture->device_count + 1, sizeof *groups);
    if (!summary->devices || !summary->queues || !groups) {
        free(groups);
        return false;
    }
    summary->queue_count = capture->queue_count;
    group_devices(capture, groups);
    list_devices(summary, groups, false);
    summary->gpu_count = summary->device_count;
    list_devices(summary, groups, true);
    free(groups);
    for (uint32_t i = 0; i < summary->queue_count; i++) {
        if (gpulap_is_library(summary->queues[i].info->device->stream)) {
            find_second_sighting(summary, analysis, &summary->queues[i]);
        }
    }
    return true;
}
