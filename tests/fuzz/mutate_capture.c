/* Changes a capture record by record, and gives its chunks right lengths and checksums again. Plain changes to bytes
 * would all end at the checksum. What a target fails on is thus a file that the gpulap command can be given. */
#include "fuzz.h"

#include "capture/hash.h"
#include "capture/scanner.h"

#include <float.h>

enum {
    MAX_CHUNKS = 64,
    MAX_RECORDS = 1024,
    MAX_FIELD_BYTES = 2048,
    MAX_FILE_BYTES = 65536
};
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

typedef struct record {
    uint32_t chunk;
    uint64_t tag;
    size_t size_bytes;
    uint8_t fields[MAX_FIELD_BYTES];
} record;

static struct {
    gpulap_chunk chunks[MAX_CHUNKS];
    uint32_t chunk_count;
    record records[MAX_RECORDS];
    uint32_t record_count;
} capture;

static bool take_apart(const uint8_t *bytes, size_t size_bytes)
{
    static gpulap_scanner scanner;
    fuzz_file file = {.bytes = bytes, .size_bytes = size_bytes};
    memset(&scanner, 0, offsetof(gpulap_scanner, buffer));
    scanner.source = GPULAP_READER_DESC(.read = fuzz_read, .user = &file);
    capture.chunk_count = capture.record_count = 0;
    bool is_capture = gpulap_scanner_open(&scanner) == GPULAP_OK;
    gpulap_chunk chunk;
    while (is_capture && capture.chunk_count < MAX_CHUNKS && gpulap_scanner_next(&scanner, &chunk) == GPULAP_OK) {
        while (gpulap_cursor_left(&chunk.body) && capture.record_count < MAX_RECORDS) {
            record *added = &capture.records[capture.record_count++];
            added->chunk = capture.chunk_count;
            added->tag = gpulap_get_varint(&chunk.body);
            gpulap_cursor fields = gpulap_get_block(&chunk.body, GPULAP_MAX_BODY_BYTES);
            size_t field_bytes = gpulap_cursor_left(&fields);
            added->size_bytes = field_bytes < MAX_FIELD_BYTES ? field_bytes : MAX_FIELD_BYTES;
            memcpy(added->fields, fields.at, added->size_bytes);
        }
        capture.chunks[capture.chunk_count++] = chunk;
    }
    scanner.source.user = NULL;
    return capture.record_count > 0;
}

/* Leaves out the records and chunks that do not fit. */
static size_t put_together(uint8_t *bytes, size_t capacity_bytes)
{
    static uint8_t body[MAX_FILE_BYTES + MAX_FIELD_BYTES + 2 * GPULAP_MAX_VARINT_BYTES];
    uint8_t *out = gpulap_put_bytes(bytes, GPULAP_FILE_HEADER, GPULAP_FILE_HEADER_BYTES);
    for (uint32_t i = 0; i < capture.chunk_count; i++) {
        uint8_t *end = body;
        for (const record *own = capture.records; own != capture.records + capture.record_count; own++) {
            if (own->chunk == i && end - body < MAX_FILE_BYTES) {
                end = gpulap_put_varint(gpulap_put_varint(end, own->tag), own->size_bytes);
                end = gpulap_put_bytes(end, own->fields, own->size_bytes);
            }
        }
        size_t body_bytes = (size_t)(end - body);
        if (!body_bytes || (size_t)(out - bytes) + GPULAP_MAX_CHUNK_HEADER_BYTES + body_bytes > capacity_bytes) {
            continue;
        }
        const gpulap_chunk *chunk = &capture.chunks[i];
        uint8_t *checksum = gpulap_put_bytes(out, GPULAP_CHUNK_MARKER, GPULAP_MARKER_BYTES);
        uint8_t *checked = checksum + GPULAP_CHECKSUM_BYTES;
        out = gpulap_put_fixed(gpulap_put_fixed(checked, chunk->type, 1), chunk->key, GPULAP_KEY_BYTES);
        out = gpulap_put_varint(gpulap_put_varint(out, chunk->position), chunk->time_ms);
        out = gpulap_put_bytes(gpulap_put_varint(out, body_bytes), body, body_bytes);
        gpulap_put_fixed(checksum, gpulap_hash(checked, (size_t)(out - checked), 0), GPULAP_CHECKSUM_BYTES);
    }
    return (size_t)(out - bytes);
}

static uint64_t pick_number(uint64_t *random, uint64_t old)
{
    uint64_t power = (uint64_t)1 << fuzz_below(random, 64);
    const uint64_t numbers[] = {
        0,          fuzz_below(random, 4), fuzz_below(random, 24), old + 1, old - 1, old ^ power, power, power - 1,
        UINT64_MAX, UINT64_MAX - 1};
    return numbers[fuzz_below(random, COUNT_OF(numbers))];
}

static uint8_t *put_any_double(uint8_t *out, uint64_t *random)
{
    static const double values[] = {0, -1, 1, 1e-9, 1e-300, DBL_TRUE_MIN, 52.083, 1e9, 1e18, 1e300, DBL_MAX};
    return gpulap_put_double(out, values[fuzz_below(random, COUNT_OF(values))]);
}

static uint8_t *put_any_string(uint8_t *out, uint64_t *random)
{
    static const char *const strings[] = {
        /* What the analysis looks for */
        "", "library", "record", "vulkan", "webgpu", "cuda", "opencl", GPULAP_OWN_API, GPULAP_MARK_WINDOW_OPENS,
        GPULAP_MARK_WINDOW_CLOSES, "uncounted_loss", "kernel_filter", "gpu_clocks", "misuse", "empty_window",
        "ring_saved", "unseen_frame_mark",
        /* What steers a terminal or a spreadsheet, is wide, or is no UTF-8 */
        "\x1b[2J\x1b]0;title\a", "a\r\nb\tc", "\302\2332J", "\342\200\256cba\342\200\254", "=1+1", "\"a\",b", "%s%n",
        "\xe5\x85\x89\xe7\xb7\x9a\xf0\x9f\x8e\xa8\xe5\x85\x89\xe7\xb7\x9a\xe5\x85\x89\xe7\xb7\x9a", "e\xcc\x81\xcc\x81",
        "\xff\xfe", "\xe2\x82", "\xed\xa0\x80", "   "};
    const char *string = strings[fuzz_below(random, COUNT_OF(strings))];
    uint32_t repeats = fuzz_below(random, 4) ? 1 : 1 + fuzz_below(random, 20);
    out = gpulap_put_varint(out, repeats * strlen(string));
    for (uint32_t i = 0; i < repeats; i++) {
        out = gpulap_put_bytes(out, string, strlen(string));
    }
    return out;
}

/* A record's fields as docs/format.md has them: Fixed 8 bytes, Double and String. All others are read as numbers. */
static const char *layout_of(uint64_t tag)
{
    static const char *const layouts[] = {[GPULAP_RECORD_SEGMENT] = "FnnnnSSSnnnn",
                                          [GPULAP_RECORD_COUNTS] = "nnnn",
                                          [GPULAP_RECORD_MISSING] = "nn",
                                          [GPULAP_RECORD_END] = "n",
                                          [GPULAP_RECORD_DEVICE] = "nSSSSFFnnnnn",
                                          [GPULAP_RECORD_QUEUE] = "nnSDnn",
                                          [GPULAP_RECORD_QUEUE_STATE] = "nnnDD",
                                          [GPULAP_RECORD_CLOCK] = "nnnnnnn",
                                          [GPULAP_RECORD_SITE] = "nSSnnnnnnnSnSnn",
                                          [GPULAP_RECORD_PATH] = "nnn",
                                          [GPULAP_RECORD_RUN] = "nnn",
                                          [GPULAP_RECORD_NOTE] = "SS"};
    return tag < COUNT_OF(layouts) && layouts[tag] ? layouts[tag] : "nnnnnnnnnnnnnnnnnn";
}

static void replace_field(record *own, uint64_t *random)
{
    const char *layout = layout_of(own->tag);
    uint32_t chosen = fuzz_below(random, strlen(layout));
    /* Zeros at a record's end are left out, and the field may be among them. */
    memset(own->fields + own->size_bytes, 0, MAX_FIELD_BYTES - own->size_bytes);
    gpulap_cursor fields = {.at = own->fields, .end = own->fields + MAX_FIELD_BYTES};
    const uint8_t *start = fields.at;
    uint64_t old = 0;
    for (uint32_t i = 0; i <= chosen; i++) {
        start = fields.at;
        if (layout[i] == 'S') {
            gpulap_get_block(&fields, MAX_FIELD_BYTES);
        } else {
            old = layout[i] == 'n' ? gpulap_get_varint(&fields) : gpulap_get_fixed(&fields, 8);
        }
    }
    uint8_t changed[3 * MAX_FIELD_BYTES];
    uint8_t *end = gpulap_put_bytes(changed, own->fields, (size_t)(start - own->fields));
    end = layout[chosen] == 'S'   ? put_any_string(end, random)
          : layout[chosen] == 'D' ? put_any_double(end, random)
          : layout[chosen] == 'F' ? gpulap_put_fixed(end, pick_number(random, old), 8)
                                  : gpulap_put_varint(end, pick_number(random, old));
    const uint8_t *old_end = own->fields + own->size_bytes;
    end = gpulap_put_bytes(end, fields.at, fields.at < old_end ? (size_t)(old_end - fields.at) : 0);
    if (end - changed <= MAX_FIELD_BYTES) {
        own->size_bytes = (size_t)(end - changed);
        memcpy(own->fields, changed, own->size_bytes);
    }
}

/* Runs hold most of a capture's meaning in few records. */
static record *pick_record(uint64_t *random)
{
    uint64_t tag = 1 + fuzz_below(random, GPULAP_RECORD_NOTE + 8);
    uint32_t first = fuzz_below(random, capture.record_count);
    for (uint32_t i = 0; i < capture.record_count; i++) {
        record *own = &capture.records[(first + i) % capture.record_count];
        if (own->tag == tag) {
            return own;
        }
    }
    return &capture.records[first];
}

static void change(uint64_t *random)
{
    record *own = pick_record(random);
    gpulap_chunk *chunk = &capture.chunks[own->chunk];
    uint32_t way = fuzz_below(random, 16);
    if (way < 3 || (way < 9 && own->tag == GPULAP_RECORD_RUN)) {
        own->size_bytes = LLVMFuzzerMutate(own->fields, own->size_bytes + !own->size_bytes, MAX_FIELD_BYTES);
    } else if (way < 12) {
        replace_field(own, random);
    } else if (way < 14 && capture.record_count < MAX_RECORDS) {
        record *copy = &capture.records[capture.record_count++];
        *copy = *own;
        copy->chunk = way == 12 ? own->chunk : fuzz_below(random, capture.chunk_count);
        copy->tag = fuzz_below(random, 4) ? own->tag : 1 + fuzz_below(random, GPULAP_RECORD_NOTE);
        replace_field(copy, random);
    } else if (way == 14) {
        own->chunk = MAX_CHUNKS - 1;
    } else {
        uint64_t *field = fuzz_below(random, 2) ? &chunk->position : &chunk->time_ms;
        *field = pick_number(random, *field);
    }
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size_bytes, size_t capacity_bytes, unsigned seed)
{
    uint64_t random = seed;
    if (!fuzz_below(&random, 16) || !take_apart(bytes, size_bytes)) {
        return LLVMFuzzerMutate(bytes, size_bytes, capacity_bytes);
    }
    for (uint32_t changes = 1 + fuzz_below(&random, 4); changes > 0; changes--) {
        change(&random);
    }
    return put_together(bytes, capacity_bytes);
}
