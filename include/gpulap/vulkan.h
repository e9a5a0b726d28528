/* gpulap for Vulkan: scopes, tags and timed dispatches on command buffers. The recorder owns the query pools, and
 * resets and reads them when you submit through it. The library does not link the Vulkan loader.
 *
 * With a NULL recorder, no session or GPULAP_DISABLED, a wrapper is one branch and the plain Vulkan call. Any thread
 * may call these functions, with each command buffer and queue on one thread at a time. Recording takes no shared
 * lock, and nothing waits for the GPU unless it says so. Macros evaluate the recorder twice. */
#ifndef GPULAP_VULKAN_H
#define GPULAP_VULKAN_H

#include "gpulap.h"

#include <vulkan/vulkan_core.h>

/* How a wrapper names the plain call. The default suits the loader's prototypes and volk's globals. With a table of
 * your own, define it as, say, `(table.name)`. */
#ifndef GPULAP_VK_CALL
#define GPULAP_VK_CALL(name) name
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Recorders */

typedef struct gpulap_vk gpulap_vk;

typedef struct gpulap_vk_desc {
    GPULAP_SIZE_FIELD(gpulap_vk_desc);
    uint32_t api_version; /* the instance's; 0 means 1.0 */
    PFN_vkGetInstanceProcAddr get_instance_proc_addr;
    VkInstance instance;
    VkPhysicalDevice physical_device;
    VkDevice device;
    /* What the device was made from: its queues, and whether it has calibrated timestamps and host query reset. It is
     * read only during the call. NULL means one queue, of `queue_family`, and neither of those. */
    const VkDeviceCreateInfo *device_info;
    gpulap_session *session; /* optional: attached at once */
    uint32_t queue_family;   /* of the command buffers that gpulap_vk_begin_commands begins */
    uint32_t max_slots;      /* timestamps in use at once, two to a span; 0 means 1,048,576 */
    bool omits_debug_groups; /* by default each scope is also a label, if the instance has VK_EXT_debug_utils */
} gpulap_vk_desc;
#define GPULAP_VK_DESC(...) ((gpulap_vk_desc){.size = sizeof(gpulap_vk_desc), __VA_ARGS__})

GPULAP_API gpulap_status gpulap_vk_create_call(const gpulap_vk_desc *desc, gpulap_vk **recorder);
GPULAP_API gpulap_status gpulap_vk_attach_call(gpulap_vk *recorder, gpulap_session *session);
GPULAP_API void gpulap_vk_destroy_call(gpulap_vk *recorder);

/* The caller owns the recorder. On failure it is NULL. */
static inline gpulap_status gpulap_vk_create(const gpulap_vk_desc *desc, gpulap_vk **recorder)
{
    *recorder = NULL;
    return GPULAP_ON(true) ? gpulap_vk_create_call(desc, recorder) : GPULAP_OK;
}

/* Command buffers that are begun from now on belong to this session, or to none. Earlier ones stay valid, and report to
 * their own session until it stops. They may be open, but no other thread may be in a call on the recorder. */
static inline gpulap_status gpulap_vk_attach(gpulap_vk *recorder, gpulap_session *session)
{
    return GPULAP_ON(recorder) ? gpulap_vk_attach_call(recorder, session) : GPULAP_OK;
}

/* Call it when the device is idle, before vkDestroyDevice. It blocks until the results are read. Command buffers with
 * scopes must not be submitted afterwards. The session may be destroyed before or after. */
static inline void gpulap_vk_destroy(gpulap_vk *recorder)
{
    if (GPULAP_ON(recorder)) {
        gpulap_vk_destroy_call(recorder);
    }
}

/* For the wrappers. After its session, a recorder has a pointer that is NULL unless a session, past or present, needs
 * to hear of command buffers. */
static inline bool gpulap_vk_is_watching(const gpulap_vk *recorder)
{
    return recorder && ((void *const *)(const void *)recorder)[1];
}

/* Command buffers. One that has scopes must be begun, ended, executed and submitted through these. Each wrapper takes
 * the recorder and then the arguments of its Vulkan call, and returns what that does. */

#define GPULAP_VK_WRAP(recorder, wrapper, plain, ...)                                                                  \
    (GPULAP_ON(gpulap_vk_is_watching(recorder)) ? wrapper(recorder, __VA_ARGS__) : GPULAP_VK_CALL(plain)(__VA_ARGS__))

GPULAP_API VkResult gpulap_vk_begin_commands_call(gpulap_vk *recorder, VkCommandBuffer commands,
                                                  const VkCommandBufferBeginInfo *info);
GPULAP_API VkResult gpulap_vk_begin_commands_for_call(gpulap_vk *recorder, uint32_t queue_family,
                                                      VkCommandBuffer commands, const VkCommandBufferBeginInfo *info);
GPULAP_API VkResult gpulap_vk_end_commands_call(gpulap_vk *recorder, VkCommandBuffer commands);
GPULAP_API void gpulap_vk_execute_commands_call(gpulap_vk *recorder, VkCommandBuffer commands, uint32_t count,
                                                const VkCommandBuffer *secondaries);
GPULAP_API VkResult gpulap_vk_submit_call(gpulap_vk *recorder, VkQueue queue, uint32_t count,
                                          const VkSubmitInfo *batches, VkFence fence);
GPULAP_API VkResult gpulap_vk_submit2_call(gpulap_vk *recorder, VkQueue queue, uint32_t count,
                                           const VkSubmitInfo2 *batches, VkFence fence);
GPULAP_API void gpulap_vk_forget_call(gpulap_vk *recorder, VkCommandBuffer commands);

/* A buffer counts as a secondary if it has pInheritanceInfo. Scopes that it held and that never ran are `not_run`. */
#define gpulap_vk_begin_commands(recorder, ...)                                                                        \
    GPULAP_VK_WRAP(recorder, gpulap_vk_begin_commands_call, vkBeginCommandBuffer, __VA_ARGS__)
/* The same for a buffer of another family than the descriptor's. */
#define gpulap_vk_begin_commands_for(recorder, queue_family, ...)                                                      \
    (GPULAP_ON(gpulap_vk_is_watching(recorder))                                                                        \
         ? gpulap_vk_begin_commands_for_call(recorder, queue_family, __VA_ARGS__)                                      \
         : GPULAP_VK_CALL(vkBeginCommandBuffer)(__VA_ARGS__))
/* A scope that is still open is an error. */
#define gpulap_vk_end_commands(recorder, commands)                                                                     \
    GPULAP_VK_WRAP(recorder, gpulap_vk_end_commands_call, vkEndCommandBuffer, commands)
#define gpulap_vk_execute_commands(recorder, ...)                                                                      \
    GPULAP_VK_WRAP(recorder, gpulap_vk_execute_commands_call, vkCmdExecuteCommands, __VA_ARGS__)

/* Each batch gets a command buffer in front that resets its slots, and one behind that copies them out. */
#define gpulap_vk_submit(recorder, ...) GPULAP_VK_WRAP(recorder, gpulap_vk_submit_call, vkQueueSubmit, __VA_ARGS__)
#define gpulap_vk_submit2(recorder, ...) GPULAP_VK_WRAP(recorder, gpulap_vk_submit2_call, vkQueueSubmit2, __VA_ARGS__)
#define gpulap_vk_submit2_khr(recorder, ...)                                                                           \
    GPULAP_VK_WRAP(recorder, gpulap_vk_submit2_call, vkQueueSubmit2KHR, __VA_ARGS__)

/* Says that a buffer is being reset or freed, by itself or with its pool, and gives its slots back. There is no need
 * if it is begun again through the recorder, or was submitted as ONE_TIME_SUBMIT. */
static inline void gpulap_vk_forget(gpulap_vk *recorder, VkCommandBuffer commands)
{
    if (GPULAP_ON(gpulap_vk_is_watching(recorder))) {
        gpulap_vk_forget_call(recorder, commands);
    }
}

/* Render passes. A scope around a pass needs nothing. For scopes inside one, say where it is: these only take note. */

GPULAP_API void gpulap_vk_enter_pass_call(gpulap_vk *recorder, VkCommandBuffer commands, VkSubpassContents contents,
                                          uint32_t view_mask);
GPULAP_API void gpulap_vk_leave_pass_call(gpulap_vk *recorder, VkCommandBuffer commands);

/* After each vkCmdBeginRenderPass, vkCmdBeginRendering and vkCmdNextSubpass. A secondary that continues a pass needs it
 * only to give the view mask of a VkRenderPass. */
static inline void gpulap_vk_enter_pass(gpulap_vk *recorder, VkCommandBuffer commands, VkSubpassContents contents,
                                        uint32_t view_mask)
{
    if (GPULAP_ON(gpulap_vk_is_watching(recorder))) {
        gpulap_vk_enter_pass_call(recorder, commands, contents, view_mask);
    }
}

/* After the pass has ended. Enter a suspending pass even if it has no scopes, and leave it only at its last end. */
static inline void gpulap_vk_leave_pass(gpulap_vk *recorder, VkCommandBuffer commands)
{
    if (GPULAP_ON(gpulap_vk_is_watching(recorder))) {
        gpulap_vk_leave_pass_call(recorder, commands);
    }
}

/* Scopes and tags */

GPULAP_API gpulap_scope gpulap_vk_begin_call(gpulap_vk *recorder, VkCommandBuffer commands,
                                             const gpulap_scope_desc *desc);
GPULAP_API gpulap_status gpulap_vk_end_call(gpulap_vk *recorder, VkCommandBuffer commands, gpulap_scope scope);
GPULAP_API void gpulap_vk_tag_call(gpulap_vk *recorder, VkCommandBuffer commands, const gpulap_scope_desc *desc);

/* The scope is timed each time that its command buffer runs. */
#define gpulap_vk_begin_with(recorder, commands, ...)                                                                  \
    GPULAP_IF(gpulap_is_attached(recorder), gpulap_vk_begin_call(recorder, commands, __VA_ARGS__), gpulap_no_scope())
#define gpulap_vk_begin(recorder, commands, name) gpulap_vk_begin_with(recorder, commands, GPULAP_NAMED(name))

/* End a scope in the command buffer that it began in. */
static inline gpulap_status gpulap_vk_end(gpulap_vk *recorder, VkCommandBuffer commands, gpulap_scope scope)
{
    return GPULAP_ON(scope.id) ? gpulap_vk_end_call(recorder, commands, scope) : GPULAP_OK;
}

/* One timestamp. */
#define gpulap_vk_tag(recorder, commands, name)                                                                        \
    (GPULAP_ON(gpulap_is_attached(recorder)) ? gpulap_vk_tag_call(recorder, commands, GPULAP_NAMED(name)) : (void)0)

/* Dispatches */

typedef struct gpulap_vk_pipeline_desc {
    GPULAP_SIZE_FIELD(gpulap_vk_pipeline_desc);
    const char *name;     /* NULL names it by its entry point and a hash of its code */
    const uint32_t *code; /* SPIR-V; without it the workgroup size is unknown */
    size_t code_bytes;
    const char *entry_point; /* NULL means "main" */
    const VkSpecializationInfo *specialization;
} gpulap_vk_pipeline_desc;
#define GPULAP_VK_PIPELINE_DESC(...) ((gpulap_vk_pipeline_desc){.size = sizeof(gpulap_vk_pipeline_desc), __VA_ARGS__})

GPULAP_API gpulap_status gpulap_vk_describe_pipeline_call(gpulap_vk *recorder, VkPipeline pipeline,
                                                          const gpulap_vk_pipeline_desc *desc);
GPULAP_API void gpulap_vk_forget_pipeline_call(gpulap_vk *recorder, VkPipeline pipeline);
GPULAP_API void gpulap_vk_dispatch_call(gpulap_vk *recorder, VkPipeline pipeline, VkCommandBuffer commands, uint32_t x,
                                        uint32_t y, uint32_t z);

/* Describes a compute pipeline to this and every later session. It works without one too, and keeps no pointer. No
 * other thread may be passing the pipeline to the recorder, here or in the next. */
static inline gpulap_status gpulap_vk_describe_pipeline(gpulap_vk *recorder, VkPipeline pipeline,
                                                        const gpulap_vk_pipeline_desc *desc)
{
    return GPULAP_ON(recorder) ? gpulap_vk_describe_pipeline_call(recorder, pipeline, desc) : GPULAP_OK;
}

/* Call it when you destroy a pipeline before the recorder, since another may get its handle. */
static inline void gpulap_vk_forget_pipeline(gpulap_vk *recorder, VkPipeline pipeline)
{
    if (GPULAP_ON(recorder)) {
        gpulap_vk_forget_pipeline_call(recorder, pipeline);
    }
}

/* vkCmdDispatch as a span of its own, with its grid and the pipeline's description. You bind the pipeline. */
#define gpulap_vk_dispatch(recorder, commands, pipeline, x, y, z)                                                      \
    (GPULAP_ON(gpulap_is_attached(recorder)) ? gpulap_vk_dispatch_call(recorder, pipeline, commands, x, y, z)          \
                                             : ((void)(pipeline), GPULAP_VK_CALL(vkCmdDispatch)(commands, x, y, z)))

#ifdef __cplusplus
}

/* Ends a scope when it goes out of scope itself. */
class gpulap_vk_guard
{
  public:
    gpulap_vk_guard(gpulap_vk *recorder, VkCommandBuffer commands, gpulap_scope scope)
        : recorder_(recorder), commands_(commands), scope_(scope)
    {
    }
    gpulap_vk_guard(const gpulap_vk_guard &) = delete;
    gpulap_vk_guard &operator=(const gpulap_vk_guard &) = delete;
    ~gpulap_vk_guard()
    {
        gpulap_vk_end(recorder_, commands_, scope_);
    }

  private:
    gpulap_vk *recorder_;
    VkCommandBuffer commands_;
    gpulap_scope scope_;
};

#define GPULAP_VK_JOIN(first, second) first##second
#define GPULAP_VK_GUARD_NAME(line) GPULAP_VK_JOIN(gpulap_guard_, line)
/* A scope from here to the end of the C++ block. It evaluates its first two arguments more than once. */
#define GPULAP_VK_SCOPE(recorder, commands, name)                                                                      \
    const gpulap_vk_guard GPULAP_VK_GUARD_NAME(__LINE__)(recorder, commands, gpulap_vk_begin(recorder, commands, name))
#endif

#endif
