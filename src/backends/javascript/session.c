/* A session's options and life. */
#include "core/session.h"
#include "backends/javascript/bridge.h"
#include "core/choices.h"
#include "core/options.h"
#include "core/parents.h"

#include <stdlib.h>

enum {
    /* Results come in only when the program yields, which a loop of submits may put off. */
    BACKLOG_BYTES = 128 << 20
};

gpulap_js_state gpulap_js;
static gpulap_rules rules;
static const char no_memory[] = "there is not enough memory";

void *gpulap_js_allocate(size_t size_bytes)
{
    return malloc(size_bytes);
}

void gpulap_js_release(void *memory)
{
    free(memory);
}

const char *gpulap_js_rule_name(uint32_t index)
{
    return index < GPULAP_OPTION_COUNT ? gpulap_options[index].name : NULL;
}

const char *gpulap_js_set_rule(uint32_t index, const char *text)
{
    return gpulap_options[index].parse(&rules, text) ? NULL : gpulap_options[index].expected;
}

static bool write_capture(void *user, const void *bytes, size_t size_bytes)
{
    (void)user;
    gpulap_js_host_write(bytes, size_bytes);
    return true;
}

static void report(void *user, gpulap_status status, const char *message)
{
    (void)user, (void)status;
    gpulap_js_host_error(message);
}

const char *gpulap_js_start(const char *program, const char *frame_mark, double frame_limit, bool is_live,
                            double stream_id, double now_ms)
{
    static char problem[GPULAP_RULE_PROBLEM_BYTES];
    if (!gpulap_rules_check(&rules, problem)) {
        return problem;
    }
    if (is_live && !(gpulap_js.feed.collector = gpulap_frame_collector_create(&(gpulap_frame_collector_desc){0}))) {
        return no_memory;
    }
    gpulap_core_desc desc =
        GPULAP_CORE_DESC(.write = write_capture, .stream_id = (uint64_t)stream_id, .program = program,
                         .producer = "library", .now_ns = gpulap_whole_microseconds(gpulap_js_ns(now_ms)),
                         .backlog_bytes = BACKLOG_BYTES, .frame_limit = (uint64_t)frame_limit, .frame_mark = frame_mark,
                         .on_error = report, .on_span = is_live ? gpulap_js_collect : NULL);
    gpulap_status status = gpulap_session_create(&desc, &(gpulap_window_setup){.rules = &rules}, &gpulap_js.session);
    return status == GPULAP_OK ? NULL : no_memory;
}

static bool create_pair(void *user, uint32_t slot_count, uint64_t *page)
{
    (void)user, (void)slot_count;
    *page = gpulap_js.pair_count++;
    return true;
}

const char *gpulap_js_add_device(const char *name, const char *driver, bool is_software, uint32_t subgroup_size,
                                 uint32_t max_invocations, bool has_timestamps, uint32_t max_slots)
{
    gpulap_device_desc desc =
        GPULAP_DEVICE_DESC(.name = name, .driver = driver, .api = GPULAP_WGPU_API_NAME, .is_software = is_software,
                           .subgroup_size = subgroup_size, .max_workgroup_invocations = max_invocations,
                           .create_page = create_pair, .page_slots = GPULAP_JS_PAIR_SLOTS, .max_slots = max_slots);
    gpulap_js.has_timestamps = has_timestamps;
    gpulap_js.ticks = malloc(max_slots * sizeof *gpulap_js.ticks);
    if (!gpulap_js.ticks || gpulap_device_create(gpulap_js.session, &desc, &gpulap_js.device) != GPULAP_OK ||
        gpulap_js_open_queue() != GPULAP_OK) {
        return no_memory;
    }
    if (!has_timestamps) {
        gpulap_core_note(gpulap_js.session, "no_timestamp_query",
                         "This WebGPU adapter does not offer timestamp-query, so passes are counted but not timed.");
    }
    return NULL;
}

/* A session whose last window has closed has nothing more to wait for. */
bool gpulap_js_is_recording(void)
{
    return gpulap_core_outlook(gpulap_js.session, 0) != GPULAP_OUTLOOK_NEVER;
}

double gpulap_js_current_frame(void)
{
    return (double)gpulap_core_current_frame(gpulap_js.session);
}

void gpulap_js_frame(double now_ms)
{
    gpulap_parents_end_unclosed(gpulap_js.session, gpulap_core_current_frame(gpulap_js.session));
    gpulap_core_present(gpulap_js.session, gpulap_js_ns(now_ms));
}

void gpulap_js_mark(const gpulap_site *site, double now_ms)
{
    gpulap_core_mark(gpulap_js.session, site, 0, gpulap_js_ns(now_ms));
}

void gpulap_js_note(const char *id, const char *message)
{
    gpulap_core_note(gpulap_js.session, id, message);
}

void gpulap_js_pause(bool is_paused, double now_ms)
{
    gpulap_core_pause(gpulap_js.session, is_paused, gpulap_js_ns(now_ms));
}

static bool is_running_out(void)
{
    return rules.duration_ns > 0 && gpulap_js.session->window->phase == GPULAP_PHASE_OPEN;
}

bool gpulap_js_expire_window(double now_ms)
{
    if (is_running_out()) {
        gpulap_choices_begin(gpulap_js.session, gpulap_js_ns(now_ms));
        gpulap_choices_end(gpulap_js.session, false);
    }
    return is_running_out();
}

bool gpulap_js_pump(double now_ms)
{
    bool is_busy = gpulap_core_pump(gpulap_js.session, gpulap_js_ns(now_ms));
    gpulap_js_publish();
    return is_busy;
}

void gpulap_js_save(double now_ms)
{
    gpulap_js_note_resolution();
    gpulap_core_save(gpulap_js.session);
    gpulap_js_pump(now_ms);
    gpulap_core_flush(gpulap_js.session, gpulap_js_ns(now_ms));
}

void gpulap_js_stop(void)
{
    gpulap_core_stop(gpulap_js.session);
}

void gpulap_js_end(double now_ms)
{
    gpulap_js_note_resolution();
    gpulap_core_end(gpulap_js.session, gpulap_js_ns(now_ms));
    gpulap_js_publish();
}
