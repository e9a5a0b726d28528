#include "export/timeline.h"

#include "analysis/keys.h"
#include "analysis/links.h"
#include "analysis/map.h"
#include "export/lanes.h"
#include "export/sorter.h"

#include <inttypes.h>
#include <stdlib.h>

/* For the warnings, and after them for streams without a process id. No real one is as high. */
#define FIRST_MADE_UP_PROCESS_ID 2000000000U

/* What a track holds, in the order that tracks are shown. */
typedef enum role {
    ROLE_WARNINGS,
    ROLE_FRAMES,
    ROLE_MARKS,
    ROLE_LOST,
    ROLE_BATCHES,
    ROLE_WORK,
    ROLE_TAGS,
    ROLE_EXCLUDED,
    ROLE_UNTIMED,
    ROLE_COUNT
} role;

typedef struct layout {
    gpulap_source *source;
    FILE *out;
    const gpulap_timeline_format *format;
    void *user;
    gpulap_sorter *sorter;
    gpulap_frame_end *last_frames; /* by stream */
    bool *has_batches;             /* by queue */
    int64_t origin_ns;             /* 0, unless a time is negative */

    gpulap_index_map known_processes;
    gpulap_fields fields;
    gpulap_text name;
    gpulap_lanes lanes;
    int64_t place; /* the sorter's track */
    uint32_t track_count;
    uint32_t submit_track; /* of this place; 0 until its first arrow */
    int64_t last_submit_ns;
} layout;

static role role_of(const gpulap_item *item)
{
    static const role by_type[] = {[GPULAP_ITEM_FRAME] = ROLE_FRAMES,
                                   [GPULAP_ITEM_MARK] = ROLE_MARKS,
                                   [GPULAP_ITEM_LOST] = ROLE_LOST,
                                   [GPULAP_ITEM_FINDING] = ROLE_WARNINGS};
    if (item->type == GPULAP_ITEM_FRAME && item->start_ns == item->end_ns) {
        return ROLE_MARKS;
    }
    if (item->type != GPULAP_ITEM_SPAN) {
        return by_type[item->type];
    }
    if (!gpulap_item_is_timed(item) || !item->queue) {
        return ROLE_UNTIMED;
    }
    if (item->site->kind == GPULAP_KIND_TAG) {
        return ROLE_TAGS;
    }
    if (gpulap_item_is_excluded(item)) {
        return ROLE_EXCLUDED;
    }
    return item->site->kind == GPULAP_KIND_SUBMIT ? ROLE_BATCHES : ROLE_WORK;
}

static bool gather(void *user, const gpulap_item *given)
{
    layout *lay = user;
    gpulap_item item = *given;
    if (item.type == GPULAP_ITEM_FINDING && item.finding->kind != GPULAP_FINDING_TRUST) {
        return true;
    }
    if (item.type == GPULAP_ITEM_FRAME || item.type == GPULAP_ITEM_MARK) {
        const gpulap_mark mark = {.stream = item.stream,
                                  .site = item.type == GPULAP_ITEM_MARK ? item.site : NULL,
                                  .frame = item.frame,
                                  .host_ns = item.end_ns};
        item.start_ns = gpulap_follow_frames(&lay->last_frames[item.stream->index], &mark);
    }
    role own = role_of(&item);
    if (own == ROLE_BATCHES) {
        lay->has_batches[item.queue->index] = true;
    }
    lay->origin_ns = gpulap_min(lay->origin_ns, gpulap_min(item.start_ns, gpulap_clamp_time(item.submit_ns)));
    int64_t stream = item.stream ? (int64_t)item.stream->index + 1 : 0;
    int64_t queue = item.queue ? (int64_t)item.queue->index + 1 : 0;
    return gpulap_sorter_add(lay->sorter, (stream << 32 | queue) * ROLE_COUNT + own, &item);
}

static uint32_t process_of(const gpulap_stream_info *stream)
{
    if (!stream) {
        return FIRST_MADE_UP_PROCESS_ID;
    }
    return stream->process_id ? stream->process_id : FIRST_MADE_UP_PROCESS_ID + 1 + stream->index;
}

/* Such as "RTX 4090: graphics, tags (library), lane 2". */
static uint32_t add_track(layout *lay, const gpulap_item *item, const char *holds, uint32_t lane)
{
    uint32_t process_id = process_of(item->stream);
    uint32_t track = ++lay->track_count;
    uint32_t first_track = gpulap_index_map_add(&lay->known_processes, gpulap_key_join(0, process_id), track);
    lay->name.failed |= first_track == GPULAP_NO_INDEX;
    if (first_track == track) {
        lay->format->process(lay->user, process_id, item->stream ? item->stream->program : "gpulap");
    }
    gpulap_text_clear(&lay->name);
    if (item->queue) {
        gpulap_text_printf(&lay->name, "%s: %s%s", item->queue->device->name, item->queue->name, *holds ? ", " : "");
    }
    gpulap_text_add(&lay->name, holds);
    gpulap_text_add(&lay->name, item->stream && gpulap_is_library(item->stream) ? " (library)" : "");
    if (lane) {
        gpulap_text_printf(&lay->name, ", lane %" PRIu32, lane + 1);
    }
    lay->format->track(lay->user, process_id, track, gpulap_text_string(&lay->name));
    return track;
}

/* One for each batch. Where a queue has no batches, one for the first command of each submit time. */
static bool takes_arrow(const layout *lay, const gpulap_item *item, role own)
{
    if ((own != ROLE_BATCHES && own != ROLE_WORK) || item->queue->device->is_host || item->submit_ns > item->start_ns) {
        return false;
    }
    return own == ROLE_BATCHES || (!lay->has_batches[item->queue->index] && !(item->flags & GPULAP_FLAG_DERIVED) &&
                                   (!lay->submit_track || item->submit_ns != lay->last_submit_ns));
}

static void draw_arrow(layout *lay, const gpulap_item *item, gpulap_slice *target)
{
    lay->submit_track = lay->submit_track ? lay->submit_track : add_track(lay, item, "submitted", 0);
    lay->last_submit_ns = item->submit_ns;
    int64_t time_ns = gpulap_clamp_time(item->submit_ns) - lay->origin_ns;
    lay->format->begin(lay->user, &(gpulap_slice){.process_id = target->process_id,
                                                  .track = lay->submit_track,
                                                  .name = "submitted",
                                                  .category = target->category,
                                                  .start_ns = time_ns,
                                                  .end_ns = time_ns,
                                                  .is_instant = true,
                                                  .arrow_out = item->id});
    target->arrow_in = item->id;
}

static const char *name_of(layout *lay, const gpulap_item *item, role own)
{
    gpulap_text_clear(&lay->name);
    if (item->type == GPULAP_ITEM_FRAME) {
        gpulap_text_printf(&lay->name, "frame %" PRIu64 "%s", item->frame, own == ROLE_MARKS ? " ends" : "");
    } else if (own == ROLE_LOST) {
        gpulap_text_printf(&lay->name, "%s (%s)", gpulap_word_counted(item->lost_count, "span").text,
                           gpulap_timing_name(item->timing));
    } else if (own == ROLE_UNTIMED) {
        gpulap_text_printf(&lay->name, "%s (%s)", item->site->name, lay->fields.values[GPULAP_FIELD_STATUS].text);
    } else {
        return lay->fields.values[GPULAP_FIELD_NAME].text;
    }
    return gpulap_text_string(&lay->name);
}

/* The other tracks hold instants. */
static bool has_slices(role own)
{
    return own == ROLE_FRAMES || own == ROLE_BATCHES || own == ROLE_WORK || own == ROLE_EXCLUDED;
}

static void close_slice(void *user, uint32_t track, int64_t end_ns)
{
    layout *lay = user;
    if (has_slices((role)(lay->place % ROLE_COUNT)) && lay->format->end) {
        lay->format->end(lay->user, track, end_ns - lay->origin_ns);
    }
}

static bool draw(void *user, int64_t place, const gpulap_item *item)
{
    static const char *const holdings[ROLE_COUNT] = {"warnings", "frames", "marks",    "lost",   "batches",
                                                     "",         "tags",   "excluded", "untimed"};
    layout *lay = user;
    if (place != lay->place) {
        gpulap_lanes_finish(&lay->lanes);
        lay->place = place;
        lay->submit_track = 0;
    }
    role own = role_of(item);
    gpulap_lane *lane = gpulap_lanes_place(&lay->lanes, item);
    if (!lane || !gpulap_fields_fill(&lay->fields, item)) {
        return gpulap_source_out_of_memory(lay->source);
    }
    const gpulap_value *values = lay->fields.values;
    gpulap_slice slice = {.process_id = process_of(item->stream),
                          .category = values[item->path ? GPULAP_FIELD_KIND : GPULAP_FIELD_TYPE].text,
                          .start_ns = item->start_ns - lay->origin_ns,
                          .end_ns = item->end_ns - lay->origin_ns,
                          .is_instant = !has_slices(own),
                          .fields = &lay->fields};
    if (takes_arrow(lay, item, own)) {
        draw_arrow(lay, item, &slice);
    }
    lane->track = lane->track ? lane->track : add_track(lay, item, holdings[own], (uint32_t)(lane - lay->lanes.lanes));
    slice.track = lane->track;
    slice.name = name_of(lay, item, own);
    lay->format->begin(lay->user, &slice);
    return lay->name.failed ? gpulap_source_out_of_memory(lay->source) : gpulap_export_check(lay->source, lay->out);
}

bool gpulap_timeline_write(gpulap_source *source, FILE *out, const gpulap_timeline_format *format, void *user)
{
    const gpulap_capture_info *capture = &source->summary->capture;
    layout lay = {.source = source,
                  .out = out,
                  .format = format,
                  .user = user,
                  .sorter = gpulap_sorter_create(source),
                  .last_frames = calloc((size_t)capture->stream_count + 1, sizeof *lay.last_frames),
                  .has_batches = calloc((size_t)capture->queue_count + 1, sizeof *lay.has_batches),
                  .lanes = {.close = close_slice, .user = &lay}};
    bool is_done = lay.sorter && lay.last_frames && lay.has_batches
                       ? gpulap_source_walk(source, gather, &lay) && gpulap_sorter_drain(lay.sorter, draw, &lay)
                       : gpulap_source_out_of_memory(source);
    gpulap_lanes_finish(&lay.lanes);
    gpulap_sorter_destroy(lay.sorter);
    gpulap_index_map_free(&lay.known_processes);
    gpulap_fields_free(&lay.fields);
    gpulap_text_free(&lay.name);
    free(lay.last_frames);
    free(lay.has_batches);
    return is_done;
}
