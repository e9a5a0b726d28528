#include "inject/cuda/streams.h"

#include "backends/kernel_names.h"
#include "capture/hash.h"
#include "os/os.h"

#include <stdio.h>
#include <string.h>

enum {
    MAX_REMEMBERED_SITES = 65536,
    /* CUPTI does not say when a stream is gone, so its queue lasts. Later streams share one on each device. */
    MAX_OWN_QUEUES = 256
};

static const gpulap_site *intern_site(gpulap_session *session, const gpulap_cuda_record *work)
{
    gpulap_site_desc desc = {
        .size = sizeof desc,
        .kind = work->type == GPULAP_CUDA_KERNEL ? GPULAP_KIND_DISPATCH : GPULAP_KIND_COPY,
        .name = work->name,
        .api = "cuda",
        .workgroup_size = {work->block[0], work->block[1], work->block[2]},
        .registers = work->registers,
        .shared_bytes = work->shared_bytes,
    };
    return work->type == GPULAP_CUDA_KERNEL ? gpulap_kernel_site(session, work->name, &desc)
                                            : gpulap_site_intern(session, &desc);
}

/* By the name's text, since its address may go to another kernel once a module is unloaded. */
const gpulap_site *gpulap_cuda_streams_site(gpulap_cuda_streams *streams, const gpulap_cuda_record *work)
{
    const uint32_t shape[] = {work->block[0], work->block[1], work->block[2], work->registers, work->shared_bytes};
    uint64_t key = gpulap_hash(shape, sizeof shape, gpulap_hash(work->name, strlen(work->name), 0)) | 1;
    const gpulap_site *site = gpulap_handles_find(&streams->sites, key);
    if (!site) {
        site = intern_site(streams->session, work);
        if (streams->site_count < MAX_REMEMBERED_SITES) {
            streams->site_count += gpulap_handles_add(&streams->sites, key, (void *)site);
        }
    }
    return site;
}

static gpulap_device *device_of(gpulap_cuda_streams *streams, uint32_t ordinal)
{
    uint64_t key = (uint64_t)ordinal + 1;
    gpulap_device *device = gpulap_handles_find(&streams->devices, key);
    if (!device) {
        int handle = (int)ordinal;
        streams->driver->get_device(&handle, (int)ordinal);
        if (gpulap_cuda_device_create(streams->driver, streams->session, handle, &device) == GPULAP_OK) {
            gpulap_handles_add(&streams->devices, key, device);
        }
    }
    return device;
}

/* CUPTI has already put the device's times on the host's clock. */
static bool calibrate(void *user, uint64_t *ticks, int64_t *host_ns)
{
    (void)user;
    *host_ns = gpulap_os_now_ns();
    *ticks = (uint64_t)*host_ns;
    return true;
}

static gpulap_queue *queue_of(gpulap_cuda_streams *streams, const gpulap_cuda_record *work)
{
    uint64_t key = ~((uint64_t)work->context << 32 | work->stream);
    gpulap_queue *queue = gpulap_handles_find(&streams->queues, key);
    bool is_shared = !queue && streams->queue_count >= MAX_OWN_QUEUES;
    if (is_shared) {
        key = (uint64_t)work->device + 1;
        queue = gpulap_handles_find(&streams->queues, key);
    }
    gpulap_device *device = queue ? NULL : device_of(streams, work->device);
    if (device) {
        char name[32];
        snprintf(name, sizeof name, "stream %u", work->stream);
        gpulap_queue_desc desc = {.size = sizeof desc,
                                  .name = is_shared ? "later streams" : name,
                                  .period_ns = 1,
                                  .valid_bits = 64,
                                  .calibrate = calibrate};
        if (gpulap_queue_create(device, &desc, &queue) == GPULAP_OK) {
            gpulap_handles_add(&streams->queues, key, queue);
            streams->queue_count++;
        }
    }
    return queue;
}

static gpulap_workload workload_of(const gpulap_cuda_record *work)
{
    if (work->type == GPULAP_CUDA_COPY) {
        return (gpulap_workload){.amounts = {[GPULAP_AMOUNT_COPIES] = 1, [GPULAP_AMOUNT_BYTES] = work->bytes}};
    }
    return (gpulap_workload){.amounts = {
                                 [GPULAP_AMOUNT_DISPATCHES] = 1,
                                 [GPULAP_AMOUNT_GRID_X] = work->grid[0],
                                 [GPULAP_AMOUNT_GRID_Y] = work->grid[1],
                                 [GPULAP_AMOUNT_GRID_Z] = work->grid[2],
                                 [GPULAP_AMOUNT_WORKGROUPS] = (uint64_t)work->grid[0] * work->grid[1] * work->grid[2],
                             }};
}

void gpulap_cuda_streams_submit(gpulap_cuda_streams *streams, const gpulap_cuda_record *work, const gpulap_site *site,
                                gpulap_parent parent, uint64_t frame, int64_t submit_ns, int64_t seen_ns)
{
    gpulap_queue *queue = queue_of(streams, work);
    if (!queue) {
        gpulap_core_lose(streams->session, GPULAP_UNTIMED_OUT_OF_MEMORY, 1);
        return;
    }
    gpulap_workload workload = workload_of(work);
    const uint64_t ticks[] = {work->start_ns, work->end_ns};
    gpulap_batch_result result = {.timing = work->timing, .ticks = ticks, .seen_ns = seen_ns};
    gpulap_queue_work(
        queue, site, &workload, parent,
        &GPULAP_COMMAND_DESC(.submit_ns = submit_ns, .frame = frame, .may_wait = true, .result = &result));
}
