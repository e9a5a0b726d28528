#include "rig.h"

#include "capture/array.h"

#include <stdlib.h>
#include <string.h>

static bool write_capture(void *user, const void *bytes, size_t size_bytes)
{
    test_rig *rig = user;
    rig->refused_writes += rig->is_disk_full;
    return !rig->is_disk_full && fwrite(bytes, 1, size_bytes, rig->file) == size_bytes && fflush(rig->file) == 0;
}

test_rig *rig_open_with(const simulated_device_desc *desc, gpulap_core_desc core)
{
    test_rig *rig = test_keep(calloc(1, sizeof *rig));
    rig->path = test_scratch_path("run.gpulap");
    rig->file = fopen(rig->path, "wb");
    assert_non_null(rig->file);
    rig->device = simulated_device_create(desc);
    core.write = write_capture;
    core.user = rig;
    core.stream_id = 1;
    core.program = "test";
    core.now_ns = simulated_now(rig->device);
    assert_int_equal(gpulap_core_create(&core, &rig->session), GPULAP_OK);
    simulated_device_attach(rig->device, rig->session);
    return rig;
}

test_rig *rig_open_with_backlog(const simulated_device_desc *desc, size_t backlog_bytes)
{
    return rig_open_with(desc, GPULAP_CORE_DESC(.backlog_bytes = backlog_bytes));
}

test_rig *rig_open(const simulated_device_desc *desc)
{
    return rig_open_with_backlog(desc, 0);
}

bool rig_pump_after(test_rig *rig, int64_t duration_ns)
{
    simulated_advance(rig->device, duration_ns);
    return gpulap_core_pump(rig->session, simulated_now(rig->device));
}

void rig_drain(test_rig *rig)
{
    for (int64_t waited_ns = 0; rig_pump_after(rig, MS); waited_ns += MS) {
        assert_true(waited_ns < 600 * SECOND);
    }
}

simulated_commands *rig_commands(test_rig *rig, const char *name, int64_t duration_ns)
{
    simulated_commands *commands = simulated_commands_create(rig->device);
    simulated_dispatch(commands, name, duration_ns);
    return commands;
}

simulated_execution rig_run(test_rig *rig, simulated_commands *commands)
{
    simulated_execution execution = simulated_submit(commands);
    assert_int_equal(execution.status, GPULAP_OK);
    rig_drain(rig);
    return execution;
}

simulated_execution rig_run_dispatch(test_rig *rig, const char *name, int64_t duration_ns)
{
    return rig_run(rig, rig_commands(rig, name, duration_ns));
}

void rig_begin_queue_label(test_rig *rig, const char *name)
{
    gpulap_queue_begin_label(simulated_queue(rig->device, 0), simulated_site(rig->device, GPULAP_KIND_SCOPE, name),
                             simulated_now(rig->device));
}

void rig_end_queue_label(test_rig *rig)
{
    gpulap_queue_end_label(simulated_queue(rig->device, 0), simulated_now(rig->device));
}

static const char *path_text(const gpulap_path_info *path)
{
    return path->parent ? test_format("%s/%s", path_text(path->parent), path->site->name)
                        : test_format("%s", path->site->name);
}

static void read_spans(test_rig *rig)
{
    gpulap_reader *reader;
    assert_int_equal(gpulap_reader_open_file(rig->path, &reader), GPULAP_OK);
    const char **texts = NULL;
    uint32_t text_capacity = 0;
    uint32_t span_capacity = 0;
    const gpulap_event *event;
    while (gpulap_reader_next(reader, &event) == GPULAP_OK) {
        if (!event->span) {
            continue;
        }
        const gpulap_path_info *path = event->span->path;
        if (!GPULAP_RESERVE(rig->spans, span_capacity, rig->span_count + 1) ||
            !GPULAP_RESERVE(texts, text_capacity, (size_t)path->index + 1) || !texts) {
            TEST_FAIL("Out of memory");
        }
        texts[path->index] = texts[path->index] ? texts[path->index] : path_text(path);
        rig_span *span = &rig->spans[rig->span_count++];
        *span = (rig_span){texts[path->index], *event->span};
        span->is.stream = NULL;
        span->is.queue = NULL;
        span->is.path = NULL;
        span->is.workload = NULL;
        span->is.members = NULL;
    }
    gpulap_reader_close(reader);
    free(texts);
    if (rig->spans) {
        test_keep(rig->spans);
    }
}

void rig_close(test_rig *rig)
{
    rig->end_status = gpulap_core_end(rig->session, simulated_now(rig->device));
    gpulap_core_destroy(rig->session);
    assert_int_equal(fclose(rig->file), 0);
    simulated_device_destroy(rig->device);
    rig_read(rig);
}

void rig_read(test_rig *rig)
{
    read_spans(rig);
    rig->report = test_report(rig->path, NULL);
    test_assert_accounted(rig->report);
    if (!rig->refused_writes) {
        assert_int_equal(rig->end_status, GPULAP_OK);
        test_result check =
            test_run(TEST_COMMAND(.arguments = TEST_LIST(test_build_path("bin/gpulap"), "check", rig->path)));
        test_assert_status(&check, 0);
    }
}

const gpulap_span *rig_find(const test_rig *rig, const char *path, size_t index)
{
    size_t count = 0;
    for (size_t i = 0; i < rig->span_count; i++) {
        if (strcmp(rig->spans[i].path, path) == 0 && count++ == index) {
            return &rig->spans[i].is;
        }
    }
    for (size_t i = 0; i < rig->span_count && i < 20; i++) {
        print_error("%s: %s\n", rig->spans[i].path, gpulap_timing_name(rig->spans[i].is.timing));
    }
    TEST_FAIL("The capture has %zu spans at \"%s\"", count, path);
}

size_t rig_count(const test_rig *rig, const char *path, gpulap_timing timing)
{
    size_t count = 0;
    for (size_t i = 0; i < rig->span_count; i++) {
        count += rig->spans[i].is.timing == timing && strcmp(rig->spans[i].path, path) == 0;
    }
    return count;
}

int64_t rig_duration_ns(const test_rig *rig, const char *path)
{
    assert_timing(rig, path, gpulap_timing_name(GPULAP_TIMED));
    return rig_find(rig, path, 0)->duration_ns;
}

int64_t rig_total(const test_rig *rig, const char *field)
{
    return test_json_integer(rig->report, field);
}

int64_t rig_figure(const test_rig *rig, const char *path, const char *field)
{
    return test_json_integer(test_row(rig->report, path), field);
}

bool rig_is_null(const test_rig *rig, const char *path, const char *field)
{
    return json_is_null(test_json_find(test_row(rig->report, path), field));
}

bool rig_has_flag(const test_rig *rig, const char *path, const char *flag)
{
    return test_json_has_string(test_json_find(test_row(rig->report, path), "flags"), flag);
}

const char *rig_finding(const test_rig *rig, const char *id)
{
    const json_t *finding = test_find_finding(rig->report, id);
    if (!finding) {
        TEST_FAIL("The report has no finding \"%s\"", id);
    }
    return test_json_string(finding, "message");
}
