/* The probe's jobs as Level Zero copies, which need no compiler, and its stamps as global timestamps. */
#include "doctor/probe.h"

#include "analysis/units.h"
#include "os/os.h"

#include <level_zero/ze_api.h>
#include <string.h>

/* clang-format off */
#define FUNCTIONS(X) \
    X(zeCommandListAppendBarrier) X(zeCommandListAppendMemoryCopy) X(zeCommandListAppendWriteGlobalTimestamp) \
    X(zeCommandListClose) X(zeCommandListCreate) X(zeCommandListDestroy) X(zeCommandListReset) X(zeCommandQueueCreate) \
    X(zeCommandQueueDestroy) X(zeCommandQueueExecuteCommandLists) X(zeCommandQueueSynchronize) X(zeContextCreate) \
    X(zeContextDestroy) X(zeDeviceGet) X(zeDeviceGetProperties) X(zeDriverGet) X(zeDriverGetProperties) X(zeInit) \
    X(zeMemAllocHost) X(zeMemFree)
/* clang-format on */

enum {
    ROUND_BYTES = 1024,
    COPY_BYTES = 16 << 20,
    /* Drivers that know only the first version of the properties give nanoseconds a tick, not ticks a second. */
    LEAST_TICKS_PER_S = 100000
};

typedef struct shared_memory {
    uint8_t from[COPY_BYTES];
    uint8_t to[COPY_BYTES];
    uint64_t ticks[GPULAP_PROBE_MAX_STAMPS];
} shared_memory;

static struct {
    FUNCTIONS(PROBE_MEMBER)
} api;

static struct {
    ze_device_handle_t devices[GPULAP_PROBE_MAX_DEVICES];
    ze_driver_handle_t drivers[GPULAP_PROBE_MAX_DEVICES]; /* of each device */
    ze_context_handle_t context;
    ze_command_queue_handle_t queue;
    ze_command_list_handle_t list;
    shared_memory *memory;
} ze;

static ze_device_properties_t properties_of(ze_device_handle_t device)
{
    ze_device_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2};
    PROBE_CHECK(api.zeDeviceGetProperties(device, &properties));
    return properties;
}

static void list(void)
{
    void *library = gpulap_probe_load("libze_loader.so.1", "with an Intel GPU, install the loader (Debian: libze1)");
    FUNCTIONS(PROBE_FIND)
    ze_driver_handle_t drivers[GPULAP_PROBE_MAX_DEVICES];
    uint32_t driver_count = 0;
    if (api.zeInit(ZE_INIT_FLAG_GPU_ONLY) == ZE_RESULT_SUCCESS) {
        PROBE_CHECK(api.zeDriverGet(&driver_count, NULL));
        driver_count = driver_count < GPULAP_PROBE_MAX_DEVICES ? driver_count : GPULAP_PROBE_MAX_DEVICES;
        PROBE_CHECK(api.zeDriverGet(&driver_count, drivers));
    }
    uint32_t count = 0;
    for (uint32_t i = 0; i < driver_count && count < GPULAP_PROBE_MAX_DEVICES; i++) {
        ze_driver_properties_t driver = {.stype = ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES};
        PROBE_CHECK(api.zeDriverGetProperties(drivers[i], &driver));
        uint32_t found = GPULAP_PROBE_MAX_DEVICES - count;
        PROBE_CHECK(api.zeDeviceGet(drivers[i], &found, ze.devices + count));
        for (; found > 0; found--, count++) {
            ze.drivers[count] = drivers[i];
            gpulap_probe_add_device(properties_of(ze.devices[count]).name,
                                    gpulap_word_printf("%#x", driver.driverVersion).text, false);
        }
    }
    if (!count) {
        gpulap_probe_absent("the loader finds no driver with a device",
                            "with an Intel GPU, install Intel's compute runtime");
    }
}

static gpulap_probe_device open_device(uint32_t index)
{
    ze_device_handle_t device = ze.devices[index];
    const ze_context_desc_t context = {.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC};
    PROBE_CHECK(api.zeContextCreate(ze.drivers[index], &context, &ze.context));
    const ze_command_queue_desc_t queue = {.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC};
    PROBE_CHECK(api.zeCommandQueueCreate(ze.context, device, &queue, &ze.queue));
    const ze_command_list_desc_t commands = {.stype = ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC};
    PROBE_CHECK(api.zeCommandListCreate(ze.context, device, &commands, &ze.list));
    const ze_host_mem_alloc_desc_t host = {.stype = ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
    void *memory = NULL;
    PROBE_CHECK(api.zeMemAllocHost(ze.context, &host, sizeof *ze.memory, 64, &memory));
    ze.memory = memset(memory, 1, sizeof *ze.memory);

    ze_device_properties_t properties = properties_of(device);
    double resolution = (double)properties.timerResolution;
    return (gpulap_probe_device){.period_ns = resolution >= LEAST_TICKS_PER_S ? 1e9 / resolution : resolution,
                                 .valid_bits = properties.timestampValidBits,
                                 .is_in_order = true};
}

/* A global timestamp waits for nothing by itself, so here a barrier follows every job. */
static void add_job(uint32_t rounds)
{
    for (uint64_t left_bytes = (uint64_t)rounds * ROUND_BYTES; left_bytes > 0;) {
        size_t size_bytes = left_bytes < COPY_BYTES ? (size_t)left_bytes : COPY_BYTES;
        PROBE_CHECK(
            api.zeCommandListAppendMemoryCopy(ze.list, ze.memory->to, ze.memory->from, size_bytes, NULL, 0, NULL));
        PROBE_CHECK(api.zeCommandListAppendBarrier(ze.list, NULL, 0, NULL));
        left_bytes -= size_bytes;
    }
}

static void add_stamp(const gpulap_probe_batch *batch, uint32_t index)
{
    if (batch->is_timed) {
        PROBE_CHECK(api.zeCommandListAppendWriteGlobalTimestamp(ze.list, &ze.memory->ticks[index], NULL, 0, NULL));
    }
}

static void run(const gpulap_probe_batch *batch, gpulap_probe_outcome *outcome)
{
    uint32_t stamp_count = gpulap_probe_stamp_count(batch);
    PROBE_CHECK(api.zeCommandListReset(ze.list));
    add_stamp(batch, 0);
    for (uint32_t job = 0; job < batch->job_count; job++) {
        add_stamp(batch, 2 * job + 1);
        add_job(batch->rounds[job % 2]);
        add_stamp(batch, 2 * job + 2);
    }
    add_stamp(batch, stamp_count - 1);
    PROBE_CHECK(api.zeCommandListClose(ze.list));
    outcome->submit_ns = gpulap_os_now_ns();
    PROBE_CHECK(api.zeCommandQueueExecuteCommandLists(ze.queue, 1, &ze.list, NULL));
    PROBE_CHECK(api.zeCommandQueueSynchronize(ze.queue, UINT64_MAX));
    outcome->done_ns = gpulap_os_now_ns();
    memcpy(outcome->ticks, ze.memory->ticks, stamp_count * sizeof *outcome->ticks);
}

static void close_device(void)
{
    api.zeCommandListDestroy(ze.list);
    api.zeCommandQueueDestroy(ze.queue);
    api.zeMemFree(ze.context, ze.memory);
    api.zeContextDestroy(ze.context);
}

const gpulap_probe_api gpulap_probe_level_zero = {"level_zero", list, open_device, run, close_device};
