/* Compiles only if what the module declares for itself agrees with the real headers. test_records.c compiles it against
 * each major version of CUDA. */
#include "backends/cuda/driver.h"
#include "inject/cuda/cupti_abi.h"
#include "inject/cuda/nvtx_abi.h"

#include <cupti.h>
#include <nvtx3/nvToolsExt.h>

#define ASSERT(condition) _Static_assert(condition, #condition)
#define SAME_VALUE(name) ASSERT((int)GPULAP_##name == (int)(name))
#define SAME_FIELD(ours, our_field, theirs, their_field)                                                               \
    ASSERT(offsetof(ours, our_field) == offsetof(theirs, their_field) &&                                               \
           sizeof((ours *)0)->our_field == sizeof((theirs *)0)->their_field)

ASSERT(CUDA_VERSION / 1000 == EXPECTED_MAJOR);
ASSERT(CUPTI_API_VERSION >= GPULAP_CUPTI_FIRST_VERSION && CUPTI_API_VERSION <= GPULAP_CUPTI_LAST_VERSION);

SAME_VALUE(CUPTI_ERROR_MAX_LIMIT_REACHED);
SAME_VALUE(CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED);
SAME_VALUE(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
SAME_VALUE(CUPTI_CB_DOMAIN_DRIVER_API);
SAME_VALUE(CUPTI_CB_DOMAIN_RUNTIME_API);
SAME_VALUE(CUPTI_ACTIVITY_KIND_MEMCPY);
SAME_VALUE(CUPTI_ACTIVITY_KIND_MEMSET);
SAME_VALUE(CUPTI_ACTIVITY_KIND_DRIVER);
SAME_VALUE(CUPTI_ACTIVITY_KIND_RUNTIME);
SAME_VALUE(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
SAME_VALUE(CUPTI_ACTIVITY_KIND_MEMCPY2);
ASSERT(CUPTI_ACTIVITY_MEMCPY_KIND_HTOD == 1 && CUPTI_ACTIVITY_MEMCPY_KIND_DTOH == 2);
ASSERT(CUPTI_ACTIVITY_MEMCPY_KIND_DTOD == 8 && CUPTI_ACTIVITY_MEMCPY_KIND_PTOP == 10);

#define SAME_SPAN(ours, theirs)                                                                                        \
    SAME_FIELD(ours, kind, theirs, kind);                                                                              \
    SAME_FIELD(ours, start_ns, theirs, start);                                                                         \
    SAME_FIELD(ours, end_ns, theirs, end)
#define SAME_WORK(ours, theirs)                                                                                        \
    SAME_SPAN(ours, theirs);                                                                                           \
    SAME_FIELD(ours, device, theirs, deviceId);                                                                        \
    SAME_FIELD(ours, context, theirs, contextId);                                                                      \
    SAME_FIELD(ours, stream, theirs, streamId)
#define SAME_KERNEL(theirs)                                                                                            \
    SAME_WORK(gpulap_cupti_kernel, theirs);                                                                            \
    SAME_FIELD(gpulap_cupti_kernel, registers, theirs, registersPerThread);                                            \
    SAME_FIELD(gpulap_cupti_kernel, grid[0], theirs, gridX);                                                           \
    SAME_FIELD(gpulap_cupti_kernel, grid[1], theirs, gridY);                                                           \
    SAME_FIELD(gpulap_cupti_kernel, grid[2], theirs, gridZ);                                                           \
    SAME_FIELD(gpulap_cupti_kernel, block[0], theirs, blockX);                                                         \
    SAME_FIELD(gpulap_cupti_kernel, block[1], theirs, blockY);                                                         \
    SAME_FIELD(gpulap_cupti_kernel, block[2], theirs, blockZ);                                                         \
    SAME_FIELD(gpulap_cupti_kernel, static_shared_bytes, theirs, staticSharedMemory);                                  \
    SAME_FIELD(gpulap_cupti_kernel, dynamic_shared_bytes, theirs, dynamicSharedMemory);                                \
    SAME_FIELD(gpulap_cupti_kernel, correlation, theirs, correlationId);                                               \
    SAME_FIELD(gpulap_cupti_kernel, name, theirs, name)
#define SAME_BYTES(theirs)                                                                                             \
    SAME_WORK(gpulap_cupti_copy, theirs);                                                                              \
    SAME_FIELD(gpulap_cupti_copy, bytes, theirs, bytes)
#define SAME_COPY(ours, theirs)                                                                                        \
    SAME_BYTES(theirs);                                                                                                \
    SAME_FIELD(gpulap_cupti_copy, direction, theirs, copyKind);                                                        \
    SAME_FIELD(ours, correlation, theirs, correlationId)

SAME_SPAN(gpulap_cupti_call, CUpti_ActivityAPI);
SAME_FIELD(gpulap_cupti_call, thread, CUpti_ActivityAPI, threadId);
SAME_FIELD(gpulap_cupti_call, correlation, CUpti_ActivityAPI, correlationId);
SAME_KERNEL(CUpti_ActivityKernel9);
SAME_COPY(gpulap_cupti_copy, CUpti_ActivityMemcpy5);
SAME_COPY(gpulap_cupti_peer_copy, CUpti_ActivityMemcpyPtoP4);
SAME_BYTES(CUpti_ActivityMemset4);
SAME_FIELD(gpulap_cupti_copy, correlation, CUpti_ActivityMemset4, correlationId);
#if CUPTI_API_VERSION >= 26
SAME_COPY(gpulap_cupti_copy, CUpti_ActivityMemcpy6);
#endif
#if CUPTI_API_VERSION >= 130000
SAME_KERNEL(CUpti_ActivityKernel10);
#endif
#if CUPTI_API_VERSION >= 130200
SAME_KERNEL(CUpti_ActivityKernel11);
#endif

ASSERT((int)GPULAP_CU_ERROR_NOT_READY == (int)CUDA_ERROR_NOT_READY);
SAME_VALUE(CU_STREAM_NON_BLOCKING);
SAME_VALUE(CU_STREAM_CAPTURE_MODE_RELAXED);
SAME_VALUE(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
SAME_VALUE(CU_DEVICE_ATTRIBUTE_WARP_SIZE);
SAME_VALUE(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);

SAME_VALUE(NVTX_ETID_CALLBACKS);
SAME_VALUE(NVTX_CB_MODULE_CORE);
SAME_VALUE(NVTX_CB_MODULE_CORE2);
SAME_VALUE(NVTX_MESSAGE_TYPE_ASCII);
SAME_VALUE(NVTX_MESSAGE_TYPE_UNICODE);
SAME_VALUE(NVTX_MESSAGE_TYPE_REGISTERED);
SAME_VALUE(NVTX_NO_PUSH_POP_TRACKING);
SAME_FIELD(gpulap_nvtx_attributes, size_bytes, nvtxEventAttributes_t, size);
SAME_FIELD(gpulap_nvtx_attributes, message_type, nvtxEventAttributes_t, messageType);
SAME_FIELD(gpulap_nvtx_attributes, message, nvtxEventAttributes_t, message);
SAME_FIELD(gpulap_nvtx_callbacks, get_table, NvtxExportTableCallbacks, GetModuleFunctionTable);
