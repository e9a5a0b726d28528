#include "toy_backend.h"

#include <gpulap/backend.h>

#include <stdlib.h>
#include <string.h>

struct toy_recorder {
    toy_device *toy;
    gpulap_session *session;
    gpulap_device *device; /* NULL if nothing is timed */
    gpulap_queue *queue;
    toy_encoder *submitted;
};

struct toy_encoder {
    toy_list list;
    toy_recorder *recorder;
    gpulap_recording *recording; /* NULL if this list is not timed */
    atomic_bool is_polled;       /* gpulap has yet to release it */
    uint64_t ticks[TOY_MAX_COMMANDS];
    toy_encoder *next;
};

/* A page is what the API keeps timestamps in: here plain memory, elsewhere a query pool or a counter sample buffer. */

static bool create_page(void *user, uint32_t slot_count, uint64_t *page)
{
    (void)user;
    *page = (uintptr_t)calloc(slot_count, sizeof(uint64_t));
    return *page != 0;
}

static uint64_t *first_query(const gpulap_slot_range *slots)
{
    return (uint64_t *)(uintptr_t)slots->page + slots->first;
}

static void destroy_page(void *user, uint64_t page)
{
    (void)user;
    free((void *)(uintptr_t)page);
}

/* The session's thread calls these three. A batch is one encoder. */

static bool poll_batch(void *user, void *batch, gpulap_batch_result *result)
{
    (void)user;
    toy_encoder *encoder = batch;
    if (!atomic_load(&encoder->list.is_done)) {
        return false;
    }
    uint32_t range_count;
    uint32_t slot_count;
    const gpulap_slot_range *ranges = gpulap_recording_ranges(encoder->recording, &range_count, &slot_count);
    uint64_t *ticks = encoder->ticks;
    for (uint32_t i = 0; i < range_count; i++) {
        memcpy(ticks, first_query(&ranges[i]), ranges[i].count * sizeof *ticks);
        ticks += ranges[i].count;
    }
    result->timing = GPULAP_TIMED;
    result->ticks = encoder->ticks;
    result->seen_ns = gpulap_host_now_ns();
    return true;
}

static void release_batch(void *user, void *batch)
{
    (void)user;
    atomic_store(&((toy_encoder *)batch)->is_polled, false);
}

static bool calibrate(void *toy, uint64_t *ticks, int64_t *host_ns)
{
    int64_t before_ns = gpulap_host_now_ns();
    *ticks = toy_read_counter(toy);
    *host_ns = gpulap_host_now_ns();
    return *host_ns - before_ns < 10000; /* else the thread was interrupted between the two */
}

/* The recorder */

toy_recorder *toy_recorder_create(toy_device *device, gpulap_session *session)
{
    toy_recorder *recorder = toy_allocate(sizeof *recorder);
    recorder->toy = device;
    recorder->session = session;
    gpulap_device_desc device_desc = GPULAP_DEVICE_DESC(.name = "toy device", .api = "toy", .is_software = true,
                                                        .create_page = create_page, .destroy_page = destroy_page);
    gpulap_queue_desc queue_desc =
        GPULAP_QUEUE_DESC(.name = "toy queue", .period_ns = 1e9 / TOY_TICKS_PER_S, .valid_bits = TOY_COUNTER_BITS,
                          .poll = poll_batch, .release = release_batch, .calibrate = calibrate, .user = device);
    if (session && gpulap_device_create(session, &device_desc, &recorder->device) == GPULAP_OK &&
        gpulap_queue_create(recorder->device, &queue_desc, &recorder->queue) == GPULAP_OK) {
        gpulap_device_attach(recorder->device, &GPULAP_ATTACH_DESC(.user = recorder));
    } else {
        recorder->device = NULL;
    }
    return recorder;
}

/* A recording is kept until the device is done with its slots, also where gpulap refused the batch or gave up on it. */
static void free_finished(toy_recorder *recorder)
{
    for (toy_encoder **link = &recorder->submitted; *link;) {
        toy_encoder *encoder = *link;
        if (atomic_load(&encoder->list.is_done) && !atomic_load(&encoder->is_polled)) {
            *link = encoder->next;
            gpulap_recording_release(encoder->recording);
            free(encoder);
        } else {
            link = &encoder->next;
        }
    }
}

void toy_recorder_destroy(toy_recorder *recorder)
{
    toy_wait_idle(recorder->toy);
    free_finished(recorder);
    /* The rest are still to be polled, and gpulap holds their recordings until then. */
    for (const toy_encoder *encoder = recorder->submitted; encoder; encoder = encoder->next) {
        gpulap_recording_release(encoder->recording);
    }
    if (recorder->device) {
        gpulap_device_detach(recorder->device);
    }
    for (toy_encoder *encoder = recorder->submitted, *next; encoder; encoder = next) {
        next = encoder->next;
        free(encoder);
    }
    free(recorder);
}

/* Encoders */

toy_encoder *toy_encoder_create(toy_recorder *recorder)
{
    toy_encoder *encoder = toy_allocate(sizeof *encoder);
    encoder->recorder = recorder;
    if (recorder->device && gpulap_core_is_recording(recorder->session)) {
        encoder->recording = gpulap_recording_create(recorder->device);
    }
    return encoder;
}

toy_list *toy_encoder_list(toy_encoder *encoder)
{
    return &encoder->list;
}

/* Without a free slot, the stamp is the reason why, and there is no command. */
static gpulap_stamp write_stamp(toy_encoder *encoder)
{
    gpulap_slot_range slots;
    gpulap_stamp stamp = gpulap_recording_stamp(encoder->recording, 1, &slots);
    if (GPULAP_IS_STAMP(stamp)) {
        toy_write_timestamp(&encoder->list, first_query(&slots));
    }
    return stamp;
}

gpulap_scope toy_begin(toy_encoder *encoder, const gpulap_scope_desc *desc)
{
    if (!encoder->recording) {
        return gpulap_no_scope();
    }
    const gpulap_site *site = gpulap_site_of_scope(encoder->recorder->session, desc, GPULAP_KIND_SCOPE, "toy");
    return gpulap_recording_begin_scope(encoder->recording, site, desc, write_stamp(encoder));
}

gpulap_status toy_end(toy_encoder *encoder, gpulap_scope scope)
{
    gpulap_status status = GPULAP_OK;
    if (encoder->recording && gpulap_recording_unwind(encoder->recording, scope, &status)) {
        gpulap_recording_end_scope(encoder->recording, write_stamp(encoder));
    }
    return status;
}

gpulap_status toy_encoder_submit(toy_encoder *encoder)
{
    toy_recorder *recorder = encoder->recorder;
    free_finished(recorder);
    encoder->next = recorder->submitted;
    recorder->submitted = encoder;
    gpulap_status status = GPULAP_OK;
    if (encoder->recording) {
        /* This API's commands go past the back end, so their number is unknown rather than 0. */
        gpulap_recording_unseen_work(encoder->recording, 1U << GPULAP_AMOUNT_DISPATCHES);
        status = gpulap_recording_finish(encoder->recording);
        gpulap_batch_part part = {encoder->recording, GPULAP_TIMED};
        atomic_store(&encoder->is_polled, true);
        if (gpulap_queue_submit(recorder->queue, &GPULAP_BATCH_DESC(.parts = &part, .part_count = 1, .batch = encoder,
                                                                    .submit_ns = gpulap_host_now_ns())) != GPULAP_OK) {
            atomic_store(&encoder->is_polled, false);
        }
    }
    toy_submit(recorder->toy, &encoder->list);
    return status;
}
