/* Reads devices, queues, clocks, sites and paths. An id keeps its first definition, so that its pointer stays. */
#include "capture/reader_state.h"

#include <math.h>

static uint32_t get_id(gpulap_cursor *fields)
{
    return gpulap_get_at_most(fields, GPULAP_MAX_IDS - 1);
}

static gpulap_cursor get_string(gpulap_cursor *fields)
{
    return gpulap_get_block(fields, GPULAP_MAX_STRING_BYTES);
}

static double get_measure(gpulap_cursor *fields, double unknown)
{
    double value = gpulap_get_double(fields);
    return isfinite(value) && value >= 0 ? value : unknown;
}

/* Files a copy of `value` under `id`. */
static void *keep(gpulap_reader *reader, gpulap_sparse_table *table, uint32_t id, const void *value, size_t size_bytes)
{
    void *item = gpulap_reader_allocate(reader, &reader->memory, size_bytes);
    return item && gpulap_reader_sparse_set(reader, table, id, item) ? memcpy(item, value, size_bytes) : NULL;
}

static bool list(gpulap_reader *reader, gpulap_table *table, uint32_t *count, void *item)
{
    if (!item || !gpulap_reader_table_set(reader, table, *count, item)) {
        return false;
    }
    ++*count;
    return true;
}

bool gpulap_reader_device(gpulap_reader *reader, gpulap_cursor *fields)
{
    gpulap_reader_stream *stream = reader->stream;
    uint32_t id = get_id(fields);
    if (gpulap_sparse_get(&stream->devices, id)) {
        return !fields->is_invalid;
    }
    gpulap_device_info device = {.size = sizeof device, .index = reader->capture.device_count, .stream = &stream->info};
    device.name = gpulap_reader_keep_string(reader, get_string(fields));
    device.driver = gpulap_reader_keep_string(reader, get_string(fields));
    device.api = gpulap_reader_keep_string(reader, get_string(fields));
    device.api_version = gpulap_reader_keep_string(reader, get_string(fields));
    for (size_t i = 0; i < sizeof device.uuid; i++) {
        device.uuid[i] = gpulap_get_byte(fields);
    }
    device.is_software = gpulap_get_varint(fields) != 0;
    device.subgroup_size = gpulap_get_at_most(fields, UINT32_MAX);
    device.max_workgroup_invocations = gpulap_get_at_most(fields, UINT32_MAX);
    device.compute_units = gpulap_get_at_most(fields, UINT32_MAX);
    device.is_host = gpulap_get_varint(fields) != 0;
    return !fields->is_invalid && list(reader, &reader->devices, &reader->capture.device_count,
                                       keep(reader, &stream->devices, id, &device, sizeof device));
}

bool gpulap_reader_queue_record(gpulap_reader *reader, gpulap_cursor *fields)
{
    gpulap_reader_stream *stream = reader->stream;
    uint32_t id = get_id(fields);
    if (gpulap_sparse_get(&stream->queues, id)) {
        return !fields->is_invalid;
    }
    gpulap_reader_queue queue = {
        .info = {.size = sizeof queue.info, .index = reader->capture.queue_count, .stamp_cost_ns = -1}};
    queue.info.device = gpulap_sparse_get(&stream->devices, get_id(fields));
    queue.info.name = gpulap_reader_keep_string(reader, get_string(fields));
    queue.info.period_ns = get_measure(fields, 0);
    queue.info.valid_bits = gpulap_get_enum(fields, 64, 64);
    queue.model.tick_rate = gpulap_get_varint(fields);
    return !fields->is_invalid && queue.info.device &&
           list(reader, &reader->queues, &reader->capture.queue_count,
                keep(reader, &stream->queues, id, &queue, sizeof queue));
}

bool gpulap_reader_queue_state(gpulap_reader *reader, gpulap_cursor *fields)
{
    gpulap_reader_queue *queue = gpulap_sparse_get(&reader->stream->queues, get_id(fields));
    uint64_t resolution_ticks = gpulap_get_varint(fields);
    uint64_t stamps = gpulap_get_varint(fields);
    double stamp_cost_ns = get_measure(fields, -1);
    double wrong_clock_rate = get_measure(fields, 0);
    if (fields->is_invalid || !queue) {
        return false;
    }
    queue->info.resolution_ticks = resolution_ticks;
    queue->info.stamps = stamps;
    queue->info.stamp_cost_ns = stamp_cost_ns;
    queue->info.wrong_clock_rate = wrong_clock_rate;
    return true;
}

bool gpulap_reader_clock(gpulap_reader *reader, gpulap_cursor *fields)
{
    gpulap_reader_stream *stream = reader->stream;
    gpulap_reader_queue *queue = gpulap_sparse_get(&stream->queues, get_id(fields));
    uint64_t number = gpulap_get_varint(fields);
    unsigned zero_bits = gpulap_get_at_most(fields, 63);
    gpulap_calibration calibration;
    calibration.source = gpulap_get_enum(fields, GPULAP_CLOCK_ESTIMATED + 1, GPULAP_CLOCK_ESTIMATED);
    calibration.ticks = gpulap_get_varint(fields);
    calibration.host_ns = (int64_t)(stream->base.time_ns + gpulap_get_signed(fields));
    calibration.elapsed_ticks = (int64_t)gpulap_get_signed(fields);
    if (fields->is_invalid || !queue || !number) {
        return false;
    }
    queue->info.calibration = calibration;
    queue->model.calibration = calibration;
    queue->model.clock_number = number;
    queue->model.zero_bits = zero_bits;
    queue->clock_segment = stream->base.sequence;
    return true;
}

bool gpulap_reader_site(gpulap_reader *reader, gpulap_cursor *fields)
{
    gpulap_reader_stream *stream = reader->stream;
    uint32_t id = get_id(fields);
    if (gpulap_sparse_get(&stream->sites, id)) {
        return !fields->is_invalid;
    }
    gpulap_site_info site = {.size = sizeof site, .index = reader->site_count};
    site.name = gpulap_reader_keep_string(reader, get_string(fields));
    site.api = gpulap_reader_keep_string(reader, get_string(fields));
    site.kind = gpulap_get_enum(fields, GPULAP_KIND_COUNT, GPULAP_KIND_SCOPE);
    site.is_named = gpulap_get_varint(fields) != 0;
    site.code_hash = gpulap_get_varint(fields);
    site.specialization_hash = gpulap_get_varint(fields);
    for (int axis = 0; axis < 3; axis++) {
        site.workgroup_size[axis] = gpulap_get_at_most(fields, UINT32_MAX);
    }
    site.file = gpulap_reader_keep_string(reader, get_string(fields));
    site.line = gpulap_get_at_most(fields, UINT32_MAX);
    site.full_name = gpulap_reader_keep_string(reader, get_string(fields));
    site.registers = gpulap_get_at_most(fields, UINT32_MAX);
    site.shared_bytes = gpulap_get_at_most(fields, UINT32_MAX);
    if (fields->is_invalid || !keep(reader, &stream->sites, id, &site, sizeof site)) {
        return false;
    }
    reader->site_count++;
    return true;
}

bool gpulap_reader_path_record(gpulap_reader *reader, gpulap_cursor *fields)
{
    gpulap_reader_stream *stream = reader->stream;
    uint32_t id = get_id(fields);
    if (gpulap_sparse_get(&stream->paths, id)) {
        return !fields->is_invalid;
    }
    gpulap_reader_path path = {.info = {.size = sizeof path.info, .index = reader->path_count}, .depth = 1};
    path.info.site = gpulap_sparse_get(&stream->sites, get_id(fields));
    uint64_t parent_number = gpulap_get_varint(fields);
    if (parent_number) {
        const gpulap_reader_path *parent = gpulap_sparse_get(&stream->paths, parent_number - 1);
        if (!parent || parent->depth == GPULAP_MAX_PATH_DEPTH) {
            return false;
        }
        path.info.parent = &parent->info;
        path.depth += parent->depth;
        path.name_bytes = parent->name_bytes;
    }
    if (fields->is_invalid || !path.info.site) {
        return false;
    }
    path.name_bytes += (uint32_t)strlen(path.info.site->name);
    if (path.name_bytes > GPULAP_MAX_PATH_DEPTH * GPULAP_MAX_NAME_BYTES) {
        reader->status = GPULAP_ERROR_PATH_TOO_LONG;
        return false;
    }
    if (!keep(reader, &stream->paths, id, &path, sizeof path)) {
        return false;
    }
    reader->path_count++;
    return true;
}
