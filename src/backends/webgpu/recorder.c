/* A recorder's life: what its device can do, and its coming and going in sessions. */
#include "encoders.h"
#include "quirks.h"
#include "unattached.h"

#include <stdlib.h>
#include <string.h>

#ifndef GPULAP_DISABLED

enum {
    MAX_QUERIES_IN_A_SET = 4096,
    METAL_MAX_SLOTS = 16 * MAX_QUERIES_IN_A_SET
};

const char *gpulap_wgpu_text(WGPUStringView view, char *text, size_t capacity_bytes)
{
    size_t length = 0;
    while (view.data && length < view.length && length + 1 < capacity_bytes && view.data[length]) {
        text[length] = view.data[length];
        length++;
    }
    text[length] = 0;
    return text;
}

void *gpulap_wgpu_reserve(void *items, size_t *capacity, size_t count, size_t item_bytes)
{
    if (items && count <= *capacity) {
        return items;
    }
    size_t wanted = count * 2 + 8;
    void *grown = count < SIZE_MAX / 4 / item_bytes ? realloc(items, wanted * item_bytes) : NULL;
    if (grown) {
        *capacity = wanted;
    }
    return grown;
}

size_t gpulap_wgpu_features_call(WGPUAdapter adapter, WGPUFeatureName features[GPULAP_WGPU_MAX_FEATURES])
{
    static const WGPUFeatureName wanted[] = {
        WGPUFeatureName_TimestampQuery,
#ifdef GPULAP_WGPU_NATIVE
        (WGPUFeatureName)WGPUNativeFeature_TimestampQueryInsideEncoders,
        (WGPUFeatureName)WGPUNativeFeature_TimestampQueryInsidePasses,
#endif
    };
    size_t count = 0;
    for (size_t i = 0; adapter && i < sizeof wanted / sizeof *wanted; i++) {
        if (wgpuAdapterHasFeature(adapter, wanted[i])) {
            features[count++] = wanted[i];
        }
    }
    return count;
}

/* Our own objects */

typedef enum verdict {
    VERDICT_PENDING,
    VERDICT_CREATED,
    VERDICT_FAILED,
    VERDICT_UNWANTED
} verdict;

static void take_verdict(WGPUPopErrorScopeStatus status, WGPUErrorType type, WGPUStringView message, void *cell,
                         void *unused)
{
    (void)status, (void)message, (void)unused;
    int given = type == WGPUErrorType_OutOfMemory ? VERDICT_FAILED : VERDICT_CREATED;
    if (cell && atomic_exchange((atomic_int *)cell, given) == VERDICT_UNWANTED) {
        free(cell);
    }
}

void gpulap_wgpu_begin_creating(const gpulap_wgpu *recorder)
{
    wgpuDevicePushErrorScope(recorder->desc.device, WGPUErrorFilter_OutOfMemory);
}

/* A browser answers later, which is too late: there the object is taken as good. */
bool gpulap_wgpu_end_creating(const gpulap_wgpu *recorder)
{
    atomic_int *cell = calloc(1, sizeof *cell);
    wgpuDevicePopErrorScope(recorder->desc.device,
                            (WGPUPopErrorScopeCallbackInfo){.mode = WGPUCallbackMode_AllowSpontaneous,
                                                            .callback = take_verdict,
                                                            .userdata1 = cell});
    int given = cell ? atomic_exchange(cell, VERDICT_UNWANTED) : VERDICT_FAILED;
    if (given != VERDICT_PENDING) {
        free(cell);
    }
    return given != VERDICT_FAILED;
}

static bool create_page(void *user, uint32_t slot_count, uint64_t *page)
{
    const gpulap_wgpu *recorder = user;
    gpulap_wgpu_begin_creating(recorder);
    WGPUQuerySet set =
        wgpuDeviceCreateQuerySet(recorder->desc.device, &(WGPUQuerySetDescriptor){.label = GPULAP_WGPU_LABEL("gpulap"),
                                                                                  .type = WGPUQueryType_Timestamp,
                                                                                  .count = slot_count});
    if (!gpulap_wgpu_end_creating(recorder) && set) {
        wgpuQuerySetRelease(set);
        return false;
    }
    *page = (uintptr_t)set;
    return set != NULL;
}

/* Released and not destroyed, since an open encoder may still write to it. */
static void destroy_page(void *user, uint64_t page)
{
    (void)user;
    wgpuQuerySetRelease((WGPUQuerySet)(uintptr_t)page);
}

/* Sessions */

/* WebGPU promises nanoseconds, but wgpu-native gives ticks, and webgpu.h alone does not say which is linked. */
static double tick_period_ns(const gpulap_wgpu *recorder)
{
    if (recorder->desc.period_ns > 0) {
        return recorder->desc.period_ns;
    }
#if defined(GPULAP_WGPU_NATIVE)
    return wgpuQueueGetTimestampPeriod(recorder->queue);
#elif defined(WGPU_DAWN_TOGGLES_DESCRIPTOR_INIT) || defined(__EMSCRIPTEN__)
    return 1;
#else
    return 0;
#endif
}

static gpulap_status create_device(gpulap_wgpu *recorder, gpulap_session *session)
{
    WGPUAdapterInfo info = {0};
    WGPULimits limits = {0};
    wgpuAdapterGetInfo(recorder->desc.adapter, &info);
    wgpuDeviceGetLimits(recorder->desc.device, &limits);
    char name[256];
    char driver[256];
    gpulap_device_desc desc =
        GPULAP_DEVICE_DESC(.name = gpulap_wgpu_text(info.device, name, sizeof name),
                           .driver = gpulap_wgpu_text(info.description, driver, sizeof driver),
                           .api = GPULAP_WGPU_API_NAME, .is_software = info.adapterType == WGPUAdapterType_CPU,
                           .max_workgroup_invocations = limits.maxComputeInvocationsPerWorkgroup,
                           .create_page = create_page, .destroy_page = destroy_page, .user = recorder,
                           .page_slots = MAX_QUERIES_IN_A_SET, .max_slots = recorder->desc.max_slots);
#ifdef WGPU_ADAPTER_INFO_INIT /* not in the 2024 header */
    desc.subgroup_size = info.subgroupMinSize;
#endif
    wgpuAdapterInfoFreeMembers(info);
    return gpulap_device_create(session, &desc, &recorder->device);
}

static void progress(void *user)
{
    gpulap_wgpu_progress(user);
}

static gpulap_status end_frame(void *user)
{
    return gpulap_wgpu_find_missed(user);
}

static void stopping(void *user)
{
    gpulap_wgpu_drop_encoders(user);
}

static void detach(gpulap_wgpu *recorder)
{
    if (recorder->session) {
        gpulap_wgpu_drop_encoders(recorder);
        gpulap_wgpu_release_missed(recorder);
        gpulap_device_detach(recorder->device);
        gpulap_wgpu_close_queue(recorder);
        recorder->session = NULL;
    }
}

gpulap_status gpulap_wgpu_attach_call(gpulap_wgpu *recorder, gpulap_session *session)
{
    if (session == recorder->session) {
        return GPULAP_OK;
    }
    detach(recorder);
    gpulap_status status = session ? create_device(recorder, session) : GPULAP_OK;
    if (!session || status != GPULAP_OK) {
        return gpulap_tell_if_no_memory(session, status);
    }
    double period_ns = tick_period_ns(recorder);
    status = gpulap_wgpu_open_queue(recorder, period_ns);
    if (status != GPULAP_OK) {
        return gpulap_tell_if_no_memory(session, status);
    }
    if (!recorder->stamps_passes) {
        gpulap_core_note(session, "no_timestamp_query",
                         "The WebGPU device was made without timestamp-query, so nothing on it is timed. "
                         "gpulap_wgpu_features says which features to request.");
    } else if (period_ns <= 0) {
        gpulap_core_note(session, "no_period_given",
                         "This WebGPU does not say how long a tick is. Put wgpu-native's wgpu.h beside webgpu.h, or "
                         "set period_ns in gpulap_wgpu_desc.");
    }
    if (recorder->stamps_passes && recorder->needs_barrier_after_stamp && !recorder->stamps_in_passes) {
        gpulap_core_note(session, "late_timestamps",
                         "This driver writes timestamps late, so gpulap puts a barrier after each, and does not time "
                         "scopes inside passes.");
    }
    recorder->attach_count++;
    atomic_store(&recorder->has_noted_foreign_pass, false);
    atomic_store(&recorder->has_noted_foreign_pipeline, false);
    recorder->session = session;
    gpulap_device_attach(recorder->device, &GPULAP_ATTACH_DESC(.progress = progress, .end_frame = end_frame,
                                                               .stopping = stopping, .user = recorder));
    return GPULAP_OK;
}

/* Recorders */

static void allow_for_quirks(gpulap_wgpu *recorder)
{
    WGPUAdapterInfo info = {0};
    wgpuAdapterGetInfo(recorder->desc.adapter, &info);
    /* Metal mostly resolves zeros for work that has not completed, and allows about 32 query sets in a process. */
    if (info.backendType == WGPUBackendType_Metal) {
        recorder->desc.resolves_late = true;
        recorder->desc.max_slots = recorder->desc.max_slots ? recorder->desc.max_slots : METAL_MAX_SLOTS;
    }
    /* WebGPU has a driver's version only in its description. */
    char driver[256];
    const char *mesa = strstr(gpulap_wgpu_text(info.description, driver, sizeof driver), "Mesa ");
    uint32_t major_version = mesa ? (uint32_t)strtoul(mesa + strlen("Mesa "), NULL, 10) : 0;
    gpulap_quirks quirks = gpulap_quirks_of(info.vendorID, info.adapterType == WGPUAdapterType_CPU, major_version);
    recorder->needs_barrier_after_stamp = quirks.needs_barrier_after_stamp;
    recorder->stamps_in_passes &= !quirks.has_wrong_stamps_in_passes;
    wgpuAdapterInfoFreeMembers(info);
}

static void read_features(gpulap_wgpu *recorder)
{
    WGPUDevice device = recorder->desc.device;
    recorder->stamps_passes = wgpuDeviceHasFeature(device, WGPUFeatureName_TimestampQuery);
#ifdef GPULAP_WGPU_NATIVE
    if (recorder->stamps_passes) {
        recorder->stamps_encoders =
            wgpuDeviceHasFeature(device, (WGPUFeatureName)WGPUNativeFeature_TimestampQueryInsideEncoders);
        recorder->stamps_in_passes =
            wgpuDeviceHasFeature(device, (WGPUFeatureName)WGPUNativeFeature_TimestampQueryInsidePasses);
    }
#endif
}

/* Returns what is wrong with it, or NULL. */
static const char *copy_desc(gpulap_wgpu_desc *own, const gpulap_wgpu_desc *desc)
{
    *own = (gpulap_wgpu_desc){0};
    if (!desc || desc->size == 0) {
        return "a WebGPU recorder's descriptor has no size; make it with GPULAP_WGPU_DESC";
    }
    memcpy(own, desc, desc->size < sizeof *own ? desc->size : sizeof *own);
#ifdef GPULAP_WGPU_NATIVE
    return own->adapter && own->device ? NULL : "a WebGPU recorder's descriptor needs adapter and device";
#else
    return own->instance && own->adapter && own->device
               ? NULL
               : "a WebGPU recorder's descriptor needs instance, adapter and device";
#endif
}

gpulap_status gpulap_wgpu_create_call(const gpulap_wgpu_desc *desc, gpulap_wgpu **recorder)
{
    *recorder = NULL;
    gpulap_wgpu_desc own;
    const char *problem = copy_desc(&own, desc);
    if (problem) {
        return gpulap_session_report_call(own.session, GPULAP_ERROR_INVALID_ARGUMENT, problem);
    }
    gpulap_wgpu *created = calloc(1, sizeof *created);
    if (!created) {
        return gpulap_tell_if_no_memory(own.session, GPULAP_ERROR_OUT_OF_MEMORY);
    }
    created->desc = own;
    if (own.instance) {
        wgpuInstanceAddRef(own.instance);
    }
    wgpuAdapterAddRef(own.adapter);
    wgpuDeviceAddRef(own.device);
    created->queue = wgpuDeviceGetQueue(own.device);
    read_features(created);
    allow_for_quirks(created);

    gpulap_status status = gpulap_wgpu_attach_call(created, own.session);
    if (status != GPULAP_OK) {
        gpulap_wgpu_destroy_call(created);
        return status;
    }
    *recorder = created;
    return GPULAP_OK;
}

void gpulap_wgpu_destroy_call(gpulap_wgpu *recorder)
{
    detach(recorder);
    gpulap_wgpu_free_encoders(recorder);
    gpulap_wgpu_free_objects(recorder);
    free(recorder->missed.items);
    wgpuQueueRelease(recorder->queue);
    wgpuDeviceRelease(recorder->desc.device);
    wgpuAdapterRelease(recorder->desc.adapter);
    if (recorder->desc.instance) {
        wgpuInstanceRelease(recorder->desc.instance);
    }
    free(recorder);
}

#endif
