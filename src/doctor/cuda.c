/* The probe's jobs as CUDA kernels, and its stamps as events. */
#include "doctor/probe.h"

#include "analysis/units.h"
#include "capture/ticks.h"
#include "os/os.h"

#define ROUND_NS 200
#define NO_DEVICE 100
#define STUB_LIBRARY 34

static const char ptx[] = ".version 6.0\n.target sm_50\n.address_size 64\n"
                          ".visible .entry spin(.param .u64 duration_ns) {\n"
                          "  .reg .u64 %wanted, %start, %passed; .reg .pred %goes_on;\n"
                          "  ld.param.u64 %wanted, [duration_ns];\n"
                          "  mov.u64 %start, %globaltimer;\n"
                          "wait:\n"
                          "  mov.u64 %passed, %globaltimer;\n"
                          "  sub.u64 %passed, %passed, %start;\n"
                          "  setp.lt.u64 %goes_on, %passed, %wanted;\n"
                          "  @%goes_on bra wait;\n"
                          "  ret;\n"
                          "}\n";

/* Contexts, modules, functions, streams and events are all pointers. */
static struct {
    int (*cuInit)(unsigned flags);
    int (*cuDriverGetVersion)(int *version);
    int (*cuDeviceGetCount)(int *count);
    int (*cuDeviceGet)(int *device, int ordinal);
    int (*cuDeviceGetName)(char *name, int size_bytes, int device);
    int (*cuCtxCreate_v2)(void **context, unsigned flags, int device);
    int (*cuModuleLoadData)(void **module, const void *image);
    int (*cuModuleGetFunction)(void **function, void *module, const char *name);
    int (*cuStreamCreate)(void **stream, unsigned flags);
    int (*cuStreamSynchronize)(void *stream);
    int (*cuStreamDestroy_v2)(void *stream);
    int (*cuEventCreate)(void **event, unsigned flags);
    int (*cuEventRecord)(void *event, void *stream);
    int (*cuEventElapsedTime)(float *elapsed_ms, void *from, void *to);
    int (*cuLaunchKernel)(void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                          unsigned block_y, unsigned block_z, unsigned shared_bytes, void *stream, void **arguments,
                          void **extra);
} api;

/* clang-format off */
#define FUNCTIONS(X) \
    X(cuInit) X(cuDriverGetVersion) X(cuDeviceGet) X(cuDeviceGetName) X(cuCtxCreate_v2) X(cuModuleLoadData) \
    X(cuModuleGetFunction) X(cuStreamCreate) X(cuStreamSynchronize) X(cuStreamDestroy_v2) X(cuEventCreate) \
    X(cuDeviceGetCount) X(cuEventRecord) X(cuEventElapsedTime) X(cuLaunchKernel)
/* clang-format on */

static struct {
    int devices[GPULAP_PROBE_MAX_DEVICES];
    void *kernel;
    void *stream;
    void *origin;
    void *events[GPULAP_PROBE_MAX_STAMPS];
} cuda;

static void list(void)
{
    void *library = gpulap_probe_load(GPULAP_OS_CUDA_LIBRARY, "with an NVIDIA GPU, install NVIDIA's driver");
    FUNCTIONS(PROBE_FIND)
    int result = api.cuInit(0);
    if (result == NO_DEVICE) {
        gpulap_probe_absent("the driver finds no device",
                            "check CUDA_VISIBLE_DEVICES, and that a container was given the GPU");
    }
    if (result == STUB_LIBRARY) {
        gpulap_probe_absent("libcuda.so.1 is the toolkit's stub", "take its stubs folder off LD_LIBRARY_PATH");
    }
    gpulap_probe_check(result, "cuInit");
    int version = 0;
    PROBE_CHECK(api.cuDriverGetVersion(&version));
    int count = 0;
    PROBE_CHECK(api.cuDeviceGetCount(&count));
    for (int i = 0; i < count && i < GPULAP_PROBE_MAX_DEVICES; i++) {
        PROBE_CHECK(api.cuDeviceGet(&cuda.devices[i], i));
        char name[256] = "";
        PROBE_CHECK(api.cuDeviceGetName(name, sizeof name - 1, cuda.devices[i]));
        gpulap_probe_add_device(name, gpulap_word_printf("CUDA %d.%d", version / 1000, version % 1000 / 10).text,
                                false);
    }
}

static gpulap_probe_device open_device(uint32_t index)
{
    void *context = NULL;
    void *module = NULL;
    PROBE_CHECK(api.cuCtxCreate_v2(&context, 0, cuda.devices[index]));
    PROBE_CHECK(api.cuModuleLoadData(&module, ptx));
    PROBE_CHECK(api.cuModuleGetFunction(&cuda.kernel, module, "spin"));
    PROBE_CHECK(api.cuStreamCreate(&cuda.stream, 0));
    for (int i = 0; i < GPULAP_PROBE_MAX_STAMPS; i++) {
        PROBE_CHECK(api.cuEventCreate(&cuda.events[i], 0));
    }
    PROBE_CHECK(api.cuEventCreate(&cuda.origin, 0));
    PROBE_CHECK(api.cuEventRecord(cuda.origin, cuda.stream));
    return (gpulap_probe_device){.period_ns = 1, .valid_bits = 64, .is_in_order = true};
}

static void add_stamp(const gpulap_probe_batch *batch, uint32_t index)
{
    if (batch->is_timed) {
        PROBE_CHECK(api.cuEventRecord(cuda.events[index], cuda.stream));
    }
}

static uint64_t ticks_between(void *from, void *to)
{
    float elapsed_ms = 0;
    PROBE_CHECK(api.cuEventElapsedTime(&elapsed_ms, from, to));
    return (uint64_t)gpulap_round((double)elapsed_ms * 1e6);
}

static void run(const gpulap_probe_batch *batch, gpulap_probe_outcome *outcome)
{
    uint32_t stamp_count = gpulap_probe_stamp_count(batch);
    outcome->submit_ns = gpulap_os_now_ns();
    add_stamp(batch, 0);
    for (uint32_t job = 0; job < batch->job_count; job++) {
        uint64_t duration_ns = (uint64_t)batch->rounds[job % 2] * ROUND_NS;
        add_stamp(batch, 2 * job + 1);
        PROBE_CHECK(api.cuLaunchKernel(cuda.kernel, 1, 1, 1, 1, 1, 1, 0, cuda.stream, (void *[]){&duration_ns}, NULL));
        add_stamp(batch, 2 * job + 2);
    }
    add_stamp(batch, stamp_count - 1);
    PROBE_CHECK(api.cuStreamSynchronize(cuda.stream));
    outcome->done_ns = gpulap_os_now_ns();
    /* From each to the next, since a float holds nanoseconds only over a few milliseconds. */
    for (uint32_t i = 0; i < stamp_count; i++) {
        outcome->ticks[i] = i ? outcome->ticks[i - 1] + ticks_between(cuda.events[i - 1], cuda.events[i])
                              : ticks_between(cuda.origin, cuda.events[0]);
    }
}

static void close_device(void)
{
    PROBE_CHECK(api.cuStreamDestroy_v2(cuda.stream));
}

const gpulap_probe_api gpulap_probe_cuda = {"cuda", list, open_device, run, close_device};
