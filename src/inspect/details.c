/* Describes the tracks, and single items. */
#include "inspect/tracks_state.h"

#include "analysis/describe.h"
#include "analysis/keys.h"
#include "json/report.h"

#include <stdlib.h>

static const char *name_of(const gpulap_shape *shape)
{
    return shape->site ? shape->site->name : "frame";
}

static json_t *kind_json(const gpulap_shape *shape)
{
    return json_string(shape->path ? gpulap_kind_name(shape->site->kind) : shape->site ? "mark" : "frame");
}

static json_t *moment_json(const gpulap_tracks *tracks, int64_t time_ns)
{
    return json_integer(time_ns - tracks->origin_ns);
}

static json_t *escaped_json(const char *string)
{
    gpulap_text text = {0};
    gpulap_text_add_escaped(&text, string);
    return text_json(&text);
}

/* Sites that no item has are left without a name. */
static json_t *sites_json(const gpulap_tracks *tracks)
{
    uint32_t count = 1;
    for (uint32_t i = 1; i < tracks->shape_count; i++) {
        count = (uint32_t)gpulap_max(count, gpulap_site_number(&tracks->shapes[i]) + 1);
    }
    uint32_t *shapes = calloc(count, sizeof *shapes);
    for (uint32_t i = 1; shapes && i < tracks->shape_count; i++) {
        shapes[gpulap_site_number(&tracks->shapes[i])] = i;
    }
    json_t *sites = shapes ? json_array() : NULL;
    for (uint32_t i = 0; shapes && i < count; i++) {
        const gpulap_shape *shape = &tracks->shapes[shapes[i]];
        sites = appended(sites,
                         OBJECT({"name", escaped_json(shapes[i] ? name_of(shape) : "")}, {"kind", kind_json(shape)}));
    }
    free(shapes);
    return sites;
}

/* Arrows go to a queue's batches, or without those to its outermost work. */
static json_t *lane_json(const gpulap_tracks *tracks, uint32_t index, const gpulap_strip *first_of_track)
{
    static const char *const roles[] = {"frames", "batches", "work", "marks", "tags", "excluded", "untimed"};
    const gpulap_track_lane *lane = &tracks->lanes[index];
    const gpulap_strip *strip = lane->strip;
    bool has_arrows =
        strip == first_of_track && strip->queue && !strip->queue->device->is_host && strip->role <= GPULAP_ROLE_WORK;
    return OBJECT({"id", json_integer(index)}, {"role", json_string(roles[strip->role])},
                  {"depth", json_integer(strip->depth)}, {"overlap", json_integer(lane->overlap)},
                  {"has_arrows", json_boolean(has_arrows)}, {"count", json_integer(lane->count)});
}

/* Takes the lanes from `*next` on that are of one track. */
static json_t *track_json(const gpulap_tracks *tracks, uint32_t *next)
{
    const gpulap_strip *first = tracks->lanes[*next].strip;
    const gpulap_queue_info *queue = first->queue;
    json_t *lanes = json_array();
    for (; *next < tracks->lane_count; ++*next) {
        if (tracks->lanes[*next].strip->stream != first->stream || tracks->lanes[*next].strip->queue != queue) {
            break;
        }
        lanes = appended(lanes, lane_json(tracks, *next, first));
    }
    const char *type = !queue ? "process" : queue->device->is_host ? "cpu" : "gpu";
    return OBJECT({"type", json_string(type)}, {"name", escaped_json(queue ? queue->name : first->stream->program)},
                  {"stream", json_integer(first->stream->index)},
                  {"device", index_json(gpulap_device_of(tracks, queue))},
                  {"view", view_json(gpulap_is_library(first->stream))}, {"lanes", lanes});
}

static json_t *address_json(const void *pointer)
{
    return json_integer((json_int_t)(uintptr_t)pointer);
}

json_t *gpulap_tracks_layout_json(const gpulap_tracks *tracks)
{
    gpulap_interval extent_ns = {tracks->origin_ns, tracks->origin_ns};
    for (uint32_t i = 0; i < tracks->lane_count; i++) {
        gpulap_interval own_ns = gpulap_node_at(tracks, &tracks->lanes[i], tracks->lanes[i].top, 0).times_ns;
        extent_ns =
            i ? (gpulap_interval){gpulap_min(extent_ns.begin, own_ns.begin), gpulap_max(extent_ns.end, own_ns.end)}
              : own_ns;
    }
    json_t *list = json_array();
    for (uint32_t next = 0; next < tracks->lane_count;) {
        list = appended(list, track_json(tracks, &next));
    }
    const gpulap_slices *slices = &tracks->slices;
    json_t *columns = OBJECT({"start_ns", address_json(slices->start_ns)}, {"end_ns", address_json(slices->end_ns)},
                             {"submit_ns", address_json(slices->submit_ns)}, {"span", address_json(slices->id)},
                             {"site", address_json(slices->site)}, {"count", address_json(slices->count)},
                             {"flags", address_json(slices->look)}, {"fill", address_json(slices->fill)});
    return OBJECT({"start_ns", moment_json(tracks, extent_ns.begin)}, {"end_ns", moment_json(tracks, extent_ns.end)},
                  {"tracks", list}, {"sites", sites_json(tracks)}, {"columns", columns},
                  {"capacity", json_integer(GPULAP_MAX_SLICES)});
}

static json_t *remark_json(const char *id, const char *message)
{
    return OBJECT({"id", json_string(id)}, {"message", json_string(message)});
}

static json_t *remarks_json(const gpulap_shape *shape, uint32_t flags)
{
    if (shape->timing != GPULAP_TIMED) {
        return LIST(remark_json(gpulap_timing_name(shape->timing), gpulap_describe_reason(shape->timing)));
    }
    json_t *remarks = json_array();
    for (unsigned bit = 0; bit < GPULAP_FLAG_COUNT; bit++) {
        gpulap_flag flag = (gpulap_flag)(1U << bit);
        if (flags & flag) {
            remarks = appended(remarks, remark_json(gpulap_flag_name(flag), gpulap_describe_flag(flag)));
        }
    }
    return remarks;
}

static json_t *ticks_json(const gpulap_queue_info *queue, const gpulap_item_record *record)
{
    return OBJECT({"begin", json_string(gpulap_word_printf("%" PRIu64, record->begin_ticks).text)},
                  {"end", json_string(gpulap_word_printf("%" PRIu64, record->end_ticks).text)},
                  {"period_ns", real_json(queue->period_ns > 0 ? queue->period_ns : -1)},
                  {"valid_bits", json_integer(queue->valid_bits)});
}

/* What a span ran, said as of a row that has only this span. */
static json_t *with_work(json_t *object, const gpulap_shape *shape, int64_t duration_ns)
{
    static const gpulap_site_info no_site = {.name = "frame", .full_name = "", .api = "", .file = ""};
    const gpulap_site_info *site = shape->site ? shape->site : &no_site;
    gpulap_row_member members[GPULAP_MAX_MEMBERS];
    for (uint32_t i = 0; i < shape->member_count; i++) {
        const gpulap_member *member = &shape->members[i];
        members[i] = (gpulap_row_member){member->path, gpulap_path_key(member->path), member->count};
    }
    gpulap_row row = {.site = site,
                      .is_library = gpulap_is_library(shape->stream),
                      .counts.requested = shape->path != NULL,
                      .workgroup_size = {site->workgroup_size[0], site->workgroup_size[1], site->workgroup_size[2]},
                      .registers = site->registers,
                      .shared_bytes = site->registers ? (int64_t)site->shared_bytes : -1,
                      .workload = shape->workload,
                      .members = members,
                      .member_count = shape->member_count};
    gpulap_rates_add(&row.rates, &row.workload, 1, gpulap_max(duration_ns, 0));
    gpulap_text words = {0};
    gpulap_describe_workload(&words, &row);
    object = with(object, "code_hash", hash_json(site->code_hash));
    object = with(object, "specialization_hash", hash_json(site->specialization_hash));
    object = with(object, "workgroup_size", size_json(row.workgroup_size));
    object = with(object, "registers", nonzero_json(row.registers));
    object = with(object, "shared_bytes", row.registers ? count_json(site->shared_bytes) : json_null());
    object = with(object, "file", *site->file ? string_json(site->file) : json_null());
    object = with(object, "line", nonzero_json(site->line));
    object = with(object, "workload", shape->path ? gpulap_workload_json(&row) : json_null());
    return with(with(object, "workload_text", text_json(&words)), "members", gpulap_members_json(&row));
}

static const char *status_of(uint32_t look)
{
    return look & GPULAP_LOOK_UNTIMED    ? "untimed"
           : look & GPULAP_LOOK_EXCLUDED ? "excluded"
           : look & GPULAP_LOOK_DOUBTFUL ? "doubtful"
                                         : "timed";
}

json_t *gpulap_tracks_item_json(const gpulap_tracks *tracks, uint32_t id)
{
    if (!gpulap_is_item(tracks, id)) {
        return json_null();
    }
    const gpulap_shape *shape = gpulap_shape_of(tracks, id);
    const gpulap_item_record *record = &GPULAP_ITEM(tracks, record, id);
    gpulap_interval times_ns = GPULAP_ITEM(tracks, times_ns, id);
    uint32_t look = GPULAP_ITEM(tracks, look, id);
    int64_t duration_ns = shape->role == GPULAP_ROLE_FRAMES ? times_ns.end - times_ns.begin : GPULAP_UNKNOWN_NS;
    if (shape->path && shape->role != GPULAP_ROLE_UNTIMED && shape->site->kind != GPULAP_KIND_TAG) {
        duration_ns = gpulap_item_duration_ns(tracks, id);
    }
    bool has_ticks = shape->queue && (shape->timing == GPULAP_TIMED || record->begin_ticks || record->end_ticks);
    json_t *row = shape->path
                      ? ref_json((gpulap_row_ref){gpulap_path_key(shape->path), gpulap_device_of(tracks, shape->queue),
                                                  gpulap_is_library(shape->stream), false})
                      : json_null();
    const field fields[] = {
        {"id", json_integer(id)},
        {"lane", index_json(gpulap_lane_of(tracks, id))},
        {"name", escaped_json(name_of(shape))},
        {"full_name", shape->site ? full_name_json(shape->site) : string_json(name_of(shape))},
        {"kind", kind_json(shape)},
        {"api", string_json(shape->site ? shape->site->api : "")},
        {"path", shape->path ? path_json(shape->path) : LIST(string_json(name_of(shape)))},
        {"parent", nonzero_json(gpulap_is_item(tracks, record->parent) ? record->parent : 0)},
        {"row", row},
        {"flat_key", shape->path ? flat_key_json(shape->site) : json_null()},
        {"frame", json_integer(record->frame)},
        {"start_ns", moment_json(tracks, times_ns.begin)},
        {"end_ns", moment_json(tracks, times_ns.end)},
        {"duration_ns", time_json(duration_ns)},
        {"submit_ns", moment_json(tracks, record->submit_ns)},
        {"status", json_string(status_of(look))},
        {"remarks", remarks_json(shape, GPULAP_ITEM(tracks, flags, id))},
        {"ticks", has_ticks ? ticks_json(shape->queue, record) : json_null()},
        {0},
    };
    return with_work(object_of(fields), shape, look & GPULAP_LOOK_EXCLUDED ? 0 : duration_ns);
}
