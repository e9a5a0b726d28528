/* The Perfetto trace, replayed as its importer does: begins and ends in the order of time, on declared tracks. */
#include "scenes.h"

#include "capture/bytes.h"

#define MAX_TRACKS 32
#define MAX_DEPTH 8

typedef struct field {
    bool is_present;
    uint64_t number;
    gpulap_cursor bytes;
} field;

/* The last field with this number. The whole message must be well formed. */
static field find(gpulap_cursor message, uint64_t wanted)
{
    field found = {0};
    while (message.at != message.end) {
        uint64_t key = gpulap_get_varint(&message);
        field next = {.is_present = true};
        assert_in_range(key & 7, 0, 2);
        if ((key & 7) == 2) {
            next.bytes = gpulap_get_block(&message, UINT32_MAX);
        } else {
            next.number = key & 7 ? gpulap_get_fixed(&message, 8) : gpulap_get_varint(&message);
        }
        assert_false(message.ran_out || message.is_invalid);
        found = key >> 3 == wanted ? next : found;
    }
    return found;
}

static const char *string_of(field value)
{
    return test_format("%.*s", (int)gpulap_cursor_left(&value.bytes), (const char *)value.bytes.at);
}

typedef struct track {
    const char *name;
    uint64_t now_ns;
    int depth;
    const char *paths[MAX_DEPTH];
    uint64_t starts_ns[MAX_DEPTH];
} track;

typedef struct replay {
    track tracks[MAX_TRACKS];
    uint64_t arrow;
    size_t arrows;
    size_t size_bytes;
    char lines[1 << 17]; /* "TRACK|PATH|START|DURATION" */
} replay;

static void play_event(replay *trace, gpulap_cursor event, uint64_t time_ns)
{
    uint64_t type = find(event, 9).number;
    assert_in_range(find(event, 11).number, 1, MAX_TRACKS - 1);
    track *on = &trace->tracks[find(event, 11).number];
    assert_non_null(on->name);
    assert_true(time_ns >= on->now_ns);
    on->now_ns = time_ns;
    if (type != 2) {
        assert_true(on->depth < MAX_DEPTH);
        const char *name = string_of(find(event, 23));
        on->paths[on->depth] = on->depth ? test_format("%s/%s", on->paths[on->depth - 1], name) : name;
        on->starts_ns[on->depth++] = time_ns;
    }
    if (type != 1) {
        assert_true(on->depth-- > 0);
        const char *line =
            test_format("%s|%s|%ju|%ju\n", on->name, on->paths[on->depth], (uintmax_t)on->starts_ns[on->depth],
                        (uintmax_t)(time_ns - on->starts_ns[on->depth]));
        assert_true(trace->size_bytes + strlen(line) < sizeof trace->lines);
        memcpy(trace->lines + trace->size_bytes, line, strlen(line) + 1);
        trace->size_bytes += strlen(line);
    }
    trace->arrow = find(event, 47).is_present ? find(event, 47).number : trace->arrow;
    if (find(event, 48).is_present) {
        assert_int_equal(find(event, 48).number, trace->arrow);
        trace->arrows++;
    }
}

static const replay *play(const char *capture)
{
    static replay trace;
    memset(&trace, 0, sizeof trace);
    size_t size_bytes = 0;
    const uint8_t *bytes = (uint8_t *)test_read_file(scene_export(capture, "trace.pftrace"), &size_bytes);
    for (gpulap_cursor file = {.at = bytes, .end = bytes + size_bytes}; file.at != file.end;) {
        assert_int_equal(gpulap_get_varint(&file), 1 << 3 | 2);
        gpulap_cursor packet = gpulap_get_block(&file, UINT32_MAX);
        assert_int_equal(find(packet, 10).number, 1);
        gpulap_cursor descriptor = find(packet, 60).bytes;
        if (find(descriptor, 2).is_present) {
            assert_in_range(find(descriptor, 1).number, 1, MAX_TRACKS - 1);
            trace.tracks[find(descriptor, 1).number].name = string_of(find(descriptor, 2));
        }
        if (find(packet, 11).is_present) {
            assert_true(find(packet, 8).is_present);
            play_event(&trace, find(packet, 11).bytes, find(packet, 8).number);
        }
    }
    for (int i = 0; i < MAX_TRACKS; i++) {
        assert_int_equal(trace.tracks[i].depth, 0);
    }
    return &trace;
}

static void slices_end_in_order_on_their_lanes(void **state)
{
    (void)state;
    const replay *trace = play(scene_of_everything());
    test_assert_contains(trace->lines, "Test GPU: graphics|post/blur|1000|2000\n");
    test_assert_contains(trace->lines, "Test GPU: graphics|post|1000|3000\n");
    test_assert_contains(trace->lines, "Test GPU: graphics, lane 2|tone|2000|2000\n");
    test_assert_contains(trace->lines, "Test GPU: graphics, untimed|tone (stale)|500|");
    test_assert_contains(trace->lines, "|" ODD_NAME_AS_UTF8 "|7000|1\n");
    test_assert_contains(trace->lines, "frames|frame 2|100|7900\n");
    assert_int_equal(trace->arrows, 1);
}

static void spans_that_share_edges_nest(void **state)
{
    (void)state;
    const replay *trace = play(scene_of_shared_edges());
    assert_int_equal(test_count_matches(trace->lines, "graphics|outer/inner/kernel|"), 2 * SCENE_BATCHES);
    assert_int_equal(trace->arrows, SCENE_BATCHES);
}

static void times_before_zero_are_shifted(void **state)
{
    (void)state;
    fixture *f = fixture_open(NULL);
    f->queues[0].calibration.host_ns = -5000;
    fixture_span(f, SPAN(fixture_path(f, NULL, GPULAP_KIND_COPY, "early"), 100, 300, .submit_ns = -5000));
    test_assert_contains(play(fixture_end(f))->lines, "|early|100|200\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slices_end_in_order_on_their_lanes),
        cmocka_unit_test(spans_that_share_edges_nest),
        cmocka_unit_test(times_before_zero_are_shifted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
