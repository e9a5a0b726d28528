#include "script.h"

#include "os/os.h"

#include <stdlib.h>

enum {
    MAX_OPEN_SCOPES = 8
};

typedef struct player {
    const test_rig *rig;
    bool has_real_clock;
    bool plans;
    simulated_commands *commands;
    gpulap_scope scopes[MAX_OPEN_SCOPES];
    uint32_t depth;
    bool is_in_pass;
    gpulap_scope host_scope;
    gpulap_parent parent;
} player;

static void submit(player *playing)
{
    if (playing->commands) {
        simulated_submit_batch(playing->rig->device,
                               SIMULATED_BATCH(.parts = {playing->commands}, .plans = playing->plans));
        simulated_commands_free(playing->commands);
        playing->commands = NULL;
        simulated_advance(playing->rig->device, MS);
    }
}

static void record(player *playing, const char *word)
{
    simulated_device *device = playing->rig->device;
    playing->commands = playing->commands ? playing->commands : simulated_commands_create(device);
    simulated_commands *commands = playing->commands;
    const gpulap_scope_desc *desc =
        SCOPE(.name = word + 1, .parent = playing->depth ? gpulap_no_parent() : playing->parent);
    if (*word == '[') {
        simulated_begin_label(commands, word + 1);
    } else if (*word == ']') {
        simulated_end_label(commands);
    } else if (*word == '(' || *word == '{') {
        playing->is_in_pass = *word == '{';
        playing->scopes[playing->depth++] =
            (playing->is_in_pass ? simulated_begin_user_pass : simulated_begin)(commands, desc);
    } else if (*word == ')' || *word == '}') {
        playing->is_in_pass = false;
        simulated_end(commands, playing->scopes[--playing->depth]);
    } else if (*word == '#') {
        simulated_tag(commands, word + 1);
    } else if (*word == '@') {
        gpulap_recording_mark(simulated_recording(commands), simulated_site(device, GPULAP_KIND_CPU, word + 1));
    } else if (playing->is_in_pass) {
        simulated_pass_work(commands, simulated_site(device, GPULAP_KIND_DISPATCH, word), 10 * US);
    } else {
        simulated_dispatch(commands, word, 10 * US);
    }
}

static void launch(simulated_device *device, const char *name)
{
    int64_t now_ns = simulated_now(device);
    uint64_t ticks[] = {simulated_counter(device) + US, simulated_counter(device) + 11 * US};
    simulated_advance(device, MS);
    gpulap_batch_result result = {.ticks = ticks, .seen_ns = simulated_now(device)};
    gpulap_queue_work(simulated_queue(device, 0), simulated_site(device, GPULAP_KIND_DISPATCH, name),
                      &(gpulap_workload){0}, gpulap_no_parent(),
                      &GPULAP_COMMAND_DESC(.submit_ns = now_ns, .result = &result));
}

static void act(player *playing, const char *word)
{
    gpulap_session *session = playing->rig->session;
    simulated_device *device = playing->rig->device;
    int64_t now_ns = simulated_now(device);
    const char *name = word + 1;
    switch (*word) {
    case '|':
        gpulap_core_present(session, now_ns);
        break;
    case '!':
        gpulap_core_mark(session, simulated_site(device, GPULAP_KIND_CPU, name), 0, now_ns);
        break;
    case '<':
        gpulap_queue_begin_label(simulated_queue(device, 0), simulated_site(device, GPULAP_KIND_SCOPE, name), now_ns);
        break;
    case '>':
        gpulap_queue_end_label(simulated_queue(device, 0), now_ns);
        break;
    case '~':
        gpulap_os_sleep_ns(playing->has_real_clock ? 100 * MS : 0);
        simulated_advance(device, 100 * MS);
        break;
    case '-':
    case '+':
        gpulap_core_pause(session, *word == '-', now_ns);
        break;
    case '$':
        gpulap_cpu_end(session, playing->host_scope);
        playing->host_scope = *name ? gpulap_cpu_begin(session, name) : gpulap_no_scope();
        break;
    case '^':
        gpulap_core_end_parent(session, playing->parent);
        playing->parent =
            *name ? gpulap_core_begin_parent(session, simulated_site(device, GPULAP_KIND_SCOPE, name), NULL, now_ns)
                  : gpulap_no_parent();
        break;
    case '=':
        launch(device, name);
        break;
    default:
        break;
    }
}

void script_play(const test_rig *rig, const char *script, bool has_real_clock, bool plans)
{
    player playing = {.rig = rig, .has_real_clock = has_real_clock, .plans = plans};
    char *rest = test_keep(strdup(script));
    for (const char *word; (word = strtok_r(rest, " \n", &rest));) {
        if (*word == '%') {
            simulated_commands_free(playing.commands);
            playing.commands = NULL;
        } else if (strchr(";|!<>~-+$^=", *word)) {
            submit(&playing);
            act(&playing, word);
        } else {
            record(&playing, word);
        }
    }
    submit(&playing);
}

test_rig *script_run(gpulap_core_desc core, const char *script, bool plans)
{
    test_rig *rig = rig_open_with(NULL, core);
    script_play(rig, script, false, plans);
    rig_drain(rig);
    rig_close(rig);
    assert_int_equal(rig_total(rig, "spans.requested"), rig->span_count);
    return rig;
}

const char *script_spans(const test_rig *rig)
{
    const char *text = "";
    for (size_t i = 0; i < rig->span_count; i++) {
        gpulap_timing timing = rig->spans[i].is.timing;
        text = test_format("%s%s%s%s%s", text, i ? " " : "", rig->spans[i].path, timing ? ":" : "",
                           timing ? gpulap_timing_name(timing) : "");
    }
    return text;
}

void assert_selects(const gpulap_window_desc *window, const char *script, const char *spans)
{
    for (int plans = 0; plans < 2; plans++) {
        const char *found = script_spans(script_run(GPULAP_CORE_DESC(.window = window), script, plans));
        if (strcmp(found, spans) != 0) {
            TEST_FAIL("\"%s\"%s gave \"%s\", not \"%s\"", script, plans ? ", with plans," : "", found, spans);
        }
    }
}
