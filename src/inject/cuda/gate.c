#include "inject/cuda/gate.h"

#include "core/session.h"
#include "core/text.h"
#include "inject/cuda/nvtx.h"
#include "inject/cuda/tracing.h"
#include "os/os.h"
#include "os/thread.h"

/* Far more than passes between two updates, even on a loaded machine. */
static const int64_t delay_margin_ns = 500000000;
/* A copy's call returns soon after the copy is done, and is recorded only then. */
static const int64_t call_margin_ns = 20000000;

static struct {
    gpulap_session *session;
    const gpulap_cupti *cupti;
    gpulap_cuda_timeline *timeline;

    gpulap_mutex lock;
    bool is_stopped;
    atomic_bool is_shut;
    bool traces_calls;
    int64_t shut_ns;
    uint64_t windows_when_shut;
    bool shares_marks; /* another stream has counted some */
    bool has_noted_miss;

    /* Any one of these keeps the window shut */
    bool is_paused;
    bool is_delayed;
    int64_t frames_left;
    int64_t marks_left;
} gate = {.lock = GPULAP_MUTEX_INITIALIZER, .traces_calls = true};

static void note_loss(const char *message)
{
    if (!gate.has_noted_miss) {
        gate.has_noted_miss = true;
        gpulap_core_note(gate.session, "uncounted_loss", message);
    }
}

static void follow_conditions(void)
{
    bool is_held = gate.is_paused || gate.is_delayed || gate.frames_left > 0 || gate.marks_left > 0;
    if (is_held == gate.is_shut) {
        return;
    }
    gpulap_nvtx_log_unseen_work(GPULAP_UNTIMED_OUTSIDE_WINDOW);
    if (is_held) {
        gpulap_cupti_trace_work(gate.cupti, false);
        gate.shut_ns = gpulap_os_now_ns();
    } else {
        if ((!gate.traces_calls && gpulap_cupti_trace_calls(gate.cupti, GPULAP_CUPTI_ALL_CALLS) != 0) ||
            gpulap_cupti_trace_work(gate.cupti, true) != 0) {
            note_loss("CUPTI refused to trace again when the window came near, so CUDA work in it is missing.");
        }
        gate.traces_calls = true;
    }
    gate.is_shut = is_held;
}

/* The lock is held until the event is in the log, so that an update counts it exactly if this has not. */
static bool before_nvtx_event(const char *name)
{
    bool is_frame = gpulap_core_is_frame_mark(gate.session, name);
    bool is_mark = gpulap_text_matches_glob(name, gate.session->control->rules.after);
    if (!is_frame && !is_mark) {
        return false;
    }
    gpulap_mutex_lock(&gate.lock);
    gate.frames_left -= is_frame;
    gate.marks_left -= is_mark;
    if (gate.is_shut && !gate.is_stopped) {
        follow_conditions();
    }
    return true;
}

static void after_nvtx_event(void)
{
    gpulap_mutex_unlock(&gate.lock);
}

void gpulap_cuda_gate_start(gpulap_session *session, const gpulap_cupti *cupti, gpulap_cuda_timeline *timeline)
{
    static const gpulap_nvtx_watcher watcher = {before_nvtx_event, after_nvtx_event};
    gate.session = session;
    gate.cupti = cupti;
    gate.timeline = timeline;
    if (session->control->rules.skip_frames || *session->control->rules.after) {
        gpulap_nvtx_watch(&watcher);
    }
}

static int64_t left_of(uint64_t wanted, uint64_t counted, const gpulap_cuda_tally *tally)
{
    return wanted > counted + tally->pending && wanted <= INT64_MAX ? (int64_t)(wanted - counted - tally->pending) : 0;
}

/* A name that NVTX has not shown yet may turn out to be a kernel's, which only tracing can tell. */
static bool comes_from_nvtx(const gpulap_cuda_tally *tally)
{
    return tally->replayed + tally->pending > 0 && !tally->names_work;
}

static void read_conditions(const gpulap_cuda_progress *progress)
{
    gpulap_control *control = gate.session->control;
    const gpulap_rules *rules = &control->rules;
    const gpulap_window *window = gate.session->window;
    gpulap_control_lock(control);
    /* After a resume the window opens at once, and the work of the next few milliseconds is not missed. */
    bool has_missed = gate.is_shut && !gate.is_paused && window->opened_count != gate.windows_when_shut;
    gate.windows_when_shut = window->opened_count;
    gate.shares_marks |= window->marks > progress->marks.replayed;

    bool is_current = window->seen_toggles == control->toggles;
    bool is_waiting = is_current && window->phase == GPULAP_PHASE_WAITING;
    bool counts_frames = comes_from_nvtx(&progress->frames) && control->frame_owner == gate.session->stream.id;
    bool counts_marks = comes_from_nvtx(&progress->marks) && !gate.shares_marks;
    gate.is_paused = is_current && window->phase == GPULAP_PHASE_PAUSED;
    gate.is_delayed = is_waiting && (counts_frames || window->frames >= rules->skip_frames) &&
                      gpulap_os_now_ns() - window->since_ns + delay_margin_ns < rules->delay_ns;
    gate.frames_left = is_waiting && counts_frames ? left_of(rules->skip_frames, window->frames, &progress->frames) : 0;
    gate.marks_left = is_waiting && counts_marks && (counts_frames || window->frames >= rules->skip_frames)
                          ? left_of(rules->after_count ? rules->after_count : 1, window->marks, &progress->marks)
                          : 0;
    gpulap_control_unlock(control);
    if (has_missed) {
        note_loss("The window opened sooner than this process could foresee, so its first CUDA work may be missing.");
    }
}

void gpulap_cuda_gate_update(int64_t delivered_ns)
{
    if (gpulap_core_outlook(gate.session, delivered_ns) == GPULAP_OUTLOOK_ALWAYS) {
        return;
    }
    gpulap_mutex_lock(&gate.lock);
    gpulap_cuda_progress progress = gpulap_cuda_timeline_progress(gate.timeline);
    /* The first work gives the capture its device, and the names to show if the window never opens. */
    if (progress.launch_count > 0) {
        read_conditions(&progress);
        follow_conditions();
    }
    if (gate.is_shut && gate.traces_calls && delivered_ns > gate.shut_ns + call_margin_ns) {
        /* A graph that has been traced goes on giving records, which its launch places outside the window. */
        gpulap_cupti_trace_calls(gate.cupti, GPULAP_CUPTI_GRAPH_CALLS);
        gate.traces_calls = false;
    }
    gpulap_mutex_unlock(&gate.lock);
}

bool gpulap_cuda_gate_is_shut(void)
{
    return gate.is_shut;
}

void gpulap_cuda_gate_stop(void)
{
    gpulap_mutex_lock(&gate.lock);
    gate.is_stopped = true;
    gpulap_mutex_unlock(&gate.lock);
}
