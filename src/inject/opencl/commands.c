#include "inject/opencl/commands.h"

#include "backends/opencl/device.h"
#include "core/choices.h"
#include "inject/opencl/queues.h"
#include "os/os.h"

bool gpulap_cl_call_begin(gpulap_cl_call *call, cl_command_queue queue, cl_event *program_event)
{
    call->next = gpulap_cl_next(queue);
    call->event = program_event;
    call->session = gpulap_cl_collector_start();
    call->queue = queue;
    call->choice = GPULAP_CHOICE_SKIP;
    call->ends_frame = false;
    call->command.event = NULL;
    return call->session != NULL;
}

void gpulap_cl_call_choose(gpulap_cl_call *call, const gpulap_site *site, gpulap_kind kind, bool ends_frame)
{
    if (!ends_frame && gpulap_choices_pass_over(call->session, site, gpulap_os_now_ns)) {
        return;
    }
    gpulap_cl_command *command = &call->command;
    *command = (gpulap_cl_command){.work = {.site = site, .kind = kind},
                                   .submit_ns = gpulap_os_now_ns(),
                                   .frame = gpulap_core_current_frame(call->session)};
    call->ends_frame = ends_frame;
    call->choice = gpulap_core_choose_work(call->session, site, command->submit_ns, &command->flags);
    if (call->choice == GPULAP_CHOICE_TIME && !call->event) {
        call->event = &command->event;
    }
}

void gpulap_cl_call_begin_named(gpulap_cl_call *call, cl_command_queue queue, cl_event *program_event, gpulap_kind kind,
                                const char *name)
{
    if (gpulap_cl_call_begin(call, queue, program_event)) {
        const gpulap_site *site =
            gpulap_site_intern(call->session, &GPULAP_SITE_DESC(.kind = kind, .name = name, .api = GPULAP_CL_API));
        gpulap_cl_call_choose(call, site, kind, gpulap_core_is_frame_mark(call->session, name));
    }
}

bool gpulap_cl_call_end(gpulap_cl_call *call, cl_int error)
{
    if (!call->session) {
        return false;
    }
    cl_event own_event = call->command.event;
    if (error != CL_SUCCESS && own_event) {
        /* Some drivers give an event to a blocking command that fails. */
        gpulap_cl_next(own_event)->clReleaseEvent(own_event);
    }
    if (error == CL_SUCCESS && call->ends_frame) {
        gpulap_core_frame(call->session, call->command.submit_ns);
    }
    gpulap_core_submitted(call->session);
    return error == CL_SUCCESS && call->choice != GPULAP_CHOICE_SKIP;
}

/* Gives the command a reference to its event, and returns why not if it cannot. */
static gpulap_timing hold_event(gpulap_cl_call *call)
{
    if (call->choice == GPULAP_CHOICE_SAMPLE_OUT) {
        return GPULAP_UNTIMED_SAMPLED_OUT;
    }
    cl_event event = *call->event;
    if (!event || (!call->command.event && gpulap_cl_next(event)->clRetainEvent(event) != CL_SUCCESS)) {
        return GPULAP_UNTIMED_DRIVER_DROPPED;
    }
    call->command.event = event;
    return GPULAP_TIMED;
}

void gpulap_cl_call_record(gpulap_cl_call *call, uint64_t amount)
{
    call->command.work.amount = amount;
    gpulap_timing timing = hold_event(call);
    gpulap_cl_collector_add(call->queue ? gpulap_cl_lane_of(call->queue) : NULL, &call->command, timing);
}
