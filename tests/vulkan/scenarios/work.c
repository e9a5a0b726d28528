/* GPU work whose results show exactly how often it ran. */
#include "scenario.h"

#include "count.frag.h"
#include "cover.vert.h"
#include "spin.comp.h"

const kit_shader kernel_shader = KIT_SHADER(spin_comp);
const kit_shader canvas_vertex_shader = KIT_SHADER(cover_vert);
const kit_shader canvas_fragment_shader = KIT_SHADER(count_frag);

kernel kernel_create(const vulkan_kit *kit, const char *name)
{
    kernel work = {.rounds = 8, .workgroups = 2};
    work.results = kit_create_host_buffer(kit, KERNEL_WORKGROUP_SIZE * sizeof(uint32_t));
    work.pipeline = kit_create_compute(
        kit, &(kit_compute_desc){.name = name, .shader = kernel_shader, .bindings = {{.buffer = &work.results}}});
    return work;
}

void kernel_bind(VkCommandBuffer commands, const kernel *work)
{
    kit_bind(commands, &work->pipeline);
    kit_push(commands, &work->pipeline, &work->rounds, sizeof work->rounds);
}

void kernel_dispatch(VkCommandBuffer commands, const kernel *work)
{
    kernel_bind(commands, work);
    vkCmdDispatch(commands, work->workgroups, 1, 1);
}

void kernel_step(VkCommandBuffer commands, const kernel *work)
{
    kernel_dispatch(commands, work);
    kit_barrier(commands);
}

VkCommandBuffer kernel_record(const vulkan_kit *kit, const kernel *work, VkCommandBufferUsageFlags usage)
{
    VkCommandBuffer commands = kit_begin_new(kit, usage);
    kernel_step(commands, work);
    kit_end(commands);
    return commands;
}

void kernel_check(const kernel *work, uint32_t runs)
{
    const uint32_t *words = work->results.mapped;
    for (uint32_t invocation = 0; invocation < KERNEL_WORKGROUP_SIZE; invocation++) {
        uint32_t state = invocation + 1;
        for (uint32_t i = 0; i < work->rounds; i++) {
            state = (state ^ (state >> 15)) * 1664525U + 1013904223U;
        }
        if (words[invocation] != state * work->workgroups * runs) {
            kit_fail("word %u is 0x%x, which is not the result of %u runs", invocation, words[invocation], runs);
        }
    }
}

void kernel_check_and_destroy(const vulkan_kit *kit, const kernel *work, uint32_t runs)
{
    kernel_check(work, runs);
    kit_destroy_pipeline(kit, &work->pipeline);
    kit_destroy_buffer(kit, &work->results);
}

void run_new_kernel(const vulkan_kit *kit, const char *name, uint32_t runs)
{
    kernel work = kernel_create(kit, name);
    for (uint32_t i = 0; i < runs; i++) {
        kit_submit_and_wait(kit, kernel_record(kit, &work, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT));
    }
    kernel_check_and_destroy(kit, &work, runs);
}

canvas canvas_create_target(const vulkan_kit *kit, uint32_t views)
{
    kit_image_desc desc = {.width = CANVAS_WIDTH, .height = CANVAS_HEIGHT, .layers = views};
    return (canvas){.target = kit_create_target(kit, &desc)};
}

void canvas_create_paint(const vulkan_kit *kit, canvas *picture, bool dynamic_rendering)
{
    picture->paint = kit_create_graphics(kit, &(kit_graphics_desc){.name = "paint",
                                                                   .vertex_shader = canvas_vertex_shader,
                                                                   .fragment_shader = canvas_fragment_shader,
                                                                   .target = &picture->target,
                                                                   .dynamic_rendering = dynamic_rendering,
                                                                   .additive = true});
}

canvas canvas_create(const vulkan_kit *kit, const char *name, uint32_t views, bool dynamic_rendering)
{
    canvas picture = canvas_create_target(kit, views);
    kit_name(kit, VK_OBJECT_TYPE_RENDER_PASS, (uint64_t)picture.target.render_pass, name);
    canvas_create_paint(kit, &picture, dynamic_rendering);
    return picture;
}

void canvas_draw(VkCommandBuffer commands, const canvas *picture, uint32_t triangles, uint32_t instances)
{
    kit_bind(commands, &picture->paint);
    vkCmdDraw(commands, 3 * triangles, instances, 0, 0);
}

void canvas_pass(VkCommandBuffer commands, const canvas *picture)
{
    kit_begin_render_pass(commands, &picture->target, VK_SUBPASS_CONTENTS_INLINE);
    canvas_draw(commands, picture, 1, 1);
    vkCmdEndRenderPass(commands);
}

void canvas_check_and_destroy(const vulkan_kit *kit, const canvas *picture, uint32_t triangles)
{
    const uint32_t pixel_count = CANVAS_WIDTH * CANVAS_HEIGHT;
    const uint32_t views = picture->target.image.layers;
    kit_buffer readback = kit_create_host_buffer(kit, views * pixel_count * sizeof(uint32_t));
    VkCommandBuffer commands = kit_begin_new(kit, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    kit_barrier(commands);
    kit_copy_image_to_buffer(commands, &picture->target.image, &readback);
    kit_barrier(commands);
    finish(kit, commands);
    /* Summed over the views, because lavapipe 22 draws them all to the first layer. */
    const uint8_t *pixels = readback.mapped;
    for (uint32_t i = 0; i < pixel_count; i++) {
        uint32_t covered = 0;
        for (uint32_t view = 0; view < views; view++) {
            covered += pixels[(view * pixel_count + i) * sizeof(uint32_t)];
        }
        if (covered != triangles * views) {
            kit_fail("pixel %u was covered %u times, not %u", i, covered, triangles * views);
        }
    }
    kit_destroy_buffer(kit, &readback);
    kit_destroy_pipeline(kit, &picture->paint);
    kit_destroy_target(kit, &picture->target);
}
