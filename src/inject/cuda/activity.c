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
    CUDA_13_VERSION = 130000,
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
    bool can_check_clock;
    bool flush_retires_buffers; /* CUDA 12.1 goes on filling one that holds unfinished work */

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

static bool tells_host_time(void)
{
    uint64_t before_ns = read_clock();
    uint64_t cupti_ns = 0;
    return state.cupti->get_time(&cupti_ns) == 0 && before_ns <= cupti_ns && cupti_ns <= read_clock();
}

static bool has_other_clock(void)
{
    return state.can_check_clock && !tells_host_time();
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
    bool is_foreign = has_other_clock();
    void *raw = NULL;
    int result;
    while ((result = state.cupti->get_next_record(bytes, valid_bytes, &raw)) == 0) {
        gpulap_cuda_record record;
        if (gpulap_cuda_record_decode(raw, is_forced, &record)) {
            record.timing = is_foreign ? GPULAP_UNTIMED_APP_OWNED : record.timing;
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
    uint32_t version = 0;
    cupti->get_version(&version);
    state.flush_retires_buffers = version >= CUDA_13_VERSION;
    /* Subscribing is how CUPTI's clients learn of each other. */
    void *subscriber = NULL;
    int result = cupti->subscribe(&subscriber, ignore_callback, NULL);
    result = result ? result : cupti->unsubscribe(subscriber);
    result = result ? result : cupti->register_clock(read_clock);
    /* No version promises that cuptiGetTimestamp uses the registered clock. */
    state.can_check_clock = result == 0 && tells_host_time();
    result = result ? result : cupti->register_buffers(lend_buffer, take_buffer_back);
    return result ? result : gpulap_cupti_trace_calls(cupti, GPULAP_CUPTI_ALL_CALLS);
}

void gpulap_cuda_activity_close(void)
{
    gpulap_cupti_trace_work(state.cupti, false);
    gpulap_cupti_trace_calls(state.cupti, GPULAP_CUPTI_NO_CALLS);
}

/* INT64_MAX if CUPTI has no buffer. */
static int64_t oldest_loan_ns(void)
{
    int64_t oldest_ns = INT64_MAX;
    gpulap_mutex_lock(&state.lock);
    for (const buffer *lent = state.lent; lent; lent = lent->next) {
        oldest_ns = lent->requested_ns;
    }
    gpulap_mutex_unlock(&state.lock);
    return oldest_ns;
}

/* A record goes into a buffer during its call, so into one that was lent before the call ended. */
int64_t gpulap_cuda_activity_flush(void)
{
    int64_t now_ns = gpulap_os_now_ns();
    state.cupti->flush(0);
    int64_t loan_ns = oldest_loan_ns();
    return loan_ns < now_ns ? loan_ns : now_ns;
}

bool gpulap_cuda_activity_drain(int64_t limit_ns)
{
    int64_t begin_ns = gpulap_os_now_ns();
    while (gpulap_cuda_activity_flush() < begin_ns && gpulap_os_now_ns() - begin_ns < limit_ns) {
        gpulap_os_sleep_ns(DRAIN_INTERVAL_NS);
    }
    atomic_store(&state.is_forcing, true);
    state.cupti->flush(GPULAP_CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    atomic_store(&state.is_forcing, false);
    return oldest_loan_ns() >= begin_ns;
}

/* An idle program and a client that gets its records look alike, but for a heartbeat: a traced call of our own, made
 * when CUPTI has no buffer to put it in. Silence counts only where that has been seen to work. */
static bool misses_heartbeat(void)
{
    atomic_store(&state.was_asked, false);
    state.cupti->flush(0);
    if (!state.flush_retires_buffers && oldest_loan_ns() != INT64_MAX) {
        return false;
    }
    int version;
    state.driver->get_version(&version);
    state.cupti->flush(0);
    bool arrives = atomic_exchange(&state.was_asked, false);
    state.has_heartbeat |= arrives;
    return state.has_heartbeat && !arrives;
}

bool gpulap_cuda_activity_is_taken_over(bool traces_calls)
{
    bool is_in_use = atomic_exchange(&state.was_asked, false) && state.has_heartbeat;
    return has_other_clock() || (traces_calls && !is_in_use && misses_heartbeat());
}

gpulap_cuda_losses gpulap_cuda_activity_take_losses(void)
{
    gpulap_mutex_lock(&state.lock);
    gpulap_cuda_losses losses = state.losses;
    state.losses = (gpulap_cuda_losses){0};
    gpulap_mutex_unlock(&state.lock);
    return losses;
}
