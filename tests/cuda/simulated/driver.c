/* Work takes effect at once, and occupies its stream for as long as it would have run. */
#include "cuda/cuda_api.h"
#include "os/os.h"
#include "simulated.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    INVALID_VALUE = 1,
    INVALID_CONTEXT = 201,
    INVALID_HANDLE = 400,
    NOT_READY = 600,
    LAUNCH_FAILED = 719,
    CAPTURE_UNSUPPORTED = 900,
    CAPTURE_INVALIDATED = 901,
    RELAXED_MODE = 2,
    LATENCY_NS = 3000,
    MAX_NODES = 8
};

struct CUctx_st {
    uint32_t id;
};

struct CUfunc_st {
    char name[64];
};

typedef struct node {
    simulated_record record;
    uint64_t duration_ns;
} node;

struct CUgraph_st {
    node nodes[MAX_NODES];
    size_t count;
};

struct CUstream_st {
    uint32_t id;
    uint64_t free_ns;
    CUgraph capture;
};

struct CUevent_st {
    uint64_t reached_ns;
    uint64_t skipped_ns;
    bool is_captured;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void (*tracer)(const simulated_record *record);
static struct CUctx_st contexts[1024];
static struct CUstream_st streams[4096] = {{.id = 7}};
static struct CUgraph_st graphs[8];
static struct CUfunc_st functions[2048];
static uint8_t memory[8192];
static uint32_t context_count, stream_count = 1, graph_count, function_count;
static atomic_uint correlation_count, capture_count;
static atomic_bool is_capture_broken;
static _Atomic uint64_t skipped_ns;
static _Thread_local CUcontext context_stack[4];
static _Thread_local unsigned context_depth, query_count;
static _Thread_local int capture_mode;

static uint64_t now_ns(void)
{
    return (uint64_t)gpulap_os_now_ns();
}

void simulated_set_tracer(void (*trace)(const simulated_record *record))
{
    tracer = trace;
}

bool simulated_has_fault(const char *word)
{
    const char *faults = getenv("SIMULATED_FAULTS");
    return faults && strstr(faults, word);
}

unsigned simulated_query_count(void)
{
    return query_count;
}

void simulated_skip(uint64_t duration_ns)
{
    skipped_ns += duration_ns;
}

static gpulap_cupti_call begin_call(uint32_t function)
{
    return (gpulap_cupti_call){.kind = GPULAP_CUPTI_ACTIVITY_KIND_DRIVER,
                               .function = function,
                               .start_ns = now_ns(),
                               .thread = (uint32_t)(uintptr_t)pthread_self(),
                               .correlation = ++correlation_count};
}

static int end_call(gpulap_cupti_call call)
{
    call.end_ns = now_ns();
    if (tracer) {
        tracer(&(simulated_record){.call = call});
    }
    return 0;
}

int cuInit(unsigned flags)
{
    static bool is_initialized;
    const char *path = getenv("CUDA_INJECTION64_PATH");
    void *module = path && !is_initialized ? dlopen(path, RTLD_NOW) : NULL;
    is_initialized = true;
    if (module) {
        void *entry = dlsym(module, "InitializeInjection");
        int (*initialize)(void);
        memcpy(&initialize, &entry, sizeof entry);
        initialize();
    }
    return flags ? INVALID_VALUE : 0;
}

int cuDriverGetVersion(int *version)
{
    *version = simulated_has_fault("driver_12") ? 12040 : 13000;
    return end_call(begin_call(SIMULATED_DRIVER_GET_VERSION));
}

int cuDeviceGet(int *device, int ordinal)
{
    *device = ordinal;
    return 0;
}

int cuDeviceGetName(char *name, int size_bytes, int device)
{
    snprintf(name, (size_t)size_bytes, "Simulated GPU %d", device);
    return 0;
}

int cuDeviceGetUuid_v2(void *uuid, int device)
{
    memset(uuid, device + 1, 16);
    return 0;
}

int cuDeviceGetAttribute(int *value, int attribute, int device)
{
    *value = attribute == 1 ? 1024 : 32;
    return device;
}

/* Contexts */

int cuCtxCreate_v2(CUcontext *context, unsigned flags, int device)
{
    *context = &contexts[context_count++];
    (*context)->id = context_count;
    return flags || device ? INVALID_VALUE : cuCtxSetCurrent(*context);
}

int cuCtxDestroy_v2(CUcontext context)
{
    return context ? cuCtxSynchronize() : INVALID_CONTEXT;
}

int cuCtxGetCurrent(CUcontext *context)
{
    *context = context_stack[context_depth];
    return 0;
}

int cuCtxSetCurrent(CUcontext context)
{
    context_stack[context_depth] = context;
    return 0;
}

int cuCtxPushCurrent_v2(CUcontext context)
{
    context_stack[++context_depth] = context;
    return 0;
}

int cuCtxPopCurrent_v2(CUcontext *context)
{
    *context = context_stack[context_depth--];
    return 0;
}

int cuCtxGetDevice(int *device)
{
    *device = 0;
    return context_stack[context_depth] ? 0 : INVALID_CONTEXT;
}

/* Streams. The default one waits for all others. */

static CUstream resolve(CUstream stream)
{
    return (uintptr_t)stream <= 2 ? &streams[0] : stream;
}

static uint64_t free_ns(CUstream stream)
{
    uint64_t latest_ns = stream->free_ns;
    for (uint32_t i = 0; i < stream_count && stream == &streams[0]; i++) {
        latest_ns = streams[i].free_ns > latest_ns ? streams[i].free_ns : latest_ns;
    }
    return latest_ns;
}

/* Returns the start. */
static uint64_t occupy(CUstream stream, uint64_t duration_ns)
{
    pthread_mutex_lock(&lock);
    uint64_t start_ns = now_ns() + LATENCY_NS;
    start_ns = free_ns(stream) > start_ns ? free_ns(stream) : start_ns;
    stream->free_ns = start_ns + duration_ns;
    pthread_mutex_unlock(&lock);
    return start_ns;
}

int cuStreamCreate(CUstream *stream, unsigned flags)
{
    (void)flags;
    pthread_mutex_lock(&lock);
    *stream = &streams[stream_count];
    (*stream)->id = 12 + stream_count++;
    pthread_mutex_unlock(&lock);
    return 0;
}

int cuStreamDestroy_v2(CUstream stream)
{
    return stream ? 0 : INVALID_HANDLE;
}

int cuStreamSynchronize(CUstream stream)
{
    query_count++;
    uint64_t until_ns = occupy(resolve(stream), 0);
    while (now_ns() < until_ns) {
        gpulap_os_sleep_ns(100000);
    }
    return 0;
}

int cuCtxSynchronize(void)
{
    return cuStreamSynchronize(NULL);
}

/* Work */

int cuModuleLoadData(CUmodule *module, const void *image)
{
    *module = (CUmodule)image;
    return 0;
}

int cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name)
{
    *function = &functions[function_count++];
    snprintf((*function)->name, sizeof(*function)->name, "%s", name);
    return strstr((const char *)module, name) ? 0 : INVALID_VALUE;
}

static void run(node work, CUstream stream, uint32_t correlation)
{
    /* Without it, equal kernels back to back would look like the steps of a coarse clock. */
    uint64_t gap_ns = correlation % 7;
    uint64_t start_ns = occupy(stream, gap_ns + work.duration_ns) + gap_ns;
    uint32_t context = context_stack[context_depth]->id;
    if (work.record.kind == GPULAP_CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
        gpulap_cupti_kernel *kernel = &work.record.kernel;
        kernel->start_ns = start_ns;
        kernel->end_ns = start_ns + work.duration_ns;
        kernel->context = context;
        kernel->stream = stream->id;
        kernel->correlation = correlation;
        atomic_fetch_add((atomic_uint *)memory, strcmp(kernel->name, "spin") != 0);
    } else {
        gpulap_cupti_copy *copy = &work.record.copy;
        *copy = (gpulap_cupti_copy){copy->kind, copy->direction, copy->bytes, start_ns,   start_ns + work.duration_ns,
                                    0,          context,         stream->id,  correlation};
    }
    if (tracer) {
        tracer(&work.record);
    }
}

int cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                   unsigned block_y, unsigned block_z, unsigned shared_bytes, CUstream stream, void **arguments,
                   void **extra)
{
    (void)extra;
    gpulap_cupti_call call = begin_call(SIMULATED_LAUNCH_KERNEL);
    node work = {{.kernel = {.kind = GPULAP_CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                             .name = function->name,
                             .registers = 16,
                             .grid = {grid_x, grid_y, grid_z},
                             .block = {block_x, block_y, block_z},
                             .dynamic_shared_bytes = shared_bytes}},
                 500 + (strcmp(function->name, "spin") == 0 ? *(uint64_t *)arguments[0] : 0)};
    stream = resolve(stream);
    if (stream->capture) {
        work.record.kernel.unused_grid_id = SIMULATED_IN_GRAPH;
        stream->capture->nodes[stream->capture->count++] = work;
    } else {
        run(work, stream, call.correlation);
    }
    return end_call(call);
}

int cuMemAlloc_v2(uint64_t *address, size_t size_bytes)
{
    *address = (uintptr_t)memory;
    return size_bytes <= sizeof memory ? 0 : INVALID_VALUE;
}

/* Like a real copy to the host, it returns only when it is done. */
static int transfer(uint32_t kind, uint8_t direction, size_t size_bytes)
{
    gpulap_cupti_call call = begin_call(SIMULATED_MEMCPY);
    run((node){{.copy = {.kind = kind, .direction = direction, .bytes = size_bytes}}, 2000}, &streams[0],
        call.correlation);
    cuCtxSynchronize();
    return end_call(call);
}

int cuMemsetD8_v2(uint64_t address, unsigned char value, size_t size_bytes)
{
    memset((void *)(uintptr_t)address, value, size_bytes);
    return transfer(GPULAP_CUPTI_ACTIVITY_KIND_MEMSET, 0, size_bytes);
}

int cuMemcpyHtoD_v2(uint64_t to, const void *from, size_t size_bytes)
{
    memcpy((void *)(uintptr_t)to, from, size_bytes);
    return transfer(GPULAP_CUPTI_ACTIVITY_KIND_MEMCPY, 1, size_bytes);
}

int cuMemcpyDtoH_v2(void *to, uint64_t from, size_t size_bytes)
{
    memcpy(to, (void *)(uintptr_t)from, size_bytes);
    return transfer(GPULAP_CUPTI_ACTIVITY_KIND_MEMCPY, 2, size_bytes);
}

int cuMemcpyDtoD_v2(uint64_t to, uint64_t from, size_t size_bytes)
{
    memcpy((void *)(uintptr_t)to, (void *)(uintptr_t)from, size_bytes);
    return transfer(GPULAP_CUPTI_ACTIVITY_KIND_MEMCPY, 8, size_bytes);
}

/* Graphs */

int cuThreadExchangeStreamCaptureMode(int *mode)
{
    int earlier = capture_mode;
    capture_mode = *mode;
    *mode = earlier;
    return 0;
}

int cuStreamIsCapturing(CUstream stream, int *status)
{
    *status = resolve(stream)->capture != NULL;
    return 0;
}

int cuStreamBeginCapture_v2(CUstream stream, int mode)
{
    stream->capture = &graphs[graph_count++];
    capture_count++;
    return mode;
}

int cuStreamEndCapture(CUstream stream, CUgraph *graph)
{
    *graph = stream->capture;
    stream->capture = NULL;
    capture_count--;
    return is_capture_broken ? CAPTURE_INVALIDATED : 0;
}

int cuGraphGetNodes(CUgraph graph, void *nodes, size_t *count)
{
    *count = graph->count;
    return nodes ? INVALID_VALUE : 0;
}

int cuGraphInstantiateWithFlags(CUgraphExec *executable, CUgraph graph, unsigned long long flags)
{
    *executable = (CUgraphExec)graph;
    return flags ? INVALID_VALUE : 0;
}

int cuGraphLaunch(CUgraphExec executable, CUstream stream)
{
    gpulap_cupti_call call = begin_call(SIMULATED_GRAPH_LAUNCH);
    CUgraph graph = (CUgraph)executable;
    for (size_t i = 0; i < graph->count; i++) {
        run(graph->nodes[i], resolve(stream), call.correlation);
    }
    return end_call(call);
}

/* Events */

int cuEventCreate(CUevent *event, unsigned flags)
{
    if (flags || !context_stack[context_depth]) {
        return INVALID_CONTEXT;
    }
    *event = calloc(1, sizeof **event);
    return 0;
}

int cuEventDestroy_v2(CUevent event)
{
    free(event);
    return 0;
}

int cuEventRecord(CUevent event, CUstream stream)
{
    stream = resolve(stream);
    *event = (struct CUevent_st){occupy(stream, 0), skipped_ns, stream->capture != NULL};
    return 0;
}

int cuEventQuery(CUevent event)
{
    query_count++;
    if (event->is_captured || (capture_count > 0 && capture_mode != RELAXED_MODE)) {
        is_capture_broken = true;
        return CAPTURE_UNSUPPORTED;
    }
    if (simulated_has_fault("device_lost")) {
        return LAUNCH_FAILED;
    }
    return now_ns() >= event->reached_ns ? 0 : NOT_READY;
}

int cuEventElapsedTime(float *elapsed_ms, CUevent from, CUevent to)
{
    if (!from->reached_ns || !to->reached_ns) {
        return INVALID_HANDLE;
    }
    *elapsed_ms =
        (float)((double)(int64_t)(to->reached_ns + to->skipped_ns - from->reached_ns - from->skipped_ns) / 1e6);
    return cuEventQuery(from) ? cuEventQuery(from) : cuEventQuery(to);
}
