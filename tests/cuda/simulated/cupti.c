/* Built once for each SIMULATED_VERSION. A flush holds back any buffer with work that is still running, and in CUDA 12
 * goes on filling it. Buffers go to whoever has registered last. */
#include "cuda/cupti_api.h"
#include "os/os.h"
#include "simulated.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
    INVALID_PARAMETER = 1,
    NOT_COMPATIBLE = 14,
    UNKNOWN = 999,
    MAX_BUFFERS = 4096
};

typedef struct buffer {
    simulated_record *records;
    size_t count;
    size_t capacity;
    uint64_t done_ns;
} buffer;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t flush_lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic(gpulap_cupti_clock *) client_clock;
static _Atomic(gpulap_cupti_request *) request_buffer;
static _Atomic(gpulap_cupti_complete *) complete_buffer;
static atomic_bool has_traced_graph, kinds[64], traced_functions[SIMULATED_FUNCTION_COUNT];
static atomic_size_t dropped_count;
static bool is_subscribed, has_current, is_clock_spoilt;
static buffer buffers[MAX_BUFFERS];
static size_t buffer_count;
static atomic_size_t kernel_count;

size_t simulated_traced_count(void)
{
    return kernel_count;
}

static bool is_kernel(const simulated_record *record)
{
    return record->kind == GPULAP_CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
}

/* The end follows it. */
static uint64_t *times_of(simulated_record *record)
{
    size_t offset = is_kernel(record) ? offsetof(gpulap_cupti_kernel, start_ns) : offsetof(gpulap_cupti_copy, start_ns);
    offset = record->kind == GPULAP_CUPTI_ACTIVITY_KIND_DRIVER ? offsetof(gpulap_cupti_call, start_ns) : offset;
    return (uint64_t *)((char *)record + offset);
}

static void append(simulated_record record)
{
    bool is_faulty = is_kernel(&record) && ++kernel_count % 10 == 0;
    if (!has_current || buffers[buffer_count - 1].count == buffers[buffer_count - 1].capacity) {
        uint8_t *bytes = NULL;
        size_t size_bytes = 0;
        size_t max_records = 0;
        atomic_load (&request_buffer)(&bytes, &size_bytes, &max_records);
        has_current = bytes != NULL;
        if (bytes) {
            buffers[buffer_count++] = (buffer){.records = (void *)bytes, .capacity = size_bytes / sizeof record};
        }
    }
    if (!has_current || (is_faulty && simulated_has_fault("drops"))) {
        dropped_count++;
        return;
    }
    buffer *current = &buffers[buffer_count - 1];
    uint64_t *times = times_of(&record);
    current->done_ns = times[1] > current->done_ns ? times[1] : current->done_ns;
    if (is_clock_spoilt || (is_faulty && simulated_has_fault("zero_stamps"))) {
        times[0] = times[1] = 0;
    }
    current->records[current->count++] = record;
}

static void trace(const simulated_record *record)
{
    bool is_call = record->kind == GPULAP_CUPTI_ACTIVITY_KIND_DRIVER;
    /* A graph that has been traced once goes on giving records. */
    bool is_in_graph = is_kernel(record) && record->kernel.unused_grid_id == SIMULATED_IN_GRAPH;
    if (is_in_graph && kinds[record->kind]) {
        has_traced_graph = true;
    }
    if ((kinds[record->kind] || (is_in_graph && has_traced_graph) ||
         (is_call && traced_functions[record->call.function])) &&
        !(is_call && simulated_has_fault("no_calls"))) {
        pthread_mutex_lock(&lock);
        append(*record);
        pthread_mutex_unlock(&lock);
    }
}

/* The default clock is the time since 1970. */
static uint64_t read_clock(void)
{
    gpulap_cupti_clock *clock = client_clock;
    return clock ? clock() : (uint64_t)gpulap_os_now_ns() + 1700000000000000000U;
}

/* From the host's monotonic clock to the client's, in whole seconds, so that times stay exact. */
static uint64_t clock_offset_ns(void)
{
    uint64_t before_ns = (uint64_t)gpulap_os_now_ns();
    uint64_t client_ns = read_clock();
    bool is_host_clock = before_ns <= client_ns && client_ns <= (uint64_t)gpulap_os_now_ns();
    return is_host_clock ? 0 : (client_ns - before_ns) / 1000000000 * 1000000000;
}

static buffer take_buffer(bool is_forced, uint64_t now_ns)
{
    buffer taken = {0};
    size_t kept = 0;
    pthread_mutex_lock(&lock);
    has_current = has_current && SIMULATED_VERSION == 18 && !is_forced && buffers[buffer_count - 1].done_ns > now_ns;
    for (size_t i = 0; i < buffer_count; i++) {
        if (!taken.records && (is_forced || buffers[i].done_ns <= now_ns)) {
            taken = buffers[i];
        } else {
            buffers[kept++] = buffers[i];
        }
    }
    buffer_count = kept;
    pthread_mutex_unlock(&lock);
    return taken;
}

int cuptiActivityFlushAll(uint32_t flags)
{
    pthread_mutex_lock(&flush_lock);
    uint64_t now_ns = (uint64_t)gpulap_os_now_ns();
    for (buffer taken; (taken = take_buffer(flags & GPULAP_CUPTI_ACTIVITY_FLAG_FLUSH_FORCED, now_ns)).records;) {
        uint64_t offset_ns = clock_offset_ns();
        for (size_t i = 0; i < taken.count; i++) {
            uint64_t *times = times_of(&taken.records[i]);
            bool is_done = times[1] != 0 && times[1] <= now_ns;
            times[0] = is_done ? times[0] + offset_ns : 0;
            times[1] = is_done ? times[1] + offset_ns : 0;
        }
        atomic_load (&complete_buffer)(NULL, 0, (uint8_t *)taken.records, taken.capacity * sizeof(simulated_record),
                                       taken.count * sizeof(simulated_record));
    }
    pthread_mutex_unlock(&flush_lock);
    return 0;
}

int cuptiActivityGetNextRecord(uint8_t *buffer_bytes, size_t valid_bytes, void **record)
{
    uint8_t *next = *record ? (uint8_t *)*record + sizeof(simulated_record) : buffer_bytes;
    if (next >= buffer_bytes + valid_bytes) {
        return GPULAP_CUPTI_ERROR_MAX_LIMIT_REACHED;
    }
    *record = next;
    return 0;
}

int cuptiActivityGetNumDroppedRecords(void *context, uint32_t stream, size_t *count)
{
    *count = atomic_exchange(&dropped_count, 0);
    return context || stream || simulated_has_fault("count_fails") ? UNKNOWN : 0;
}

int cuptiGetVersion(uint32_t *version)
{
    *version = simulated_has_fault("version_14") ? 140000 : SIMULATED_VERSION;
    return 0;
}

int cuptiGetResultString(int result, const char **text)
{
    *text = result == NOT_COMPATIBLE ? "CUPTI_ERROR_NOT_COMPATIBLE" : "CUPTI_ERROR_UNKNOWN";
    return 0;
}

int cuptiGetCallbackName(uint32_t domain, uint32_t function, const char **name)
{
    static const char *const names[] = {"",         "cuLaunchKernel",     "cuGraphLaunch",
                                        "cuMemcpy", "cuDriverGetVersion", "cuMemcpyOfALaterDriver"};
    if (domain != GPULAP_CUPTI_CB_DOMAIN_DRIVER_API || function > SIMULATED_FUNCTION_COUNT) {
        return INVALID_PARAMETER;
    }
    *name = names[function];
    return 0;
}

int cuptiGetTimestamp(uint64_t *now_ns)
{
    *now_ns = read_clock();
    return 0;
}

int cuptiSubscribe(void **subscriber, gpulap_cupti_callback *callback, void *user)
{
    if (is_subscribed || !callback || user) {
        return GPULAP_CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    }
    is_subscribed = true;
    *subscriber = &is_subscribed;
    return 0;
}

int cuptiUnsubscribe(void *subscriber)
{
    *(bool *)subscriber = false;
    return 0;
}

int cuptiActivityRegisterTimestampCallback(gpulap_cupti_clock *clock)
{
    is_clock_spoilt = client_clock == clock;
    client_clock = clock;
    return 0;
}

int cuptiActivityRegisterCallbacks(gpulap_cupti_request *request, gpulap_cupti_complete *complete)
{
    if (!atomic_exchange(&request_buffer, request)) {
        simulated_set_tracer(trace);
    }
    complete_buffer = complete;
    return 0;
}

int cuptiActivityEnable(uint32_t kind)
{
    kinds[kind] = !simulated_has_fault("refuses");
    return kinds[kind] ? 0 : NOT_COMPATIBLE;
}

int cuptiActivityDisable(uint32_t kind)
{
    kinds[kind] = false;
    return 0;
}

#if SIMULATED_VERSION > 18
int cuptiActivityEnableDriverApi(uint32_t function, uint8_t is_enabled)
{
    if (function >= SIMULATED_FUNCTION_COUNT) {
        return INVALID_PARAMETER;
    }
    traced_functions[function] = is_enabled;
    return 0;
}

int cuptiActivityEnableRuntimeApi(uint32_t function, uint8_t is_enabled)
{
    return function || is_enabled ? INVALID_PARAMETER : 0;
}
#endif
