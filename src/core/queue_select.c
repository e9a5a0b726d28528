#include "core/queue_select.h"

#include "core/choices.h"
#include "core/messages.h"

#include <string.h>

typedef struct walk {
    gpulap_queue *queue;
    gpulap_session *session;
    gpulap_item *item;
    size_t bit;       /* of the step at hand */
    size_t group_bit; /* of the group at hand */
    const gpulap_site *pass;
    size_t pass_bit;
    size_t group_end_bit;
    bool has_pass_work;
    uint64_t pass_depth;
} walk;

static bool is_hidden(const walk *at, size_t bit)
{
    return at->item->hidden[bit / 64] >> bit % 64 & 1;
}

/* Every step starts hidden. */
static void show(const walk *at, size_t bit, bool is_shown)
{
    if (is_shown == is_hidden(at, bit)) {
        at->item->hidden[bit / 64] ^= (uint64_t)1 << bit % 64;
        at->item->span_count += is_shown ? 1 : UINT64_MAX;
    }
}

static bool enter_scope(gpulap_queue *queue, gpulap_scope_type type, const gpulap_site *site)
{
    gpulap_open_sites *open = &queue->open_sites[type];
    /* The innermost take the places of the outermost, which in so deep a nest are never going to end. */
    open->sites[open->depth++ % GPULAP_MAX_DEPTH] = site;
    return gpulap_choices_enter(queue->device->session, site, &queue->open_marks);
}

static void leave_scope(gpulap_queue *queue, gpulap_scope_type type)
{
    gpulap_open_sites *open = &queue->open_sites[type];
    const gpulap_site *site = open->depth > 0 ? open->sites[--open->depth % GPULAP_MAX_DEPTH] : NULL;
    if (!site) {
        return;
    }
    open->sites[open->depth % GPULAP_MAX_DEPTH] = NULL;
    gpulap_choices_leave(queue->device->session, site, &queue->open_marks);
    if (site->is_frame_mark) {
        gpulap_messages_end_frame(queue->device->session);
    }
}

static bool is_in_frame_mark(const gpulap_queue *queue)
{
    bool is_in = false;
    for (int type = 0; type < GPULAP_SCOPE_TYPE_COUNT; type++) {
        const gpulap_open_sites *open = &queue->open_sites[type];
        for (uint32_t i = 0; i < open->depth && i < GPULAP_MAX_DEPTH; i++) {
            is_in |= open->sites[i] && open->sites[i]->is_frame_mark;
        }
    }
    return is_in;
}

/* A kernel in its namesake ends no second frame. */
static void end_marked_frames(const walk *at, const gpulap_step *work)
{
    if (work->site && work->site->is_frame_mark && !is_in_frame_mark(at->queue)) {
        for (uint32_t i = 0; i < work->command_count; i++) {
            gpulap_messages_end_frame(at->session);
        }
    }
}

/* A group or a user's pass is recorded whole if any of its work is chosen. */
static void walk_work(walk *at, const gpulap_step *step)
{
    bool is_in_group = at->bit <= at->group_end_bit && at->group_end_bit > 0;
    const gpulap_site *pass = is_in_group ? NULL : at->pass;
    bool has_names = step->site && (step->site->is_after || step->site->is_until);
    bool counts = has_names ||
                  (gpulap_rules_pick_dispatches(&at->session->control->rules) && gpulap_choices_are_open(at->session));
    bool is_chosen = !counts && gpulap_choices_are_open(at->session);
    for (uint32_t i = 0; counts && i < step->command_count; i++) {
        is_chosen |= gpulap_choices_work(at->session, step->site, pass, at->queue->open_marks);
    }
    gpulap_window_miss_work(at->session->window, !counts && !is_chosen);
    at->item->hides_work |= !is_chosen;
    at->session->has_chosen_in_frame |= is_chosen;
    if (is_in_group && is_chosen) {
        show(at, at->group_bit, true);
    } else if (pass && (is_chosen || !at->has_pass_work)) {
        at->has_pass_work = true;
        show(at, at->pass_bit, is_chosen);
    }
}

static void walk_begin(walk *at, const gpulap_step *step, gpulap_scope_type type)
{
    bool is_chosen = enter_scope(at->queue, type, step->site);
    show(at, at->bit, is_chosen);
    if (gpulap_site_is_pass(step->site)) {
        at->pass = step->site;
        at->pass_bit = at->bit;
        at->has_pass_work = false;
        at->pass_depth = at->queue->open_sites[GPULAP_SCOPE_STAMPED].depth;
    }
}

static void walk_step(walk *at, const gpulap_step *step)
{
    switch ((gpulap_step_type)step->type) {
    case GPULAP_STEP_BEGIN_LABEL:
        walk_begin(at, step, GPULAP_SCOPE_LABEL);
        break;
    case GPULAP_STEP_BEGIN_SPAN:
        walk_begin(at, step, GPULAP_SCOPE_STAMPED);
        break;
    case GPULAP_STEP_END_LABEL:
        leave_scope(at->queue, GPULAP_SCOPE_LABEL);
        break;
    case GPULAP_STEP_END_SPAN:
        at->pass = at->queue->open_sites[GPULAP_SCOPE_STAMPED].depth == at->pass_depth ? NULL : at->pass;
        leave_scope(at->queue, GPULAP_SCOPE_STAMPED);
        break;
    case GPULAP_STEP_GROUP:
        at->group_bit = at->bit;
        at->group_end_bit = at->bit + step->value;
        break;
    case GPULAP_STEP_WORK:
        walk_work(at, step);
        end_marked_frames(at, step);
        break;
    case GPULAP_STEP_TAG:
        show(at, at->bit, enter_scope(at->queue, GPULAP_SCOPE_LABEL, step->site));
        leave_scope(at->queue, GPULAP_SCOPE_LABEL);
        break;
    case GPULAP_STEP_MARK:
        show(at, at->bit, gpulap_choices_mark(at->session, step->site));
        at->item->span_count -= !is_hidden(at, at->bit);
        if (step->site->is_frame_mark) {
            gpulap_messages_end_frame(at->session);
        }
        break;
    case GPULAP_STEP_SUBMIT:
        show(at, at->bit, !at->item->hides_work);
        break;
    case GPULAP_STEP_PROBE:
    case GPULAP_STEP_EXTRAS:
        break;
    }
}

static void walk_batch(gpulap_queue *queue, gpulap_item *item, const gpulap_batch_part *parts, uint32_t part_count)
{
    walk at = {.queue = queue, .session = queue->device->session, .item = item};
    item->selection = GPULAP_SELECTS_SOME;
    item->span_count = 0;
    memset(item->hidden, 0xff, (item->step_count + 63) / 64 * sizeof *item->hidden);
    for (uint32_t i = 0; i < part_count; i++) {
        const gpulap_recording *recording = parts[i].recording;
        item->span_count += recording->lacks_steps ? recording->span_count : 0;
        for (uint32_t j = 0; !recording->lacks_steps && j < recording->step_count; j++, at.bit++) {
            walk_step(&at, &recording->arrays.steps[j]);
        }
    }
    if (item->span_count == 0 && item->hides_work) {
        item->selection = GPULAP_SELECTS_NONE;
    }
}

static bool has_work(const gpulap_batch_part *parts, uint32_t part_count)
{
    while (part_count > 0 && parts[part_count - 1].recording->packed_count == 0) {
        part_count--;
    }
    return part_count > 0;
}

void gpulap_select_batch(gpulap_queue *queue, gpulap_item *item, const gpulap_batch_part *parts, uint32_t part_count)
{
    gpulap_session *session = queue->device->session;
    const gpulap_rules *rules = &session->control->rules;
    gpulap_choices_begin(session, item->submit_ns);
    bool is_open = gpulap_choices_are_open(session);
    item->hides_work = !is_open || *rules->kernel;
    bool can_change = *rules->after || (is_open && (*rules->until || gpulap_rules_pick_dispatches(rules)));
    if (*session->frame_mark || (can_change && session->window->phase != GPULAP_PHASE_OVER)) {
        walk_batch(queue, item, parts, part_count);
    } else if (!is_open) {
        item->selection = GPULAP_SELECTS_NONE;
        item->span_count = 0;
        gpulap_window_miss_work(session->window, has_work(parts, part_count));
    }
    session->has_chosen_in_frame |= item->selection == GPULAP_SELECTS_ALL;
    item->holds_debugger = session->on_window && item->selection != GPULAP_SELECTS_NONE;
    if (item->holds_debugger) {
        atomic_fetch_add(&session->debugged_plans, 1);
    }
    gpulap_choices_end(session, item->selection != GPULAP_SELECTS_NONE);
    item->flags = gpulap_choices_flags(session);
}

bool gpulap_select_label(gpulap_queue *queue, const gpulap_site *site, int64_t now_ns)
{
    gpulap_session *session = queue->device->session;
    if (!gpulap_session_has_window(session) && !*session->frame_mark) {
        return true;
    }
    gpulap_choices_begin(session, now_ns);
    bool is_chosen = site && enter_scope(queue, GPULAP_SCOPE_QUEUE_LABEL, site);
    if (!site) {
        leave_scope(queue, GPULAP_SCOPE_QUEUE_LABEL);
    }
    gpulap_choices_end(session, is_chosen);
    return is_chosen;
}
