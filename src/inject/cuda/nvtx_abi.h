/* What the module knows of the interface between NVTX and a tool. tests/cuda/abi.c checks it against the real headers.
 */
#ifndef GPULAP_INJECT_CUDA_NVTX_ABI_H
#define GPULAP_INJECT_CUDA_NVTX_ABI_H

#include <stddef.h>
#include <stdint.h>

enum {
    GPULAP_NVTX_ETID_CALLBACKS = 1,
    GPULAP_NVTX_CB_MODULE_CORE = 1,
    GPULAP_NVTX_CB_MODULE_CORE2 = 5,
    GPULAP_NVTX_MESSAGE_TYPE_ASCII = 1,
    GPULAP_NVTX_MESSAGE_TYPE_UNICODE = 2,
    GPULAP_NVTX_MESSAGE_TYPE_REGISTERED = 3,
    GPULAP_NVTX_NO_PUSH_POP_TRACKING = -2
};

typedef struct gpulap_nvtx_attributes {
    uint16_t version;
    uint16_t size_bytes;
    uint32_t unused_style[5];
    uint64_t unused_payload;
    int32_t message_type;
    const void *message;
} gpulap_nvtx_attributes;

typedef void gpulap_nvtx_function(void);

typedef struct gpulap_nvtx_callbacks {
    size_t size_bytes;
    int (*get_table)(uint32_t module, gpulap_nvtx_function ****table, unsigned *count);
} gpulap_nvtx_callbacks;

#endif
