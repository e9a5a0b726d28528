#include "fixture.h"

#include <stdlib.h>

fixture *fixture_open(const char *file_path)
{
    fixture *capture = test_keep(calloc(1, sizeof *capture));
    capture->file_path = file_path ? file_path : test_scratch_path("a capture.gpulap");
    capture->stream =
        (gpulap_stream_info){.id = gpulap_os_unique_id(), .program = "game", .producer = "test", .version = "1"};
    capture->device = (gpulap_device_info){
        .stream = &capture->stream, .name = "Test GPU", .driver = "", .api = "vulkan", .api_version = "", .uuid = {1}};
    for (uint32_t i = 0; i < FIXTURE_QUEUES; i++) {
        capture->queues[i] = (gpulap_queue_info){.index = i,
                                                 .device = &capture->device,
                                                 .name = i ? "compute" : "graphics",
                                                 .period_ns = 1,
                                                 .valid_bits = 64,
                                                 .calibration = {.source = GPULAP_CLOCK_CALIBRATED},
                                                 .stamp_cost_ns = -1};
    }
    capture->file = gpulap_os_file_append(capture->file_path);
    assert_non_null(capture->file);
    capture->writer = gpulap_writer_create(&(gpulap_writer_desc){.write = gpulap_os_file_write,
                                                                 .user = capture->file,
                                                                 .appends = file_path != NULL,
                                                                 .stream = &capture->stream});
    assert_non_null(capture->writer);
    return capture;
}

fixture *fixture_open_as(const char *file_path, const char *producer, const char *api)
{
    fixture *capture = fixture_open(file_path);
    capture->stream.producer = producer;
    capture->stream.process_id = 77;
    capture->device.api = api;
    return capture;
}

static bool is_dropping;

static bool write_unless_dropping(void *file, const void *bytes, size_t size_bytes)
{
    return is_dropping || gpulap_os_file_write(file, bytes, size_bytes);
}

static void ignore_segment(void *user)
{
    (void)user;
}

fixture *fixture_open_ring(void)
{
    fixture *capture = fixture_open(NULL);
    gpulap_writer_destroy(capture->writer);
    capture->writer = gpulap_writer_create(&(gpulap_writer_desc){.write = write_unless_dropping,
                                                                 .begin_segment = ignore_segment,
                                                                 .user = capture->file,
                                                                 .stream = &capture->stream});
    return capture;
}

void fixture_set_dropping(fixture *capture, bool drops, int64_t now_ns)
{
    assert_int_equal(gpulap_writer_flush(capture->writer, now_ns), GPULAP_OK);
    gpulap_writer_cut(capture->writer);
    is_dropping = drops;
}

const gpulap_queue_info *fixture_thread(fixture *capture)
{
    gpulap_device_info *host = test_keep(malloc(sizeof *host));
    *host = (gpulap_device_info){.index = 1, .name = "CPU", .is_host = true};
    capture->queues[1].device = host;
    capture->queues[1].name = "main thread";
    return &capture->queues[1];
}

const char *fixture_abandon(fixture *capture)
{
    assert_int_equal(gpulap_writer_flush(capture->writer, 0), GPULAP_OK);
    gpulap_writer_destroy(capture->writer);
    gpulap_os_file_close(capture->file);
    return capture->file_path;
}

const char *fixture_end(fixture *capture)
{
    for (int i = 0; i < FIXTURE_QUEUES; i++) {
        gpulap_writer_queue(capture->writer, &capture->queues[i]);
    }
    assert_int_equal(gpulap_writer_end(capture->writer, 0), GPULAP_OK);
    gpulap_writer_destroy(capture->writer);
    gpulap_os_file_close(capture->file);
    return capture->file_path;
}

const gpulap_path_info *fixture_site(fixture *capture, const gpulap_path_info *parent, gpulap_site_info site)
{
    struct {
        gpulap_path_info path;
        gpulap_site_info site;
    } *kept = test_keep(calloc(1, sizeof *kept));
    kept->site = site;
    kept->site.index = capture->path_count;
    kept->site.api = capture->device.api;
    kept->path = (gpulap_path_info){.index = capture->path_count++, .parent = parent, .site = &kept->site};
    return &kept->path;
}

const gpulap_path_info *fixture_path(fixture *capture, const gpulap_path_info *parent, gpulap_kind kind,
                                     const char *name)
{
    return fixture_site(capture, parent, SITE(.name = name, .kind = kind, .is_named = true));
}

void fixture_span(fixture *capture, gpulap_span span)
{
    static const gpulap_workload no_workload;
    span.queue = span.queue || span.timing == GPULAP_UNTIMED_NOT_RUN ? span.queue : &capture->queues[0];
    span.workload = span.workload ? span.workload : &no_workload;
    span.frame = capture->stream.frames + 1;
    capture->next_ticks = span.end_ticks > capture->next_ticks ? span.end_ticks : capture->next_ticks;
    capture->stream.requested++;
    gpulap_writer_span(capture->writer, &span);
}

void fixture_run(fixture *capture, const gpulap_path_info *path, uint64_t duration_ticks)
{
    fixture_span(capture, SPAN(path, capture->next_ticks, capture->next_ticks + duration_ticks, PLAIN));
}

void fixture_frame(fixture *capture, int64_t host_ns)
{
    gpulap_writer_mark(capture->writer, &(gpulap_mark){.frame = ++capture->stream.frames, .host_ns = host_ns});
}

test_result fixture_gpulap(int columns, const char *const *arguments)
{
    return test_run(TEST_COMMAND(.arguments = test_join(TEST_LIST(test_build_path("bin/gpulap")), arguments),
                                 .environment = TEST_LIST(test_format("COLUMNS=%d", columns), "LC_ALL=C")));
}

const char *fixture_text(const char *file_path, int columns, const char *const *options)
{
    test_result result = fixture_gpulap(columns, test_join(TEST_LIST("report", file_path), options));
    test_assert_status(&result, 0);
    return result.out;
}

const char *fixture_row_names(const json_t *report)
{
    const json_t *rows = test_json_find(report, "rows");
    const char *names = "";
    for (size_t i = 0; i < json_array_size(rows); i++) {
        names = test_format("%s%s%s", names, i ? " " : "", test_json_string(json_array_get(rows, i), "name"));
    }
    return names;
}

bool fixture_has_flag(const json_t *row, const char *flag)
{
    return test_json_has_string(test_json_find(row, "flags"), flag);
}

const char *fixture_finding(const json_t *report, const char *id)
{
    const json_t *finding = test_find_finding(report, id);
    if (!finding) {
        TEST_FAIL("there is no finding %s", id);
    }
    return test_json_string(finding, "message");
}
