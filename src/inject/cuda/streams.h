/* Turns records of GPU work into spans: a site for each kernel or copy, and a queue for each stream. */
#ifndef GPULAP_INJECT_CUDA_STREAMS_H
#define GPULAP_INJECT_CUDA_STREAMS_H

#include "backends/cuda/driver.h"
#include "core/handles.h"
#include "inject/cuda/records.h"

/* Start it at zero, but for the first two. */
typedef struct gpulap_cuda_streams {
    gpulap_session *session;
    const gpulap_cuda_driver *driver;
    gpulap_handles devices;
    uint32_t queue_count;
    gpulap_handles queues;
    gpulap_handles sites;
    uint32_t site_count;
} gpulap_cuda_streams;

/* One thread at a time may call each of these. */
const gpulap_site *gpulap_cuda_streams_site(gpulap_cuda_streams *streams, const gpulap_cuda_record *work);
/* Calls the driver when it meets a new device. */
void gpulap_cuda_streams_submit(gpulap_cuda_streams *streams, const gpulap_cuda_record *work, const gpulap_site *site,
                                gpulap_parent parent, uint64_t frame, int64_t submit_ns, int64_t seen_ns);

#endif
