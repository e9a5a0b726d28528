/* Programs that use the Vulkan library. Each checks its own results, and prints the errors that gpulap tells it of. */
#ifndef GPULAP_TESTS_VULKAN_LIBRARY_SCENARIO_H
#define GPULAP_TESTS_VULKAN_LIBRARY_SCENARIO_H

#include "vulkan_kit.h"

#include <gpulap/vulkan.h>

#define ONCE VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT
#define SIMULTANEOUS VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT
#define EXPECT(condition) ((condition) ? (void)0 : kit_fail("%s:%d: not true: %s", __FILE__, __LINE__, #condition))

typedef struct stage {
    const char *path;
    const char *variant; /* never NULL */
    vulkan_kit kit;
    gpulap_session *session;
    gpulap_vk *recorder;
    kit_buffer results;
    kit_pipeline spin;
    VkCommandBuffer commands;
    VkFence fence;
    uint32_t transfer_family; /* where a second and a third queue were asked for */
} stage;

typedef struct stage_desc {
    gpulap_session_desc session; /* its size, path and callback are filled in */
    uint32_t max_slots;
    bool has_no_session;
    bool has_more_queues; /* a second of the first family, and one for transfers */
} stage_desc;

void stage_open(stage *s, const stage_desc *desc);
bool stage_is(const stage *s, const char *variant);
gpulap_session *stage_start_session(const char *path, gpulap_session_desc desc);

void stage_begin(const stage *s, VkCommandBuffer commands, VkCommandBufferUsageFlags usage);
VkCommandBuffer stage_begin_secondary(const stage *s, const kit_target *target);
void stage_end(const stage *s, VkCommandBuffer commands);
/* One workgroup, and a barrier. */
void stage_spin(const stage *s, VkCommandBuffer commands, uint32_t rounds);
/* A scope around a short spin. */
void stage_scope(const stage *s, VkCommandBuffer commands, const char *name);
/* Submits one batch, and waits for it. */
void stage_run(const stage *s, uint32_t count, const VkCommandBuffer *commands);
/* A whole frame of one scope, in the stage's command buffer. */
void stage_frame(const stage *s, const char *name);

#define SCENARIOS(S)                                                                                                   \
    S(ratio)                                                                                                           \
    S(passes)                                                                                                          \
    S(suspended)                                                                                                       \
    S(reuse)                                                                                                           \
    S(pending)                                                                                                         \
    S(many)                                                                                                            \
    S(queues)                                                                                                          \
    S(threads)                                                                                                         \
    S(thrown_away)                                                                                                     \
    S(freed)                                                                                                           \
    S(limit)                                                                                                           \
    S(window)                                                                                                          \
    S(budget)                                                                                                          \
    S(late)                                                                                                            \
    S(handover)                                                                                                        \
    S(lost_device)                                                                                                     \
    S(misuse)
#define DECLARE(name) void scenario_##name(stage *s);
SCENARIOS(DECLARE)
#undef DECLARE

#endif
