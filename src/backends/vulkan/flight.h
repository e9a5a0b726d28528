/* A flight is what one submit call needs until it is done: a fence, command buffers, and room for its ticks.
 * The submitting thread takes and recycles flights; the pump only polls and releases their batches. */
#ifndef GPULAP_BACKENDS_VULKAN_FLIGHT_H
#define GPULAP_BACKENDS_VULKAN_FLIGHT_H

#include "backends/vulkan/coarse.h"
#include "backends/vulkan/queue.h"
#include "backends/vulkan/readback.h"

#include <stdatomic.h>

typedef struct gpulap_vk_flight gpulap_vk_flight;

/* The execution of one command buffer, or a batch's own stamps. */
typedef struct gpulap_vk_execution {
    gpulap_recording *recording; /* the flight holds a reference */
    uint64_t *unread_ticks;      /* where the host has yet to read its slots to, if the host must */
    bool may_be_replaced;
    const uint64_t *first_tick; /* of such a buffer, once it is copied */
    /* Valid only during the submit call */
    const gpulap_vk_padding *paddings;
    uint32_t padding_count;
} gpulap_vk_execution;

typedef struct gpulap_vk_batch {
    gpulap_vk_flight *flight;
    gpulap_vk_readback *readback;
    const uint64_t *ticks;
    gpulap_plan *plan;
    gpulap_timing timing;
    uint32_t first_execution;
    uint32_t first_part;
    uint32_t part_count;
    bool may_wait;
    bool is_skipped; /* it is outside the window or the budget, and has nothing of ours */
} gpulap_vk_batch;

struct gpulap_vk_flight {
    gpulap_vk_flight *next;
    gpulap_vk_queue *queue;
    VkFence fence;
    uint64_t serial;       /* changes each time that the flight is recycled */
    bool needs_fence;      /* it has commands of ours */
    bool needs_host;       /* to read some of its slots */
    atomic_bool is_fenced; /* the fence was submitted */
    atomic_bool is_done;   /* the fence was seen signalled */
    atomic_uint unreleased;

    gpulap_vk_batch *batches;
    gpulap_vk_execution *executions;
    VkCommandBuffer *buffers;
    gpulap_vk_coarse *coarse; /* one for each batch, made when first needed */
    uint32_t coarse_capacity;
    uint32_t batch_count;
    uint32_t batch_capacity;
    uint32_t execution_count;
    uint32_t execution_capacity;
    uint32_t buffers_used;
    uint32_t buffer_capacity;
};

/* Submitted flights, in order. */
typedef struct gpulap_vk_flight_line {
    gpulap_vk_flight *oldest;
    gpulap_vk_flight *newest;
} gpulap_vk_flight_line;

enum {
    GPULAP_VK_WATCHED_LABELS = 16
};

typedef struct gpulap_vk_open_label {
    const gpulap_site *site;
    uint64_t repeats; /* open labels of the same name directly inside it */
} gpulap_vk_open_label;

struct gpulap_vk_queue {
    gpulap_vk_device *device;
    const gpulap_vk_family *family;
    VkQueue handle;
    gpulap_vk_commands *(*find_commands)(VkCommandBuffer buffer);
    gpulap_queue *core;
    atomic_uint unreleased;
    atomic_bool may_wait;

    /* Guards the rest. The program need not synchronise a queue that it created as internally synchronised. */
    gpulap_mutex lock;
    VkCommandPool pool;
    gpulap_vk_readback *readbacks;
    gpulap_vk_flight_line polled;
    gpulap_vk_flight_line unpolled; /* apart, so that a pump that has stalled does not hold up their reuse */
    gpulap_vk_flight *idle;
    gpulap_vk_flight *stuck; /* submitted without a fence, so never known to be done */
    uint64_t batch_count;
    gpulap_recording *stampless_bounds;                    /* the span of each batch that is sampled out */
    gpulap_vk_open_label labels[GPULAP_VK_WATCHED_LABELS]; /* the outermost */
    uint64_t label_depth;

    /* Scratch for one submit call */
    gpulap_batch_part *parts;
    VkCommandBuffer *buffers;
    VkCommandBufferSubmitInfo *buffer_infos;
    VkSubmitInfo *infos;
    VkSubmitInfo2 *infos2;
    uint32_t part_count;
    uint32_t part_capacity;
    uint32_t buffer_capacity;
    uint32_t buffer_info_capacity;
    uint32_t info_capacity;
    uint32_t info2_capacity;
};

/* Recycles the flights that are over, and returns an empty one with room for so much. NULL on failure. */
gpulap_vk_flight *gpulap_vk_flight_take(gpulap_vk_queue *queue, uint32_t batch_count, uint32_t execution_count);
/* Begins a command buffer that lives as long as the flight. VK_NULL_HANDLE on failure. */
VkCommandBuffer gpulap_vk_flight_begin_buffer(gpulap_vk_flight *flight);
/* The outer stamps for the flight's latest batch. NULL on failure. */
gpulap_vk_coarse *gpulap_vk_flight_coarse(gpulap_vk_flight *flight);
/* Puts a flight with the submitted ones. `has_run` is false if the driver refused it. */
void gpulap_vk_flight_launch(gpulap_vk_flight *flight, bool has_run);

/* Makes the buffer's slots the flight's. Returns false if another queue may still be using them. Where the host reads
 * the slots, it first secures the previous execution's. */
bool gpulap_vk_flight_claim(gpulap_vk_flight *flight, gpulap_vk_commands *commands);

/* The core's callbacks */
bool gpulap_vk_flight_poll(void *queue, void *batch, gpulap_batch_result *result);
void gpulap_vk_flight_release(void *queue, void *batch);

void gpulap_vk_flight_destroy_all(gpulap_vk_queue *queue);

#endif
