/* The entry points that the CUDA driver and NVTX call, and the life of the recording between them and exit. */
#include "core/session.h"
#include "inject/cuda/activity.h"
#include "inject/cuda/find.h"
#include "inject/cuda/gate.h"
#include "inject/cuda/imports.h"
#include "inject/cuda/nvtx.h"
#include "inject/cuda/timeline.h"
#include "inject/cuda/tracing.h"
#include "os/os.h"
#include "os/thread.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define EXPORT __attribute__((visibility("default")))
EXPORT int InitializeInjection(void);
EXPORT int InitializeInjectionNvtx2(const void *(*get_export_table)(uint32_t id));

static const int64_t flush_interval_ns = 50000000;
static const int64_t shut_interval_ns = 10000000; /* how soon a resume is noticed */
static const int64_t drain_limit_ns = 2000000000;
static const int64_t budget_interval_ns = 1000000000;
/* What CUPTI was measured to add to a launch from PyTorch. */
static const double launch_cost_ns = 5000;

static struct {
    uint32_t process_id;
    gpulap_session *session;
    gpulap_cupti cupti;
    gpulap_cuda_timeline *timeline;
    gpulap_thread thread;

    gpulap_mutex lock; /* held by whoever flushes */
    bool is_recording;
    uint64_t dropped_records;
    uint64_t noted_dropped_records;
    bool has_noted_unknown_loss;
    bool has_noted_budget;
} module = {.lock = GPULAP_MUTEX_INITIALIZER};

static void take_record(const gpulap_cuda_record *record)
{
    gpulap_cuda_timeline_add(module.timeline, record);
}

/* Drops are noted at once, in case the process is killed, and with their total at the end. */
static void note_losses(bool is_last)
{
    gpulap_cuda_losses losses = gpulap_cuda_activity_take_losses();
    module.dropped_records += losses.dropped_records;
    if (module.dropped_records > module.noted_dropped_records && (is_last || module.noted_dropped_records == 0)) {
        module.noted_dropped_records = module.dropped_records;
        char message[256];
        snprintf(message, sizeof message,
                 "CUPTI dropped at least %" PRIu64 " records. How many of them were kernels or copies is unknown.",
                 module.dropped_records);
        gpulap_core_note(module.session, "uncounted_loss", message);
    }
    if (losses.is_unknown && !module.has_noted_unknown_loss) {
        module.has_noted_unknown_loss = true;
        gpulap_core_note(module.session, "uncounted_loss",
                         "CUPTI could not say whether it dropped records, so kernels or copies may be missing.");
    }
}

static void note_other_client(const char *outcome)
{
    char message[512];
    snprintf(message, sizeof message,
             "%s: another CUPTI client in the process, such as torch.profiler or Nsight, is tracing, and CUPTI serves "
             "only one. gpulap left it undisturbed. Turn that profiler off to record the whole run.",
             outcome);
    gpulap_core_note(module.session, "uncounted_loss", message);
}

/* CUPTI cannot count a launch without timing it, so there is no sample to scale up. */
static void note_budget(bool is_last)
{
    double budget = module.session->control->rules.budget;
    if (budget == 0 || module.has_noted_budget) {
        return;
    }
    gpulap_cuda_progress progress = gpulap_cuda_timeline_progress(module.timeline);
    int64_t duration_ns = progress.last_launch_ns - progress.first_launch_ns;
    if (duration_ns < (is_last ? 1 : budget_interval_ns)) {
        return;
    }
    double share = (double)(progress.launch_count - 1) * launch_cost_ns / (double)duration_ns;
    if (share > budget) {
        module.has_noted_budget = true;
        char message[512];
        snprintf(message, sizeof message,
                 "The budget cannot be kept for CUDA, since CUPTI times every launch or none. All were timed, which "
                 "takes an estimated %.0f%% of the launching thread's time, and slows the program where the GPU waits "
                 "for that. A window or --paused spares the rest of the run.",
                 share < 1 ? 100 * share : 100);
        gpulap_core_note(module.session, "over_budget", message);
    }
}

typedef enum ending {
    AT_EXIT,
    AFTER_LAST_WINDOW,
    FOR_OTHER_CLIENT
} ending;

static bool is_taken_over(void)
{
    return gpulap_cuda_activity_is_taken_over(!gpulap_cuda_gate_is_shut());
}

static void end_recording(ending cause, bool has_cupti)
{
    module.is_recording = false;
    gpulap_cuda_gate_stop();
    if (cause != AT_EXIT) {
        gpulap_nvtx_log_unseen_work(cause == FOR_OTHER_CLIENT ? GPULAP_UNTIMED_APP_OWNED
                                                              : GPULAP_UNTIMED_OUTSIDE_WINDOW);
    }
    gpulap_nvtx_stop();
    if (has_cupti && cause != AT_EXIT) {
        gpulap_cuda_activity_close();
    }
    if (has_cupti && !gpulap_cuda_activity_drain(drain_limit_ns) && cause == AT_EXIT) {
        cause = FOR_OTHER_CLIENT;
    }
    gpulap_cuda_timeline_finish(module.timeline);
    /* Nothing that came after the last window is missed. */
    if (cause != AFTER_LAST_WINDOW) {
        note_losses(true);
        note_budget(true);
    }
    if (cause == FOR_OTHER_CLIENT && gpulap_core_outlook(module.session, gpulap_os_now_ns()) != GPULAP_OUTLOOK_NEVER) {
        note_other_client("CUDA recording stopped early");
    }
}

static void flush(void)
{
    if (is_taken_over()) {
        end_recording(FOR_OTHER_CLIENT, false);
        return;
    }
    int64_t delivered_ns = gpulap_cuda_activity_flush();
    gpulap_cuda_timeline_replay(module.timeline, delivered_ns);
    note_losses(false);
    note_budget(false);
    if (gpulap_core_outlook(module.session, delivered_ns) == GPULAP_OUTLOOK_NEVER) {
        end_recording(AFTER_LAST_WINDOW, true);
    } else {
        gpulap_cuda_gate_update(delivered_ns);
    }
}

static void *flush_periodically(void *unused)
{
    for (bool is_recording = true; is_recording;) {
        gpulap_os_sleep_ns(gpulap_cuda_gate_is_shut() ? shut_interval_ns : flush_interval_ns);
        gpulap_mutex_lock(&module.lock);
        if (module.is_recording) {
            flush();
        }
        is_recording = module.is_recording;
        gpulap_mutex_unlock(&module.lock);
    }
    return unused;
}

static void finish(ending cause)
{
    if (module.process_id != gpulap_os_process_id()) {
        return;
    }
    gpulap_mutex_lock(&module.lock);
    if (module.is_recording) {
        bool has_cupti = !is_taken_over();
        end_recording(has_cupti ? cause : FOR_OTHER_CLIENT, has_cupti);
    }
    gpulap_mutex_unlock(&module.lock);
}

static void finish_at_exit(void)
{
    finish(AT_EXIT);
}

/* A client that registers its clock or buffers replaces ours. Unless we stop first, our last records get its clock,
 * and its first ones go into a buffer that it does not know. */

static int register_other_clock(gpulap_cupti_clock *clock)
{
    finish(FOR_OTHER_CLIENT);
    return module.cupti.register_clock(clock);
}

static int register_other_buffers(gpulap_cupti_request *request, gpulap_cupti_complete *complete)
{
    finish(FOR_OTHER_CLIENT);
    return module.cupti.register_buffers(request, complete);
}

static void watch_for_other_clients(void)
{
    gpulap_imports_redirect("cuptiActivityRegisterTimestampCallback",
                            (gpulap_any_function *)module.cupti.register_clock,
                            (gpulap_any_function *)register_other_clock);
    gpulap_imports_redirect("cuptiActivityRegisterCallbacks", (gpulap_any_function *)module.cupti.register_buffers,
                            (gpulap_any_function *)register_other_buffers);
}

static void note_refusal(int result)
{
    if (result == GPULAP_CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED) {
        note_other_client("CUDA was not recorded");
        return;
    }
    const char *text = NULL;
    module.cupti.get_result_text(result, &text);
    char message[512];
    snprintf(message, sizeof message,
             "CUDA was not recorded: CUPTI refused to trace, with %s (%d). If it is newer than the driver, set "
             "GPULAP_CUPTI to an older one.",
             text ? text : "an error", result);
    gpulap_core_note(module.session, "uncounted_loss", message);
}

static bool start_tracing(gpulap_recorder *recorder)
{
    const gpulap_cuda_driver *driver = gpulap_cuda_driver_load();
    int version = 0;
    if (driver) {
        driver->get_version(&version);
    }
    char problem[1536];
    if (!gpulap_cupti_find(version / 1000, &module.cupti, problem, sizeof problem)) {
        gpulap_core_note(module.session, "uncounted_loss", problem);
        return false;
    }
    module.timeline = gpulap_cuda_timeline_create(recorder, driver);
    if (!module.timeline || !gpulap_thread_start(&module.thread, flush_periodically, NULL)) {
        gpulap_core_note(module.session, "uncounted_loss", "CUDA was not recorded, for lack of memory or threads.");
        return false;
    }
    int result = gpulap_cuda_activity_open(&module.cupti, driver, take_record);
    if (result == 0 && (result = gpulap_cupti_trace_work(&module.cupti, true)) != 0) {
        gpulap_cuda_activity_close();
    }
    if (result != 0) {
        note_refusal(result);
        return false;
    }
    gpulap_cuda_gate_start(module.session, &module.cupti, module.timeline);
    if (module.session->control->rules.debugger == GPULAP_DEBUGGER_NSIGHT) {
        gpulap_core_note(module.session, "no_debugger",
                         "Nsight cannot capture CUDA work under gpulap record, since both need CUPTI: mark the program "
                         "with gpulap/cuda.h, and run it under Nsight with GPULAP_DEBUGGER=nsight.");
    }
    return true;
}

/* Called inside cuInit. The program goes on whatever happens here. */
int InitializeInjection(void)
{
    int saved_errno = errno;
    gpulap_recorder *recorder = module.process_id ? NULL : gpulap_recorder_acquire("cuda module");
    if (recorder) {
        module.process_id = gpulap_os_process_id();
        module.session = gpulap_recorder_session(recorder);
        /* This session sees a window after its work has run, too late to start a debugger. */
        module.session->on_window = NULL;
        gpulap_mutex_lock(&module.lock);
        bool is_recording = start_tracing(recorder);
        module.is_recording = is_recording;
        gpulap_mutex_unlock(&module.lock);
        if (is_recording) {
            watch_for_other_clients();
            /* Runs before the handlers with which CUPTI and the driver take themselves apart. */
            (void)atexit(finish_at_exit);
        } else {
            gpulap_nvtx_stop();
        }
    }
    errno = saved_errno;
    return 1;
}

int InitializeInjectionNvtx2(const void *(*get_export_table)(uint32_t id))
{
    return gpulap_nvtx_install(get_export_table);
}
