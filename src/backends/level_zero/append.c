#include "backends/level_zero/append.h"

#include "backends/kernel_names.h"
#include "capture/array.h"
#include "capture/hash.h"

#include <string.h>

bool gpulap_ze_append_barrier(const gpulap_ze_list *list, ze_event_handle_t signal)
{
    return list->recorder->api.CommandListAppendBarrier(list->handle, signal, 0, NULL) == ZE_RESULT_SUCCESS;
}

bool gpulap_ze_append_stamp(gpulap_ze_list *list, uint64_t *word, ze_event_handle_t signal,
                            const gpulap_ze_launch_request *launch)
{
    if (list->recorder->clock.global_bits == 0 || (!list->is_in_order && !gpulap_ze_append_barrier(list, NULL))) {
        return false;
    }
    list->has_stamps = true;
    if (list->recorder->api.CommandListAppendWriteGlobalTimestamp(list->handle, word, signal,
                                                                  launch ? launch->wait_count : 0,
                                                                  launch ? launch->waits : NULL) != ZE_RESULT_SUCCESS) {
        return false;
    }
    if (!list->is_in_order) {
        gpulap_ze_append_barrier(list, NULL);
    }
    return true;
}

ze_result_t gpulap_ze_append_launch(const gpulap_ze_list *list, const gpulap_ze_launch_request *launch)
{
    return list->recorder->api.CommandListAppendLaunchKernel(list->handle, launch->kernel, launch->group_count,
                                                             launch->signal, launch->wait_count, launch->waits);
}

bool gpulap_ze_needs_bracket(const gpulap_ze_list *list, const gpulap_ze_launch_request *launch)
{
    return launch->signal || list->recorder->clock.kernel_bits == 0;
}

bool gpulap_ze_append_timed_launch(const gpulap_ze_list *list, const gpulap_ze_launch_request *launch,
                                   ze_event_handle_t event, ze_result_t *result)
{
    gpulap_ze_launch_request timed = *launch;
    timed.signal = event;
    *result = gpulap_ze_append_launch(list, &timed);
    bool is_timed = *result == ZE_RESULT_SUCCESS;
    if (gpulap_ze_was_refused(*result)) {
        *result = gpulap_ze_append_launch(list, launch);
    }
    return is_timed;
}

/* The name is asked for each time, since the handle may by now be another kernel's. */
const char *gpulap_ze_describe_launch(gpulap_ze_list *list, const gpulap_ze_launch_request *launch,
                                      gpulap_ze_shape *shape)
{
    *shape = (gpulap_ze_shape){.group_count = *launch->group_count};
    const gpulap_ze_kernel *kernel = gpulap_ze_find(list->recorder, launch->kernel, GPULAP_ZE_KERNEL);
    if (kernel) {
        memcpy(shape->group_size, kernel->group_size, sizeof shape->group_size);
    }
    const gpulap_ze_api *api = &list->recorder->api;
    size_t size_bytes = 0;
    if (api->KernelGetName(launch->kernel, &size_bytes, NULL) != ZE_RESULT_SUCCESS || size_bytes == 0 ||
        !GPULAP_RESERVE(list->kernel_name, list->kernel_name_capacity, size_bytes) ||
        api->KernelGetName(launch->kernel, &size_bytes, list->kernel_name) != ZE_RESULT_SUCCESS) {
        return "(unnamed kernel)";
    }
    list->kernel_name[list->kernel_name_capacity - 1] = '\0';
    return list->kernel_name;
}

/* Sites are kept, since demangling is slow. Two threads that miss at once both add the same one, which does no harm. */
const gpulap_site *gpulap_ze_kernel_site(gpulap_ze *recorder, const char *name, const gpulap_ze_shape *shape)
{
    uint64_t key = gpulap_hash(name, strlen(name), gpulap_hash(shape->group_size, sizeof shape->group_size, 0)) | 1;
    const gpulap_site *site = gpulap_handles_find(&recorder->kernel_sites, key);
    if (!site) {
        gpulap_site_desc desc = GPULAP_SITE_DESC(.kind = GPULAP_KIND_DISPATCH, .api = GPULAP_ZE_API_NAME);
        memcpy(desc.workgroup_size, shape->group_size, sizeof desc.workgroup_size);
        site = gpulap_kernel_site(recorder->session, name, &desc);
        gpulap_handles_add(&recorder->kernel_sites, key, (void *)site);
    }
    return site;
}

gpulap_workload gpulap_ze_kernel_workload(const gpulap_ze_shape *shape)
{
    const ze_group_count_t *count = &shape->group_count;
    return (gpulap_workload){
        .amounts = {
            [GPULAP_AMOUNT_DISPATCHES] = 1,
            [GPULAP_AMOUNT_GRID_X] = count->groupCountX,
            [GPULAP_AMOUNT_GRID_Y] = count->groupCountY,
            [GPULAP_AMOUNT_GRID_Z] = count->groupCountZ,
            [GPULAP_AMOUNT_WORKGROUPS] = (uint64_t)count->groupCountX * count->groupCountY * count->groupCountZ,
        }};
}
