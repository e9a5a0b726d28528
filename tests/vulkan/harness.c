/* Running scenarios, and the checks that every capture must pass. */
#include "harness.h"

#include "capture/array.h"
#include "os/os.h"

#include <stdlib.h>
#include <string.h>

enum {
    STATUS_LACKS_FEATURE = 77,
    LIMIT_S = 120
};

const char *more_queues(const test_driver *driver)
{
    return driver == &test_real_gpu ? NULL : "more_queues";
}

static const char *layer_path(const test_driver *driver)
{
    static const char prefix[] = "VK_LAYER_PATH=";
    for (const char *const *entry = driver->environment(); *entry; entry++) {
        if (strncmp(*entry, prefix, strlen(prefix)) == 0) {
            return *entry + strlen(prefix);
        }
    }
    const char *inherited = getenv("VK_LAYER_PATH");
    return inherited ? inherited : "/usr/share/vulkan/explicit_layer.d";
}

/* Some loaders order layers by their names' order and some by their folders', so the two agree. */
static const char *const *fault_environment(const scenario_desc *desc)
{
    const char *names[] = {"VK_LAYER_KHRONOS_validation", "VK_LAYER_GPULAP_test_faults"};
    const char *folders[] = {layer_path(desc->driver), test_build_path("lib/tests/faults")};
    /* Validation should judge our calls by the device that the fault describes. But it must see work finish. */
    const size_t upper = strcmp(desc->fault, "device_loss") == 0;
    return test_join(TEST_LIST(test_format("TEST_VULKAN_FAULT=%s", desc->fault),
                               test_format("VK_INSTANCE_LAYERS=%s:%s", names[upper], names[1 - upper]),
                               test_format("VK_LAYER_PATH=%s:%s", folders[upper], folders[1 - upper])),
                     NULL);
}

static test_command scenario_command(const scenario_desc *desc)
{
    return (test_command){
        .arguments = test_join(TEST_LIST(test_build_path("bin/vulkan_scenario"), desc->name, desc->variant), NULL),
        .environment = desc->fault ? fault_environment(desc) : NULL,
        .driver = desc->driver,
        .validates = true,
        .limit_s = LIMIT_S,
        .ignores_leaks = desc->ignores_leaks,
    };
}

/* Each test is listed only for the software drivers that can run it, but a GPU may be of any age. */
static void skip_if_lacking(const scenario_desc *desc, const test_result *result)
{
    if (result->status != STATUS_LACKS_FEATURE) {
        return;
    }
    print_message("%s", result->err);
    if (desc->driver == &test_real_gpu) {
        skip();
    }
    test_missing(test_format("a version of %s that can run %s", desc->driver->name, desc->name));
}

static void assert_no_validation_message(const test_result *result)
{
    static const char prefix[] = "scenario: ";
    for (const char *line = result->out; *line; line += *line == '\n') {
        if (strncmp(line, prefix, strlen(prefix)) != 0) {
            TEST_FAIL("the validation layer has something to say:\n%.4000s", line);
        }
        line += strcspn(line, "\n");
    }
    test_assert_lacks(result->err, "Validation");
}

test_result run_scenario(const scenario_desc *desc)
{
    test_command command = scenario_command(desc);
    test_result result = test_run(&command);
    skip_if_lacking(desc, &result);
    test_assert_status(&result, 0);
    return result;
}

static span keep_span(const gpulap_span *source)
{
    const gpulap_site_info *site = source->path->site;
    span kept = {
        .name = test_format("%s", site->name),
        .members = "",
        .kind = site->kind,
        .timing = source->timing,
        .flags = source->flags,
        .workload = *source->workload,
        .code_hash = site->code_hash,
        .specialization_hash = site->specialization_hash,
        .process_id = source->stream->process_id,
        .device = source->queue ? source->queue->device->index : UINT32_MAX,
        .queue = source->queue ? source->queue->index : UINT32_MAX,
        .begin_ticks = source->begin_ticks,
        .end_ticks = source->end_ticks,
        .submit_ns = source->submit_ns,
        .start_ns = source->start_ns,
        .end_ns = source->end_ns,
    };
    for (const gpulap_member *member = source->members; member != source->members + source->member_count; member++) {
        kept.members = test_format("%s%s*%d ", kept.members, member->path->site->name, (int)member->count);
    }
    return kept;
}

static void read_spans(recording *capture, const char *path)
{
    gpulap_reader *reader = NULL;
    assert_int_equal(gpulap_reader_open_file(path, &reader), GPULAP_OK);
    span *spans = NULL;
    uint32_t capacity = 0;
    const gpulap_event *event = NULL;
    gpulap_status status = GPULAP_OK;
    while ((status = gpulap_reader_next(reader, &event)) == GPULAP_OK) {
        if (!event->span) {
            continue;
        }
        if (!GPULAP_RESERVE(spans, capacity, capture->span_count + 1)) {
            TEST_FAIL("out of memory");
        }
        spans[capture->span_count++] = keep_span(event->span);
    }
    assert_int_equal(status, GPULAP_END);
    const gpulap_capture_info *info = gpulap_reader_capture(reader);
    capture->driver_version = test_format("%s", info->device_count ? info->devices[0]->driver : "");
    capture->spans = spans ? test_keep(spans) : NULL;
    gpulap_reader_close(reader);
}

static void assert_placed_on_host_clock(const scenario_desc *desc, const span *item, int64_t from_ns, int64_t to_ns)
{
    const bool is_flagged = item->flags & (GPULAP_FLAG_CLOCK_UNALIGNED | GPULAP_FLAG_IMPLAUSIBLE);
    if (item->timing != GPULAP_TIMED || (is_flagged && desc->clock_is_off)) {
        return;
    }
    if (is_flagged || item->submit_ns < from_ns || item->start_ns < item->submit_ns || item->end_ns < item->start_ns ||
        item->end_ns > to_ns) {
        TEST_FAIL("\"%s\" (flags 0x%x) has submit %lld, start %lld and end %lld in a run of %lld ns", item->name,
                  item->flags, (long long)(item->submit_ns - from_ns), (long long)(item->start_ns - from_ns),
                  (long long)(item->end_ns - from_ns), (long long)(to_ns - from_ns));
    }
}

/* A capture that was cut short fails the check for that, and for nothing else. */
static void assert_passes_check(const scenario_desc *desc, const char *path)
{
    test_result check = test_run(TEST_COMMAND(.arguments = TEST_LIST(test_build_path("bin/gpulap"), "check", path)));
    test_assert_status(&check, desc->is_cut_short);
    if (test_count_matches(check.out, "FAILED") !=
        test_count_matches(check.out, "FAILED  streams") + test_count_matches(check.out, "FAILED  chunks")) {
        TEST_FAIL("%s", check.out);
    }
}

test_process start_recording(const scenario_desc *desc, const char *path)
{
    test_command command = scenario_command(desc);
    test_command recorded = test_under_record(&command, path, desc->detail);
    const char *const *start = TEST_LIST(recorded.arguments[0], recorded.arguments[1]);
    recorded.arguments = test_join(test_join(start, desc->options), recorded.arguments + 2);
    return test_start(&recorded);
}

static recording examine(const scenario_desc *desc, const test_result *run, const char *path, int64_t started_ns)
{
    const int64_t finished_ns = gpulap_os_now_ns();
    assert_no_validation_message(run);
    recording capture = {.run = *run, .report = test_report(path, NULL)};
    assert_int_equal(test_json_boolean(capture.report, "complete"), !desc->is_cut_short);
    test_assert_accounted(capture.report);

    assert_passes_check(desc, path);

    read_spans(&capture, path);
    for (uint32_t i = 0; i < capture.span_count; i++) {
        assert_placed_on_host_clock(desc, &capture.spans[i], started_ns, finished_ns);
    }
    return capture;
}

recording finish_recording(const scenario_desc *desc, const test_process *process, const char *path, int64_t started_ns)
{
    test_result run = test_wait(process);
    return examine(desc, &run, path, started_ns);
}

recording record_scenario(const scenario_desc *desc)
{
    const char *path = test_scratch_path("scenario.gpulap");
    const int64_t started_ns = gpulap_os_now_ns();
    test_process process = start_recording(desc, path);
    test_result run = test_wait(&process);
    skip_if_lacking(desc, &run);
    test_assert_status(&run, 0);
    return examine(desc, &run, path, started_ns);
}
