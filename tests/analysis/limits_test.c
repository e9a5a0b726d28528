/* Small captures with very many of one thing. They open with the right figures, or are refused with the limit. */
#include "fixture.h"

#include "capture/bytes.h"
#include "capture/hash.h"

#include <stdlib.h>
#include <string.h>

static const char *repeated(char character, size_t count)
{
    return memset(test_keep(calloc(count + 1, 1)), character, count);
}

static test_result gpulap(const char *const *arguments, int status)
{
    test_result result = fixture_gpulap(120, arguments);
    test_assert_status(&result, status);
    return result;
}

static void assert_refused(const char *path, const char *cause)
{
    const char *output = test_scratch_path("out.csv");
    const char *const *commands[] = {TEST_LIST("report", path), TEST_LIST("check", path),
                                     TEST_LIST("merge", path, "-o", output), TEST_LIST("export", path, "-o", output)};
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        test_assert_contains(gpulap(commands[i], 2).err, cause);
        assert_false(test_file_exists(output));
    }
}

/* Each has one span of 100 ns, after the one before. Two in a row are a module and the library in one process. */
static const char *write_streams(uint32_t count, uint8_t uuid)
{
    const char *path = NULL;
    for (uint32_t i = 0; i < count; i++) {
        fixture *capture = fixture_open_as(path, i % 2 ? "library" : "vulkan layer", "vulkan");
        capture->stream.process_id = 1 + i / 2;
        capture->device.uuid[0] = uuid;
        uint64_t begin = 1000 + (uint64_t)(i / 2) * 200;
        const gpulap_path_info *work = fixture_path(capture, NULL, GPULAP_KIND_DISPATCH, "work");
        fixture_span(capture, SPAN(work, begin, begin + 100, PLAIN));
        path = fixture_end(capture);
    }
    return path;
}

static void hundreds_of_processes_each_count_once(void **state)
{
    (void)state;
    for (uint8_t uuid = 0; uuid < 2; uuid++) {
        json_t *report = test_report(write_streams(1000, uuid), NULL);
        test_assert_accounted(report);
        assert_json_equal(report, "spans.timed", 1000);
        assert_json_equal(report, "gpu_busy_ns", 500 * 100);
        assert_int_equal(json_array_size(test_json_find(report, "devices")), uuid ? 1 : 500);
    }
}

static void merge_gives_each_of_many_processes_its_own_spans(void **state)
{
    (void)state;
    const char *merged = test_scratch_path("merged.gpulap");
    test_result result = gpulap(TEST_LIST("merge", "--json", write_streams(200, 1), "-o", merged), 0);
    json_t *ranking = json_loads(result.out, 0, NULL);
    const json_t *processes = test_json_find(ranking, "processes");
    assert_int_equal(json_array_size(processes), 100);
    for (size_t i = 0; i < 100; i++) {
        assert_json_equal(json_array_get(processes, i), "busy_ns", 100);
    }
    json_decref(ranking);
    assert_json_equal(test_report(merged, NULL), "spans.timed", 200);
}

static void one_stream_too_many_is_refused(void **state)
{
    (void)state;
    enum {
        STREAMS = 65537,
        CHUNK_ROOM_BYTES = 32
    };
    uint8_t *bytes = test_keep(malloc((size_t)STREAMS * CHUNK_ROOM_BYTES));
    uint8_t *end = gpulap_put_bytes(bytes, GPULAP_FILE_HEADER, GPULAP_FILE_HEADER_BYTES);
    /* Each is one chunk, with a segment record that has only an id. As many writers would take long. */
    for (uint32_t id = 1; id <= STREAMS; id++) {
        uint8_t *checksum = gpulap_put_bytes(end, GPULAP_CHUNK_MARKER, GPULAP_MARKER_BYTES);
        uint8_t *checked = checksum + GPULAP_CHECKSUM_BYTES;
        end = gpulap_put_fixed(gpulap_put_fixed(checked, GPULAP_CHUNK_RECORDS, 1), id, GPULAP_KEY_BYTES);
        end = gpulap_put_fixed(gpulap_put_bytes(end, (uint8_t[]){0, 0, 6, GPULAP_RECORD_SEGMENT, 4}, 5), id, 4);
        gpulap_put_fixed(checksum, gpulap_hash(checked, (size_t)(end - checked), 0), GPULAP_CHECKSUM_BYTES);
    }
    const char *path = test_scratch_path("many.gpulap");
    test_write_file(path, bytes, (size_t)(end - bytes));
    test_assert_contains(gpulap(TEST_LIST("check", path), 2).err, "limit of 65,536");
}

static void diff_refuses_one_model_too_many(void **state)
{
    (void)state;
    const char *path = NULL;
    for (int i = 0; i < 1025; i++) {
        fixture *capture = fixture_open(path);
        capture->device.name = test_format("model %d", i);
        capture->device.uuid[0] = 0;
        fixture_run(capture, fixture_path(capture, NULL, GPULAP_KIND_DISPATCH, "work"), 100);
        path = fixture_end(capture);
    }
    test_assert_contains(gpulap(TEST_LIST("diff", path, write_streams(1, 1)), 2).err, "limit of 1024");
    test_assert_contains(gpulap(TEST_LIST("report", path), 0).out, "on 1025 devices");
}

/* As the rings of processes with many open parents have them. */
static void high_links_in_many_small_streams_are_renumbered(void **state)
{
    (void)state;
    const char *path = NULL;
    for (int i = 0; i < 40; i++) {
        fixture *capture = fixture_open(path);
        const gpulap_path_info *outer = fixture_path(capture, NULL, GPULAP_KIND_SCOPE, "outer");
        const gpulap_path_info *inner = fixture_path(capture, outer, GPULAP_KIND_SCOPE, "inner");
        const uint32_t links[] = {GPULAP_MAX_LINKS - 1, GPULAP_MAX_LINKS - 64, 1};
        for (uint64_t j = 0; j < 3; j++) {
            fixture_span(capture, SPAN(inner, 1000 + j * 1000, 1100 + j * 1000, .parent_link = links[j]));
        }
        for (uint64_t j = 0; j < 3; j++) {
            fixture_span(capture, SPAN(outer, 900 + j * 1000, 1200 + j * 1000, .link = links[j]));
        }
        path = fixture_end(capture);
    }
    json_t *outer = test_row(test_report(path, NULL), "outer");
    assert_json_equal(outer, "total_ns", 120 * 300);
    assert_json_equal(outer, "self_ns", 120 * 200);
    test_assert_contains(gpulap(TEST_LIST("check", path), 0).out, "every child has its parent");

    gpulap_reader *reader;
    uint32_t last_link = 0;
    assert_int_equal(gpulap_reader_open_file(path, &reader), GPULAP_OK);
    for (const gpulap_event *event; gpulap_reader_next(reader, &event) == GPULAP_OK;) {
        last_link = event->span ? event->span->link : last_link;
    }
    gpulap_reader_close(reader);
    assert_int_equal(last_link, 3);
}

static void high_ids_in_many_small_streams_take_little_memory(void **state)
{
    (void)state;
    const char *path = NULL;
    for (int i = 0; i < 40; i++) { /* flat tables of them would be past the reader's limit */
        fixture *capture = fixture_open(path);
        capture->path_count = GPULAP_MAX_IDS - 1;
        fixture_run(capture, fixture_path(capture, NULL, GPULAP_KIND_DISPATCH, "last"), 100);
        path = fixture_end(capture);
    }
    assert_json_equal(test_row(test_report(path, NULL), "last"), "count", 40);
}

static const char *write_chain(int depth, size_t name_bytes)
{
    fixture *capture = fixture_open(NULL);
    const gpulap_path_info *path = NULL;
    for (int i = 0; i < depth; i++) {
        path = fixture_path(capture, path, GPULAP_KIND_SCOPE, i + 1 < depth ? repeated('n', name_bytes) : "innermost");
    }
    fixture_run(capture, path, 1000);
    return fixture_end(capture);
}

static void longest_path_that_can_be_recorded_opens_and_a_longer_one_is_refused(void **state)
{
    (void)state;
    const char *longest = write_chain(GPULAP_MAX_PATH_DEPTH, GPULAP_MAX_NAME_BYTES);
    gpulap(TEST_LIST("report", longest), 0);
    const char *ranking = gpulap(TEST_LIST("merge", "--json", longest), 0).out;
    test_assert_contains(ranking, "\"..nnn");
    test_assert_contains(ranking, "n/innermost\"");
    const char *diff = gpulap(TEST_LIST("diff", "--json", longest, write_chain(40, GPULAP_MAX_NAME_BYTES)), 0).out;
    test_assert_contains(diff, "\"..nnn");
    assert_refused(write_chain(34, GPULAP_MAX_STRING_BYTES), "limit of 256 KiB");
}

static void thousands_of_spans_at_once_each_get_a_track(void **state)
{
    (void)state;
    fixture *capture = fixture_open(NULL);
    const gpulap_path_info *work = fixture_path(capture, NULL, GPULAP_KIND_DISPATCH, "crossed");
    for (uint64_t i = 0; i < 6000; i++) {
        uint64_t begin = 1000 + i + i / 3000 * 1000000;
        fixture_span(capture, SPAN(work, begin, begin + 100000, PLAIN));
    }
    test_result result = gpulap(TEST_LIST("export", fixture_end(capture), "-f", "chrome", "-o", "-"), 0);
    json_t *trace = json_loads(result.out, 0, NULL);
    const json_t *events = test_json_find(trace, "traceEvents");
    uint8_t *uses = test_keep(calloc(8192, 1));
    size_t track_count = 0;
    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_t *event = json_array_get(events, i);
        if (strcmp(test_json_string(event, "name"), "crossed") == 0) {
            uint8_t *use = &uses[test_json_integer(event, "tid") % 8192];
            track_count += !*use;
            assert_in_range(++*use, 1, 2);
        }
    }
    assert_int_equal(track_count, 3000);
    json_decref(trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hundreds_of_processes_each_count_once),
        cmocka_unit_test(merge_gives_each_of_many_processes_its_own_spans),
        cmocka_unit_test(one_stream_too_many_is_refused),
        cmocka_unit_test(diff_refuses_one_model_too_many),
        cmocka_unit_test(high_links_in_many_small_streams_are_renumbered),
        cmocka_unit_test(high_ids_in_many_small_streams_take_little_memory),
        cmocka_unit_test(longest_path_that_can_be_recorded_opens_and_a_longer_one_is_refused),
        cmocka_unit_test(thousands_of_spans_at_once_each_get_a_track),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
