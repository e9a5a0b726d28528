/* What the recorder knows of the program's command buffers. */
#ifndef GPULAP_BACKENDS_VULKAN_LIBRARY_BUFFERS_H
#define GPULAP_BACKENDS_VULKAN_LIBRARY_BUFFERS_H

#include "backends/vulkan/library/recorder.h"

/* What a buffer holds for one session. */
typedef struct gpulap_vk_share {
    struct gpulap_vk_share *next;
    gpulap_vk_link *link; /* NULL if it holds nothing */
    gpulap_vk_commands commands;
} gpulap_vk_share;

/* What it would mean if a buffer's witness were set. */
typedef enum gpulap_vk_watch {
    GPULAP_VK_UNWATCHED,
    GPULAP_VK_AWAITS_SUBMIT, /* its first submit went round the recorder */
    GPULAP_VK_AWAITS_RUN,    /* the run that the recorder submitted has come to its end */
    GPULAP_VK_AWAITS_RESUBMIT
} gpulap_vk_watch;

/* These are reused but never freed before the recorder, so any thread may walk their list. */
typedef struct gpulap_vk_buffer {
    struct gpulap_vk_buffer *older;
    atomic_bool is_taken;

    /* The recording thread's. Its scopes are in `own`; further shares come with the secondaries of other sessions. */
    gpulap_vk_share own;
    VkCommandBuffer handle;
    uint32_t family;
    uint32_t open_labels;
    bool is_open;
    bool is_one_time;
    bool is_in_pass;
    bool takes_only_secondaries; /* the subpass at hand */

    /* The buffer sets this event, which gives it away if it runs without a submit through the recorder. */
    VkEvent witness;
    _Atomic gpulap_vk_watch watch;
    bool runs_one_at_a_time; /* and may run again */
    /* Held to empty the buffer, and by the two that reach it from outside: the end of a frame, and a submit that has
     * yet to return although the GPU is done. */
    gpulap_mutex lock;
    const void *spent_by; /* the submit that used up a one-time buffer */
} gpulap_vk_buffer;

static inline gpulap_vk_buffer *gpulap_vk_buffer_find(gpulap_vk *recorder, VkCommandBuffer handle)
{
    return gpulap_handles_find(&recorder->buffers, (uintptr_t)handle);
}

/* NULL if it holds nothing for that link. */
gpulap_vk_commands *gpulap_vk_buffer_share(gpulap_vk_buffer *buffer, const gpulap_vk_link *link);
void gpulap_vk_buffer_close_labels(const gpulap_vk *recorder, gpulap_vk_buffer *buffer, uint32_t depth);

/* Around a submit, which `call` tells from others. */
void gpulap_vk_buffer_before_submit(const gpulap_vk *recorder, gpulap_vk_buffer *buffer, const void *call);
void gpulap_vk_buffer_after_submit(gpulap_vk *recorder, gpulap_vk_buffer *buffer, const void *call);

/* Reports the link's buffers that ran without a submit through the recorder. Any thread may call it. */
gpulap_status gpulap_vk_buffers_report_missed(void *link);
/* Counts the scopes of those that still await their submit as `not_run`. Any thread may call it. */
void gpulap_vk_buffers_abandon(void *link);
/* No other thread may be in the recorder for these. */
bool gpulap_vk_buffers_hold(gpulap_vk *recorder, const gpulap_vk_link *link);
void gpulap_vk_buffers_empty(gpulap_vk *recorder);
void gpulap_vk_buffers_destroy(gpulap_vk *recorder);

#endif
