/* When the window is open. Every stream of a capture feeds one state, which may lie in shared memory. */
#ifndef GPULAP_CORE_WINDOW_H
#define GPULAP_CORE_WINDOW_H

#include "core/rules.h"

#include <stdatomic.h>

/* Changes with the layout of gpulap_control. */
#define GPULAP_CONTROL_VERSION 0x324c5443504c47U

typedef enum gpulap_phase {
    GPULAP_PHASE_WAITING,
    GPULAP_PHASE_OPEN,
    GPULAP_PHASE_PAUSED,
    GPULAP_PHASE_OVER
} gpulap_phase;

typedef struct gpulap_window {
    _Atomic(gpulap_phase) phase;
    _Atomic int64_t since_ns; /* these three count from the start of the phase */
    _Atomic uint64_t frames;
    uint64_t marks;
    uint64_t dispatches;
    uint64_t matches;
    uint64_t closed_in_round; /* since the start, or the last resume */
    uint64_t opened_count;
    uint64_t selected_count;
    int64_t opened_ns;
    int64_t closed_ns;
    _Atomic uint64_t seen_toggles;
    atomic_bool has_missed_work; /* of the frame at hand, which is then not a whole one */
} gpulap_window;

/* The library and an injected module may see the same work, so each counts it in a window of its own. */
typedef enum gpulap_window_view {
    GPULAP_WINDOW_OF_MODULES,
    GPULAP_WINDOW_OF_LIBRARY,
    GPULAP_WINDOW_VIEW_COUNT
} gpulap_window_view;

typedef struct gpulap_control {
    uint64_t version;
    gpulap_rules rules;
    _Atomic uint64_t save_requests; /* each stream saves its ring when this grows */
    _Atomic uint64_t frame_owner;   /* the stream whose frames count, or 0 */
    atomic_bool has_met_trigger;    /* some stream has had a span or frame of its name */

    atomic_uint lock; /* of the rest */
    bool is_paused;
    _Atomic uint64_t toggles;
    int64_t toggled_ns;
    bool has_frames;
    /* Where the rule says "frame" and the program has a label of that name, only the label counts. */
    bool has_met_after;
    bool has_met_until;
    gpulap_window windows[GPULAP_WINDOW_VIEW_COUNT];
} gpulap_control;

void gpulap_control_init(gpulap_control *control, const gpulap_rules *rules, int64_t now_ns);
/* Held for the length of one submit's bookkeeping at most. */
void gpulap_control_lock(gpulap_control *control);
void gpulap_control_unlock(gpulap_control *control);
/* Lets another stream's frames count. */
void gpulap_control_leave(gpulap_control *control, uint64_t stream_id);
/* Whether the window is shut, and neither advancing it nor telling it of work would change anything. */
bool gpulap_window_stays_shut(const gpulap_control *control, const gpulap_window *window, int64_t (*now_ns)(void));

/* The rest is called under the lock. */

void gpulap_control_pause(gpulap_control *control, bool is_paused, int64_t now_ns);
/* Whether no resume can open another window. */
bool gpulap_control_is_over(const gpulap_control *control);
/* These two reach every view. */
void gpulap_control_frame(gpulap_control *control, uint64_t stream_id, int64_t now_ns);
void gpulap_control_mark(gpulap_control *control, const char *name, int64_t now_ns);

static inline void gpulap_window_miss_work(gpulap_window *window, bool is_missed)
{
    if (is_missed) {
        atomic_store_explicit(&window->has_missed_work, true, memory_order_relaxed);
    }
}

/* Applies the passing of time, and pauses. Call it before the three below. */
void gpulap_window_advance(const gpulap_control *control, gpulap_window *window, int64_t now_ns);
/* Something named by `until` begins. */
void gpulap_window_until(const gpulap_control *control, gpulap_window *window, int64_t now_ns);
/* Something named by `after` has ended. */
void gpulap_window_after(const gpulap_control *control, gpulap_window *window, int64_t now_ns);
/* Counts a command, and says whether it is recorded. */
bool gpulap_window_work(const gpulap_control *control, gpulap_window *window, bool is_dispatch, bool matches_kernel,
                        int64_t now_ns);

#endif
