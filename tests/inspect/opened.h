/* A capture as the inspector's page opens it. */
#ifndef GPULAP_TESTS_INSPECT_OPENED_H
#define GPULAP_TESTS_INSPECT_OPENED_H

#include "export/scenes.h"
#include "inspect/tables.h"
#include "inspect/tracks.h"

#include <stdlib.h>

/* Few enough that every capture takes several steps. */
#define STEP_EVENTS 5
#define NO_ROW 0, GPULAP_NO_INDEX, false, false

typedef struct opened {
    gpulap_study *study;
    gpulap_tracks *tracks;
    json_t *overview;
    json_t *layout;
} opened;

static inline gpulap_study *finish_study(gpulap_study *study)
{
    gpulap_status status = GPULAP_OK;
    while (status == GPULAP_OK) {
        status = gpulap_study_step(study, STEP_EVENTS);
    }
    assert_int_equal(status, GPULAP_END);
    return study;
}

static inline opened open_capture(const char *path)
{
    size_t size_bytes = 0;
    const uint8_t *bytes = (const uint8_t *)test_read_file(path, &size_bytes);
    opened capture = {.study = finish_study(gpulap_study_create(bytes, size_bytes)),
                      .tracks = gpulap_tracks_create(bytes, size_bytes)};
    gpulap_status status = GPULAP_OK;
    while (status == GPULAP_OK) {
        status = gpulap_tracks_step(capture.tracks, STEP_EVENTS);
    }
    assert_int_equal(status, GPULAP_END);
    capture.overview = test_keep(gpulap_overview_json(capture.study));
    const json_t *devices = json_object_get(capture.overview, "queue_devices");
    for (uint32_t i = 0; i < json_array_size(devices); i++) {
        assert_true(
            gpulap_tracks_set_device(capture.tracks, i, (uint32_t)json_integer_value(json_array_get(devices, i))));
    }
    capture.layout = test_keep(gpulap_tracks_layout_json(capture.tracks));
    return capture;
}

static inline void close_capture(opened *capture)
{
    gpulap_study_destroy(capture->study);
    gpulap_tracks_destroy(capture->tracks);
}

static inline uint32_t index_at(const json_t *object, const char *key)
{
    const json_t *index = json_object_get(object, key);
    return json_is_integer(index) ? (uint32_t)json_integer_value(index) : GPULAP_NO_INDEX;
}

/* The arguments for a row's ref, as JSON gave it. */
#define ROW_OF(ref)                                                                                                    \
    strtoull(test_json_string(ref, "key"), NULL, 16), index_at(ref, "device"),                                         \
        strcmp(test_json_string(ref, "view"), "library") == 0, test_json_boolean(ref, "flat")

#endif
