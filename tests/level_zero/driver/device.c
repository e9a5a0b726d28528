/* The driver, its device, and its one context at a time. */
#include "driver.h"

#include <stdio.h>
#include <time.h>

static struct {
    void *unused[8];
} the_driver, the_device;

static ze_result_t Init(ze_init_flags_t flags)
{
    (void)flags;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t DriverGet(uint32_t *count, ze_driver_handle_t *drivers)
{
    *count = 1;
    if (drivers) {
        *drivers = (ze_driver_handle_t)&the_driver;
    }
    return ZE_RESULT_SUCCESS;
}

static ze_result_t DriverGetApiVersion(ze_driver_handle_t driver, ze_api_version_t *version)
{
    (void)driver;
    *version = ZE_API_VERSION_1_3;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t DriverGetProperties(ze_driver_handle_t driver, ze_driver_properties_t *properties)
{
    (void)driver;
    properties->driverVersion = 0x1030000;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t DriverGetExtensionProperties(ze_driver_handle_t driver, uint32_t *count,
                                                ze_driver_extension_properties_t *properties)
{
    (void)driver;
    (void)properties;
    *count = 0;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t DeviceGet(ze_driver_handle_t driver, uint32_t *count, ze_device_handle_t *devices)
{
    (void)driver;
    *count = 1;
    if (devices) {
        *devices = (ze_device_handle_t)&the_device;
    }
    return ZE_RESULT_SUCCESS;
}

static ze_result_t DeviceGetProperties(ze_device_handle_t device, ze_device_properties_t *properties)
{
    (void)device;
    ze_result_t result = enter(__func__);
    const test_ze_settings *set = settings();
    bool is_new_type = properties->stype == ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2;
    if (is_new_type && set->units == TEST_ZE_UNITS_OLD_TYPE) {
        return leave(ZE_RESULT_ERROR_INVALID_ENUMERATION);
    }
    uint64_t resolution =
        is_new_type && set->units == TEST_ZE_UNITS_BY_TYPE ? set->ticks_per_s : 1000000000 / set->ticks_per_s;
    properties->type = ZE_DEVICE_TYPE_GPU;
    properties->numSlices = 2;
    properties->numSubslicesPerSlice = 4;
    properties->timerResolution = set->units == TEST_ZE_UNITS_NONE ? 0 : resolution;
    properties->timestampValidBits = set->global_bits;
    properties->kernelTimestampValidBits = set->kernel_bits;
    properties->uuid.id[0] = 0x42;
    snprintf(properties->name, sizeof properties->name, "Simulated Level Zero device");
    return leave(result);
}

static ze_result_t DeviceGetComputeProperties(ze_device_handle_t device, ze_device_compute_properties_t *properties)
{
    (void)device;
    properties->maxTotalGroupSize = 1024;
    properties->numSubGroupSizes = 1;
    properties->subGroupSizes[0] = 16;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t DeviceGetGlobalTimestamps(ze_device_handle_t device, uint64_t *host_ns, uint64_t *ticks)
{
    (void)device;
    ze_result_t result = enter(__func__);
    struct timespec host;
    int64_t read_ns;
    /* The two belong together, so nothing may have come between them. */
    do {
        read_ns = now_ns();
        clock_gettime(settings()->has_foreign_host_clock ? CLOCK_REALTIME : CLOCK_MONOTONIC_RAW, &host);
    } while (now_ns() - read_ns > 5000);
    *ticks = ticks_at(read_ns, settings()->global_bits);
    *host_ns = (uint64_t)host.tv_sec * 1000000000 + (uint64_t)host.tv_nsec;
    return leave(result);
}

static ze_result_t ContextCreate(ze_driver_handle_t driver, const ze_context_desc_t *desc, ze_context_handle_t *context)
{
    (void)driver;
    (void)desc;
    lock();
    *context = create_object(CONTEXT, sizeof(object));
    engines_start();
    return leave(ZE_RESULT_SUCCESS);
}

static ze_result_t ContextDestroy(ze_context_handle_t context)
{
    lock();
    destroy_object(context, CONTEXT);
    engines_stop();
    require_no_objects();
    return leave(ZE_RESULT_SUCCESS);
}

ze_result_t zeGetGlobalProcAddrTable(ze_api_version_t version, ze_global_dditable_t *pDdiTable)
{
    (void)version;
    pDdiTable->pfnInit = Init;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetDriverProcAddrTable(ze_api_version_t version, ze_driver_dditable_t *pDdiTable)
{
    (void)version;
    pDdiTable->pfnGet = DriverGet;
    pDdiTable->pfnGetApiVersion = DriverGetApiVersion;
    pDdiTable->pfnGetProperties = DriverGetProperties;
    pDdiTable->pfnGetExtensionProperties = DriverGetExtensionProperties;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetDeviceProcAddrTable(ze_api_version_t version, ze_device_dditable_t *pDdiTable)
{
    (void)version;
    pDdiTable->pfnGet = DeviceGet;
    pDdiTable->pfnGetProperties = DeviceGetProperties;
    pDdiTable->pfnGetComputeProperties = DeviceGetComputeProperties;
    pDdiTable->pfnGetGlobalTimestamps = DeviceGetGlobalTimestamps;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetContextProcAddrTable(ze_api_version_t version, ze_context_dditable_t *pDdiTable)
{
    (void)version;
    pDdiTable->pfnCreate = ContextCreate;
    pDdiTable->pfnDestroy = ContextDestroy;
    return ZE_RESULT_SUCCESS;
}
