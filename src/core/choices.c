#include "core/choices.h"

#include "core/messages.h"
#include "core/unopened.h"

#include <stdio.h>

enum {
    /* A command buffer is seldom recorded longer before its submit. */
    NEAR_FRAMES = 4,
    NEAR_NS = 500 * 1000 * 1000
};

static void post_edge(gpulap_session *session, bool opens, int64_t time_ns)
{
    gpulap_messages_post_own_mark(session, opens ? GPULAP_MARK_WINDOW_OPENS : GPULAP_MARK_WINDOW_CLOSES, time_ns);
    session->shows_open = opens;
}

/* Another stream may have moved the window. Each marks the edges in its own, in order with its work. */
static void follow_window(gpulap_session *session)
{
    const gpulap_window *window = session->window;
    bool is_open = window->phase == GPULAP_PHASE_OPEN;
    bool is_another = session->shown_windows != window->opened_count;
    if (session->shows_open && (is_another || !is_open)) {
        post_edge(session, false, window->closed_ns);
    }
    if (is_open && !session->shows_open) {
        post_edge(session, true, window->opened_ns);
    }
    session->shown_windows = window->opened_count;
}

/* A session without a window gets one when it is first paused, from within or from outside. */
static void adopt_window(gpulap_session *session)
{
    gpulap_window_advance(session->control, session->window, session->stream.start_ns);
    session->has_window = true;
    follow_window(session);
}

bool gpulap_choices_pass_over(const gpulap_session *session, const gpulap_site *site, int64_t (*now_ns)(void))
{
    return gpulap_session_has_window(session) && !site->is_after && !site->is_until && !session->shows_open &&
           !session->has_told_open && gpulap_window_stays_shut(session->control, session->window, now_ns);
}

void gpulap_choices_begin(gpulap_session *session, int64_t now_ns)
{
    gpulap_control_lock(session->control);
    session->choice_ns = now_ns ? now_ns : session->choice_ns;
    if (!gpulap_session_has_window(session) && session->control->toggles > 0) {
        adopt_window(session);
    }
    if (gpulap_session_has_window(session)) {
        gpulap_window_advance(session->control, session->window, session->choice_ns);
        follow_window(session);
    }
}

void gpulap_choices_announce(gpulap_session *session)
{
    const char *glob = session->control->rules.kernel;
    if (*glob) {
        char text[GPULAP_RULE_NAME_BYTES + 64];
        snprintf(text, sizeof text, "Only the dispatches that match \"%s\" were recorded.", glob);
        gpulap_core_note(session, "kernel_filter", text);
    }
}

void gpulap_choices_notice_pause(gpulap_session *session)
{
    if (!gpulap_session_has_window(session) && session->control->toggles > 0) {
        gpulap_control_lock(session->control);
        adopt_window(session);
        gpulap_control_unlock(session->control);
    }
}

static void switch_debugger(gpulap_session *session, bool is_on)
{
    if (session->on_window && atomic_load(&session->has_told_open) != is_on &&
        atomic_exchange(&session->has_told_open, is_on) != is_on) {
        atomic_store(&session->is_under_debugger, session->on_window(session->window_user, is_on) && is_on);
    }
}

void gpulap_choices_end(gpulap_session *session, bool has_chosen)
{
    if (!gpulap_session_has_window(session)) {
        gpulap_control_unlock(session->control);
        return;
    }
    follow_window(session);
    gpulap_window *window = session->window;
    window->selected_count += has_chosen;
    /* With `kernel`, the debugger gets the submits that hold a match, and nothing around them. */
    bool wants_debugger = has_chosen || (window->phase == GPULAP_PHASE_OPEN && !*session->control->rules.kernel);
    bool is_another =
        !has_chosen && atomic_load(&session->debugged_plans) == 0 && session->debugged_window != window->opened_count;
    session->debugged_window =
        is_another || !atomic_load(&session->has_told_open) ? window->opened_count : session->debugged_window;
    gpulap_control_unlock(session->control);
    if (!has_chosen && atomic_load(&session->debugged_plans) > 0) {
        return;
    }
    if (is_another) {
        switch_debugger(session, false);
    }
    switch_debugger(session, wants_debugger && gpulap_core_is_recording(session));
}

void gpulap_core_submitted(gpulap_session *session)
{
    if (atomic_load_explicit(&session->has_told_open, memory_order_relaxed)) {
        gpulap_choices_begin(session, 0);
        gpulap_choices_end(session, false);
    }
}

uint32_t gpulap_choices_flags(const gpulap_session *session)
{
    return atomic_load_explicit(&session->is_under_debugger, memory_order_relaxed) ? GPULAP_FLAG_UNDER_DEBUGGER : 0;
}

bool gpulap_choices_are_open(const gpulap_session *session)
{
    return !gpulap_session_has_window(session) || session->window->phase == GPULAP_PHASE_OPEN;
}

static void meet_until(gpulap_session *session)
{
    session->control->has_met_until = true;
    gpulap_window_until(session->control, session->window, session->choice_ns);
    follow_window(session);
}

static void meet_after(gpulap_session *session)
{
    session->control->has_met_after = true;
    gpulap_window_after(session->control, session->window, session->choice_ns);
    follow_window(session);
}

bool gpulap_choices_enter(gpulap_session *session, const gpulap_site *site, uint32_t *open_marks)
{
    if (site->is_until && !(site->is_after && *open_marks > 0)) {
        meet_until(session);
    }
    *open_marks += site->is_after;
    bool is_chosen = gpulap_choices_are_open(session) && !*session->control->rules.kernel;
    session->has_chosen_in_frame |= is_chosen;
    return is_chosen;
}

void gpulap_choices_leave(gpulap_session *session, const gpulap_site *site, uint32_t *open_marks)
{
    if (site->is_after && (*open_marks == 0 || --*open_marks == 0)) {
        meet_after(session);
    }
}

bool gpulap_choices_work(gpulap_session *session, const gpulap_site *site, const gpulap_site *pass, uint32_t open_marks)
{
    if (!gpulap_session_has_window(session)) {
        return true;
    }
    if (site && site->is_until && !(site->is_after && open_marks > 0)) {
        meet_until(session);
    }
    bool is_dispatch =
        site ? site->info.kind == GPULAP_KIND_DISPATCH : pass && pass->info.kind == GPULAP_KIND_COMPUTE_PASS;
    bool matches = (site && site->is_kernel) || (pass && pass->is_kernel);
    bool is_chosen = gpulap_window_work(session->control, session->window, is_dispatch, matches, session->choice_ns);
    session->has_chosen_in_frame |= is_chosen;
    if (site && site->is_after && open_marks == 0) {
        meet_after(session);
    }
    return is_chosen;
}

bool gpulap_choices_frame(gpulap_session *session)
{
    bool is_chosen =
        session->has_chosen_in_frame || (gpulap_choices_are_open(session) && !*session->control->rules.kernel);
    is_chosen = is_chosen && (*session->control->rules.kernel || !session->window->has_missed_work);
    session->has_chosen_in_frame = false;
    if (gpulap_session_has_window(session)) {
        gpulap_control_frame(session->control, session->stream.id, session->choice_ns);
    }
    return is_chosen;
}

bool gpulap_choices_mark(gpulap_session *session, const gpulap_site *site)
{
    bool was_open = gpulap_choices_are_open(session);
    if (site->is_after || site->is_until) {
        gpulap_control_mark(session->control, site->info.name, session->choice_ns);
    }
    return was_open || gpulap_choices_are_open(session);
}

void gpulap_choices_conclude(gpulap_session *session, int64_t now_ns)
{
    if (session->guest_of) {
        gpulap_control_leave(session->guest_of, session->stream.id);
    }
    gpulap_control *control = session->control;
    gpulap_control_lock(control);
    gpulap_control_leave(control, session->stream.id);
    /* Time may have closed the window, but no work has come for it to open for. */
    if (gpulap_session_has_window(session) && session->window->phase == GPULAP_PHASE_OPEN) {
        gpulap_window_advance(control, session->window, now_ns);
        follow_window(session);
    }
    if (session->shows_open) {
        post_edge(session, false, now_ns);
    }
    gpulap_unopened_explain(session, now_ns);
    gpulap_control_unlock(control);
    switch_debugger(session, false);
}

/* For back ends */

gpulap_outlook gpulap_core_outlook(const gpulap_session *session, int64_t now_ns)
{
    const gpulap_window *window = session->window;
    const gpulap_rules *rules = &session->control->rules;
    gpulap_phase phase = window->phase;
    if (!gpulap_core_is_recording(session) || (phase == GPULAP_PHASE_OVER && !atomic_load(&session->has_told_open))) {
        return GPULAP_OUTLOOK_NEVER;
    }
    if (!gpulap_session_has_window(session)) {
        return rules->budget > 0 ? GPULAP_OUTLOOK_MAYBE : GPULAP_OUTLOOK_ALWAYS;
    }
    /* Without a delay, a caller need not read the clock. */
    bool is_delayed = rules->delay_ns && now_ns - window->since_ns + NEAR_NS < rules->delay_ns;
    bool is_far = phase == GPULAP_PHASE_WAITING && (window->frames + NEAR_FRAMES < rules->skip_frames || is_delayed);
    return is_far ? GPULAP_OUTLOOK_NOT_YET : GPULAP_OUTLOOK_MAYBE;
}

gpulap_choice gpulap_core_choose_work(gpulap_session *session, const gpulap_site *site, int64_t now_ns, uint32_t *flags)
{
    bool is_chosen = gpulap_core_is_recording(session);
    if (is_chosen && gpulap_session_has_window(session)) {
        gpulap_choices_begin(session, now_ns);
        is_chosen = gpulap_choices_work(session, site, NULL, 0);
        gpulap_choices_end(session, is_chosen);
    }
    *flags |= gpulap_choices_flags(session);
    return is_chosen ? gpulap_budget_draw_command(&session->command_budget, now_ns) : GPULAP_CHOICE_SKIP;
}

bool gpulap_core_enter_scope(gpulap_session *session, const gpulap_site *site, int64_t now_ns)
{
    if (!gpulap_session_has_window(session)) {
        return true;
    }
    gpulap_choices_begin(session, now_ns);
    bool is_chosen = gpulap_choices_enter(session, site, &(uint32_t){0});
    gpulap_choices_end(session, is_chosen);
    return is_chosen;
}

void gpulap_core_leave_scope(gpulap_session *session, const gpulap_site *site, int64_t now_ns)
{
    /* A forked child ends the scopes that it inherited, in a copy that has stopped but shares the window. */
    if (site->is_after && gpulap_core_is_recording(session)) {
        gpulap_choices_begin(session, now_ns);
        gpulap_choices_leave(session, site, &(uint32_t){0});
        gpulap_choices_end(session, false);
    }
}

void gpulap_core_pause(gpulap_session *session, bool is_paused, int64_t now_ns)
{
    gpulap_control_lock(session->control);
    gpulap_control_pause(session->control, is_paused, now_ns);
    gpulap_control_unlock(session->control);
    gpulap_choices_begin(session, now_ns);
    gpulap_choices_end(session, false);
}
