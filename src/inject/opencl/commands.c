#include "inject/opencl/commands.h"

#include "backends/opencl/device.h"
#include "inject/opencl/queues.h"
#include "os/os.h"

void gpulap_cl_call_begin(gpulap_cl_call *call, cl_command_queue queue, cl_event *program_event)
{
    call->next = gpulap_cl_next(queue);
    call->recorder = gpulap_cl_recorder();
    if (!call->recorder && gpulap_cl_collector_start()) {
        call->recorder = gpulap_cl_recorder();
    }
    call->queue = queue;
    call->event = program_event || !call->recorder ? program_event : &call->command.event;
    call->command.event = NULL;
    call->command.submit_ns = gpulap_os_now_ns();
}

bool gpulap_cl_call_succeeded(gpulap_cl_call *call, cl_int error)
{
    if (!call->recorder) {
        return false;
    }
    call->command.returned_ns = gpulap_os_now_ns();
    cl_event own_event = call->command.event;
    if (error != CL_SUCCESS && own_event) {
        /* Some drivers give an event to a blocking command that fails. */
        gpulap_cl_next(own_event)->clReleaseEvent(own_event);
    }
    return error == CL_SUCCESS;
}

void gpulap_cl_call_record(gpulap_cl_call *call, const gpulap_cl_work *work)
{
    cl_event event = *call->event;
    gpulap_session *session = gpulap_recorder_session(call->recorder);
    if (!event || (!call->command.event && gpulap_cl_next(event)->clRetainEvent(event) != CL_SUCCESS)) {
        gpulap_core_lose(session, GPULAP_UNTIMED_DRIVER_DROPPED, 1);
        return;
    }
    gpulap_cl_lane *lane = gpulap_cl_lane_of(call->queue);
    if (!lane) {
        gpulap_core_lose(session, GPULAP_UNTIMED_OUT_OF_MEMORY, 1);
        gpulap_cl_next(event)->clReleaseEvent(event);
        return;
    }
    call->command.event = event;
    call->command.work = *work;
    gpulap_cl_lane_add(lane, &call->command);
}

void gpulap_cl_call_record_named(gpulap_cl_call *call, gpulap_kind kind, const char *name, uint64_t amount)
{
    const gpulap_site *site = gpulap_site_intern(gpulap_recorder_session(call->recorder),
                                                 &GPULAP_SITE_DESC(.kind = kind, .name = name, .api = GPULAP_CL_API));
    gpulap_cl_call_record(call, &(gpulap_cl_work){.site = site, .amount = amount, .kind = kind});
}
