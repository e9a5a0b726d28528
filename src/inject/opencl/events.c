/* Keeps our events and references out of the program's sight. */
#include "inject/opencl/layer.h"
#include "inject/opencl/queues.h"

static cl_int CL_API_CALL get_profiling_info(cl_event event, cl_profiling_info which, size_t room_bytes, void *value,
                                             size_t *size_bytes)
{
    if (gpulap_cl_hides_times(event)) {
        return CL_PROFILING_INFO_NOT_AVAILABLE;
    }
    return gpulap_cl_next(event)->clGetEventProfilingInfo(event, which, room_bytes, value, size_bytes);
}

static cl_int CL_API_CALL get_event_info(cl_event event, cl_event_info which, size_t room_bytes, void *value,
                                         size_t *size_bytes)
{
    cl_int error = gpulap_cl_next(event)->clGetEventInfo(event, which, room_bytes, value, size_bytes);
    cl_uint ours = 0;
    cl_uint count = 0;
    if (which == CL_EVENT_REFERENCE_COUNT && error == CL_SUCCESS && value &&
        gpulap_cl_count_references(event, &ours, &count) == CL_SUCCESS) {
        count -= ours;
        memcpy(value, &count, sizeof count);
    } else if (which == CL_EVENT_COMMAND_EXECUTION_STATUS) {
        gpulap_cl_collect_if_exiting();
    }
    return error;
}

static cl_int CL_API_CALL wait_for_events(cl_uint count, const cl_event *events)
{
    cl_int error = gpulap_cl_next(count && events ? events[0] : NULL)->clWaitForEvents(count, events);
    gpulap_cl_collect_if_exiting();
    return error;
}

static cl_int CL_API_CALL get_context_info(cl_context context, cl_context_info which, size_t room_bytes, void *value,
                                           size_t *size_bytes)
{
    if (which == CL_CONTEXT_REFERENCE_COUNT) {
        gpulap_cl_collect_all();
    }
    return gpulap_cl_next(context)->clGetContextInfo(context, which, room_bytes, value, size_bytes);
}

static cl_int CL_API_CALL release_context(cl_context context)
{
    gpulap_cl_collect_released();
    return gpulap_cl_next(context)->clReleaseContext(context);
}

void gpulap_cl_hook_events(cl_icd_dispatch *hooks)
{
    hooks->clGetEventProfilingInfo = get_profiling_info;
    hooks->clGetEventInfo = get_event_info;
    hooks->clWaitForEvents = wait_for_events;
    hooks->clGetContextInfo = get_context_info;
    hooks->clReleaseContext = release_context;
}
