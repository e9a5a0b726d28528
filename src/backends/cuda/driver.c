#include "backends/cuda/driver.h"

#include "os/library.h"
#include "os/system.h"
#include "os/thread.h"

#include <stdio.h>
#include <string.h>

static gpulap_cuda_driver loaded;
static bool is_loaded;

static void load(void)
{
    const struct {
        const char *name;
        void *pointer;
    } functions[] = {
        {"cuDriverGetVersion", &loaded.get_version},
        {"cuDeviceGet", &loaded.get_device},
        {"cuDeviceGetName", &loaded.get_name},
        {"cuDeviceGetUuid_v2", &loaded.get_uuid},
        {"cuDeviceGetAttribute", &loaded.get_attribute},
        {"cuCtxGetCurrent", &loaded.get_context},
        {"cuCtxGetDevice", &loaded.get_context_device},
        {"cuCtxPushCurrent_v2", &loaded.push_context},
        {"cuCtxPopCurrent_v2", &loaded.pop_context},
        {"cuThreadExchangeStreamCaptureMode", &loaded.exchange_capture_mode},
        {"cuStreamCreate", &loaded.create_stream},
        {"cuStreamDestroy_v2", &loaded.destroy_stream},
        {"cuStreamIsCapturing", &loaded.is_capturing},
        {"cuEventCreate", &loaded.create_event},
        {"cuEventDestroy_v2", &loaded.destroy_event},
        {"cuEventRecord", &loaded.record_event},
        {"cuEventQuery", &loaded.query_event},
        {"cuEventElapsedTime", &loaded.get_elapsed_ms},
    };
    void *library = dlopen(GPULAP_OS_CUDA_LIBRARY, RTLD_LAZY);
    is_loaded = library != NULL;
    for (size_t i = 0; is_loaded && i < sizeof functions / sizeof *functions; i++) {
        is_loaded = gpulap_os_find_function(library, functions[i].name, functions[i].pointer);
    }
}

const gpulap_cuda_driver *gpulap_cuda_driver_load(void)
{
    static gpulap_once once = GPULAP_ONCE_INITIALIZER;
    gpulap_thread_once(&once, load);
    return is_loaded ? &loaded : NULL;
}

static uint32_t attribute_of(const gpulap_cuda_driver *driver, int handle, int attribute)
{
    int value = 0;
    return driver->get_attribute(&value, attribute, handle) == 0 ? (uint32_t)value : 0;
}

gpulap_status gpulap_cuda_device_create(const gpulap_cuda_driver *driver, gpulap_session *session, int handle,
                                        gpulap_device **device)
{
    char name[256];
    if (driver->get_name(name, sizeof name, handle) != 0) {
        snprintf(name, sizeof name, "CUDA device %d", handle);
    }
    char version_text[32] = "";
    int version;
    if (driver->get_version(&version) == 0) {
        snprintf(version_text, sizeof version_text, "%d.%d", version / 1000, version % 1000 / 10);
    }
    gpulap_device_desc desc = {
        .size = sizeof desc,
        .name = name,
        .driver = "NVIDIA",
        .api = "cuda",
        .api_version = version_text,
        .subgroup_size = attribute_of(driver, handle, GPULAP_CU_DEVICE_ATTRIBUTE_WARP_SIZE),
        .max_workgroup_invocations = attribute_of(driver, handle, GPULAP_CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
        .compute_units = attribute_of(driver, handle, GPULAP_CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
    };
    driver->get_uuid(desc.uuid, handle);
    return gpulap_device_create(session, &desc, device);
}
