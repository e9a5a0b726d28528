/* Perfetto's protobuf trace, as track events. The numbers are those of protos/perfetto/trace/perfetto_trace.proto. */
#include "export/timeline.h"

#include "capture/array.h"
#include "capture/bytes.h"

#include <stdlib.h>

enum {
    WIRE_VARINT = 0,
    WIRE_FIXED64 = 1,
    WIRE_BYTES = 2,

    TRACE_PACKET = 1,
    PACKET_TIMESTAMP = 8,
    PACKET_SEQUENCE_ID = 10,
    PACKET_TRACK_EVENT = 11,
    PACKET_INTERNED_DATA = 12,
    PACKET_SEQUENCE_FLAGS = 13,
    PACKET_TRACK_DESCRIPTOR = 60,
    SEQUENCE_STATE_CLEARED = 1,
    SEQUENCE_NEEDS_STATE = 2,
    INTERNED_ANNOTATION_NAMES = 3,
    INTERNED_ID = 1,
    INTERNED_NAME = 2,
    TRACK_UUID = 1,
    TRACK_NAME = 2,
    TRACK_PROCESS = 3,
    TRACK_PARENT_UUID = 5,
    TRACK_SIBLING_MERGE_BEHAVIOR = 15,
    SIBLING_MERGE_NONE = 2,
    PROCESS_ID = 1,
    PROCESS_NAME = 6,
    EVENT_ANNOTATIONS = 4,
    EVENT_TYPE = 9,
    EVENT_TRACK_UUID = 11,
    EVENT_CATEGORIES = 22,
    EVENT_NAME = 23,
    EVENT_FLOW_IDS = 47,
    EVENT_TERMINATING_FLOW_IDS = 48,
    TYPE_SLICE_BEGIN = 1,
    TYPE_SLICE_END = 2,
    TYPE_INSTANT = 3,
    ANNOTATION_NAME_ID = 1,
    ANNOTATION_UNSIGNED = 3,
    ANNOTATION_SIGNED = 4,
    ANNOTATION_STRING = 6
};

typedef struct trace {
    FILE *out;
    uint8_t *bytes; /* of the packet so far */
    uint32_t length;
    uint32_t capacity;
    bool failed;
    gpulap_text text;
} trace;

static void insert(trace *proto, uint32_t offset, const void *bytes, size_t size_bytes)
{
    proto->failed |= !GPULAP_RESERVE(proto->bytes, proto->capacity, proto->length + size_bytes + 1);
    if (!proto->failed) {
        memmove(proto->bytes + offset + size_bytes, proto->bytes + offset, proto->length - offset);
        memcpy(proto->bytes + offset, bytes, size_bytes);
        proto->length += (uint32_t)size_bytes;
    }
}

static void insert_field(trace *proto, uint32_t offset, unsigned field, unsigned wire, uint64_t number)
{
    uint8_t bytes[2 * GPULAP_MAX_VARINT_BYTES];
    uint8_t *end = gpulap_put_varint(bytes, field << 3 | wire);
    end = wire == WIRE_FIXED64 ? gpulap_put_fixed(end, number, sizeof number) : gpulap_put_varint(end, number);
    insert(proto, offset, bytes, (size_t)(end - bytes));
}

static void put_number(trace *proto, unsigned field, uint64_t number)
{
    insert_field(proto, proto->length, field, WIRE_VARINT, number);
}

/* Makes a field of everything from `start` on. */
static void wrap(trace *proto, unsigned field, uint32_t start)
{
    insert_field(proto, start, field, WIRE_BYTES, proto->length - start);
}

static void put_string(trace *proto, unsigned field, const char *bytes)
{
    gpulap_text_clear(&proto->text);
    gpulap_text_add_valid(&proto->text, bytes);
    insert_field(proto, proto->length, field, WIRE_BYTES, proto->text.length);
    insert(proto, proto->length, gpulap_text_string(&proto->text), proto->text.length);
}

/* Writes all that was put as this field of a packet. A negative time is none. */
static void send(trace *proto, unsigned field, int64_t time_ns)
{
    wrap(proto, field, 0);
    if (time_ns >= 0) {
        put_number(proto, PACKET_TIMESTAMP, (uint64_t)time_ns);
    }
    put_number(proto, PACKET_SEQUENCE_ID, 1);
    put_number(proto, PACKET_SEQUENCE_FLAGS,
               field == PACKET_INTERNED_DATA ? SEQUENCE_STATE_CLEARED : SEQUENCE_NEEDS_STATE);
    wrap(proto, TRACE_PACKET, 0);
    if (!proto->failed) {
        fwrite(proto->bytes, 1, proto->length, proto->out);
    }
    proto->length = 0;
}

static void put_field_names(trace *proto)
{
    for (unsigned field = GPULAP_FIELD_FIRST_LISTED; field < GPULAP_FIELD_COUNT; field++) {
        uint32_t start = proto->length;
        put_number(proto, INTERNED_ID, field);
        put_string(proto, INTERNED_NAME, gpulap_field_name(field));
        wrap(proto, INTERNED_ANNOTATION_NAMES, start);
    }
    send(proto, PACKET_INTERNED_DATA, -1);
}

static uint64_t process_uuid(uint32_t process_id)
{
    return (uint64_t)1 << 32 | process_id;
}

static void put_process(void *user, uint32_t process_id, const char *name)
{
    put_number(user, PROCESS_ID, process_id);
    put_string(user, PROCESS_NAME, name);
    wrap(user, TRACK_PROCESS, 0);
    put_number(user, TRACK_UUID, process_uuid(process_id));
    send(user, PACKET_TRACK_DESCRIPTOR, -1);
}

static void put_track(void *user, uint32_t process_id, uint32_t track, const char *name)
{
    put_number(user, TRACK_UUID, track);
    put_number(user, TRACK_PARENT_UUID, process_uuid(process_id));
    put_string(user, TRACK_NAME, name);
    /* Two GPUs of one model have queues of the same name. */
    put_number(user, TRACK_SIBLING_MERGE_BEHAVIOR, SIBLING_MERGE_NONE);
    send(user, PACKET_TRACK_DESCRIPTOR, -1);
}

static void put_annotation(trace *proto, unsigned field, const gpulap_value *value)
{
    uint32_t start = proto->length;
    put_number(proto, ANNOTATION_NAME_ID, field);
    if (value->type == GPULAP_VALUE_TEXT) {
        put_string(proto, ANNOTATION_STRING, value->text);
    } else {
        put_number(proto, value->type == GPULAP_VALUE_SIGNED ? ANNOTATION_SIGNED : ANNOTATION_UNSIGNED, value->number);
    }
    wrap(proto, EVENT_ANNOTATIONS, start);
}

static void put_begin(void *user, const gpulap_slice *slice)
{
    trace *proto = user;
    put_number(proto, EVENT_TYPE, slice->is_instant ? TYPE_INSTANT : TYPE_SLICE_BEGIN);
    put_number(proto, EVENT_TRACK_UUID, slice->track);
    put_string(proto, EVENT_CATEGORIES, slice->category);
    put_string(proto, EVENT_NAME, slice->name);
    if (slice->arrow_out || slice->arrow_in) {
        insert_field(proto, proto->length, slice->arrow_out ? EVENT_FLOW_IDS : EVENT_TERMINATING_FLOW_IDS, WIRE_FIXED64,
                     slice->arrow_out | slice->arrow_in);
    }
    for (unsigned field = 0; slice->fields && field < GPULAP_FIELD_COUNT; field++) {
        if (gpulap_field_is_listed(slice->fields, field)) {
            put_annotation(proto, field, &slice->fields->values[field]);
        }
    }
    send(proto, PACKET_TRACK_EVENT, slice->start_ns);
}

static void put_end(void *user, uint32_t track, int64_t end_ns)
{
    put_number(user, EVENT_TYPE, TYPE_SLICE_END);
    put_number(user, EVENT_TRACK_UUID, track);
    send(user, PACKET_TRACK_EVENT, end_ns);
}

bool gpulap_export_perfetto(gpulap_source *source, FILE *out)
{
    static const gpulap_timeline_format format = {put_process, put_track, put_begin, put_end};
    trace proto = {.out = out};
    put_field_names(&proto);
    bool is_done = gpulap_timeline_write(source, out, &format, &proto) &&
                   (!(proto.failed || proto.text.failed) || gpulap_source_out_of_memory(source));
    free(proto.bytes);
    gpulap_text_free(&proto.text);
    return is_done;
}
