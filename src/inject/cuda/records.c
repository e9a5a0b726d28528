#include "inject/cuda/records.h"

#include "inject/cuda/cupti_abi.h"

static gpulap_cuda_record decode_call(const gpulap_cupti_call *call)
{
    return (gpulap_cuda_record){
        .type = GPULAP_CUDA_CALL,
        .correlation = call->correlation,
        .start_ns = call->start_ns,
        .end_ns = call->end_ns,
        .thread = call->thread,
    };
}

static gpulap_cuda_record decode_kernel(const gpulap_cupti_kernel *kernel)
{
    return (gpulap_cuda_record){
        .type = GPULAP_CUDA_KERNEL,
        .correlation = kernel->correlation,
        .start_ns = kernel->start_ns,
        .end_ns = kernel->end_ns,
        .name = kernel->name && *kernel->name ? kernel->name : "(unnamed kernel)",
        .device = kernel->device,
        .context = kernel->context,
        .stream = kernel->stream,
        .grid = {kernel->grid[0], kernel->grid[1], kernel->grid[2]},
        .block = {kernel->block[0], kernel->block[1], kernel->block[2]},
        .registers = kernel->registers,
        .shared_bytes = kernel->static_shared_bytes + kernel->dynamic_shared_bytes,
    };
}

static const char *copy_name(const gpulap_cupti_copy *copy)
{
    /* In the order of CUpti_ActivityMemcpyKind. */
    static const char *const names[] = {
        "copy",
        "copy host to device",
        "copy device to host",
        "copy host to array",
        "copy array to host",
        "copy array to array",
        "copy array to device",
        "copy device to array",
        "copy device to device",
        "copy host to host",
        "copy peer to peer",
    };
    if (copy->kind == GPULAP_CUPTI_ACTIVITY_KIND_MEMSET) {
        return "memset";
    }
    return names[copy->direction < sizeof names / sizeof *names ? copy->direction : 0];
}

static gpulap_cuda_record decode_copy(const gpulap_cupti_copy *copy, uint32_t correlation)
{
    return (gpulap_cuda_record){
        .type = GPULAP_CUDA_COPY,
        .correlation = correlation,
        .start_ns = copy->start_ns,
        .end_ns = copy->end_ns,
        .name = copy_name(copy),
        .device = copy->device,
        .context = copy->context,
        .stream = copy->stream,
        .bytes = copy->bytes,
    };
}

bool gpulap_cuda_record_decode(const void *raw, bool is_forced, gpulap_cuda_record *record)
{
    switch (*(const uint32_t *)raw) {
    case GPULAP_CUPTI_ACTIVITY_KIND_DRIVER:
    case GPULAP_CUPTI_ACTIVITY_KIND_RUNTIME:
        *record = decode_call(raw);
        break;
    case GPULAP_CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
        *record = decode_kernel(raw);
        break;
    case GPULAP_CUPTI_ACTIVITY_KIND_MEMCPY:
    case GPULAP_CUPTI_ACTIVITY_KIND_MEMSET:
        *record = decode_copy(raw, ((const gpulap_cupti_copy *)raw)->correlation);
        break;
    case GPULAP_CUPTI_ACTIVITY_KIND_MEMCPY2:
        *record = decode_copy(raw, ((const gpulap_cupti_peer_copy *)raw)->correlation);
        break;
    default:
        return false;
    }
    /* CUPTI leaves zeros where it could not collect times, and does not count that record as dropped. */
    if (record->start_ns == 0 || record->end_ns == 0) {
        record->timing = is_forced ? GPULAP_UNTIMED_UNFINISHED : GPULAP_UNTIMED_DRIVER_DROPPED;
    }
    return true;
}
