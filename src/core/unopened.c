#include "core/unopened.h"

#include "core/choices.h"
#include "core/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_NAMES = 40,
    MAX_LISTED_NAME_BYTES = 80,
    MAX_CAUSE_BYTES = 2 * GPULAP_RULE_NAME_BYTES
};

/* The first names that the session saw, each once. */
typedef struct name_list {
    const gpulap_site_info *sites[MAX_NAMES + 1];
    uint32_t count;
} name_list;

static void add_name(name_list *list, const gpulap_site_info *site)
{
    uint32_t place = list->count;
    for (uint32_t i = list->count; i-- > 0;) {
        if (strcmp(list->sites[i]->name, site->name) == 0) {
            return;
        }
        place = list->sites[i]->index > site->index ? i : place;
    }
    if (place <= MAX_NAMES) {
        list->count += list->count <= MAX_NAMES;
        for (uint32_t i = list->count - 1; i > place; i--) {
            list->sites[i] = list->sites[i - 1];
        }
        list->sites[place] = site;
    }
}

static void list_names(gpulap_sites *sites, name_list *list)
{
    for (size_t i = 0; i < GPULAP_SITE_BUCKETS; i++) {
        for (const gpulap_site *site = atomic_load(&sites->buckets[i]); site; site = site->next) {
            const gpulap_site_info *info = &site->info;
            if (!site->is_stand_in && info->kind != GPULAP_KIND_SUBMIT && info->kind != GPULAP_KIND_GROUP &&
                strcmp(info->api, GPULAP_OWN_API) != 0) {
                add_name(list, info);
            }
        }
    }
}

static void describe_cause(const gpulap_control *control, const gpulap_window *window, int64_t now_ns, char *cause)
{
    const gpulap_rules *rules = &control->rules;
    int64_t waited_ms = (now_ns - window->since_ns) / 1000000;
    if (window->opened_count > 0 && rules->kernel_number > 1) {
        snprintf(cause, MAX_CAUSE_BYTES,
                 "The window opened, but fewer than %" PRIu64 " dispatches in it matched \"%s\".", rules->kernel_number,
                 rules->kernel);
    } else if (window->opened_count > 0 && !*rules->kernel) {
        snprintf(cause, MAX_CAUSE_BYTES, "The window opened, but no work was submitted in it.");
    } else if (window->opened_count > 0) {
        snprintf(cause, MAX_CAUSE_BYTES, "The window opened, but nothing in it matched \"%s\".", rules->kernel);
    } else if (window->phase == GPULAP_PHASE_PAUSED) {
        snprintf(cause, MAX_CAUSE_BYTES, "The window never opened: %s.",
                 control->toggles ? "the recording was paused whenever there was work"
                                  : "the recording started paused, and was never resumed");
    } else if (window->frames < rules->skip_frames) {
        snprintf(cause, MAX_CAUSE_BYTES,
                 "The window never opened: it was to skip %" PRIu64 " frames, and there were %" PRIu64 ".",
                 rules->skip_frames, (uint64_t)window->frames);
    } else if (rules->delay_ns && (!*rules->after || now_ns - window->since_ns < rules->delay_ns)) {
        snprintf(cause, MAX_CAUSE_BYTES,
                 "The window never opened: no work came after its delay of %" PRId64 " ms, in a run of %" PRId64 " ms.",
                 rules->delay_ns / 1000000, waited_ms);
    } else if (*rules->after) {
        snprintf(cause, MAX_CAUSE_BYTES,
                 "The window never opened: it waited for %" PRIu64 " of \"%s\", and saw %" PRIu64 ".",
                 rules->after_count ? rules->after_count : 1, rules->after, window->marks);
    } else {
        snprintf(cause, MAX_CAUSE_BYTES, "The window never opened: no work was submitted.");
    }
}

static void write_with_names(gpulap_session *session, const char *id, const char *cause)
{
    char text[MAX_CAUSE_BYTES + (MAX_NAMES + 1) * (MAX_LISTED_NAME_BYTES + 8)];
    snprintf(text, MAX_CAUSE_BYTES, "%s", cause);
    name_list list = {0};
    list_names(&session->sites, &list);
    size_t length = strlen(text);
    for (uint32_t i = 0; i < list.count && i < MAX_NAMES; i++) {
        const char *name = list.sites[i]->name;
        size_t name_length = gpulap_text_length_within(name, MAX_LISTED_NAME_BYTES);
        length += (size_t)snprintf(text + length, sizeof text - length, "%s\"%.*s%s\"",
                                   i ? ", " : " Names seen: ", (int)name_length, name, name[name_length] ? "*" : "");
    }
    snprintf(text + length, sizeof text - length, "%s",
             list.count == 0 ? " No names were seen." : (list.count > MAX_NAMES ? " and more." : "."));
    gpulap_writer_note(session->writer, &(gpulap_note){.size = sizeof(gpulap_note), .id = id, .message = text});
}

static bool has_until_site(gpulap_sites *sites)
{
    for (size_t i = 0; i < GPULAP_SITE_BUCKETS; i++) {
        for (const gpulap_site *site = atomic_load(&sites->buckets[i]); site; site = site->next) {
            if (site->is_until) {
                return true;
            }
        }
    }
    return false;
}

/* Of a window that is still open, and whose end was to be something that the program has none of. */
static bool describe_endless(gpulap_session *session, char *cause)
{
    const gpulap_control *control = session->control;
    const gpulap_rules *rules = &control->rules;
    const char *lead = "The window never closed:";
    if (rules->frames && !control->has_frames) {
        snprintf(cause, MAX_CAUSE_BYTES,
                 "%s it was to last %" PRIu64 " frames, and there are none. --frame-mark NAME makes them.", lead,
                 rules->frames);
    } else if (*rules->until && !control->has_met_until && !has_until_site(&session->sites) &&
               !(control->has_frames && gpulap_text_is_same_name("frame", rules->until))) {
        snprintf(cause, MAX_CAUSE_BYTES, "%s nothing was named \"%s\".", lead, rules->until);
    } else if (rules->limit && session->window->dispatches == 0 && session->window->opened_count == 1) {
        snprintf(cause, MAX_CAUSE_BYTES,
                 "%s its limit counts dispatches, and it saw none. Draws and copies do not count.", lead);
    } else {
        return false;
    }
    return true;
}

/* A trigger without a time waits for something rare, so it is no fault if that never came. */
static void explain_unseen_trigger(gpulap_session *session)
{
    const gpulap_rules *rules = &session->control->rules;
    if (!rules->trigger_ns || session->control->has_met_trigger || session->stream.requested == 0) {
        return;
    }
    char cause[MAX_CAUSE_BYTES];
    if (gpulap_text_is_same_name("frame", rules->trigger)) {
        snprintf(cause, sizeof cause,
                 "The trigger saw no frames, so it watched only single GPU spans. --frame-mark NAME makes frames.");
    } else {
        snprintf(cause, sizeof cause, "The trigger could not fire: no recorded span was named \"%s\".", rules->trigger);
    }
    write_with_names(session, "unseen_trigger", cause);
}

void gpulap_unopened_explain(gpulap_session *session, int64_t now_ns)
{
    const gpulap_window *window = session->window;
    char cause[MAX_CAUSE_BYTES];
    if (atomic_load(&session->device_count) == 0) {
        return;
    }
    if (gpulap_session_has_window(session) && window->selected_count == 0) {
        describe_cause(session->control, window, now_ns, cause);
        write_with_names(session, "empty_window", cause);
    } else if (window->phase == GPULAP_PHASE_OPEN && session->stream.requested > 0 &&
               describe_endless(session, cause)) {
        write_with_names(session, "endless_window", cause);
    }
    if (*session->frame_mark && atomic_load(&session->frames) == 0) {
        snprintf(cause, sizeof cause, "There are no frames: apart from any parent, nothing was named \"%.255s\".",
                 session->frame_mark);
        write_with_names(session, "unseen_frame_mark", cause);
    }
    explain_unseen_trigger(session);
}
