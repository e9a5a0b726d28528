/* A capture, through all that the inspector's page asks of its engine. */
#include "fuzz.h"

#include "inspect/tables.h"
#include "inspect/tracks.h"

#include <stdlib.h>

#define STEP_EVENTS 64
#define ITEMS_LOOKED_AT 8

static void require_json(json_t *value)
{
    FUZZ_REQUIRE(value);
    json_decref(value);
}

static gpulap_status finish(gpulap_study *study)
{
    FUZZ_REQUIRE(study);
    gpulap_status status = GPULAP_OK;
    while (status == GPULAP_OK) {
        status = gpulap_study_step(study, STEP_EVENTS);
    }
    return status;
}

static double number(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static void look_at_item(gpulap_tracks *tracks, uint32_t id, uint32_t lane)
{
    json_t *item = gpulap_tracks_item_json(tracks, id);
    FUZZ_REQUIRE(json_is_object(item) && number(item, "lane") == lane);
    const char *key = json_string_value(json_object_get(json_object_get(item, "row"), "key"));
    require_json(gpulap_tracks_histogram(tracks, key ? strtoull(key, NULL, 16) : 0, GPULAP_NO_INDEX, false, false, 20));
    uint32_t next = gpulap_tracks_neighbour(tracks, id, 1, 0);
    FUZZ_REQUIRE(!next || gpulap_tracks_neighbour(tracks, next, -1, 0) == id);
    require_json(gpulap_tracks_item_json(tracks, gpulap_tracks_neighbour(tracks, id, 0, 1)));
    require_json(gpulap_tracks_item_json(tracks, gpulap_tracks_next_match(tracks, id, 0, id & 1)));
    json_decref(item);
}

static void draw_lane(gpulap_tracks *tracks, const json_t *layout, const json_t *lane, uint64_t *choices)
{
    uint32_t index = (uint32_t)number(lane, "id");
    double start_ns = number(layout, "start_ns");
    double end_ns = number(layout, "end_ns");
    double margin_ns = 1e4 + (end_ns - start_ns) / 100;
    uint32_t length = gpulap_tracks_slice(tracks, index, start_ns - margin_ns, end_ns + margin_ns,
                                          (end_ns - start_ns) / (1 + fuzz_below(choices, 2000)));
    const gpulap_slices *slices = gpulap_tracks_slices(tracks);
    uint32_t count = 0;
    for (uint32_t i = 0; i < length; i++) {
        FUZZ_REQUIRE(slices->start_ns[i] <= slices->end_ns[i]);
        FUZZ_REQUIRE(slices->site[i] < json_array_size(json_object_get(layout, "sites")));
        count += slices->count[i];
    }
    FUZZ_REQUIRE(count && count == number(lane, "count"));
    if (index < ITEMS_LOOKED_AT) {
        look_at_item(tracks, slices->id[fuzz_below(choices, length)], index);
    }
}

static void draw(const uint8_t *bytes, size_t size_bytes, const gpulap_study *whole, uint64_t *choices)
{
    gpulap_tracks *tracks = gpulap_tracks_create(bytes, size_bytes);
    gpulap_status status = GPULAP_OK;
    while (status == GPULAP_OK) {
        status = gpulap_tracks_step(tracks, STEP_EVENTS);
    }
    json_t *layout = status == GPULAP_END ? gpulap_tracks_layout_json(tracks) : NULL;
    FUZZ_REQUIRE(layout);
    require_json(gpulap_tracks_match(tracks, 0, GPULAP_NO_INDEX, false, false, fuzz_below(choices, 2) ? "*/*" : "a",
                                     GPULAP_NO_INDEX, 0, 0, 0));
    const json_t *list = json_object_get(layout, "tracks");
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *lanes = json_object_get(json_array_get(list, i), "lanes");
        for (size_t j = 0; j < json_array_size(lanes); j++) {
            draw_lane(tracks, layout, json_array_get(lanes, j), choices);
        }
    }
    double third_ns = (number(layout, "end_ns") - number(layout, "start_ns")) / 3;
    gpulap_study *range = gpulap_study_create_for_times(whole, number(layout, "start_ns") + third_ns,
                                                        number(layout, "end_ns") - third_ns);
    FUZZ_REQUIRE(finish(range) == GPULAP_END);
    require_json(gpulap_table_json(range, fuzz_below(choices, 2), "self", true, "", fuzz_below(choices, 4)));
    gpulap_study_destroy(range);
    json_decref(layout);
    gpulap_tracks_destroy(tracks);
}

static void compare_with_frames(gpulap_study *whole, uint64_t *choices)
{
    gpulap_study *frames = gpulap_study_create_for_frames(whole, 2, 3);
    FUZZ_REQUIRE(finish(frames) == GPULAP_END);
    require_json(gpulap_comparison_json(whole, "old", frames, "new"));
    bool is_flat = fuzz_below(choices, 2);
    const gpulap_summary *summary = gpulap_study_summary(whole, is_flat);
    FUZZ_REQUIRE(summary);
    if (summary->row_count) {
        const gpulap_row *row = &summary->rows[fuzz_below(choices, summary->row_count)];
        require_json(gpulap_line_json(frames, row->key, row->device, row->is_library, is_flat));
    }
    gpulap_study_destroy(frames);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size_bytes)
{
    uint64_t choices = fuzz_choices(bytes, size_bytes);
    gpulap_study *study = gpulap_study_create(bytes, size_bytes);
    if (finish(study) == GPULAP_END) {
        require_json(gpulap_overview_json(study));
        draw(bytes, size_bytes, study, &choices);
        if (!fuzz_below(&choices, 4)) {
            compare_with_frames(study, &choices);
        }
    }
    gpulap_study_destroy(study);
    return 0;
}
