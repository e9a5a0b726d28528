#include "backends/vulkan/library/buffers.h"

#include "backends/vulkan/chain.h"

#include <stdlib.h>

/* The recorder sees only the work that is given to it. Bytes, items and FLOPs are the program's own word. */
static const uint64_t unseen_amounts = ((uint64_t)1 << GPULAP_AMOUNT_BYTES) - 1;

static gpulap_vk_buffer *take(gpulap_vk *recorder)
{
    gpulap_vk_buffer *buffer = atomic_load(&recorder->newest_buffer);
    while (buffer && (atomic_load(&buffer->is_taken) || atomic_exchange(&buffer->is_taken, true))) {
        buffer = buffer->older;
    }
    if (!buffer && (buffer = calloc(1, sizeof *buffer))) {
        atomic_init(&buffer->is_taken, true);
        gpulap_mutex_init(&buffer->lock);
        buffer->older = atomic_load(&recorder->newest_buffer);
        while (!atomic_compare_exchange_weak(&recorder->newest_buffer, &buffer->older, buffer)) {
        }
    }
    return buffer;
}

static gpulap_vk_buffer *find_or_add(gpulap_vk *recorder, VkCommandBuffer handle)
{
    gpulap_vk_buffer *buffer = gpulap_vk_buffer_find(recorder, handle);
    if (!buffer && (buffer = take(recorder)) && !gpulap_handles_add(&recorder->buffers, (uintptr_t)handle, buffer)) {
        atomic_store(&buffer->is_taken, false);
        return NULL;
    }
    return buffer;
}

/* Call with the lock held, like the next two. */
static void reset_witness(const gpulap_vk *recorder, gpulap_vk_buffer *buffer, gpulap_vk_watch watch)
{
    bool is_reset = recorder->vk.ResetEvent(recorder->desc.device, buffer->witness) == VK_SUCCESS;
    atomic_store(&buffer->watch, is_reset ? watch : GPULAP_VK_UNWATCHED);
}

static gpulap_status report_if_missed(const gpulap_vk *recorder, gpulap_vk_buffer *buffer)
{
    gpulap_vk_watch watch = atomic_load(&buffer->watch);
    /* Asked twice, since another thread may put a secondary in a primary between the first and the event. */
    if (watch == GPULAP_VK_UNWATCHED ||
        recorder->vk.GetEventStatus(recorder->desc.device, buffer->witness) != VK_EVENT_SET ||
        atomic_exchange(&buffer->watch, GPULAP_VK_UNWATCHED) != watch) {
        return GPULAP_OK;
    }
    if (watch == GPULAP_VK_AWAITS_RUN) {
        reset_witness(recorder, buffer, GPULAP_VK_AWAITS_RESUBMIT);
        return GPULAP_OK;
    }
    const char *problem =
        "was submitted without gpulap_vk_submit, or to a queue that the recorder's descriptor does not list";
    if (watch == GPULAP_VK_AWAITS_RESUBMIT) {
        problem = "was submitted again without gpulap_vk_submit, and such runs are neither timed nor counted";
    } else if (buffer->own.commands.is_secondary) {
        problem = "was executed without gpulap_vk_execute_commands";
    }
    return gpulap_recording_miss(buffer->own.commands.recording, problem);
}

static void empty(const gpulap_vk *recorder, gpulap_vk_buffer *buffer)
{
    if (atomic_load(&buffer->watch) != GPULAP_VK_AWAITS_RUN) {
        report_if_missed(recorder, buffer);
    }
    atomic_store(&buffer->watch, GPULAP_VK_UNWATCHED);
    gpulap_vk_commands_discard(&buffer->own.commands);
    buffer->own.link = NULL;
    while (buffer->own.next) {
        gpulap_vk_share *share = buffer->own.next;
        buffer->own.next = share->next;
        gpulap_vk_commands_discard(&share->commands);
        free(share);
    }
    buffer->is_open = false;
    buffer->spent_by = NULL;
}

static void lock_and_empty(const gpulap_vk *recorder, gpulap_vk_buffer *buffer)
{
    gpulap_mutex_lock(&buffer->lock);
    empty(recorder, buffer);
    gpulap_mutex_unlock(&buffer->lock);
}

gpulap_vk_commands *gpulap_vk_buffer_share(gpulap_vk_buffer *buffer, const gpulap_vk_link *link)
{
    gpulap_vk_share *share = buffer ? &buffer->own : NULL;
    while (share && share->link != link) {
        share = share->next;
    }
    return share ? &share->commands : NULL;
}

static gpulap_vk_commands commands_for(const gpulap_vk_buffer *buffer, const gpulap_vk_link *link)
{
    return (gpulap_vk_commands){
        .device = link->device,
        .family = gpulap_vk_device_family(link->device, buffer->family),
        .handle = buffer->handle,
        .may_be_replaced = true,
    };
}

static uint32_t inherited_view_mask(const VkCommandBufferInheritanceInfo *inheritance)
{
    const VkCommandBufferInheritanceRenderingInfo *rendering =
        gpulap_vk_chain_find(inheritance->pNext, VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO);
    return rendering && !inheritance->renderPass ? rendering->viewMask : 0;
}

static void begin_own_share(gpulap_vk_buffer *buffer, gpulap_vk_link *link, const VkCommandBufferBeginInfo *info)
{
    gpulap_vk_commands *commands = &buffer->own.commands;
    *commands = commands_for(buffer, link);
    commands->is_secondary = info->pInheritanceInfo != NULL;
    commands->is_sampled_out = buffer->is_one_time && !gpulap_vk_link_sample(link, buffer->family);
    gpulap_vk_commands_begin(commands, info, buffer->is_in_pass ? inherited_view_mask(info->pInheritanceInfo) : 0,
                             false);
    if (commands->recording) {
        buffer->own.link = link;
        gpulap_recording_unseen_work(commands->recording, unseen_amounts);
    }
}

static void open_buffer(gpulap_vk_buffer *buffer, VkCommandBuffer commands, uint32_t queue_family,
                        const VkCommandBufferBeginInfo *info)
{
    buffer->handle = commands;
    buffer->family = queue_family;
    buffer->open_labels = 0;
    buffer->is_open = true;
    buffer->is_one_time = info->flags & VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT;
    buffer->runs_one_at_a_time = !buffer->is_one_time && !(info->flags & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
    buffer->is_in_pass = info->pInheritanceInfo && info->flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT;
    buffer->takes_only_secondaries = false;
}

VkResult gpulap_vk_begin_commands_for_call(gpulap_vk *recorder, uint32_t queue_family, VkCommandBuffer commands,
                                           const VkCommandBufferBeginInfo *info)
{
    gpulap_vk_buffer *buffer = find_or_add(recorder, commands);
    if (buffer) {
        lock_and_empty(recorder, buffer);
    }
    VkResult result = recorder->vk.BeginCommandBuffer(commands, info);
    if (buffer && result == VK_SUCCESS) {
        open_buffer(buffer, commands, queue_family, info);
        if (recorder->current) {
            begin_own_share(buffer, recorder->current, info);
        }
    }
    return result;
}

VkResult gpulap_vk_begin_commands_call(gpulap_vk *recorder, VkCommandBuffer commands,
                                       const VkCommandBufferBeginInfo *info)
{
    return gpulap_vk_begin_commands_for_call(recorder, recorder->desc.queue_family, commands, info);
}

void gpulap_vk_buffer_close_labels(const gpulap_vk *recorder, gpulap_vk_buffer *buffer, uint32_t depth)
{
    for (; buffer->open_labels > depth; buffer->open_labels--) {
        recorder->vk.end_label(buffer->handle);
    }
}

/* Also where the program ended the buffer with the plain call. */
static void finish(gpulap_vk_buffer *buffer)
{
    if (!buffer->is_open) {
        return;
    }
    buffer->is_open = false;
    for (gpulap_vk_share *share = &buffer->own; share; share = share->next) {
        if (share->link) {
            gpulap_vk_commands_end(&share->commands, true);
        }
    }
}

static bool has_slots(const gpulap_vk_share *share)
{
    uint32_t range_count = 0;
    uint32_t slot_count = 0;
    if (share->link) {
        gpulap_recording_ranges(share->commands.recording, &range_count, &slot_count);
    }
    return slot_count > 0;
}

static void add_witness(const gpulap_vk *recorder, gpulap_vk_buffer *buffer)
{
    VkDevice device = recorder->desc.device;
    const VkEventCreateInfo info = {.sType = VK_STRUCTURE_TYPE_EVENT_CREATE_INFO};
    if (!buffer->witness && recorder->vk.CreateEvent(device, &info, NULL, &buffer->witness) != VK_SUCCESS) {
        buffer->witness = VK_NULL_HANDLE;
    } else if (recorder->vk.ResetEvent(device, buffer->witness) == VK_SUCCESS) {
        recorder->vk.CmdSetEvent(buffer->handle, buffer->witness, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT);
        atomic_store(&buffer->watch, GPULAP_VK_AWAITS_SUBMIT);
    }
}

VkResult gpulap_vk_end_commands_call(gpulap_vk *recorder, VkCommandBuffer commands)
{
    gpulap_vk_buffer *buffer = gpulap_vk_buffer_find(recorder, commands);
    if (buffer && buffer->is_open) {
        gpulap_vk_buffer_close_labels(recorder, buffer, 0);
        finish(buffer);
        /* Neither a pass nor a transfer queue can set an event. */
        if (has_slots(&buffer->own) && !buffer->is_in_pass && !buffer->own.commands.family->needs_host) {
            add_witness(recorder, buffer);
        }
    }
    return recorder->vk.EndCommandBuffer(commands);
}

/* For a secondary of a session that the primary does not record for: its slots still need their reset. */
static gpulap_vk_commands *add_share(gpulap_vk_buffer *buffer, gpulap_vk_link *link)
{
    gpulap_vk_share *share = malloc(sizeof *share);
    gpulap_recording *recording = share ? gpulap_recording_create(link->device->core) : NULL;
    if (!recording) {
        free(share);
        return NULL;
    }
    *share = (gpulap_vk_share){.next = buffer->own.next, .link = link, .commands = commands_for(buffer, link)};
    share->commands.recording = recording;
    /* Only the program knows better, and the cost of being wrong this way is a comparison at submit. */
    share->commands.progress.is_simultaneous = !buffer->is_one_time;
    buffer->own.next = share;
    return &share->commands;
}

static void include(gpulap_vk_buffer *buffer, gpulap_vk_buffer *secondary)
{
    finish(secondary);
    atomic_store(&secondary->watch, GPULAP_VK_UNWATCHED);
    for (const gpulap_vk_share *inner = &secondary->own; inner; inner = inner->next) {
        gpulap_vk_commands *outer = inner->link ? gpulap_vk_buffer_share(buffer, inner->link) : NULL;
        if (!outer && has_slots(inner)) {
            outer = add_share(buffer, inner->link);
        }
        if (outer) {
            gpulap_stamp begin = gpulap_vk_commands_before_secondary(outer, &inner->commands);
            gpulap_vk_commands_after_secondary(outer, &inner->commands, begin);
        }
    }
}

/* A primary may have been begun unseen, before the recorder had a session. */
static gpulap_vk_buffer *find_or_open(gpulap_vk *recorder, VkCommandBuffer handle, uint32_t family)
{
    gpulap_vk_buffer *buffer = find_or_add(recorder, handle);
    if (buffer && !buffer->is_open) {
        lock_and_empty(recorder, buffer);
        open_buffer(buffer, handle, family, &(VkCommandBufferBeginInfo){0});
    }
    return buffer;
}

void gpulap_vk_execute_commands_call(gpulap_vk *recorder, VkCommandBuffer commands, uint32_t count,
                                     const VkCommandBuffer *secondaries)
{
    for (uint32_t i = 0; i < count; i++) {
        gpulap_vk_buffer *secondary = gpulap_vk_buffer_find(recorder, secondaries[i]);
        gpulap_vk_buffer *buffer = secondary ? find_or_open(recorder, commands, secondary->family) : NULL;
        if (buffer) {
            include(buffer, secondary);
        }
    }
    recorder->vk.CmdExecuteCommands(commands, count, secondaries);
}

void gpulap_vk_forget_call(gpulap_vk *recorder, VkCommandBuffer commands)
{
    gpulap_vk_buffer *buffer = gpulap_handles_remove(&recorder->buffers, (uintptr_t)commands);
    if (buffer) {
        lock_and_empty(recorder, buffer);
        atomic_store(&buffer->is_taken, false);
    }
}

void gpulap_vk_buffer_before_submit(const gpulap_vk *recorder, gpulap_vk_buffer *buffer, const void *call)
{
    gpulap_mutex_lock(&buffer->lock);
    finish(buffer);
    /* Such a buffer's earlier runs are over, so its witness has told all that it will. */
    if (buffer->runs_one_at_a_time) {
        report_if_missed(recorder, buffer);
    }
    bool is_watched = buffer->runs_one_at_a_time && atomic_load(&buffer->watch) != GPULAP_VK_UNWATCHED;
    atomic_store(&buffer->watch, is_watched ? GPULAP_VK_AWAITS_RUN : GPULAP_VK_UNWATCHED);
    buffer->spent_by = buffer->is_one_time ? call : NULL;
    gpulap_mutex_unlock(&buffer->lock);
}

void gpulap_vk_buffer_after_submit(gpulap_vk *recorder, gpulap_vk_buffer *buffer, const void *call)
{
    gpulap_mutex_lock(&buffer->lock);
    if (buffer->spent_by == call) {
        empty(recorder, buffer);
    }
    gpulap_mutex_unlock(&buffer->lock);
}

gpulap_status gpulap_vk_buffers_report_missed(void *link)
{
    gpulap_vk *recorder = ((gpulap_vk_link *)link)->recorder;
    gpulap_status first = GPULAP_OK;
    for (gpulap_vk_buffer *buffer = atomic_load(&recorder->newest_buffer); buffer; buffer = buffer->older) {
        if (atomic_load(&buffer->watch) != GPULAP_VK_UNWATCHED) {
            gpulap_mutex_lock(&buffer->lock);
            bool is_ours = atomic_load(&buffer->watch) != GPULAP_VK_UNWATCHED && buffer->own.link == link;
            gpulap_status status = is_ours ? report_if_missed(recorder, buffer) : GPULAP_OK;
            gpulap_mutex_unlock(&buffer->lock);
            first = first == GPULAP_OK ? status : first;
        }
    }
    return first;
}

void gpulap_vk_buffers_abandon(void *link)
{
    gpulap_vk *recorder = ((gpulap_vk_link *)link)->recorder;
    for (gpulap_vk_buffer *buffer = atomic_load(&recorder->newest_buffer); buffer; buffer = buffer->older) {
        gpulap_mutex_lock(&buffer->lock);
        if (atomic_load(&buffer->watch) == GPULAP_VK_AWAITS_SUBMIT && buffer->own.link == link) {
            gpulap_recording_abandon(buffer->own.commands.recording);
        }
        gpulap_mutex_unlock(&buffer->lock);
    }
}

bool gpulap_vk_buffers_hold(gpulap_vk *recorder, const gpulap_vk_link *link)
{
    bool is_held = false;
    for (gpulap_vk_buffer *buffer = atomic_load(&recorder->newest_buffer); buffer; buffer = buffer->older) {
        if (buffer->own.link == link && !buffer->is_open && !buffer->own.next && !has_slots(&buffer->own)) {
            lock_and_empty(recorder, buffer);
        }
        is_held |= gpulap_vk_buffer_share(buffer, link) != NULL;
    }
    return is_held;
}

void gpulap_vk_buffers_empty(gpulap_vk *recorder)
{
    for (gpulap_vk_buffer *buffer = atomic_load(&recorder->newest_buffer); buffer; buffer = buffer->older) {
        lock_and_empty(recorder, buffer);
    }
}

static void keep(void *buffer)
{
    (void)buffer;
}

void gpulap_vk_buffers_destroy(gpulap_vk *recorder)
{
    gpulap_handles_clear(&recorder->buffers, keep);
    for (gpulap_vk_buffer *buffer = atomic_load(&recorder->newest_buffer), *older; buffer; buffer = older) {
        older = buffer->older;
        recorder->vk.DestroyEvent(recorder->desc.device, buffer->witness, NULL);
        gpulap_mutex_destroy(&buffer->lock);
        free(buffer);
    }
}
