/* A frame graph whose nodes each have a command buffer. "bloom" is the parent of two of them, each node says how much
 * it gets done, and every tenth frame is printed while the program runs.
 * usage: gpulap-example-vulkan-frame-graph [CAPTURE] */
#include "vulkan_kit.h"

#include <gpulap/frame.h>
#include <gpulap/vulkan.h>

#include <stdio.h>

#include "blur.comp.h"

enum {
    SIDE = 128,
    PIXELS = SIDE * SIDE,
    PIXEL_BYTES = 8,
    WORKGROUP_SIDE = 8,
    FRAMES = 30,
    NODES = 3
};

typedef struct graph {
    vulkan_kit kit;
    gpulap_session *session;
    gpulap_vk *recorder;
    kit_image images[NODES]; /* what each node writes */
    kit_pipeline blurs[2];
    VkCommandBuffer commands[NODES];
    VkFence fence;
} graph;

static void create_blur(graph *g, uint32_t is_down)
{
    g->blurs[is_down] = kit_create_compute(
        &g->kit, &(kit_compute_desc){.shader = KIT_SHADER(blur_comp),
                                     .bindings = {{.image = &g->images[is_down]}, {.image = &g->images[is_down + 1]}},
                                     .constants = {!is_down, is_down},
                                     .constant_count = 2});
    const uint32_t step[] = {!is_down, is_down};
    const VkSpecializationMapEntry entries[] = {{0, 0, sizeof *step}, {1, sizeof *step, sizeof *step}};
    gpulap_vk_describe_pipeline(
        g->recorder, g->blurs[is_down].pipeline,
        &GPULAP_VK_PIPELINE_DESC(.name = "blur", .code = blur_comp, .code_bytes = sizeof blur_comp,
                                 .specialization = &(VkSpecializationInfo){2, entries, sizeof step, step}));
}

static void create_graph(graph *g, const char *path)
{
    vulkan_kit *kit = &g->kit;
    *kit = kit_create_instance(&(kit_instance_desc){.api_version = VK_API_VERSION_1_1});
    kit_create_device(kit, NULL);
    gpulap_session_start(&GPULAP_SESSION_DESC(.path = path, .live = true), &g->session);
    gpulap_vk_create(&GPULAP_VK_DESC(.get_instance_proc_addr = vkGetInstanceProcAddr, .api_version = VK_API_VERSION_1_1,
                                     .instance = kit->instance, .physical_device = kit->physical_device,
                                     .device = kit->device, .queue_family = kit->family, .session = g->session),
                     &g->recorder);
    for (int i = 0; i < NODES; i++) {
        g->images[i] = kit_create_image(kit, &(kit_image_desc){SIDE, SIDE, .format = VK_FORMAT_R16G16B16A16_SFLOAT,
                                                               .usage = VK_IMAGE_USAGE_STORAGE_BIT});
        g->commands[i] = kit_allocate_commands(kit, kit->pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    }
    create_blur(g, false);
    create_blur(g, true);
    g->fence = kit_create_fence(kit);
}

static void record_node(const graph *g, int node, const gpulap_scope_desc *desc)
{
    VkCommandBuffer commands = g->commands[node];
    VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                     .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    KIT_CHECK(gpulap_vk_begin_commands(g->recorder, commands, &info));
    kit_discard_image(commands, &g->images[node]);
    gpulap_scope scope = gpulap_vk_begin_with(g->recorder, commands, desc);
    if (node == 0) {
        vkCmdClearColorImage(commands, g->images[node].image, VK_IMAGE_LAYOUT_GENERAL,
                             &(VkClearColorValue){.float32 = {1, 0.5F, 0, 1}}, 1,
                             &(VkImageSubresourceRange){VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1});
    } else {
        const kit_pipeline *blur = &g->blurs[node - 1];
        kit_bind(commands, blur);
        gpulap_vk_dispatch(g->recorder, commands, blur->pipeline, SIDE / WORKGROUP_SIDE, SIDE / WORKGROUP_SIDE, 1);
    }
    gpulap_vk_end(g->recorder, commands, scope);
    kit_barrier(commands);
    KIT_CHECK(gpulap_vk_end_commands(g->recorder, commands));
}

static void run_frame(const graph *g)
{
    const uint64_t image_bytes = (uint64_t)PIXELS * PIXEL_BYTES;
    gpulap_scope recording = gpulap_cpu_begin(g->session, "record");
    record_node(g, 0, &GPULAP_SCOPE_DESC(.name = "scene", .bytes = image_bytes));
    gpulap_parent bloom = gpulap_parent_begin(g->session, "bloom");
    record_node(g, 1, &GPULAP_SCOPE_DESC(.name = "across", .parent = bloom, .bytes = 2 * image_bytes, .items = PIXELS));
    record_node(g, 2, &GPULAP_SCOPE_DESC(.name = "down", .parent = bloom, .bytes = 2 * image_bytes, .items = PIXELS));
    gpulap_parent_end(g->session, bloom);
    gpulap_cpu_end(g->session, recording);

    VkSubmitInfo batch = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = NODES, .pCommandBuffers = g->commands};
    KIT_CHECK(gpulap_vk_submit(g->recorder, g->kit.queue, 1, &batch, g->fence));
    kit_wait(&g->kit, g->fence);
    gpulap_frame(g->session);
}

static void print_finished_frames(gpulap_session *session)
{
    for (const gpulap_frame_tree *tree; (tree = gpulap_session_poll(session));) {
        char table[4096];
        if (tree->frame % 10 == 0 && gpulap_frame_format(tree, table, sizeof table) >= 0) {
            puts(table);
        }
    }
}

int main(int argument_count, char **arguments)
{
    graph g = {0};
    create_graph(&g, argument_count > 1 ? arguments[1] : "frame-graph.gpulap");
    for (int frame = 0; frame < FRAMES; frame++) {
        run_frame(&g);
        print_finished_frames(g.session);
    }
    gpulap_session_stop(g.session);
    print_finished_frames(g.session);

    KIT_CHECK(vkDeviceWaitIdle(g.kit.device));
    gpulap_vk_destroy(g.recorder);
    gpulap_session_destroy(g.session);
    vkDestroyFence(g.kit.device, g.fence, NULL);
    kit_destroy_pipeline(&g.kit, &g.blurs[0]);
    kit_destroy_pipeline(&g.kit, &g.blurs[1]);
    for (int i = 0; i < NODES; i++) {
        kit_destroy_image(&g.kit, &g.images[i]);
    }
    kit_destroy(&g.kit);
    return 0;
}
