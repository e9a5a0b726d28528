/* Times the work of an API that gpulap does not know: gpulap-example-custom-backend [CAPTURE]
 * Prints the last frame's table and a checksum of the work. */
#include "toy_backend.h"

#include <gpulap/frame.h>

#include <stdio.h>
#include <stdlib.h>

enum {
    FRAME_COUNT = 30,
    CELL_COUNT = 1 << 16,
    BLUR_COUNT = 4
};

static uint32_t cells[CELL_COUNT];

static void scramble(void *data)
{
    uint32_t *values = data;
    for (uint32_t i = 0; i < CELL_COUNT; i++) {
        values[i] = (values[i] + i) * 2654435761U >> 8;
    }
}

static void blur(void *data)
{
    uint32_t *values = data;
    for (uint32_t i = 1; i + 1 < CELL_COUNT; i++) {
        values[i] = (values[i - 1] + values[i] + values[i + 1]) / 3;
    }
}

static void submit_frame(toy_recorder *recorder)
{
    toy_encoder *encoder = toy_encoder_create(recorder);
    gpulap_scope simulate = toy_begin(encoder, &GPULAP_SCOPE_DESC(.name = "simulate", .items = CELL_COUNT));
    toy_dispatch(toy_encoder_list(encoder), scramble, cells);
    toy_end(encoder, simulate);

    gpulap_scope post = toy_begin(encoder, GPULAP_NAMED("post"));
    for (int i = 0; i < BLUR_COUNT; i++) {
        gpulap_scope scope = toy_begin(encoder, &GPULAP_SCOPE_DESC(.name = "blur", .bytes = 2 * sizeof cells));
        toy_dispatch(toy_encoder_list(encoder), blur, cells);
        toy_end(encoder, scope);
    }
    toy_end(encoder, post);
    toy_encoder_submit(encoder);
}

int main(int argument_count, char **arguments)
{
    gpulap_session *session;
    const char *path = argument_count > 1 ? arguments[1] : NULL;
    if (gpulap_session_start(&GPULAP_SESSION_DESC(.path = path, .live = true), &session) != GPULAP_OK) {
        return EXIT_FAILURE; /* gpulap has said why */
    }
    toy_device *device = toy_device_create();
    toy_recorder *recorder = toy_recorder_create(device, session);
    for (int frame = 0; frame < FRAME_COUNT; frame++) {
        submit_frame(recorder);
        gpulap_frame(session);
    }
    toy_recorder_destroy(recorder);
    toy_device_destroy(device);
    gpulap_status status = gpulap_session_stop(session);

    char table[2048] = "";
    for (const gpulap_frame_tree *tree; (tree = gpulap_session_poll(session));) {
        gpulap_frame_format(tree, table, sizeof table);
    }
    printf("%schecksum %u\n", table, cells[CELL_COUNT / 2]);
    gpulap_session_destroy(session);
    return status == GPULAP_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
