/* Writes the devices, queues, clocks, sites and paths that a segment uses. */
#include "capture/array.h"
#include "capture/ticks.h"
#include "capture/writer_state.h"

/* Returns true if `id` is new to the segment, and must be defined now. */
static bool claim(gpulap_writer *writer, gpulap_id_set *set, uint32_t id)
{
    uint32_t word = id / 64;
    uint64_t bit = (uint64_t)1 << id % 64;
    if (word < set->capacity && set->words[word] & bit) {
        return false;
    }
    if (!gpulap_writer_require(writer, id < GPULAP_MAX_IDS, GPULAP_ERROR_INVALID_ARGUMENT) ||
        !gpulap_writer_require(writer, GPULAP_RESERVE(set->words, set->capacity, word + 1),
                               GPULAP_ERROR_OUT_OF_MEMORY)) {
        return false;
    }
    set->words[word] |= bit;
    return true;
}

void gpulap_writer_define_site(gpulap_writer *writer, const gpulap_site_info *site)
{
    if (!claim(writer, &writer->sites, site->index)) {
        return;
    }
    uint8_t *end = gpulap_put_varint(writer->fields, site->index);
    end = gpulap_put_string(end, site->name);
    end = gpulap_put_string(end, site->api);
    end = gpulap_put_varint(end, site->kind);
    end = gpulap_put_varint(end, site->is_named);
    end = gpulap_put_varint(end, site->code_hash);
    end = gpulap_put_varint(end, site->specialization_hash);
    for (int axis = 0; axis < 3; axis++) {
        end = gpulap_put_varint(end, site->workgroup_size[axis]);
    }
    end = gpulap_put_string(end, site->file);
    end = gpulap_put_varint(end, site->line);
    end = gpulap_put_string(end, site->full_name);
    end = gpulap_put_varint(end, site->registers);
    end = gpulap_put_varint(end, site->shared_bytes);
    gpulap_writer_record(writer, GPULAP_RECORD_SITE, end);
}

void gpulap_writer_define_path(gpulap_writer *writer, const gpulap_path_info *path)
{
    const gpulap_path_info *chain[GPULAP_MAX_PATH_DEPTH];
    uint32_t depth = 0;
    for (; path && depth < GPULAP_MAX_PATH_DEPTH; path = path->parent) {
        chain[depth++] = path;
    }
    gpulap_writer_require(writer, !path, GPULAP_ERROR_INVALID_ARGUMENT);
    while (depth) {
        path = chain[--depth];
        if (claim(writer, &writer->paths, path->index)) {
            gpulap_writer_define_site(writer, path->site);
            uint8_t *end = gpulap_put_varint(writer->fields, path->index);
            end = gpulap_put_varint(end, path->site->index);
            end = gpulap_put_varint(end, path->parent ? path->parent->index + 1 : 0);
            gpulap_writer_record(writer, GPULAP_RECORD_PATH, end);
        }
    }
}

static void define_device(gpulap_writer *writer, const gpulap_device_info *device)
{
    if (!claim(writer, &writer->devices, device->index)) {
        return;
    }
    uint8_t *end = gpulap_put_varint(writer->fields, device->index);
    end = gpulap_put_string(end, device->name);
    end = gpulap_put_string(end, device->driver);
    end = gpulap_put_string(end, device->api);
    end = gpulap_put_string(end, device->api_version);
    end = gpulap_put_bytes(end, device->uuid, sizeof device->uuid);
    end = gpulap_put_varint(end, device->is_software);
    end = gpulap_put_varint(end, device->subgroup_size);
    end = gpulap_put_varint(end, device->max_workgroup_invocations);
    end = gpulap_put_varint(end, device->compute_units);
    end = gpulap_put_varint(end, device->is_host);
    gpulap_writer_record(writer, GPULAP_RECORD_DEVICE, end);
}

static void write_queue_state(gpulap_writer *writer, const gpulap_queue_info *queue)
{
    uint8_t *end = gpulap_put_varint(writer->fields, queue->index);
    end = gpulap_put_varint(end, queue->resolution_ticks);
    end = gpulap_put_varint(end, queue->stamps);
    end = gpulap_put_double(end, queue->stamp_cost_ns);
    end = gpulap_put_double(end, queue->wrong_clock_rate);
    gpulap_writer_record(writer, GPULAP_RECORD_QUEUE_STATE, end);
}

gpulap_writer_queue_state *gpulap_writer_define_queue(gpulap_writer *writer, const gpulap_queue_info *queue)
{
    if (claim(writer, &writer->queues, queue->index) &&
        gpulap_writer_require(writer,
                              GPULAP_RESERVE(writer->queue_states, writer->queue_state_capacity, queue->index + 1),
                              GPULAP_ERROR_OUT_OF_MEMORY)) {
        uint64_t tick_rate = queue->period_ns > 0 ? (uint64_t)gpulap_round(GPULAP_TICK_RATE_NS / queue->period_ns) : 0;
        writer->queue_states[queue->index].model = (gpulap_queue_model){.tick_rate = tick_rate};
        define_device(writer, queue->device);
        uint8_t *end = gpulap_put_varint(writer->fields, queue->index);
        end = gpulap_put_varint(end, queue->device->index);
        end = gpulap_put_string(end, queue->name);
        end = gpulap_put_double(end, queue->period_ns);
        end = gpulap_put_varint(end, queue->valid_bits);
        end = gpulap_put_varint(end, tick_rate);
        gpulap_writer_record(writer, GPULAP_RECORD_QUEUE, end);
        write_queue_state(writer, queue);
    }
    return writer->status == GPULAP_OK ? &writer->queue_states[queue->index] : NULL;
}

static bool same_calibration(const gpulap_calibration *a, const gpulap_calibration *b)
{
    return a->source == b->source && a->ticks == b->ticks && a->host_ns == b->host_ns &&
           a->elapsed_ticks == b->elapsed_ticks;
}

void gpulap_writer_define_clock(gpulap_writer *writer, const gpulap_queue_info *queue, gpulap_writer_queue_state *state)
{
    gpulap_queue_model *model = &state->model;
    unsigned zero_bits = (unsigned)__builtin_ctzll(state->seen_bits | (uint64_t)1 << 63);
    if (model->clock_number && model->zero_bits == zero_bits &&
        same_calibration(&model->calibration, &queue->calibration)) {
        return;
    }
    /* The spans so far belong to the old clock, so their run must come before this record. */
    gpulap_writer_close_run(writer);
    model->clock_number++;
    model->zero_bits = zero_bits;
    model->calibration = queue->calibration;
    uint8_t *end = gpulap_put_varint(writer->fields, queue->index);
    end = gpulap_put_varint(end, model->clock_number);
    end = gpulap_put_varint(end, zero_bits);
    end = gpulap_put_varint(end, queue->calibration.source);
    end = gpulap_put_varint(end, queue->calibration.ticks);
    end = gpulap_put_signed(end, (uint64_t)queue->calibration.host_ns - writer->base.time_ns);
    end = gpulap_put_signed(end, (uint64_t)queue->calibration.elapsed_ticks);
    gpulap_writer_record(writer, GPULAP_RECORD_CLOCK, end);
}

void gpulap_writer_queue(gpulap_writer *writer, const gpulap_queue_info *queue)
{
    if (gpulap_writer_prepare(writer) && gpulap_writer_define_queue(writer, queue)) {
        write_queue_state(writer, queue);
    }
}
