#include "runs.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_KERNELS = 64
};

static const int64_t second_ns = 1000000000;

static int define_kernels(fixture *capture, const kernel *kernels, const gpulap_path_info **paths)
{
    int count = 0;
    for (const kernel *work = kernels; work->name; work++, count++) {
        assert_true(count < MAX_KERNELS);
        const gpulap_path_info *parent = count ? paths[count - 1]->parent : NULL;
        if (!work->parent || !parent || strcmp(parent->site->name, work->parent) != 0) {
            parent = work->parent ? fixture_path(capture, NULL, GPULAP_KIND_SCOPE, work->parent) : NULL;
        }
        uint32_t is_sized = work->workgroup_size > 0;
        paths[count] =
            fixture_site(capture, parent,
                         SITE(.name = work->name, .kind = GPULAP_KIND_DISPATCH, .is_named = !work->is_unnamed,
                              .code_hash = work->code, .specialization_hash = work->constants,
                              .workgroup_size = {work->workgroup_size, is_sized, is_sized}));
    }
    return count;
}

static void call(fixture *capture, const program *desc, const kernel *work, const gpulap_path_info *path, int step,
                 double scale)
{
    double time_us = step % 4 == 3 && work->fourth_us > 0 ? work->fourth_us : work->time_us;
    time_us = step == 0 && work->first_us > 0 ? work->first_us : time_us;
    gpulap_workload workload = {0};
    workload.amounts[GPULAP_AMOUNT_ITEMS] = step == 0 && work->first_items ? work->first_items : work->items;
    uint64_t begin = capture->next_ticks;
    gpulap_span span = SPAN(
        path, begin, begin + (uint64_t)(time_us * scale * 1000), .workload = &workload, .submit_ns = (int64_t)begin,
        .timing = desc->timed_steps && step % desc->timed_steps ? GPULAP_UNTIMED_SAMPLED_OUT : work->timing);
    fixture_span(capture, span);
}

static void mark_window(fixture *capture, const char *name)
{
    const char *api = capture->device.api;
    capture->device.api = GPULAP_OWN_API;
    const gpulap_site_info *site = fixture_path(capture, NULL, GPULAP_KIND_CPU, name)->site;
    capture->device.api = api;
    gpulap_writer_mark(
        capture->writer,
        &(gpulap_mark){.site = site, .frame = capture->stream.frames + 1, .host_ns = (int64_t)capture->next_ticks});
}

static const char *record_run(const program *desc, int run)
{
    fixture *capture = fixture_open(desc->file);
    capture->device.name = desc->device ? desc->device : capture->device.name;
    capture->device.uuid[1] = desc->gpu;
    capture->device.driver = desc->driver ? desc->driver : "1.0";
    capture->device.is_software = desc->is_software;
    capture->stream.start_ns = desc->start_s ? (desc->start_s + 10 * (int64_t)run) * second_ns : 0;
    capture->next_ticks = (uint64_t)capture->stream.start_ns + 1;
    const gpulap_path_info *paths[MAX_KERNELS];
    int count = define_kernels(capture, desc->kernels, paths);
    if (desc->is_windowed) {
        mark_window(capture, GPULAP_MARK_WINDOW_OPENS);
    }
    for (int step = 0; step < (desc->steps ? desc->steps : 20); step++) {
        for (int i = 0; i < count; i++) {
            call(capture, desc, &desc->kernels[i], paths[i], step, 1 + desc->noise * (run % 3 - 1));
        }
        if (desc->has_frames) {
            fixture_frame(capture, (int64_t)capture->next_ticks);
        }
    }
    if (desc->is_windowed) {
        mark_window(capture, GPULAP_MARK_WINDOW_CLOSES);
    }
    if (desc->clocks) {
        gpulap_writer_note(capture->writer, &(gpulap_note){.id = "gpu_clocks", .message = desc->clocks});
    }
    assert_int_equal(gpulap_writer_flush(capture->writer, capture->stream.start_ns + second_ns), GPULAP_OK);
    return desc->is_killed ? fixture_abandon(capture) : fixture_end(capture);
}

const char *const *record_runs(const program *desc)
{
    int count = desc->runs ? desc->runs : 3;
    const char **files = test_keep(calloc((size_t)count + 1, sizeof *files));
    for (int run = 0; run < count; run++) {
        files[run] = record_run(desc, run);
    }
    return files;
}

test_result diff_files(const char *const *old_files, const char *const *new_files, const char *const *options)
{
    const char *const *sides = test_join(test_join(TEST_LIST("diff", "--old"), old_files), TEST_LIST("--new"));
    return fixture_gpulap(200, test_join(test_join(sides, new_files), options));
}

test_result diff_programs(const program *before, const program *after, const char *const *options)
{
    return diff_files(record_runs(before), record_runs(after), options);
}

json_t *parse_answer(const test_result *result)
{
    json_t *parsed = json_loads(result->out, 0, NULL);
    if (!parsed) {
        TEST_FAIL("not JSON:\n%s%s", result->out, result->err);
    }
    static json_t *kept;
    kept = kept ? kept : json_array();
    json_array_append_new(kept, parsed);
    test_assert_status(result, test_json_boolean(parsed, "failed"));
    return parsed;
}

json_t *answer_of(const program *before, const program *after, const char *const *options)
{
    test_result result = diff_programs(before, after, test_join(options, TEST_LIST("--json")));
    return parse_answer(&result);
}

json_t *changed_row(const json_t *answer, const char *path)
{
    const json_t *rows = test_json_find(answer, "devices.0.rows");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        if (strcmp(test_json_string(json_array_get(rows, i), "path"), path) == 0) {
            return json_array_get(rows, i);
        }
    }
    TEST_FAIL("no row %s in %s", path, (char *)test_keep(json_dumps(answer, 0)));
}

json_t *total_of(const json_t *answer)
{
    return test_json_find(answer, "devices.0.total");
}

const char *remark_of(const json_t *holder, const char *id)
{
    const json_t *remarks = json_object_get(holder, json_object_get(holder, "changes") ? "changes" : "warnings");
    assert_true(json_is_array(remarks));
    const char *messages = "";
    for (size_t i = 0; i < json_array_size(remarks); i++) {
        const json_t *remark = json_array_get(remarks, i);
        if (strcmp(test_json_string(remark, "id"), id) == 0) {
            messages = test_format("%s%s", messages, test_json_string(remark, "message"));
        }
    }
    return messages;
}
