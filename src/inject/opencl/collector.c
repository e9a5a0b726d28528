#include "inject/opencl/collector.h"

#include "capture/format.h"
#include "inject/opencl/layer.h"
#include "inject/opencl/sampled_out.h"
#include "inject/recorder.h"
#include "os/os.h"
#include "os/thread.h"

#include <stdlib.h>

#define MS (1000 * 1000LL)

static const int64_t collect_interval_ns = 10 * MS;
/* An out-of-order queue is searched whole, so a long one is searched less often. */
static const int64_t interval_per_waiting_command_ns = 2000;
static const int64_t max_interval_ns = 100 * MS;
static const int64_t retry_interval_ns = MS / 10;
static const int64_t turn_deadline_ns = 200 * MS;
static const int64_t drain_deadline_ns = 2000 * MS;
/* At exit, commands that stay queued for this long were never flushed, or wait for a user event. */
static const int64_t drain_patience_ns = 100 * MS;

enum {
    MAX_HELD_COMMANDS = 1 << 20,
    COMMANDS_PER_PUMP = 1024
};

typedef struct held_command {
    gpulap_node node;
    gpulap_cl_command command;
    gpulap_cl_lane *lane;
    gpulap_cl_times times;
} held_command;

/* What a look at the waiting commands found. */
typedef struct tally {
    uint32_t over;
    uint32_t running;
    uint32_t waiting; /* the running ones too */
} tally;

static gpulap_mutex setup_lock = GPULAP_MUTEX_INITIALIZER;
static gpulap_mutex core_lock = GPULAP_MUTEX_INITIALIZER; /* a queue of the core takes one command at a time */
static atomic_bool has_started;
static _Atomic(gpulap_recorder *) recorder;
static gpulap_handoff finished;
static atomic_uint held_count;
static atomic_bool is_exiting;

/* The turn is the right to read and release our events. It is no mutex, because drivers run the program's callbacks
 * inside clReleaseEvent and under locks of their own, so a wait for it must be able to fail. */
static atomic_bool is_turn_taken;
static _Thread_local bool has_turn;

static bool try_turn(void)
{
    bool is_free = !atomic_exchange(&is_turn_taken, true);
    has_turn |= is_free;
    return is_free;
}

static bool take_turn(void)
{
    int64_t deadline_ns = gpulap_os_now_ns() + turn_deadline_ns;
    while (!try_turn()) {
        if (has_turn || gpulap_os_now_ns() > deadline_ns) {
            return false;
        }
        gpulap_os_sleep_ns(retry_interval_ns);
    }
    return true;
}

static void end_turn(void)
{
    has_turn = false;
    atomic_store(&is_turn_taken, false);
}

/* With the turn */

static void take_added(gpulap_cl_lane *lane)
{
    *lane->waiting_end = gpulap_handoff_take(&lane->added);
    while (*lane->waiting_end) {
        lane->waiting_end = &(*lane->waiting_end)->next;
    }
}

static void finish(gpulap_cl_lane *lane, gpulap_node **link)
{
    held_command *held = (held_command *)*link;
    *link = held->node.next;
    if (!*link) {
        lane->waiting_end = link;
    }
    gpulap_handoff_put(&finished, &held->node);
}

static void collect_lane(gpulap_cl_lane *lane, bool looks_at_all, tally *found)
{
    take_added(lane);
    for (gpulap_node **link = &lane->waiting; *link;) {
        held_command *held = (held_command *)*link;
        cl_event event = held->command.event;
        const cl_icd_dispatch *next = gpulap_cl_next(event);
        cl_int status = gpulap_cl_event_read(next, event, &held->times);
        if (status <= CL_COMPLETE) {
            found->over++;
            finish(lane, link);
            next->clReleaseEvent(event);
            atomic_fetch_sub(&lane->event_count, 1);
            continue;
        }
        found->waiting++;
        found->running += status != CL_QUEUED;
        if (!looks_at_all && !lane->is_out_of_order) {
            return;
        }
        link = &held->node.next;
    }
}

static tally collect_lanes(bool looks_at_all)
{
    tally found = {0};
    for (gpulap_cl_lane *lane = gpulap_cl_lanes(); lane; lane = lane->next) {
        collect_lane(lane, looks_at_all, &found);
    }
    return found;
}

/* To the core */

static void note_events(const held_command *held)
{
    static atomic_bool is_noted;
    if (!atomic_load(&is_noted) && held->command.event && atomic_load(&held->lane->was_forced)) {
        gpulap_cl_note_once(&is_noted, "opencl_profiling",
                            "Each OpenCL command that gpulap timed got a profiling event. On some drivers that adds "
                            "several microseconds to its launch, so short kernels lie further apart than without it.");
    }
}

static void write_command(uint32_t *count, gpulap_cl_lane *lane, const gpulap_cl_command *command,
                          const gpulap_cl_times *times, int64_t seen_ns)
{
    gpulap_cl_lane_write(lane, command, times, seen_ns);
    if (++*count % COMMANDS_PER_PUMP == 0) {
        gpulap_recorder_pump(recorder);
    }
}

static void write_sampled_out(void *count, gpulap_cl_lane *lane, const gpulap_cl_command *command)
{
    write_command(count, lane, command, &(gpulap_cl_times){.timing = GPULAP_UNTIMED_SAMPLED_OUT}, gpulap_os_now_ns());
}

static void hand_over(void)
{
    gpulap_mutex_lock(&core_lock);
    gpulap_node *node = gpulap_handoff_take(&finished);
    int64_t seen_ns = gpulap_os_now_ns();
    gpulap_cl_sampled_out_take(write_sampled_out, &(uint32_t){0});
    uint32_t count = 0;
    for (gpulap_node *next; node; node = next) {
        next = node->next;
        const held_command *held = (held_command *)node;
        note_events(held);
        write_command(&count, held->lane, &held->command, &held->times, seen_ns);
        free(node);
    }
    atomic_fetch_sub(&held_count, count);
    gpulap_mutex_unlock(&core_lock);
}

/* Our calls would only fight the program's for the driver's lock on a lane that it collects itself. */
static tally collect_neglected_lanes(void)
{
    tally found = {0};
    for (gpulap_cl_lane *lane = gpulap_cl_lanes(); lane; lane = lane->next) {
        if (atomic_load(&lane->event_count) && !atomic_exchange(&lane->was_collected, false) && take_turn()) {
            if (!atomic_load(&is_exiting)) {
                collect_lane(lane, false, &found);
            }
            end_turn();
        }
    }
    return found;
}

static void *run(void *unused)
{
    for (;;) {
        tally found = collect_neglected_lanes();
        hand_over();
        int64_t interval_ns = collect_interval_ns + found.waiting * interval_per_waiting_command_ns;
        gpulap_os_sleep_ns(interval_ns < max_interval_ns ? interval_ns : max_interval_ns);
    }
    return unused;
}

/* The end of the process */

static void wait_for_running_commands(void)
{
    int64_t start_ns = gpulap_os_now_ns();
    int64_t active_ns = start_ns;
    for (int64_t now_ns = start_ns; now_ns - start_ns < drain_deadline_ns && now_ns - active_ns < drain_patience_ns;) {
        if (take_turn()) {
            tally found = collect_lanes(true);
            end_turn();
            if (found.waiting == 0) {
                return;
            }
            active_ns = found.over || found.running ? gpulap_os_now_ns() : active_ns;
            gpulap_os_sleep_ns(MS);
        } else if (has_turn) {
            return;
        } else {
            active_ns = gpulap_os_now_ns();
        }
        now_ns = gpulap_os_now_ns();
    }
}

void gpulap_cl_collector_drain(void)
{
    if (!recorder || atomic_exchange(&is_exiting, true)) {
        return;
    }
    wait_for_running_commands();
    gpulap_cl_lanes_stop_timers();
    hand_over();
}

/* After the exit handlers, which may still finish commands, and before the recorder ends the stream. */
__attribute__((destructor)) static void give_up(void)
{
    if (!recorder) {
        return;
    }
    atomic_store(&is_exiting, true);
    if (take_turn()) {
        for (gpulap_cl_lane *lane = gpulap_cl_lanes(); lane; lane = lane->next) {
            for (take_added(lane); lane->waiting;) {
                finish(lane, &lane->waiting);
            }
        }
        end_turn();
    }
    hand_over();
    gpulap_core_lose(gpulap_recorder_session(recorder), GPULAP_UNTIMED_UNFINISHED, atomic_load(&held_count));
    gpulap_recorder_pump(recorder);
}

/* No driver works in the child of a process that has used it. */
static void forget_in_child(void)
{
    recorder = NULL;
    has_started = true;
}

/* Setting up */

static void start_once(void)
{
    gpulap_mutex_lock(&setup_lock);
    if (!atomic_load(&has_started)) {
        gpulap_thread_on_fork(forget_in_child);
        gpulap_recorder *acquired = gpulap_recorder_acquire("opencl layer");
        gpulap_thread thread;
        if (acquired && gpulap_thread_start(&thread, run, NULL)) {
            recorder = acquired;
        } else if (acquired) {
            gpulap_core_note(gpulap_recorder_session(acquired), GPULAP_NOTE_UNCOUNTED_LOSS,
                             "OpenCL was not recorded: gpulap could not start a thread.");
        }
        atomic_store(&has_started, true);
    }
    gpulap_mutex_unlock(&setup_lock);
}

gpulap_session *gpulap_cl_collector_start(void)
{
    if (!atomic_load(&has_started)) {
        start_once();
    }
    gpulap_recorder *current = recorder;
    gpulap_session *session = current ? gpulap_recorder_session(current) : NULL;
    return session && gpulap_core_outlook(session, 0) != GPULAP_OUTLOOK_NEVER ? session : NULL;
}

void gpulap_cl_note_once(_Atomic bool *is_noted, const char *id, const char *message)
{
    if (recorder && !atomic_exchange(is_noted, true)) {
        gpulap_core_note(gpulap_recorder_session(recorder), id, message);
    }
}

/* The program's threads */

gpulap_cl_lane *gpulap_cl_collector_watch(cl_command_queue queue, bool is_out_of_order)
{
    bool is_new_device = false;
    gpulap_cl_lane *lane =
        gpulap_cl_lane_acquire(gpulap_recorder_session(recorder), queue, is_out_of_order, &is_new_device);
    if (is_new_device) {
        gpulap_thread_before_exit_handlers(gpulap_cl_collector_drain);
    }
    return lane;
}

void gpulap_cl_collector_add(gpulap_cl_lane *lane, const gpulap_cl_command *command, gpulap_timing timing)
{
    if (timing == GPULAP_UNTIMED_SAMPLED_OUT && lane && gpulap_cl_sampled_out_put(lane, command)) {
        gpulap_cl_collect_if_exiting();
        return;
    }
    bool has_room = atomic_load_explicit(&held_count, memory_order_relaxed) < MAX_HELD_COMMANDS;
    held_command *held = lane && has_room ? malloc(sizeof *held) : NULL;
    if (!held) {
        gpulap_timing loss = has_room ? GPULAP_UNTIMED_OUT_OF_MEMORY : GPULAP_UNTIMED_BACKLOG;
        gpulap_core_lose(gpulap_recorder_session(recorder), command->event ? loss : timing, 1);
        if (command->event) {
            gpulap_cl_next(command->event)->clReleaseEvent(command->event);
        }
        return;
    }
    *held = (held_command){
        .command = *command, .lane = lane, .times.timing = command->event ? GPULAP_UNTIMED_UNFINISHED : timing};
    atomic_fetch_add(&held_count, 1);
    if (command->event) {
        atomic_fetch_add(&lane->event_count, 1);
    }
    gpulap_handoff_put(command->event ? &lane->added : &finished, &held->node);
    gpulap_cl_collect_if_exiting();
}

void gpulap_cl_collect_all(void)
{
    if (recorder && take_turn()) {
        collect_lanes(false);
        end_turn();
    }
}

void gpulap_cl_collect_after_wait(gpulap_cl_lane *lane)
{
    if (recorder && atomic_load(&lane->event_count) && try_turn()) {
        atomic_store(&lane->was_collected, true);
        collect_lane(lane, false, &(tally){0});
        end_turn();
    }
}

void gpulap_cl_collect_if_exiting(void)
{
    if (atomic_load_explicit(&is_exiting, memory_order_relaxed)) {
        gpulap_cl_collect_all();
    }
}

void gpulap_cl_collect_released(void)
{
    for (gpulap_cl_lane *lane = recorder ? gpulap_cl_lanes() : NULL; lane; lane = lane->next) {
        if (atomic_load(&lane->is_released) && atomic_load(&lane->event_count) && take_turn()) {
            collect_lane(lane, false, &(tally){0});
            end_turn();
        }
    }
}

static bool is_among(const gpulap_node *node, cl_event event)
{
    while (node && ((const held_command *)node)->command.event != event) {
        node = node->next;
    }
    return node != NULL;
}

/* With the turn. The newest first: a program that asks after each launch would otherwise search its whole backlog each
 * time. */
static bool holds(cl_event event)
{
    for (gpulap_cl_lane *lane = gpulap_cl_lanes(); lane; lane = lane->next) {
        gpulap_node **newest = lane->waiting_end;
        take_added(lane);
        if (is_among(*newest, event)) {
            return true;
        }
    }
    for (gpulap_cl_lane *lane = gpulap_cl_lanes(); lane; lane = lane->next) {
        if (is_among(lane->waiting, event)) {
            return true;
        }
    }
    return false;
}

cl_int gpulap_cl_count_references(cl_event event, cl_uint *ours, cl_uint *all)
{
    bool may_look = recorder && take_turn();
    *ours = may_look && holds(event);
    cl_int error = gpulap_cl_next(event)->clGetEventInfo(event, CL_EVENT_REFERENCE_COUNT, sizeof *all, all, NULL);
    if (may_look) {
        end_turn();
    }
    return error;
}
