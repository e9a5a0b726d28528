#include "cli/record/clocks.h"

#include "cli/cli.h"
#include "os/library.h"
#include "os/poller.h"
#include "os/system.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* The program has been started by then, so it neither waits for NVML nor inherits its descriptors. */
    FIRST_PAUSE_NS = 50 * 1000 * 1000,
    PAUSE_NS = 250 * 1000 * 1000,
    MAX_GPUS = 64,
    MHZ_LIMIT = 32768,
    NAME_BYTES = 96,
    /* So much of a capture is read to find its devices. */
    EVENT_LIMIT = 100000
};

/* From nvml.h. Its calls return 0 on success. */
enum {
    NVML_CLOCK_SM = 1,
    NVML_CLOCK_MEMORY = 2,
    NVML_IDLE = 0x1,
    NVML_POWER = 0x4 | 0x80, /* the cap, and the supply's brake */
    NVML_HEAT = 0x20 | 0x40  /* by the driver, and by the hardware */
};

typedef struct nvml_utilization {
    unsigned gpu_percent;
    unsigned memory_percent;
} nvml_utilization;

static struct {
    int (*init)(void);
    int (*get_count)(unsigned *count);
    int (*get_device)(unsigned index, void **device);
    int (*get_name)(void *device, char *name, unsigned size_bytes);
    int (*get_uuid)(void *device, char *uuid, unsigned size_bytes);
    int (*get_clock)(void *device, int type, unsigned *mhz);
    int (*get_utilization)(void *device, nvml_utilization *utilization);
    int (*get_reasons)(void *device, unsigned long long *reasons);
} nvml;

typedef struct clock_samples {
    unsigned highest_mhz;
    uint32_t busy_counts[MHZ_LIMIT]; /* by MHz; only the pages in use take memory */
} clock_samples;

typedef struct gpu {
    void *device;
    char name[NAME_BYTES];
    char uuid[NAME_BYTES]; /* "GPU-" and hexadecimal groups */
    uint32_t busy_count;
    uint32_t throttled_count;
    unsigned long long throttle_reasons;
    clock_samples core;
    clock_samples memory;
    bool is_noted;
} gpu;

static struct {
    gpulap_poller poller;
    bool has_listed;
    gpulap_mutex mutex; /* for all below; it is never held in a call to NVML */
    gpu *gpus[MAX_GPUS];
    unsigned gpu_count;
} watch = {.mutex = GPULAP_MUTEX_INITIALIZER};

static bool load_nvml(void)
{
    void *library = dlopen(GPULAP_OS_NVML_LIBRARY, RTLD_LAZY | RTLD_LOCAL);
    return library && gpulap_os_find_function(library, "nvmlInit_v2", &nvml.init) &&
           gpulap_os_find_function(library, "nvmlDeviceGetCount_v2", &nvml.get_count) &&
           gpulap_os_find_function(library, "nvmlDeviceGetHandleByIndex_v2", &nvml.get_device) &&
           gpulap_os_find_function(library, "nvmlDeviceGetName", &nvml.get_name) &&
           gpulap_os_find_function(library, "nvmlDeviceGetUUID", &nvml.get_uuid) &&
           gpulap_os_find_function(library, "nvmlDeviceGetClockInfo", &nvml.get_clock) &&
           gpulap_os_find_function(library, "nvmlDeviceGetUtilizationRates", &nvml.get_utilization) &&
           (gpulap_os_find_function(library, "nvmlDeviceGetCurrentClocksEventReasons", &nvml.get_reasons) ||
            gpulap_os_find_function(library, "nvmlDeviceGetCurrentClocksThrottleReasons", &nvml.get_reasons)) &&
           nvml.init() == 0;
}

static void list_gpus(void)
{
    unsigned count = 0;
    if (!load_nvml() || nvml.get_count(&count) != 0) {
        return;
    }
    for (unsigned i = 0; i < count && i < MAX_GPUS; i++) {
        gpu *found = calloc(1, sizeof *found);
        if (!found || nvml.get_device(i, &found->device) != 0 ||
            nvml.get_name(found->device, found->name, NAME_BYTES - 1) != 0) {
            free(found);
            continue;
        }
        nvml.get_uuid(found->device, found->uuid, NAME_BYTES - 1);
        gpulap_mutex_lock(&watch.mutex);
        watch.gpus[watch.gpu_count++] = found;
        gpulap_mutex_unlock(&watch.mutex);
    }
}

static void add_sample(clock_samples *samples, unsigned mhz, bool is_busy)
{
    samples->highest_mhz = mhz > samples->highest_mhz ? mhz : samples->highest_mhz;
    samples->busy_counts[mhz] += is_busy;
}

static void sample(gpu *each)
{
    unsigned core_mhz = 0;
    unsigned memory_mhz = 0;
    if (nvml.get_clock(each->device, NVML_CLOCK_SM, &core_mhz) != 0 || core_mhz >= MHZ_LIMIT ||
        nvml.get_clock(each->device, NVML_CLOCK_MEMORY, &memory_mhz) != 0 || memory_mhz >= MHZ_LIMIT) {
        return;
    }
    unsigned long long reasons = 0;
    if (nvml.get_reasons(each->device, &reasons) != 0) {
        reasons = NVML_IDLE;
    }
    /* A GPU that is split by MIG has no figure for its use. */
    nvml_utilization use = {0};
    bool is_busy = nvml.get_utilization(each->device, &use) == 0 ? use.gpu_percent > 0 : !(reasons & NVML_IDLE);
    reasons &= is_busy ? NVML_POWER | NVML_HEAT : 0;

    gpulap_mutex_lock(&watch.mutex);
    add_sample(&each->core, core_mhz, is_busy);
    add_sample(&each->memory, memory_mhz, is_busy);
    each->busy_count += is_busy;
    each->throttled_count += reasons != 0;
    each->throttle_reasons |= reasons;
    gpulap_mutex_unlock(&watch.mutex);
}

static int64_t poll_gpus(void)
{
    if (!watch.has_listed) {
        watch.has_listed = true;
        list_gpus();
        return watch.gpu_count ? 0 : GPULAP_POLLER_DONE;
    }
    for (unsigned i = 0; i < watch.gpu_count; i++) {
        sample(watch.gpus[i]);
    }
    return PAUSE_NS;
}

void gpulap_clocks_watch(void)
{
    gpulap_poller_start(&watch.poller, FIRST_PAUSE_NS, poll_gpus);
}

static unsigned usual_mhz(const clock_samples *samples, uint32_t busy_count)
{
    uint32_t seen = 0;
    for (unsigned mhz = 0; busy_count && mhz < MHZ_LIMIT; mhz++) {
        seen += samples->busy_counts[mhz];
        if (seen > busy_count / 2) {
            return mhz;
        }
    }
    return samples->highest_mhz;
}

/* gpulap diff parses this text. */
static void write_note(gpulap_writer *writer, gpu *each, const char *name)
{
    if (each->is_noted || !each->core.highest_mhz) {
        return;
    }
    each->is_noted = true;
    char throttling[64] = "";
    if (each->throttled_count) {
        bool has_power = each->throttle_reasons & NVML_POWER;
        bool has_heat = each->throttle_reasons & NVML_HEAT;
        double percent = 100.0 * each->throttled_count / each->busy_count;
        snprintf(throttling, sizeof throttling, ", throttled by %s for %.0f%% of the time",
                 has_power ? (has_heat ? "power and heat" : "power") : "heat", percent < 1 ? 1 : percent);
    }
    char *message =
        gpulap_cli_format("%s: clock %u MHz, memory %u MHz%s", name, usual_mhz(&each->core, each->busy_count),
                          usual_mhz(&each->memory, each->busy_count), throttling);
    gpulap_writer_note(writer, &(gpulap_note){.size = sizeof(gpulap_note), .id = "gpu_clocks", .message = message});
    free(message);
}

static bool has_uuid(const gpu *each, const uint8_t uuid[16])
{
    char text[NAME_BYTES] = "GPU";
    for (size_t i = 0, length = strlen(text); i < 16; i++) {
        bool starts_group = i == 0 || (i >= 4 && i <= 10 && i % 2 == 0);
        length += (size_t)snprintf(text + length, sizeof text - length, "%s%02x", starts_group ? "-" : "", uuid[i]);
    }
    return strcmp(text, each->uuid) == 0;
}

/* Not every API gives the UUID, and a MIG slice has its own. Of GPUs with one name, it is then the busiest. */
static gpu *find_gpu(const gpulap_device_info *device)
{
    gpu *namesake = NULL;
    for (unsigned i = 0; i < watch.gpu_count; i++) {
        gpu *each = watch.gpus[i];
        if (has_uuid(each, device->uuid)) {
            return each;
        }
        if (strncmp(device->name, each->name, strlen(each->name)) == 0 &&
            (!namesake || each->busy_count > namesake->busy_count)) {
            namesake = each;
        }
    }
    return namesake;
}

/* A GPU that only other programs kept busy says nothing about this capture. */
static void write_notes(gpulap_output *output)
{
    gpulap_reader *reader = NULL;
    if (gpulap_reader_open_file(output->path, &reader) != GPULAP_OK) {
        return;
    }
    int event_count = 0;
    const gpulap_device_info *last_device = NULL;
    for (const gpulap_event *event; event_count < EVENT_LIMIT && gpulap_reader_next(reader, &event) == GPULAP_OK;
         event_count++) {
        const gpulap_device_info *device = event->span && event->span->queue ? event->span->queue->device : last_device;
        gpu *used = device != last_device ? find_gpu(device) : NULL;
        if (used) {
            write_note(output->writer, used, device->name);
        }
        last_device = device;
    }
    gpulap_reader_close(reader);
    for (unsigned i = 0; event_count == EVENT_LIMIT && i < watch.gpu_count; i++) {
        if (watch.gpus[i]->busy_count) {
            write_note(output->writer, watch.gpus[i], watch.gpus[i]->name);
        }
    }
}

void gpulap_clocks_stop(gpulap_output *output)
{
    bool has_stopped = gpulap_poller_try_stop(&watch.poller);
    gpulap_mutex_lock(&watch.mutex);
    if (output && !output->is_device && watch.gpu_count) {
        write_notes(output);
    }
    while (has_stopped && watch.gpu_count) {
        free(watch.gpus[--watch.gpu_count]);
    }
    gpulap_mutex_unlock(&watch.mutex);
}

bool gpulap_clocks_are_still_watched(void)
{
    return watch.poller.is_running;
}
