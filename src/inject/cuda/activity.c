#include "inject/cuda/activity.h"

#include "inject/cuda/tracing.h"
#include "os/os.h"
#include "os/thread.h"

#include <stdatomic.h>
#include <stdlib.h>

enum {
    /* Small, because CUPTI zeroes each on the program's thread, and each flush starts a new one. */
    BUFFER_BYTES = 128 * 1024,
    /* A kernel that runs for minutes keeps its buffer, and each flush meanwhile can add another. */
    MAX_BUFFERS = 2048,
    SPARE_BUFFERS = 16,
    DRAIN_INTERVAL_NS = 1000 * 1000
};

typedef struct buffer {
    struct buffer *next;
    int64_t requested_ns;
    uint8_t bytes[BUFFER_BYTES];
} buffer;

static struct {
    const gpulap_cupti *cupti;
    const gpulap_cuda_driver *driver;
    void (*take)(const gpulap_cuda_record *record);
    atomic_bool is_forcing;
    atomic_bool was_asked; /* for a buffer, since the last check */
    bool has_heartbeat;

    gpulap_mutex lock;
    buffer *lent; /* to CUPTI, newest first */
    buffer *spare;
    uint32_t lent_count;
    uint32_t spare_count;
    gpulap_cuda_losses losses;
} state = {.lock = GPULAP_MUTEX_INITIALIZER};

static uint64_t read_clock(void)
{
    return (uint64_t)gpulap_os_now_ns();
}

static bool has_own_clock(void)
{
    uint64_t before_ns = read_clock();
    uint64_t cupti_ns = 0;
    return state.cupti->get_time(&cupti_ns) == 0 && before_ns <= cupti_ns && cupti_ns <= read_clock();
}

/* On the program's threads. Without a buffer, CUPTI drops records and counts them. */
static void lend_buffer(uint8_t **bytes, size_t *size_bytes, size_t *max_records)
{
    atomic_store(&state.was_asked, true);
    gpulap_mutex_lock(&state.lock);
    buffer *next = state.spare;
    if (next) {
        state.spare = next->next;
        state.spare_count--;
    } else if (state.lent_count < MAX_BUFFERS) {
        next = malloc(sizeof *next);
    }
    if (next) {
        next->requested_ns = gpulap_os_now_ns();
        next->next = state.lent;
        state.lent = next;
        state.lent_count++;
    }
    gpulap_mutex_unlock(&state.lock);
    *bytes = next ? next->bytes : NULL;
    *size_bytes = next ? BUFFER_BYTES : 0;
    *max_records = 0;
}

static bool deliver(uint8_t *bytes, size_t valid_bytes)
{
    bool is_forced = atomic_load(&state.is_forcing);
    bool has_other_clock = !has_own_clock();
    void *raw = NULL;
    int result;
    while ((result = state.cupti->get_next_record(bytes, valid_bytes, &raw)) == 0) {
        gpulap_cuda_record record;
        if (gpulap_cuda_record_decode(raw, is_forced, &record)) {
            record.timing = has_other_clock ? GPULAP_UNTIMED_APP_OWNED : record.timing;
            state.take(&record);
        }
    }
    return result == GPULAP_CUPTI_ERROR_MAX_LIMIT_REACHED;
}

static void take_buffer_back(void *context, uint32_t stream, uint8_t *bytes, size_t size_bytes, size_t valid_bytes)
{
    (void)size_bytes;
    bool is_whole = valid_bytes == 0 || deliver(bytes, valid_bytes);
    size_t dropped = 0;
    bool is_counted = state.cupti->get_dropped_count(context, stream, &dropped) == 0;

    gpulap_mutex_lock(&state.lock);
    state.losses.dropped_records += is_counted ? dropped : 0;
    state.losses.is_unknown |= !is_whole || !is_counted;
    buffer **link = &state.lent;
    while (*link && (*link)->bytes != bytes) {
        link = &(*link)->next;
    }
    buffer *returned = *link;
    if (returned) {
        *link = returned->next;
        state.lent_count--;
        if (state.spare_count < SPARE_BUFFERS) {
            returned->next = state.spare;
            state.spare = returned;
            state.spare_count++;
            returned = NULL;
        }
    }
    gpulap_mutex_unlock(&state.lock);
    free(returned);
}

static void ignore_callback(void *user, uint32_t domain, uint32_t function, const void *data)
{
    (void)user;
    (void)domain;
    (void)function;
    (void)data;
}

int gpulap_cuda_activity_open(const gpulap_cupti *cupti, const gpulap_cuda_driver *driver,
                              void (*take)(const gpulap_cuda_record *record))
{
    state.cupti = cupti;
    state.driver = driver;
    state.take = take;
    /* Subscribing is how CUPTI's clients learn of each other. */
    void *subscriber = NULL;
    int result = cupti->subscribe(&subscriber, ignore_callback, NULL);
    result = result ? result : cupti->unsubscribe(subscriber);
    result = result ? result : cupti->register_clock(read_clock);
    result = result ? result : cupti->register_buffers(lend_buffer, take_buffer_back);
    return result ? result : gpulap_cupti_trace_calls(cupti, true);
}

void gpulap_cuda_activity_close(void)
{
    gpulap_cupti_trace_work(state.cupti, false);
    gpulap_cupti_trace_calls(state.cupti, false);
}

/* A record goes into a buffer during its call, so into one that was lent before the call ended. */
int64_t gpulap_cuda_activity_flush(void)
{
    int64_t delivered_ns = gpulap_os_now_ns();
    state.cupti->flush(0);
    gpulap_mutex_lock(&state.lock);
    for (const buffer *lent = state.lent; lent; lent = lent->next) {
        delivered_ns = lent->requested_ns < delivered_ns ? lent->requested_ns : delivered_ns;
    }
    gpulap_mutex_unlock(&state.lock);
    return delivered_ns;
}

void gpulap_cuda_activity_drain(int64_t limit_ns)
{
    int64_t begin_ns = gpulap_os_now_ns();
    while (gpulap_cuda_activity_flush() < begin_ns && gpulap_os_now_ns() - begin_ns < limit_ns) {
        gpulap_os_sleep_ns(DRAIN_INTERVAL_NS);
    }
    atomic_store(&state.is_forcing, true);
    state.cupti->flush(GPULAP_CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    atomic_store(&state.is_forcing, false);
    /* A buffer that is still out has gone to another client. */
    gpulap_mutex_lock(&state.lock);
    for (const buffer *lent = state.lent; lent; lent = lent->next) {
        state.losses.is_unknown |= lent->requested_ns < begin_ns;
    }
    gpulap_mutex_unlock(&state.lock);
}

/* A flush retires the current buffers, so a traced call makes CUPTI ask for a new one. */
static bool heartbeat_arrives(void)
{
    int version;
    atomic_store(&state.was_asked, false);
    state.cupti->flush(0);
    state.driver->get_version(&version);
    state.cupti->flush(0);
    return atomic_exchange(&state.was_asked, false);
}

bool gpulap_cuda_activity_is_taken_over(void)
{
    if (!has_own_clock()) {
        return true;
    }
    /* An idle program and a client that gets its records look alike, but for a record of our own making. Silence
     * counts only where that has been seen to work. */
    if (atomic_exchange(&state.was_asked, false) && state.has_heartbeat) {
        return false;
    }
    bool arrives = heartbeat_arrives();
    state.has_heartbeat |= arrives;
    return state.has_heartbeat && !arrives;
}

gpulap_cuda_losses gpulap_cuda_activity_take_losses(void)
{
    gpulap_mutex_lock(&state.lock);
    gpulap_cuda_losses losses = state.losses;
    state.losses = (gpulap_cuda_losses){0};
    gpulap_mutex_unlock(&state.lock);
    return losses;
}
