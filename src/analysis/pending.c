/* The oldest work that was submitted and never finished, which is where to look for a hang. */
#include "analysis/findings.h"

#include "analysis/path_text.h"
#include "analysis/units.h"

#include <inttypes.h>

/* A batch or a label says less than the work in it, so it only stands in where there is none. */
static bool is_work(const gpulap_path_info *path)
{
    return path->site->kind != GPULAP_KIND_SUBMIT && path->site->kind != GPULAP_KIND_CPU;
}

void gpulap_pending_add(gpulap_analysis *analysis, const gpulap_span *span)
{
    gpulap_pending *list = &analysis->pending[span->timing == GPULAP_UNTIMED_DEVICE_LOST];
    if (!span->queue || span->queue->device->is_host) {
        return;
    }
    if (list->count && is_work(span->path) != is_work(list->oldest[0].path)) {
        if (!is_work(span->path)) {
            return;
        }
        *list = (gpulap_pending){0};
    }
    uint32_t place = list->count < GPULAP_PENDING_SHOWN ? (uint32_t)list->count : GPULAP_PENDING_SHOWN;
    list->count++;
    for (; place > 0 && list->oldest[place - 1].submit_ns > span->submit_ns; place--) {
        list->oldest[place] = list->oldest[place - 1];
    }
    list->oldest[place] = (gpulap_pending_span){span->path, span->queue, span->frame, span->submit_ns};
}

static void add_list(gpulap_text *text, const gpulap_pending *list)
{
    const gpulap_pending_span *end =
        &list->oldest[list->count < GPULAP_PENDING_SHOWN ? list->count : GPULAP_PENDING_SHOWN];
    for (const gpulap_pending_span *span = list->oldest; span != end; span++) {
        gpulap_text_separate(text, ", ");
        gpulap_text_add(text, "\"");
        gpulap_text_add_path(text, span->path);
        gpulap_text_add(text, "\"");
        if (span + 1 == end || span[1].queue != span->queue || span[1].frame != span->frame) {
            bool has_frames = span->queue->device->stream->frames;
            gpulap_text_printf(text, " (%s%s)", span->queue->name,
                               has_frames ? gpulap_word_printf(", frame %" PRIu64, span->frame).text : "");
        }
    }
    if (list->count > GPULAP_PENDING_SHOWN) {
        gpulap_text_printf(text, " and %s more", gpulap_word_count(list->count - GPULAP_PENDING_SHOWN).text);
    }
}

void gpulap_find_pending(gpulap_finder *finder)
{
    for (int is_lost = 0; is_lost < 2; is_lost++) {
        const gpulap_pending *list = &finder->analysis->pending[is_lost];
        gpulap_text names = {0};
        add_list(&names, list);
        if (list->count && is_lost) {
            finder->suspects = (gpulap_suspects){.reasons = 1U << GPULAP_UNTIMED_DEVICE_LOST};
            gpulap_find(finder, "device_lost", NULL, GPULAP_TIME_LIMIT,
                        "%s was lost. This work was submitted and never seen to finish, oldest first: %s. The cause is "
                        "most likely in the oldest submission.",
                        list->oldest[0].queue->device->name, gpulap_text_string(&names));
        } else if (list->count) {
            finder->suspects = (gpulap_suspects){.reasons = 1U << GPULAP_UNTIMED_UNFINISHED};
            gpulap_find(finder, "unfinished", NULL, 0,
                        "This work was submitted and had not finished when the recording stopped, oldest first: %s. It "
                        "is in no time. Wait for the GPU before the end; if the program hung, look at the oldest.",
                        gpulap_text_string(&names));
        }
        finder->failed |= names.failed;
        gpulap_text_free(&names);
    }
}
