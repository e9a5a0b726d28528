#include "export/fields.h"

#include "analysis/keys.h"

#include <inttypes.h>
#include <string.h>

const char *gpulap_field_name(unsigned field)
{
    static const char *const names[GPULAP_FIELD_AMOUNTS] = {
        "type",   "program",     "process_id",     "view",    "device", "queue",   "name",   "kind",      "start_ns",
        "end_ns", "duration_ns", "submit_ns",      "status",  "flags",  "frame",   "id",     "parent_id", "path",
        "key",    "full_name",   "workgroup_size", "members", "lost",   "message", "unknown"};
    return field < GPULAP_FIELD_AMOUNTS ? names[field]
                                        : gpulap_amount_name((gpulap_amount)(field - GPULAP_FIELD_AMOUNTS));
}

gpulap_word gpulap_word_key(uint64_t key)
{
    return gpulap_word_printf("%016" PRIx64, key);
}

static gpulap_value text_if_any(const char *text)
{
    return *text ? GPULAP_TEXT(text) : GPULAP_NO_VALUE;
}

static void fill_workload(gpulap_fields *fields, const gpulap_item *item)
{
    for (unsigned amount = 0; amount < GPULAP_AMOUNT_COUNT; amount++) {
        if (item->workload.unknown >> amount & 1) {
            gpulap_text_separate(&fields->unknown, " ");
            gpulap_text_add(&fields->unknown, gpulap_amount_name((gpulap_amount)amount));
        } else {
            fields->values[GPULAP_FIELD_AMOUNTS + amount] = GPULAP_UNSIGNED(item->workload.amounts[amount]);
        }
    }
    for (uint32_t i = 0; i < item->member_count; i++) {
        gpulap_text_separate(&fields->members, ", ");
        gpulap_text_printf(&fields->members, "%s x%" PRIu64, item->members[i].path->site->name, item->members[i].count);
    }
    const uint32_t *size = item->site->workgroup_size;
    if (size[0]) {
        fields->workgroup_size = gpulap_word_printf("%" PRIu32 "x%" PRIu32 "x%" PRIu32, size[0], size[1], size[2]);
        fields->values[GPULAP_FIELD_WORKGROUP_SIZE] = GPULAP_TEXT(fields->workgroup_size.text);
    }
    fields->values[GPULAP_FIELD_UNKNOWN] = text_if_any(gpulap_text_string(&fields->unknown));
    fields->values[GPULAP_FIELD_MEMBERS] = text_if_any(gpulap_text_string(&fields->members));
}

static void fill_span(gpulap_fields *fields, const gpulap_item *item)
{
    gpulap_value *values = fields->values;
    gpulap_text_add_path(&fields->path, item->path);
    for (unsigned bit = 0; bit < GPULAP_FLAG_COUNT; bit++) {
        if (item->flags >> bit & 1) {
            gpulap_text_separate(&fields->flags, " ");
            gpulap_text_add(&fields->flags, gpulap_flag_name((gpulap_flag)(1U << bit)));
        }
    }
    values[GPULAP_FIELD_KIND] = GPULAP_TEXT(gpulap_kind_name(item->site->kind));
    values[GPULAP_FIELD_PATH] = GPULAP_TEXT(gpulap_text_string(&fields->path));
    values[GPULAP_FIELD_FULL_NAME] = text_if_any(item->site->full_name);
    values[GPULAP_FIELD_FLAGS] = text_if_any(gpulap_text_string(&fields->flags));
    values[GPULAP_FIELD_STATUS] =
        GPULAP_TEXT(gpulap_item_is_excluded(item) ? "excluded" : gpulap_timing_name(item->timing));
    values[GPULAP_FIELD_ID] = GPULAP_UNSIGNED(item->id);
    values[GPULAP_FIELD_PARENT_ID] = item->parent_id ? GPULAP_UNSIGNED(item->parent_id) : GPULAP_NO_VALUE;
    fill_workload(fields, item);
    if (!item->queue) {
        return;
    }
    values[GPULAP_FIELD_DEVICE] = GPULAP_TEXT(item->queue->device->name);
    values[GPULAP_FIELD_QUEUE] = GPULAP_TEXT(item->queue->name);
    values[GPULAP_FIELD_SUBMIT_NS] = GPULAP_SIGNED(item->submit_ns);
    if (gpulap_item_is_timed(item)) {
        values[GPULAP_FIELD_START_NS] = GPULAP_SIGNED(item->start_ns);
        values[GPULAP_FIELD_END_NS] = GPULAP_SIGNED(item->end_ns);
        values[GPULAP_FIELD_DURATION_NS] = GPULAP_SIGNED(item->duration_ns);
    }
}

static void fill_other(gpulap_value *values, const gpulap_item *item)
{
    if (item->finding) {
        values[GPULAP_FIELD_NAME] = GPULAP_TEXT(item->finding->id);
        values[GPULAP_FIELD_KIND] = GPULAP_TEXT(gpulap_finding_kind_name(item->finding->kind));
        values[GPULAP_FIELD_MESSAGE] = GPULAP_TEXT(item->finding->message);
    } else if (item->type == GPULAP_ITEM_LOST) {
        values[GPULAP_FIELD_STATUS] = GPULAP_TEXT(gpulap_timing_name(item->timing));
        values[GPULAP_FIELD_LOST] = GPULAP_UNSIGNED(item->lost_count);
    } else {
        values[GPULAP_FIELD_START_NS] = values[GPULAP_FIELD_END_NS] = GPULAP_SIGNED(item->end_ns);
    }
}

bool gpulap_fields_fill(gpulap_fields *fields, const gpulap_item *item)
{
    static const char *const types[] = {"span", "frame", "mark", "lost", "finding"};
    gpulap_value *values = memset(fields->values, 0, sizeof fields->values);
    gpulap_text_clear(&fields->path);
    gpulap_text_clear(&fields->flags);
    gpulap_text_clear(&fields->members);
    gpulap_text_clear(&fields->unknown);
    values[GPULAP_FIELD_TYPE] = GPULAP_TEXT(types[item->type]);
    values[GPULAP_FIELD_NAME] = item->site ? GPULAP_TEXT(item->site->name) : GPULAP_NO_VALUE;
    values[GPULAP_FIELD_FRAME] = item->frame ? GPULAP_UNSIGNED(item->frame) : GPULAP_NO_VALUE;
    if (item->stream) {
        values[GPULAP_FIELD_PROGRAM] = GPULAP_TEXT(item->stream->program);
        values[GPULAP_FIELD_PROCESS_ID] = GPULAP_UNSIGNED(item->stream->process_id);
        values[GPULAP_FIELD_VIEW] = GPULAP_TEXT(gpulap_is_library(item->stream) ? "library" : "module");
    }
    if (item->row) {
        fields->key = gpulap_word_key(item->row->key);
        values[GPULAP_FIELD_KEY] = GPULAP_TEXT(fields->key.text);
    }
    if (item->type == GPULAP_ITEM_SPAN && item->site) {
        fill_span(fields, item);
    } else {
        fill_other(values, item);
    }
    return !fields->path.failed && !fields->flags.failed && !fields->members.failed && !fields->unknown.failed;
}

bool gpulap_field_is_listed(const gpulap_fields *fields, unsigned field)
{
    const gpulap_value *value = &fields->values[field];
    return field >= GPULAP_FIELD_FIRST_LISTED && value->type != GPULAP_VALUE_NONE &&
           (field < GPULAP_FIELD_AMOUNTS || value->number);
}

void gpulap_fields_free(gpulap_fields *fields)
{
    gpulap_text_free(&fields->path);
    gpulap_text_free(&fields->flags);
    gpulap_text_free(&fields->members);
    gpulap_text_free(&fields->unknown);
}
