#include "core/window.h"

#include "core/text.h"

enum {
    /* About a second. A holder that takes so long has been killed, and must not take the other processes with it. */
    MAX_SPINS = 1 << 30
};

void gpulap_control_init(gpulap_control *control, const gpulap_rules *rules, int64_t now_ns)
{
    *control = (gpulap_control){.version = GPULAP_CONTROL_VERSION, .rules = *rules, .is_paused = rules->paused};
    for (int view = 0; view < GPULAP_WINDOW_VIEW_COUNT; view++) {
        control->windows[view].phase = rules->paused ? GPULAP_PHASE_PAUSED : GPULAP_PHASE_WAITING;
        control->windows[view].since_ns = now_ns;
    }
}

void gpulap_control_lock(gpulap_control *control)
{
    for (uint32_t spins = 0; spins < MAX_SPINS; spins++) {
        if (!atomic_load_explicit(&control->lock, memory_order_relaxed) &&
            !atomic_exchange_explicit(&control->lock, 1, memory_order_acquire)) {
            return;
        }
    }
}

void gpulap_control_unlock(gpulap_control *control)
{
    atomic_store_explicit(&control->lock, 0, memory_order_release);
}

static void enter(gpulap_window *window, gpulap_phase phase, int64_t now_ns)
{
    if (window->phase == GPULAP_PHASE_OPEN) {
        window->closed_ns = now_ns;
        window->closed_in_round++;
    }
    if (phase == GPULAP_PHASE_OPEN) {
        window->opened_ns = now_ns;
        window->opened_count++;
    }
    window->phase = phase;
    window->since_ns = now_ns;
    window->frames = 0;
    window->marks = 0;
    window->dispatches = 0;
    window->matches = 0;
}

static bool awaits_only_marks(const gpulap_rules *rules, const gpulap_window *window, int64_t now_ns)
{
    return window->phase == GPULAP_PHASE_WAITING && window->frames >= rules->skip_frames &&
           (!rules->delay_ns || now_ns - window->since_ns >= rules->delay_ns);
}

static void open_if_due(const gpulap_rules *rules, gpulap_window *window, int64_t now_ns)
{
    bool has_marks = !*rules->after || (window->marks > 0 && window->marks >= rules->after_count);
    if (has_marks && awaits_only_marks(rules, window, now_ns)) {
        enter(window, GPULAP_PHASE_OPEN, now_ns);
    }
}

static void close_window(const gpulap_rules *rules, gpulap_window *window, int64_t now_ns)
{
    gpulap_phase last_phase = rules->paused ? GPULAP_PHASE_PAUSED : GPULAP_PHASE_OVER;
    enter(window, window->closed_in_round + 1 < rules->repeat ? GPULAP_PHASE_WAITING : last_phase, now_ns);
    open_if_due(rules, window, now_ns);
}

void gpulap_control_pause(gpulap_control *control, bool is_paused, int64_t now_ns)
{
    control->is_paused = is_paused;
    control->toggled_ns = now_ns;
    control->toggles++;
}

void gpulap_window_advance(const gpulap_control *control, gpulap_window *window, int64_t now_ns)
{
    const gpulap_rules *rules = &control->rules;
    if (window->phase == GPULAP_PHASE_OPEN && rules->duration_ns && now_ns - window->since_ns >= rules->duration_ns) {
        int64_t closed_ns = window->since_ns + rules->duration_ns;
        close_window(rules, window, closed_ns);
        if (window->phase == GPULAP_PHASE_OPEN && now_ns - closed_ns >= rules->duration_ns) {
            /* Those in between had no work. */
            window->since_ns = now_ns;
        }
    }
    /* A back end may tell of its work late, and a pause must not reach what came before it. */
    if (window->seen_toggles != control->toggles && now_ns >= control->toggled_ns &&
        window->phase != GPULAP_PHASE_OVER) {
        window->seen_toggles = control->toggles;
        if (control->is_paused != (window->phase == GPULAP_PHASE_PAUSED)) {
            enter(window, control->is_paused ? GPULAP_PHASE_PAUSED : GPULAP_PHASE_WAITING, control->toggled_ns);
            window->closed_in_round = 0;
        }
    }
    open_if_due(rules, window, now_ns);
}

bool gpulap_window_stays_shut(const gpulap_control *control, const gpulap_window *window, int64_t (*now_ns)(void))
{
    const gpulap_rules *rules = &control->rules;
    gpulap_phase phase = window->phase;
    if (phase == GPULAP_PHASE_OPEN || !window->has_missed_work || window->seen_toggles != control->toggles) {
        return false;
    }
    /* The last mark or frame opens it by itself. */
    return phase != GPULAP_PHASE_WAITING || *rules->after || window->frames < rules->skip_frames ||
           (rules->delay_ns && now_ns() - window->since_ns < rules->delay_ns);
}

void gpulap_window_until(const gpulap_control *control, gpulap_window *window, int64_t now_ns)
{
    if (window->phase == GPULAP_PHASE_OPEN) {
        close_window(&control->rules, window, now_ns);
    }
}

void gpulap_window_after(const gpulap_control *control, gpulap_window *window, int64_t now_ns)
{
    if (awaits_only_marks(&control->rules, window, now_ns)) {
        window->marks++;
        open_if_due(&control->rules, window, now_ns);
    }
}

bool gpulap_window_work(const gpulap_control *control, gpulap_window *window, bool is_dispatch, bool matches_kernel,
                        int64_t now_ns)
{
    const gpulap_rules *rules = &control->rules;
    gpulap_window_miss_work(window, window->phase != GPULAP_PHASE_OPEN);
    if (window->phase != GPULAP_PHASE_OPEN || (*rules->kernel && !matches_kernel) ||
        (rules->kernel_number && ++window->matches < rules->kernel_number)) {
        return false;
    }
    window->dispatches += is_dispatch || *rules->kernel;
    if (rules->kernel_number || (rules->limit && window->dispatches == rules->limit)) {
        close_window(rules, window, now_ns);
    }
    return true;
}

static void pass_mark(const gpulap_control *control, gpulap_window *window, const char *name, int64_t now_ns)
{
    if (gpulap_text_matches_glob(name, control->rules.until)) {
        gpulap_window_until(control, window, now_ns);
    }
    if (gpulap_text_matches_glob(name, control->rules.after)) {
        gpulap_window_after(control, window, now_ns);
    }
}

void gpulap_control_mark(gpulap_control *control, const char *name, int64_t now_ns)
{
    for (int view = 0; view < GPULAP_WINDOW_VIEW_COUNT; view++) {
        gpulap_window_advance(control, &control->windows[view], now_ns);
        pass_mark(control, &control->windows[view], name, now_ns);
    }
}

void gpulap_control_leave(gpulap_control *control, uint64_t stream_id)
{
    atomic_compare_exchange_strong(&control->frame_owner, &stream_id, 0);
}

/* A view that nothing uses sees no dispatches or labels, so its window stays open when the other's has closed. */
bool gpulap_control_is_over(const gpulap_control *control)
{
    bool has_closed = false;
    for (int view = 0; view < GPULAP_WINDOW_VIEW_COUNT; view++) {
        const gpulap_window *window = &control->windows[view];
        if (window->phase != GPULAP_PHASE_OVER && window->selected_count > 0) {
            return false;
        }
        has_closed |= window->phase == GPULAP_PHASE_OVER;
    }
    return has_closed;
}

void gpulap_control_frame(gpulap_control *control, uint64_t stream_id, int64_t now_ns)
{
    /* A program that presents and also calls gpulap_frame has each frame once. */
    uint64_t owner = control->frame_owner;
    if (owner && owner != stream_id) {
        return;
    }
    atomic_store_explicit(&control->frame_owner, stream_id, memory_order_relaxed);
    control->has_frames = true;
    const gpulap_rules *rules = &control->rules;
    for (int view = 0; view < GPULAP_WINDOW_VIEW_COUNT; view++) {
        gpulap_window *window = &control->windows[view];
        gpulap_window_advance(control, window, now_ns);
        bool was_counting_marks = awaits_only_marks(rules, window, now_ns);
        window->frames += !(window->phase == GPULAP_PHASE_OPEN && window->has_missed_work);
        window->has_missed_work = false;
        if (window->phase == GPULAP_PHASE_OPEN &&
            ((rules->frames && window->frames == rules->frames) ||
             (!control->has_met_until && gpulap_text_is_same_name("frame", rules->until)))) {
            close_window(rules, window, now_ns);
        } else if (was_counting_marks && !control->has_met_after && gpulap_text_is_same_name("frame", rules->after)) {
            gpulap_window_after(control, window, now_ns);
        }
        open_if_due(rules, window, now_ns);
    }
}
