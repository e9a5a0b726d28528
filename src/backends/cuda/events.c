#include "backends/cuda/events.h"

#include "capture/ticks.h"
#include "os/os.h"

#include <stdlib.h>

/* An idle stream writes an event within about 10 us. One that takes longer tells little of the host's time. */
static const int64_t calibration_limit_ns = 200000;

struct gpulap_cuda_stamp {
    gpulap_cuda_stamp *next;
    void *event;
    uint64_t ticks;
};

/* While any thread captures a stream in the global mode, a query from a thread that is not in the relaxed mode would
 * break that capture. */
static bool enter(const gpulap_cuda_events *events, int *capture_mode)
{
    *capture_mode = GPULAP_CU_STREAM_CAPTURE_MODE_RELAXED;
    if (events->driver->push_context(events->context) != 0) {
        return false;
    }
    events->driver->exchange_capture_mode(capture_mode);
    return true;
}

static void leave(const gpulap_cuda_events *events, int capture_mode)
{
    void *context;
    events->driver->exchange_capture_mode(&capture_mode);
    events->driver->pop_context(&context);
}

gpulap_status gpulap_cuda_events_init(gpulap_cuda_events *events, const gpulap_cuda_driver *driver, void *context,
                                      uint32_t max_count)
{
    *events = (gpulap_cuda_events){.driver = driver, .context = context, .max_count = max_count};
    int mode;
    if (!context || !enter(events, &mode)) {
        return GPULAP_ERROR_INVALID_ARGUMENT;
    }
    gpulap_mutex_init(&events->lock);
    bool is_ready = driver->get_context_device(&events->device) == 0 &&
                    driver->create_stream(&events->clock_stream, GPULAP_CU_STREAM_NON_BLOCKING) == 0 &&
                    driver->create_event(&events->clock_event, 0) == 0 &&
                    driver->create_event(&events->latest_event, 0) == 0;
    leave(events, mode);
    if (!is_ready) {
        gpulap_cuda_events_free(events);
    }
    return is_ready ? GPULAP_OK : GPULAP_ERROR_OUT_OF_MEMORY;
}

void gpulap_cuda_events_free(gpulap_cuda_events *events)
{
    int mode;
    bool has_context = enter(events, &mode);
    for (gpulap_cuda_stamp *stamp = events->spare, *next; stamp; stamp = next) {
        next = stamp->next;
        if (has_context) {
            events->driver->destroy_event(stamp->event);
        }
        free(stamp);
    }
    if (has_context) {
        events->driver->destroy_event(events->latest_event);
        events->driver->destroy_event(events->clock_event);
        events->driver->destroy_stream(events->clock_stream);
        leave(events, mode);
    }
    gpulap_mutex_destroy(&events->lock);
}

static gpulap_cuda_stamp *take_stamp(gpulap_cuda_events *events)
{
    gpulap_mutex_lock(&events->lock);
    gpulap_cuda_stamp *stamp = events->spare;
    if (stamp) {
        events->spare = stamp->next;
    } else if (events->count < events->max_count && (stamp = malloc(sizeof *stamp))) {
        if (events->driver->create_event(&stamp->event, 0) == 0) {
            events->count++;
        } else {
            free(stamp);
            stamp = NULL;
        }
    }
    gpulap_mutex_unlock(&events->lock);
    return stamp;
}

void gpulap_cuda_events_release(void *user, void *batch)
{
    gpulap_cuda_events *events = user;
    gpulap_cuda_stamp *stamp = batch;
    gpulap_mutex_lock(&events->lock);
    stamp->next = events->spare;
    events->spare = stamp;
    gpulap_mutex_unlock(&events->lock);
}

static gpulap_timing record(gpulap_cuda_events *events, void *stream, gpulap_cuda_stamp **stamp)
{
    /* In a capture, an event only joins branches, and gets no time. */
    int capture_status = 0;
    if (events->driver->is_capturing(stream, &capture_status) != 0 || capture_status != 0) {
        return GPULAP_UNTIMED_UNSUPPORTED;
    }
    gpulap_cuda_stamp *taken = take_stamp(events);
    if (!taken) {
        return GPULAP_UNTIMED_POOL_EXHAUSTED;
    }
    if (events->driver->record_event(taken->event, stream) != 0) {
        gpulap_cuda_events_release(events, taken);
        return GPULAP_UNTIMED_UNSUPPORTED;
    }
    *stamp = taken;
    return GPULAP_TIMED;
}

gpulap_timing gpulap_cuda_events_record(gpulap_cuda_events *events, void *stream, gpulap_cuda_stamp **stamp)
{
    *stamp = NULL;
    int mode;
    if (!enter(events, &mode)) {
        return GPULAP_UNTIMED_DEVICE_LOST;
    }
    gpulap_timing timing = record(events, stream, stamp);
    leave(events, mode);
    return timing;
}

/* Keeps the event, which is done, to measure the next one from, and gives the caller the one before in its place. */
static bool measure(gpulap_cuda_events *events, void **event, uint64_t *ticks)
{
    float elapsed_ms = 0;
    if (events->latest_ticks == 0) {
        events->latest_ticks = (uint64_t)gpulap_os_now_ns();
    } else if (events->driver->get_elapsed_ms(&elapsed_ms, events->latest_event, *event) != 0) {
        return false;
    }
    events->latest_ticks += (uint64_t)gpulap_round((double)elapsed_ms * 1e6);
    *ticks = events->latest_ticks;
    void *earlier = events->latest_event;
    events->latest_event = *event;
    *event = earlier;
    return true;
}

bool gpulap_cuda_events_poll(void *user, void *batch, gpulap_batch_result *result)
{
    gpulap_cuda_events *events = user;
    gpulap_cuda_stamp *stamp = batch;
    result->timing = GPULAP_UNTIMED_DEVICE_LOST;
    int mode;
    if (!enter(events, &mode)) {
        return true;
    }
    int status = events->driver->query_event(stamp->event);
    if (status == 0) {
        result->seen_ns = gpulap_os_now_ns();
        result->timing = measure(events, &stamp->event, &stamp->ticks) ? GPULAP_TIMED : GPULAP_UNTIMED_DRIVER_DROPPED;
        result->ticks = &stamp->ticks;
    }
    leave(events, mode);
    return status != GPULAP_CU_ERROR_NOT_READY;
}

bool gpulap_cuda_events_calibrate(void *user, uint64_t *ticks, int64_t *host_ns)
{
    gpulap_cuda_events *events = user;
    int mode;
    if (!enter(events, &mode)) {
        return false;
    }
    int64_t before_ns = gpulap_os_now_ns();
    int64_t waited_ns = 0;
    int status = events->driver->record_event(events->clock_event, events->clock_stream);
    for (bool is_running = status == 0; is_running;) {
        status = events->driver->query_event(events->clock_event);
        waited_ns = gpulap_os_now_ns() - before_ns;
        is_running = status == GPULAP_CU_ERROR_NOT_READY && waited_ns < calibration_limit_ns;
    }
    bool is_sampled = status == 0 && measure(events, &events->clock_event, ticks) && waited_ns < calibration_limit_ns;
    *host_ns = before_ns + waited_ns / 2;
    leave(events, mode);
    return is_sampled;
}
