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
    if (status == CL_INVALID_EVENT) {
        return GPULAP_UNTIMED_DRIVER_DROPPED;
    }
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

static cl_int read_status(const cl_icd_dispatch *cl, cl_event event)
{
    cl_int status = CL_QUEUED;
    cl_int error = cl->clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    return error == CL_SUCCESS ? status : CL_INVALID_EVENT;
}

static gpulap_cl_manners try_manners(const cl_icd_dispatch *cl, cl_event incomplete)
{
    uint64_t ticks = 0;
    if (read_time(cl, incomplete, CL_PROFILING_COMMAND_END, &ticks) == GPULAP_UNTIMED_UNSUPPORTED) {
        return GPULAP_CL_REFUSES;
    }
    return read_status(cl, incomplete) > CL_COMPLETE ? GPULAP_CL_ANSWERS : GPULAP_CL_UNTRIED;
}

cl_int gpulap_cl_event_read(const cl_icd_dispatch *cl, cl_event event, gpulap_cl_manners *manners,
                            gpulap_cl_times *times)
{
    if (*manners == GPULAP_CL_REFUSES) {
        read_times(cl, event, times);
        if (times->timing == GPULAP_TIMED && times->ticks[GPULAP_CL_START] != 0 &&
            times->ticks[GPULAP_CL_START] <= times->ticks[GPULAP_CL_END]) {
            return CL_COMPLETE;
        }
    }
    *times = (gpulap_cl_times){.timing = GPULAP_UNTIMED_UNFINISHED};
    cl_int status = read_status(cl, event);
    if (status < CL_COMPLETE) {
        times->timing = reason_of_failure(status);
    } else if (status == CL_COMPLETE) {
        read_times(cl, event, times);
    } else if (*manners == GPULAP_CL_UNTRIED) {
        *manners = try_manners(cl, event);
    }
    return status;
}
