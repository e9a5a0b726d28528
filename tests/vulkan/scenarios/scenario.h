/* Plain Vulkan programs that check their own results: `vulkan_scenario NAME [VARIANT]`. They know nothing of gpulap.
 * The exit status is 0, 1 for a wrong result, or 77 if the driver lacks a feature. */
#ifndef GPULAP_TESTS_VULKAN_SCENARIO_H
#define GPULAP_TESTS_VULKAN_SCENARIO_H

#include "vulkan_kit.h"

typedef struct scenario {
    const char *name;
    void (*run)(void);
} scenario;
#define SCENARIO(function)                                                                                             \
    {                                                                                                                  \
#function, function                                                                                            \
    }

/* Each table ends with an empty entry. */
extern const scenario basic_scenarios[];
extern const scenario command_buffer_scenarios[];
extern const scenario concurrency_scenarios[];
extern const scenario extension_scenarios[];
extern const scenario lifetime_scenarios[];
extern const scenario name_scenarios[];
extern const scenario query_scenarios[];
extern const scenario render_pass_scenarios[];
extern const scenario synchronization_scenarios[];
extern const scenario window_scenarios[];

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})
#define EXPECT(condition) ((condition) ? (void)0 : kit_fail("%s:%d: expected %s", __FILE__, __LINE__, #condition))

bool variant_is(const char *name);
/* Prints a line that begins with "scenario: ". Any other line on stdout is the validation layer's. */
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));
_Noreturn void lack(const char *feature);

/* Devices */

/* Without a device yet. */
vulkan_kit open_instance(uint32_t minor_version);
/* `extensions` and `features` may be NULL. */
vulkan_kit open_device(uint32_t minor_version, const char *const *extensions, const void *features);
/* For features that became part of Vulkan: 1.3, or in the variant "khr" 1.1 with the extensions. */
vulkan_kit open_promoted(const char *const *extensions, const void *features);
/* In the variant "khr", the command's alias. */
PFN_vkVoidFunction promoted_command(const vulkan_kit *kit, const char *name);
#define PROMOTED(kit, name) ((PFN_##name)promoted_command(kit, #name))

/* Constant, so that a layer which edits the program's structures crashes. */
extern const VkPhysicalDeviceTimelineSemaphoreFeatures timeline_feature;

VkSemaphore create_timeline(const vulkan_kit *kit);
void destroy_timeline(const vulkan_kit *kit, VkSemaphore timeline);
void signal_timeline(const vulkan_kit *kit, VkSemaphore timeline, uint64_t value);
void wait_for_timeline(const vulkan_kit *kit, VkSemaphore timeline, uint64_t value);
/* The work waits until the timeline reaches `value`, and then adds one to it. */
void submit_after(VkQueue queue, VkCommandBuffer commands, VkSemaphore timeline, uint64_t value);

/* One batch, on the kit's queue. */
void submit_together(const vulkan_kit *kit, const VkCommandBuffer *commands, uint32_t count);
/* Ends the command buffer, submits it and waits. */
void finish(const vulkan_kit *kit, VkCommandBuffer commands);
/* Allocated from the kit's pool. With a target, it continues that render pass. */
VkCommandBuffer begin_secondary(const vulkan_kit *kit, VkCommandBufferUsageFlags usage, const kit_target *target);

/* Compute work. Each kernel has a buffer of its own, so different kernels may overlap. */

enum {
    KERNEL_WORKGROUP_SIZE = 64
};

typedef struct kernel {
    kit_pipeline pipeline;
    kit_buffer results;
    uint32_t rounds;     /* its cost */
    uint32_t workgroups; /* 2 at first */
} kernel;

extern const kit_shader kernel_shader;

kernel kernel_create(const vulkan_kit *kit, const char *name);
void kernel_bind(VkCommandBuffer commands, const kernel *work);
void kernel_dispatch(VkCommandBuffer commands, const kernel *work);
/* A dispatch and a barrier. */
void kernel_step(VkCommandBuffer commands, const kernel *work);
/* A new, ended primary with one step. */
VkCommandBuffer kernel_record(const vulkan_kit *kit, const kernel *work, VkCommandBufferUsageFlags usage);
/* Fails unless it ran exactly `runs` times. */
void kernel_check(const kernel *work, uint32_t runs);
void kernel_check_and_destroy(const vulkan_kit *kit, const kernel *work, uint32_t runs);
/* Creates a kernel, runs it in `runs` submits, checks it and destroys it. */
void run_new_kernel(const vulkan_kit *kit, const char *name, uint32_t runs);

/* Graphics work: a target whose pixels count the triangles drawn, and a pipeline named "paint". */

enum {
    CANVAS_WIDTH = 48,
    CANVAS_HEIGHT = 32
};

typedef struct canvas {
    kit_target target;
    kit_pipeline paint;
} canvas;

extern const kit_shader canvas_vertex_shader;
extern const kit_shader canvas_fragment_shader;

canvas canvas_create_target(const vulkan_kit *kit, uint32_t views);
void canvas_create_paint(const vulkan_kit *kit, canvas *picture, bool dynamic_rendering);
/* Both of those. `name` is the render pass's, and may be NULL. */
canvas canvas_create(const vulkan_kit *kit, const char *name, uint32_t views, bool dynamic_rendering);
void canvas_draw(VkCommandBuffer commands, const canvas *picture, uint32_t triangles, uint32_t instances);
/* A whole render pass with one triangle. */
void canvas_pass(VkCommandBuffer commands, const canvas *picture);
/* Reads the pixels back, in one more submit. */
void canvas_check_and_destroy(const vulkan_kit *kit, const canvas *picture, uint32_t triangles);

#endif
