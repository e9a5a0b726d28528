/* Decides which of the streams' devices are one physical device, and whose work was seen twice. */
#include "analysis/state.h"

#include "capture/hash.h"

#include <stdlib.h>
#include <string.h>

/* One for each device of the capture. The fields are indices of such devices, or GPULAP_NO_INDEX. */
typedef struct sighting {
    uint32_t group;          /* the device that stands for its physical one */
    uint32_t next_namesake;  /* of its process, in the order that they were grouped */
    uint32_t last_namesake;  /* in the first of them */
    uint32_t passed_over;    /* in a stream's first of them: the last that its devices cannot belong with */
    uint32_t summary_device; /* in one that stands for a group: its place in the summary */
} sighting;

/* A capture may have a device for each of thousands of processes, so none is compared with all the others. */
typedef struct grouper {
    const gpulap_capture_info *capture;
    sighting *sightings;
    gpulap_index_map group_by_identity;
    gpulap_index_map first_by_name;
    gpulap_index_map first_by_name_and_stream;
    gpulap_index_map by_group_and_stream;
} grouper;

static uint64_t name_key(const gpulap_device_info *device)
{
    return gpulap_hash(device->name, strlen(device->name), gpulap_process_key(device->stream));
}

/* Without a UUID, the name decides within a process. A module's own devices of one name are several of one model. */
static bool belongs_with(const grouper *state, const gpulap_device_info *device, uint32_t namesake)
{
    uint64_t key = gpulap_pair_key(state->sightings[namesake].group, device->stream->index);
    return device->stream != state->capture->devices[namesake]->stream &&
           (gpulap_is_library(device->stream) ||
            gpulap_index_map_get(&state->by_group_and_stream, key) == GPULAP_NO_INDEX);
}

/* GPULAP_NO_INDEX without memory. */
static uint32_t find_group(grouper *state, const gpulap_device_info *device)
{
    if (device->is_host || gpulap_has_uuid(device)) {
        return gpulap_index_map_add(&state->group_by_identity, device->is_host ? 0 : gpulap_uuid_key(device),
                                    device->index);
    }
    uint64_t key = name_key(device);
    uint32_t first = gpulap_index_map_add(&state->first_by_name_and_stream, gpulap_key_join(key, device->stream->index),
                                          device->index);
    if (first == GPULAP_NO_INDEX) {
        return GPULAP_NO_INDEX;
    }
    uint32_t *passed = &state->sightings[first].passed_over;
    uint32_t other = *passed == GPULAP_NO_INDEX ? gpulap_index_map_get(&state->first_by_name, key)
                                                : state->sightings[*passed].next_namesake;
    for (; other != GPULAP_NO_INDEX && !belongs_with(state, device, other);
         other = state->sightings[other].next_namesake) {
        *passed = other;
    }
    return other == GPULAP_NO_INDEX ? device->index : state->sightings[other].group;
}

static bool join_group(grouper *state, const gpulap_device_info *device)
{
    uint32_t group = state->sightings[device->index].group = find_group(state, device);
    if (group == GPULAP_NO_INDEX || device->is_host) {
        return group != GPULAP_NO_INDEX;
    }
    uint32_t first = gpulap_index_map_add(&state->first_by_name, name_key(device), device->index);
    if (first == GPULAP_NO_INDEX) {
        return false;
    }
    if (first != device->index) {
        state->sightings[state->sightings[first].last_namesake].next_namesake = device->index;
    }
    state->sightings[first].last_namesake = device->index;
    return gpulap_index_map_add(&state->by_group_and_stream, gpulap_pair_key(group, device->stream->index), 0) == 0;
}

/* Those that say most about themselves go first, and stand for their groups. */
static bool group_devices(const gpulap_capture_info *capture, sighting *sightings)
{
    memset(sightings, 0xff, capture->device_count * sizeof *sightings);
    grouper state = {.capture = capture, .sightings = sightings};
    bool has_memory = true;
    for (int turn = 0; turn < 4; turn++) {
        for (uint32_t i = 0; i < capture->device_count && has_memory; i++) {
            const gpulap_device_info *device = capture->devices[i];
            has_memory =
                2 * !gpulap_has_uuid(device) + gpulap_is_library(device->stream) != turn || join_group(&state, device);
        }
    }
    gpulap_index_map_free(&state.group_by_identity);
    gpulap_index_map_free(&state.first_by_name);
    gpulap_index_map_free(&state.first_by_name_and_stream);
    gpulap_index_map_free(&state.by_group_and_stream);
    return has_memory;
}

static void list_devices(gpulap_summary *summary, sighting *sightings, bool is_host)
{
    for (uint32_t i = 0; i < summary->queue_count; i++) {
        const gpulap_device_info *info = summary->capture.queues[i]->device;
        if (info->is_host != is_host) {
            continue;
        }
        uint32_t group = sightings[info->index].group;
        if (sightings[group].summary_device == GPULAP_NO_INDEX) {
            sightings[group].summary_device = summary->device_count;
            summary->devices[summary->device_count++].info = summary->capture.devices[group];
        }
        summary->queues[i].info = summary->capture.queues[i];
        summary->queues[i].device = sightings[group].summary_device;
    }
}

static void list_queues(gpulap_summary *summary)
{
    memset(summary->first_queues, 0xff, summary->capture.stream_count * sizeof *summary->first_queues);
    for (uint32_t i = 0; i <= summary->device_count; i++) {
        summary->devices[i].first_queue = summary->devices[i].first_row = GPULAP_NO_INDEX;
    }
    for (uint32_t i = summary->queue_count; i-- > 0;) {
        gpulap_queue_summary *queue = &summary->queues[i];
        const gpulap_device_info *info = summary->capture.queues[i]->device;
        queue->next_on_device = summary->devices[queue->device].first_queue;
        summary->devices[queue->device].first_queue = summary->first_queues[info->stream->index][info->is_host] = i;
    }
}

/* The API whose module sees this one's work, or NULL if any may. An API such as WebGPU runs on top of another. */
static const char *api_below(const char *api)
{
    static const char *const native_apis[] = {"vulkan", "opencl", "cuda", "level_zero"};
    for (size_t i = 0; i < sizeof native_apis / sizeof *native_apis; i++) {
        if (strcmp(api, native_apis[i]) == 0) {
            return api;
        }
    }
    return strcmp(api, "webgpu") == 0 ? "vulkan" : NULL;
}

static uint64_t module_key(const gpulap_queue_summary *queue, const char *api)
{
    uint64_t key = gpulap_key_join(gpulap_process_key(queue->info->device->stream), queue->device);
    return api ? gpulap_hash(api, strlen(api), key) : key;
}

static bool find_second_sightings(gpulap_summary *summary, const gpulap_analysis *analysis)
{
    gpulap_index_map modules = {0};
    bool has_memory = true;
    for (uint32_t i = 0; i < summary->queue_count && has_memory; i++) {
        const gpulap_queue_summary *queue = &summary->queues[i];
        const gpulap_device_info *device = queue->info->device;
        const gpulap_queue_state *state = gpulap_queue_state_of(analysis, queue->info);
        if (state && state->was_busy && !gpulap_is_library(device->stream)) {
            uint32_t stream = device->stream->index;
            has_memory = gpulap_index_map_add(&modules, module_key(queue, NULL), stream) != GPULAP_NO_INDEX &&
                         gpulap_index_map_add(&modules, module_key(queue, device->api), stream) != GPULAP_NO_INDEX;
        }
    }
    for (uint32_t i = 0; i < summary->queue_count; i++) {
        gpulap_queue_summary *queue = &summary->queues[i];
        const gpulap_device_info *device = queue->info->device;
        uint32_t module = gpulap_index_map_get(&modules, module_key(queue, api_below(device->api)));
        if (module != GPULAP_NO_INDEX && gpulap_is_library(device->stream)) {
            queue->is_seen_twice = summary->has_work_seen_twice = true;
            summary->devices[queue->device].second_sighting = summary->capture.streams[module];
        }
    }
    gpulap_index_map_free(&modules);
    return has_memory;
}

bool gpulap_summarize_devices(gpulap_summary *summary, const gpulap_analysis *analysis)
{
    const gpulap_capture_info *capture = &summary->capture;
    summary->devices = calloc((size_t)capture->device_count + 1, sizeof *summary->devices);
    summary->queues = calloc((size_t)capture->queue_count + 1, sizeof *summary->queues);
    summary->first_queues = calloc((size_t)capture->stream_count + 1, sizeof *summary->first_queues);
    sighting *sightings = calloc((size_t)capture->device_count + 1, sizeof *sightings);
    if (!summary->devices || !summary->queues || !summary->first_queues || !sightings ||
        !group_devices(capture, sightings)) {
        free(sightings);
        return false;
    }
    summary->queue_count = capture->queue_count;
    list_devices(summary, sightings, false);
    summary->gpu_count = summary->device_count;
    list_devices(summary, sightings, true);
    free(sightings);
    list_queues(summary);
    return find_second_sightings(summary, analysis);
}
