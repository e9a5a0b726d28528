/* An ordinary Vulkan program to profile: it simulates a ring of stars and dust, draws it with a glow, and checks the
 * result. It makes no gpulap call. The names in the report are its debug-utils labels and pipeline names.
 *
 *     gpulap record -- gpulap-example-vulkan
 *     gpulap record --detail dispatch -- gpulap-example-vulkan
 *
 * The two dispatches of "simulate" have no barrier between them, so the first command times them as one group. The
 * second takes them apart, and shows that the few stars cost more than all the dust. */
#include <math.h>
#include <stdio.h>

#include "vulkan_kit.h"

#include "blur.comp.h"
#include "orbit.comp.h"
#include "sprite.frag.h"
#include "sprite.vert.h"
#include "tone_map.comp.h"

#define FRAME_COUNT 60
#define PICTURE_SIZE 192
#define TILE_SIZE 8   /* the workgroup of blur.comp and tone_map.comp */
#define BODY_GROUP 64 /* the workgroup of orbit.comp */
#define FRAME_TIME 0.01F
#define INNER_RADIUS 0.3F
#define OUTER_RADIUS 0.8F

typedef struct body {
    float x, y, velocity_x, velocity_y;
} body;

typedef struct sprite {
    float colour[3];
    float radius;
} sprite;

typedef struct swarm_desc {
    const char *move_name;
    const char *draw_name;
    uint32_t body_count;
    uint32_t steps_per_frame;
    sprite look;
} swarm_desc;

static const swarm_desc swarm_descs[] = {
    {"move stars", "draw stars", 512, 512, {{1.0F, 0.9F, 0.6F}, 0.02F}},
    {"move dust", "draw dust", 4096, 4, {{0.1F, 0.15F, 0.4F}, 0.015F}},
};
#define SWARM_COUNT (sizeof swarm_descs / sizeof *swarm_descs)

typedef struct swarm {
    kit_buffer bodies;
    kit_pipeline move;
    kit_pipeline draw;
} swarm;

typedef struct galaxy {
    vulkan_kit kit;
    swarm swarms[SWARM_COUNT];
    kit_target scene;
    kit_image half_blurred, glow, picture;
    kit_pipeline blur_x, blur_y, tone_map;
    kit_buffer pixels;
} galaxy;

/* Circular orbits have an exact solution, which gives both the start and the expected end. */
static body exact_body(uint32_t index, uint32_t count, float time)
{
    const float golden_angle = 2.399963F;
    float radius = INNER_RADIUS + (OUTER_RADIUS - INNER_RADIUS) * (float)index / (float)count;
    float speed = 1 / sqrtf(radius);
    float angle = fmodf(golden_angle * (float)index, 6.283185F) + time * speed / radius;
    return (body){radius * cosf(angle), radius * sinf(angle), -speed * sinf(angle), speed * cosf(angle)};
}

static void create_swarm(galaxy *app, swarm *self, const swarm_desc *desc)
{
    self->bodies = kit_create_host_buffer(&app->kit, desc->body_count * sizeof(body));
    body *bodies = self->bodies.mapped;
    for (uint32_t i = 0; i < desc->body_count; i++) {
        bodies[i] = exact_body(i, desc->body_count, 0);
    }
    self->move = kit_create_compute(&app->kit, &(kit_compute_desc){.name = desc->move_name,
                                                                   .shader = KIT_SHADER(orbit_comp),
                                                                   .bindings = {{.buffer = &self->bodies}},
                                                                   .constants = {desc->steps_per_frame},
                                                                   .constant_count = 1});
    self->draw = kit_create_graphics(&app->kit, &(kit_graphics_desc){.name = desc->draw_name,
                                                                     .vertex_shader = KIT_SHADER(sprite_vert),
                                                                     .fragment_shader = KIT_SHADER(sprite_frag),
                                                                     .bindings = {{.buffer = &self->bodies}},
                                                                     .target = &app->scene,
                                                                     .additive = true});
}

static kit_pipeline create_blur(const vulkan_kit *kit, const char *name, bool is_vertical, const kit_image *source,
                                const kit_image *blurred)
{
    return kit_create_compute(kit, &(kit_compute_desc){.name = name,
                                                       .shader = KIT_SHADER(blur_comp),
                                                       .bindings = {{.image = source}, {.image = blurred}},
                                                       .constants = {!is_vertical, is_vertical},
                                                       .constant_count = 2});
}

static void create_galaxy(galaxy *app)
{
    vulkan_kit *kit = &app->kit;
    *kit = kit_create_instance(&(kit_instance_desc){.name = "galaxy"});
    kit_create_device(kit, NULL);

    kit_image_desc image = {.width = PICTURE_SIZE,
                            .height = PICTURE_SIZE,
                            .format = VK_FORMAT_R16G16B16A16_SFLOAT,
                            .usage = VK_IMAGE_USAGE_STORAGE_BIT};
    app->scene = kit_create_target(kit, &image);
    kit_name(kit, VK_OBJECT_TYPE_RENDER_PASS, (uint64_t)app->scene.render_pass, "sprites");
    app->half_blurred = kit_create_image(kit, &image);
    app->glow = kit_create_image(kit, &image);
    image.format = VK_FORMAT_R8G8B8A8_UNORM;
    app->picture = kit_create_image(kit, &image);
    app->pixels = kit_create_host_buffer(kit, PICTURE_SIZE * PICTURE_SIZE * 4);

    for (size_t i = 0; i < SWARM_COUNT; i++) {
        create_swarm(app, &app->swarms[i], &swarm_descs[i]);
    }
    app->blur_x = create_blur(kit, "blur x", false, &app->scene.image, &app->half_blurred);
    app->blur_y = create_blur(kit, "blur y", true, &app->half_blurred, &app->glow);
    app->tone_map = kit_create_compute(
        kit, &(kit_compute_desc){
                 .name = "tone map",
                 .shader = KIT_SHADER(tone_map_comp),
                 .bindings = {{.image = &app->scene.image}, {.image = &app->glow}, {.image = &app->picture}}});
}

static void destroy_galaxy(galaxy *app)
{
    vulkan_kit *kit = &app->kit;
    for (size_t i = 0; i < SWARM_COUNT; i++) {
        kit_destroy_pipeline(kit, &app->swarms[i].move);
        kit_destroy_pipeline(kit, &app->swarms[i].draw);
        kit_destroy_buffer(kit, &app->swarms[i].bodies);
    }
    kit_destroy_pipeline(kit, &app->blur_x);
    kit_destroy_pipeline(kit, &app->blur_y);
    kit_destroy_pipeline(kit, &app->tone_map);
    kit_destroy_target(kit, &app->scene);
    kit_destroy_image(kit, &app->half_blurred);
    kit_destroy_image(kit, &app->glow);
    kit_destroy_image(kit, &app->picture);
    kit_destroy_buffer(kit, &app->pixels);
    kit_destroy(kit);
}

static void simulate(const galaxy *app, VkCommandBuffer commands)
{
    const float frame_time = FRAME_TIME;
    kit_begin_label(&app->kit, commands, "simulate");
    for (size_t i = 0; i < SWARM_COUNT; i++) {
        kit_bind(commands, &app->swarms[i].move);
        kit_push(commands, &app->swarms[i].move, &frame_time, sizeof frame_time);
        vkCmdDispatch(commands, swarm_descs[i].body_count / BODY_GROUP, 1, 1);
    }
    kit_barrier(commands);
    kit_end_label(&app->kit, commands);
}

static void draw(const galaxy *app, VkCommandBuffer commands)
{
    kit_begin_label(&app->kit, commands, "draw");
    kit_begin_render_pass(commands, &app->scene, VK_SUBPASS_CONTENTS_INLINE);
    for (size_t i = 0; i < SWARM_COUNT; i++) {
        kit_bind(commands, &app->swarms[i].draw);
        kit_push(commands, &app->swarms[i].draw, &swarm_descs[i].look, sizeof(sprite));
        vkCmdDraw(commands, 3, swarm_descs[i].body_count, 0, 0);
    }
    vkCmdEndRenderPass(commands);
    kit_end_label(&app->kit, commands);
}

static void filter(VkCommandBuffer commands, const kit_pipeline *pipeline, const kit_image *output)
{
    kit_discard_image(commands, output);
    kit_bind(commands, pipeline);
    vkCmdDispatch(commands, PICTURE_SIZE / TILE_SIZE, PICTURE_SIZE / TILE_SIZE, 1);
    kit_barrier(commands);
}

static void post_process(const galaxy *app, VkCommandBuffer commands)
{
    kit_begin_label(&app->kit, commands, "post-process");
    kit_begin_label(&app->kit, commands, "glow");
    filter(commands, &app->blur_x, &app->half_blurred);
    filter(commands, &app->blur_y, &app->glow);
    kit_end_label(&app->kit, commands);
    filter(commands, &app->tone_map, &app->picture);
    kit_end_label(&app->kit, commands);
}

static void read_back(const galaxy *app, VkCommandBuffer commands)
{
    kit_begin_label(&app->kit, commands, "read back");
    kit_copy_image_to_buffer(commands, &app->picture, &app->pixels);
    kit_barrier(commands);
    kit_end_label(&app->kit, commands);
}

/* Returns the largest distance of a body from where it should be. */
static float check_orbits(const galaxy *app)
{
    const float tolerance = 0.005F;
    float worst = 0;
    for (size_t i = 0; i < SWARM_COUNT; i++) {
        const body *bodies = app->swarms[i].bodies.mapped;
        for (uint32_t index = 0; index < swarm_descs[i].body_count; index++) {
            body exact = exact_body(index, swarm_descs[i].body_count, FRAME_COUNT * FRAME_TIME);
            float error = hypotf(bodies[index].x - exact.x, bodies[index].y - exact.y);
            if (isnan(error) || error > tolerance) {
                kit_fail("\"%s\" left body %u off its orbit by %g", swarm_descs[i].move_name, index, error);
            }
            worst = fmaxf(worst, error);
        }
    }
    return worst;
}

/* The ring must be lit, and all that lies beyond the reach of its glow must be dark. Returns the lit pixels. */
static uint32_t check_picture(const galaxy *app)
{
    const float glow_reach = 0.1F;
    const uint8_t *pixels = app->pixels.mapped;
    uint32_t lit_count = 0;
    for (uint32_t y = 0; y < PICTURE_SIZE; y++) {
        for (uint32_t x = 0; x < PICTURE_SIZE; x++) {
            float radius = hypotf((float)(2 * x + 1) / PICTURE_SIZE - 1, (float)(2 * y + 1) / PICTURE_SIZE - 1);
            bool is_lit = pixels[(y * PICTURE_SIZE + x) * 4 + 2] > 0;
            bool is_in_ring = radius > INNER_RADIUS && radius < OUTER_RADIUS;
            bool is_far = radius < INNER_RADIUS - glow_reach || radius > OUTER_RADIUS + glow_reach;
            if (is_lit ? is_far : is_in_ring) {
                kit_fail("pixel (%u, %u) should be %s", x, y, is_lit ? "dark" : "lit");
            }
            lit_count += is_lit;
        }
    }
    return lit_count;
}

int main(void)
{
    galaxy app;
    create_galaxy(&app);
    VkCommandBuffer commands = kit_allocate_commands(&app.kit, app.kit.pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    for (int frame = 0; frame < FRAME_COUNT; frame++) {
        kit_begin(commands, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
        simulate(&app, commands);
        draw(&app, commands);
        post_process(&app, commands);
        read_back(&app, commands);
        kit_end(commands);
        kit_submit_and_wait(&app.kit, commands);
    }
    float worst_error = check_orbits(&app);
    uint32_t lit_count = check_picture(&app);
    printf("Drew %d frames of a galaxy on %s.\nThe result is right: orbits within %.5f, %u pixels lit.\n", FRAME_COUNT,
           app.kit.properties.deviceName, worst_error, lit_count);
    destroy_galaxy(&app);
    return 0;
}
