/* The CUDA driver, loaded at run time. Every function returns a CUresult, and handles are pointers. */
#ifndef GPULAP_BACKENDS_CUDA_DRIVER_H
#define GPULAP_BACKENDS_CUDA_DRIVER_H

#include <gpulap/backend.h>

enum {
    GPULAP_CU_ERROR_NOT_READY = 600,
    GPULAP_CU_STREAM_NON_BLOCKING = 1,
    GPULAP_CU_STREAM_CAPTURE_MODE_RELAXED = 2,
    GPULAP_CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK = 1,
    GPULAP_CU_DEVICE_ATTRIBUTE_WARP_SIZE = 10,
    GPULAP_CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT = 16
};

typedef struct gpulap_cuda_driver {
    int (*get_version)(int *version);
    int (*get_device)(int *device, int ordinal);
    int (*get_name)(char *name, int size_bytes, int device);
    int (*get_uuid)(void *uuid, int device);
    int (*get_attribute)(int *value, int attribute, int device);
    int (*get_context)(void **context);
    int (*get_context_device)(int *device);
    int (*push_context)(void *context);
    int (*pop_context)(void **context);
    int (*exchange_capture_mode)(int *mode);
    int (*create_stream)(void **stream, unsigned flags);
    int (*destroy_stream)(void *stream);
    int (*is_capturing)(void *stream, int *status);
    int (*create_event)(void **event, unsigned flags);
    int (*destroy_event)(void *event);
    int (*record_event)(void *event, void *stream);
    int (*query_event)(void *event);
    int (*get_elapsed_ms)(float *elapsed_ms, void *from, void *to);
} gpulap_cuda_driver;

/* NULL if there is no driver. It stays loaded. Any thread may call this. */
const gpulap_cuda_driver *gpulap_cuda_driver_load(void);

/* Creates the device of a CUdevice. What the driver does not tell stays unknown. */
gpulap_status gpulap_cuda_device_create(const gpulap_cuda_driver *driver, gpulap_session *session, int handle,
                                        gpulap_device **device);

#endif
