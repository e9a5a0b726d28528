#include "backends/level_zero/recorder.h"

#include "backends/level_zero/courier.h"
#include "backends/level_zero/immediate.h"
#include "backends/level_zero/lane.h"
#include "backends/level_zero/tape.h"
#include "backends/webgpu/unattached.h"
#include "core/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* ZE_COMMAND_QUEUE_FLAG_IN_ORDER and ZE_COMMAND_LIST_FLAG_IN_ORDER, which headers older than the program's lack. */
enum {
    QUEUE_IN_ORDER = 1 << 1,
    LIST_IN_ORDER = 1 << 3
};

/* The newer structure type comes first, because the older one rounds the timer's period down to a nanosecond. */
static bool read_properties(gpulap_ze *recorder)
{
    static const ze_structure_type_t types[] = {ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2,
                                                ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        recorder->properties = (ze_device_properties_t){.stype = types[i]};
        if (recorder->api.DeviceGetProperties(recorder->desc.device, &recorder->properties) == ZE_RESULT_SUCCESS) {
            recorder->properties.name[ZE_MAX_DEVICE_NAME - 1] = '\0';
            return true;
        }
    }
    return false;
}

gpulap_status gpulap_ze_create_call(const gpulap_ze_desc *desc, gpulap_ze **recorder)
{
    *recorder = NULL;
    gpulap_ze_desc own;
    if (!gpulap_desc_copy(&own, sizeof own, desc) || !own.driver || !own.context || !own.device) {
        return GPULAP_ERROR_INVALID_ARGUMENT;
    }
    gpulap_ze *created = calloc(1, sizeof *created);
    if (!created) {
        return gpulap_tell_if_no_memory(own.session, GPULAP_ERROR_OUT_OF_MEMORY);
    }
    created->desc = own;
    if (!gpulap_ze_api_open(&created->api) || !read_properties(created)) {
        gpulap_ze_api_close(&created->api);
        free(created);
        return GPULAP_ERROR_INVALID_ARGUMENT;
    }
    gpulap_ze_clock_init(&created->clock, &created->api, own.device, &created->properties);
    gpulap_ze_slots_init(&created->slots, &created->api, own.context, own.device, own.max_events);
    created->tapes.item_bytes = sizeof(gpulap_ze_tape);
    gpulap_status status = gpulap_ze_attach_call(created, own.session);
    if (status == GPULAP_OK) {
        *recorder = created;
    } else {
        gpulap_ze_destroy_call(created);
    }
    return status;
}

/* Sessions */

/* The core's slots only number a recording's stamps. The memory behind them is the tape's. */
static bool create_page(void *user, uint32_t slot_count, uint64_t *page)
{
    (void)user;
    (void)slot_count;
    *page = 1;
    return true;
}

static gpulap_status create_device(gpulap_ze *recorder, gpulap_session *session)
{
    /* These only describe the device, and stay zero if they cannot be had. */
    ze_driver_properties_t driver = {.stype = ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES};
    ze_device_compute_properties_t compute = {.stype = ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES};
    ze_api_version_t version = 0;
    recorder->api.DriverGetProperties(recorder->desc.driver, &driver);
    recorder->api.DriverGetApiVersion(recorder->desc.driver, &version);
    recorder->api.DeviceGetComputeProperties(recorder->desc.device, &compute);

    char driver_text[32];
    char version_text[32];
    snprintf(driver_text, sizeof driver_text, "%#x", driver.driverVersion);
    snprintf(version_text, sizeof version_text, "%u.%u", ZE_MAJOR_VERSION((unsigned)version),
             ZE_MINOR_VERSION((unsigned)version));
    const ze_device_properties_t *properties = &recorder->properties;
    gpulap_device_desc desc =
        GPULAP_DEVICE_DESC(.name = properties->name, .driver = driver_text, .api = GPULAP_ZE_API_NAME,
                           .api_version = version_text, .is_software = properties->type == ZE_DEVICE_TYPE_CPU,
                           .subgroup_size = compute.numSubGroupSizes ? compute.subGroupSizes[0] : 0,
                           .max_workgroup_invocations = compute.maxTotalGroupSize,
                           .compute_units = properties->numSlices * properties->numSubslicesPerSlice,
                           .create_page = create_page);
    memcpy(desc.uuid, properties->uuid.id, sizeof desc.uuid);
    return gpulap_device_create(session, &desc, &recorder->device);
}

static void leave_session(gpulap_ze_object *object)
{
    object->lane = NULL;
    if (object->kind == GPULAP_ZE_REGULAR_LIST && ((gpulap_ze_list *)object)->tape) {
        gpulap_ze_tape_leave_session(((gpulap_ze_list *)object)->tape);
    }
}

static void leave_to_session(void *site)
{
    (void)site;
}

static void detach(gpulap_ze *recorder)
{
    if (!recorder->session) {
        return;
    }
    for (size_t i = 0; i < sizeof recorder->objects.buckets / sizeof *recorder->objects.buckets; i++) {
        for (gpulap_handle_entry *entry = recorder->objects.buckets[i]; entry; entry = entry->next) {
            if (entry->value) {
                leave_session(entry->value);
            }
        }
    }
    gpulap_device_detach(recorder->device);
    gpulap_ze_lanes_free(recorder);
    gpulap_handles_clear(&recorder->kernel_sites, leave_to_session);
    recorder->session = NULL;
    recorder->device = NULL;
}

gpulap_status gpulap_ze_attach_call(gpulap_ze *recorder, gpulap_session *session)
{
    if (session == recorder->session) {
        return GPULAP_OK;
    }
    detach(recorder);
    gpulap_ze_strays_sweep(recorder);
    gpulap_status status = session ? create_device(recorder, session) : GPULAP_OK;
    if (!session || status != GPULAP_OK) {
        return gpulap_tell_if_no_memory(session, status);
    }
    gpulap_device_attach(recorder->device, &GPULAP_ATTACH_DESC(.user = recorder));
    if (recorder->clock.is_period_rounded) {
        gpulap_core_note(session, "rounded_period",
                         "the Level Zero driver gives its timer's period in whole nanoseconds, so durations may be "
                         "short by up to one nanosecond a tick");
    }
    atomic_store(&recorder->notices, 0);
    recorder->session = session;
    return GPULAP_OK;
}

/* The program's objects */

/* Makes no call on the program's handle, which may be gone. */
static void free_object(gpulap_ze *recorder, gpulap_ze_object *object)
{
    if (object->kind == GPULAP_ZE_QUEUE) {
        gpulap_ze_queue_free_couriers(recorder, (gpulap_ze_queue *)object);
        gpulap_mutex_destroy(&((gpulap_ze_queue *)object)->mutex);
    } else if (object->kind != GPULAP_ZE_KERNEL) {
        gpulap_ze_tape_discard((gpulap_ze_list *)object);
        free(((gpulap_ze_list *)object)->kernel_name);
    }
    free(object);
}

static void forget(gpulap_ze *recorder, const void *handle)
{
    gpulap_ze_object *object = gpulap_handles_remove(&recorder->objects, (uintptr_t)handle);
    if (object) {
        free_object(recorder, object);
    }
}

/* A handle that is known already was destroyed without a word, and has been given out again. */
static void *add_object(gpulap_ze *recorder, const void *handle, gpulap_ze_object_kind kind, size_t size_bytes,
                        const char *name)
{
    forget(recorder, handle);
    gpulap_ze_object *object = handle ? gpulap_text_allocate(size_bytes, &name, 1) : NULL;
    if (object) {
        *object = (gpulap_ze_object){.kind = kind, .name = name};
    }
    if (object && !gpulap_handles_add(&recorder->objects, (uintptr_t)handle, object)) {
        free(object);
        return NULL;
    }
    return object;
}

static gpulap_status status_of_add(const void *handle, const void *object)
{
    return object ? GPULAP_OK : (handle ? GPULAP_ERROR_OUT_OF_MEMORY : GPULAP_ERROR_INVALID_ARGUMENT);
}

static gpulap_status add_list(gpulap_ze *recorder, ze_command_list_handle_t handle, gpulap_ze_object_kind kind,
                              bool is_in_order, const char *name)
{
    gpulap_ze_list *list = add_object(recorder, handle, kind, sizeof *list, name);
    if (list) {
        list->recorder = recorder;
        list->handle = handle;
        list->is_in_order = is_in_order;
    }
    return status_of_add(handle, list);
}

gpulap_status gpulap_ze_add_immediate_list_call(gpulap_ze *recorder, ze_command_list_handle_t list,
                                                const ze_command_queue_desc_t *desc, const char *name)
{
    return add_list(recorder, list, GPULAP_ZE_IMMEDIATE_LIST, desc && desc->flags & QUEUE_IN_ORDER,
                    name ? name : "immediate list");
}

gpulap_status gpulap_ze_add_list_call(gpulap_ze *recorder, ze_command_list_handle_t list,
                                      const ze_command_list_desc_t *desc)
{
    return add_list(recorder, list, GPULAP_ZE_REGULAR_LIST, desc && desc->flags & LIST_IN_ORDER, NULL);
}

gpulap_status gpulap_ze_add_queue_call(gpulap_ze *recorder, ze_command_queue_handle_t queue,
                                       const ze_command_queue_desc_t *desc, const char *name)
{
    gpulap_ze_queue *added = add_object(recorder, queue, GPULAP_ZE_QUEUE, sizeof *added, name ? name : "queue");
    if (added) {
        added->ordinal = desc ? desc->ordinal : 0;
        gpulap_mutex_init(&added->mutex);
    }
    return status_of_add(queue, added);
}

ze_result_t gpulap_ze_set_group_size_call(gpulap_ze *recorder, ze_kernel_handle_t kernel, uint32_t x, uint32_t y,
                                          uint32_t z)
{
    ze_result_t result = recorder->api.KernelSetGroupSize(kernel, x, y, z);
    if (result != ZE_RESULT_SUCCESS) {
        return result;
    }
    gpulap_ze_kernel *known = gpulap_ze_find(recorder, kernel, GPULAP_ZE_KERNEL);
    known = known ? known : add_object(recorder, kernel, GPULAP_ZE_KERNEL, sizeof *known, NULL);
    if (known) {
        memcpy(known->group_size, (uint32_t[]){x, y, z}, sizeof known->group_size);
    }
    return result;
}

void gpulap_ze_remove_call(gpulap_ze *recorder, const void *handle)
{
    gpulap_ze_list *immediate = gpulap_ze_find(recorder, handle, GPULAP_ZE_IMMEDIATE_LIST);
    if (immediate) {
        gpulap_ze_immediate_await(immediate);
    }
    forget(recorder, handle);
}

void gpulap_ze_destroy_call(gpulap_ze *recorder)
{
    detach(recorder);
    for (size_t i = 0; i < sizeof recorder->objects.buckets / sizeof *recorder->objects.buckets; i++) {
        for (gpulap_handle_entry *entry = recorder->objects.buckets[i]; entry; entry = entry->next) {
            forget(recorder, (const void *)(uintptr_t)entry->key);
        }
    }
    gpulap_handles_clear(&recorder->objects, free);
    bool is_idle = gpulap_ze_strays_await(recorder);
    gpulap_ze_tapes_free(recorder);
    gpulap_ze_slots_free(&recorder->slots, is_idle);
    gpulap_ze_api_close(&recorder->api);
    free(recorder);
}
