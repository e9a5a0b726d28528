#include "backends/opencl/event.h"

/* No driver's clock reads this, so it shows a query that succeeded and wrote nothing. */
static const cl_ulong unwritten = 0xfeedfacecafef00dU;

static gpulap_timing read_time(const cl_icd_dispatch *cl, cl_event event, cl_profiling_info which, uint64_t *ticks)
{
    cl_ulong value = unwritten;
    cl_int error = cl->clGetEventProfilingInfo(event, which, sizeof value, &value, NULL);
    if (error == CL_PROFILING_INFO_NOT_AVAILABLE) {
        return GPULAP_UNTIMED_UNSUPPORTED;
    }
    if (error != CL_SUCCESS || value == unwritten) {
        return GPULAP_UNTIMED_DRIVER_DROPPED;
    }
    *ticks = value;
    return GPULAP_TIMED;
}

static gpulap_timing reason_of_failure(cl_int status)
{
    const cl_int nvidia_illegal_access = -9999;
    bool is_lost =
        status == CL_OUT_OF_RESOURCES || status == CL_DEVICE_NOT_AVAILABLE || status == nvidia_illegal_access;
    return is_lost ? GPULAP_UNTIMED_DEVICE_LOST : GPULAP_UNTIMED_NOT_RUN;
}

static void read_times(const cl_icd_dispatch *cl, cl_event event, gpulap_cl_times *times)
{
    uint64_t *ticks = times->ticks;
    times->timing = read_time(cl, event, CL_PROFILING_COMMAND_END, &ticks[GPULAP_CL_END]);
    if (times->timing == GPULAP_TIMED) {
        times->timing = read_time(cl, event, CL_PROFILING_COMMAND_START, &ticks[GPULAP_CL_START]);
    }
    times->has_queue_ticks =
        times->timing == GPULAP_TIMED &&
        read_time(cl, event, CL_PROFILING_COMMAND_QUEUED, &ticks[GPULAP_CL_QUEUED]) == GPULAP_TIMED &&
        read_time(cl, event, CL_PROFILING_COMMAND_SUBMIT, &ticks[GPULAP_CL_SUBMIT]) == GPULAP_TIMED &&
        ticks[GPULAP_CL_QUEUED] != 0 && ticks[GPULAP_CL_SUBMIT] != 0;
}

cl_int gpulap_cl_event_read(const cl_icd_dispatch *cl, cl_event event, gpulap_cl_times *times)
{
    *times = (gpulap_cl_times){.timing = GPULAP_UNTIMED_UNFINISHED};
    /* Times are no proof that a command has run: NVIDIA's driver answers for one that is still queued. */
    cl_int status = CL_QUEUED;
    if (cl->clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL) != CL_SUCCESS) {
        times->timing = GPULAP_UNTIMED_DRIVER_DROPPED;
        return CL_INVALID_EVENT;
    }
    if (status < CL_COMPLETE) {
        times->timing = reason_of_failure(status);
    } else if (status == CL_COMPLETE) {
        read_times(cl, event, times);
    }
    return status;
}
