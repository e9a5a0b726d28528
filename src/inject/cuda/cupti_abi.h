/* What the module knows of CUPTI's binary interface, so that it builds without the CUDA toolkit.
 *
 * The loaded library decides which version of each record it writes. Those of CUDA 12 and 13 differ only past the
 * fields below; tests/cuda/abi.c checks each one against the real headers. Every function returns a CUptiResult. */
#ifndef GPULAP_INJECT_CUDA_CUPTI_ABI_H
#define GPULAP_INJECT_CUDA_CUPTI_ABI_H

#include <stddef.h>
#include <stdint.h>

enum {
    /* The values of cuptiGetVersion for which these layouts hold. */
    GPULAP_CUPTI_FIRST_VERSION = 18,
    GPULAP_CUPTI_LAST_VERSION = 139999,

    GPULAP_CUPTI_ERROR_MAX_LIMIT_REACHED = 12,
    GPULAP_CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED = 39,
    GPULAP_CUPTI_ACTIVITY_FLAG_FLUSH_FORCED = 1,
    GPULAP_CUPTI_CB_DOMAIN_DRIVER_API = 1,
    GPULAP_CUPTI_CB_DOMAIN_RUNTIME_API = 2,

    GPULAP_CUPTI_ACTIVITY_KIND_MEMCPY = 1,
    GPULAP_CUPTI_ACTIVITY_KIND_MEMSET = 2,
    GPULAP_CUPTI_ACTIVITY_KIND_DRIVER = 4,
    GPULAP_CUPTI_ACTIVITY_KIND_RUNTIME = 5,
    GPULAP_CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL = 10,
    GPULAP_CUPTI_ACTIVITY_KIND_MEMCPY2 = 22
};

typedef struct gpulap_cupti_call {
    uint32_t kind;
    uint32_t function;
    uint64_t start_ns;
    uint64_t end_ns;
    uint32_t process;
    uint32_t thread; /* the low half of pthread_self() */
    uint32_t correlation;
} gpulap_cupti_call;

typedef struct gpulap_cupti_kernel {
    uint32_t kind;
    uint16_t unused_configuration;
    uint16_t registers;
    uint32_t unused_cache[2];
    uint64_t start_ns;
    uint64_t end_ns;
    uint64_t unused_completed;
    uint32_t device;
    uint32_t context;
    uint32_t stream;
    uint32_t grid[3];
    uint32_t block[3];
    uint32_t static_shared_bytes;
    uint32_t dynamic_shared_bytes;
    uint32_t unused_local_memory[2];
    uint32_t correlation;
    uint64_t unused_grid_id;
    const char *name;
} gpulap_cupti_kernel;

/* Also a memset, except for the direction. */
typedef struct gpulap_cupti_copy {
    uint32_t kind;
    uint8_t direction;
    uint64_t bytes;
    uint64_t start_ns;
    uint64_t end_ns;
    uint32_t device;
    uint32_t context;
    uint32_t stream;
    uint32_t correlation;
} gpulap_cupti_copy;

typedef struct gpulap_cupti_peer_copy {
    gpulap_cupti_copy copy; /* but for its correlation */
    uint32_t unused_peers[3];
    uint32_t correlation;
} gpulap_cupti_peer_copy;

typedef void gpulap_cupti_request(uint8_t **buffer, size_t *size_bytes, size_t *max_records);
typedef void gpulap_cupti_complete(void *context, uint32_t stream, uint8_t *buffer, size_t size_bytes,
                                   size_t valid_bytes);
typedef uint64_t gpulap_cupti_clock(void);
typedef void gpulap_cupti_callback(void *user, uint32_t domain, uint32_t function, const void *data);

typedef struct gpulap_cupti {
    int (*get_version)(uint32_t *version);
    int (*get_result_text)(int result, const char **text);
    int (*get_function_name)(uint32_t domain, uint32_t function, const char **name);
    int (*get_time)(uint64_t *now_ns);
    int (*subscribe)(void **subscriber, gpulap_cupti_callback *callback, void *user);
    int (*unsubscribe)(void *subscriber);
    int (*register_clock)(gpulap_cupti_clock *clock);
    int (*register_buffers)(gpulap_cupti_request *request, gpulap_cupti_complete *complete);
    int (*enable)(uint32_t kind);
    int (*disable)(uint32_t kind);
    int (*flush)(uint32_t flags);
    int (*get_next_record)(uint8_t *buffer, size_t valid_bytes, void **record);
    int (*get_dropped_count)(void *context, uint32_t stream, size_t *count);
    /* NULL in the first releases of CUDA 12. */
    int (*enable_driver_function)(uint32_t function, uint8_t is_enabled);
    int (*enable_runtime_function)(uint32_t function, uint8_t is_enabled);
} gpulap_cupti;

#endif
