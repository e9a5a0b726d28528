#include "null_backend.h"

#include "common/bench.h"
#include "os/os.h"

static void require(gpulap_status status)
{
    if (status != GPULAP_OK) {
        bench_fail("the null back end failed: %s", gpulap_status_message(status));
    }
}

static bool create_page(void *user, uint32_t slot_count, uint64_t *page)
{
    (void)user;
    (void)slot_count;
    static _Atomic uint64_t page_count;
    *page = ++page_count;
    return true;
}

gpulap_device *null_device_create(gpulap_session *session)
{
    gpulap_device *device;
    require(gpulap_device_create(
        session, &GPULAP_DEVICE_DESC(.name = "null", .api = "null", .create_page = create_page), &device));
    gpulap_device_attach(device, &GPULAP_ATTACH_DESC(.user = NULL));
    return device;
}

/* A batch is the number of its slots. */
static bool poll_batch(void *user, void *batch, gpulap_batch_result *result)
{
    null_encoder *encoder = user;
    result->seen_ns = gpulap_host_now_ns();
    uint64_t ticks = (uint64_t)result->seen_ns - NULL_MAX_SLOTS;
    encoder->last_ticks = ticks > encoder->last_ticks ? ticks : encoder->last_ticks;
    for (uintptr_t i = 0; i < (uintptr_t)batch; i++) {
        encoder->ticks[i] = ++encoder->last_ticks;
    }
    result->ticks = encoder->ticks;
    return true;
}

static void release_batch(void *user, void *batch)
{
    (void)batch;
    ((null_encoder *)user)->batches_in_flight--;
}

void null_encoder_init(null_encoder *encoder, gpulap_session *session, gpulap_device *device)
{
    encoder->session = session;
    encoder->device = device;
    require(gpulap_queue_create(device,
                                &GPULAP_QUEUE_DESC(.period_ns = 1, .valid_bits = 64, .poll = poll_batch,
                                                   .release = release_batch, .user = encoder),
                                &encoder->queue));
}

void null_start_commands(null_encoder *encoder)
{
    encoder->recording = gpulap_recording_create(encoder->device);
    require(encoder->recording ? GPULAP_OK : GPULAP_ERROR_OUT_OF_MEMORY);
}

void null_submit(null_encoder *encoder)
{
    require(gpulap_recording_finish(encoder->recording));
    uint32_t range_count;
    uint32_t slot_count;
    gpulap_recording_ranges(encoder->recording, &range_count, &slot_count);
    require(slot_count <= NULL_MAX_SLOTS ? GPULAP_OK : GPULAP_ERROR_INVALID_ARGUMENT);
    encoder->batches_in_flight++;
    gpulap_batch_part part = {encoder->recording, GPULAP_TIMED};
    require(gpulap_queue_submit(encoder->queue,
                                &GPULAP_BATCH_DESC(.parts = &part, .part_count = 1, .submit_ns = gpulap_host_now_ns(),
                                                   .batch = (void *)(uintptr_t)slot_count)));
    gpulap_recording_release(encoder->recording);
}

void null_wait(const null_encoder *encoder, uint32_t batch_count)
{
    while (encoder->batches_in_flight > batch_count) {
        gpulap_os_sleep_ns(200000);
    }
}

gpulap_scope null_begin_call(null_encoder *encoder, const gpulap_scope_desc *desc)
{
    gpulap_slot_range slot;
    const gpulap_site *site = gpulap_site_of_scope(encoder->session, desc, GPULAP_KIND_SCOPE, "null");
    return gpulap_recording_begin_scope(encoder->recording, site, desc,
                                        gpulap_recording_stamp(encoder->recording, 1, &slot));
}

gpulap_status null_end_call(null_encoder *encoder, gpulap_scope scope)
{
    gpulap_status status;
    if (gpulap_recording_unwind(encoder->recording, scope, &status)) {
        gpulap_slot_range slot;
        gpulap_recording_end_scope(encoder->recording, gpulap_recording_stamp(encoder->recording, 1, &slot));
    }
    return status;
}
