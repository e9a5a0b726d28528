/* The gpulap library: sessions, frames, marks, CPU scopes and parents. Each GPU API has a header of its own, with a
 * recorder that is attached to a session.
 *
 * Every function takes a NULL session, and is then one branch. Define GPULAP_DISABLED to compile them all out: the
 * program then needs no library. Functions are thread safe and never block unless they say otherwise. Each is an inline
 * test around an exported function of the same name and `_call`, which is the one to bind other languages to. */
#ifndef GPULAP_GPULAP_H
#define GPULAP_GPULAP_H

#include "words.h"

#ifdef __cplusplus
extern "C" {
#endif

/* GPULAP_IF is for calls that return a struct: without optimisation, Clang keeps such a call in a dead branch of ?:. */
#ifdef GPULAP_DISABLED
#define GPULAP_ON(condition) (0 && (condition))
#define GPULAP_IF(condition, call, otherwise) ((void)(0 && ((void)(call), 0)), otherwise)
#else
#define GPULAP_ON(condition) (condition)
#define GPULAP_IF(condition, call, otherwise) ((condition) ? (call) : (otherwise))
#endif

typedef struct gpulap_session gpulap_session;
typedef struct gpulap_frame_tree gpulap_frame_tree; /* see frame.h */

/* Sessions */

typedef enum gpulap_debugger {
    GPULAP_DEBUGGER_NONE = 0,
    GPULAP_DEBUGGER_RENDERDOC,
    GPULAP_DEBUGGER_NSIGHT
} gpulap_debugger;

#define GPULAP_FOREVER UINT64_MAX

/* What part of the run to record. Counting is from 1, in the order of submission. A name may hold * and ?, and its
 * letter case is ignored. A mark is anything with a name: a mark, tag, scope, pass, label, range or kernel. */
typedef struct gpulap_window_desc {
    GPULAP_SIZE_FIELD(gpulap_window_desc);
    /* The window opens once these frames and this time have passed, and then so many such marks have ended. */
    uint64_t skip_frames;
    int64_t delay_ns;
    const char *after;
    uint64_t after_count; /* 0 means 1 */
    /* It closes at the first of these. */
    uint64_t frames;
    int64_t duration_ns;
    const char *until;
    uint64_t limit; /* dispatches */

    const char *kernel;     /* only dispatches of this name are recorded, or the WebGPU passes that hold one; */
    uint64_t kernel_number; /* and unless this is 0, only that one of them */
    uint64_t repeat;        /* windows in all, or GPULAP_FOREVER; 0 means 1 */
    bool paused;            /* until it is resumed, and again after the last window */

    /* Captures the work of each window as well. */
    gpulap_debugger debugger;
    /* For any other debugger. Called before a window's first submit and after its last, on the thread that makes it.
     * When the window opens, return whether a capture has begun: the timings are then flagged. */
    bool (*on_window)(void *user, bool is_open);
    void *user;

    /* Keeps only the latest stretch, in memory, and writes it when it is saved: on the trigger, on request, at the end
     * and when a device is lost. */
    int64_t ring_ns;
    uint64_t ring_bytes; /* the most memory for it; 0 means 16 MiB */
    const char *trigger; /* "frame", or the name of a span or mark, */
    int64_t trigger_ns;  /* that takes longer than this */

    double budget; /* the share of time that timing may add, such as 0.01; the rest of the work is `sampled_out` */
} gpulap_window_desc;
#define GPULAP_WINDOW_DESC(...) ((gpulap_window_desc){.size = sizeof(gpulap_window_desc), __VA_ARGS__})

typedef struct gpulap_session_desc {
    GPULAP_SIZE_FIELD(gpulap_session_desc);
    const char *path; /* the capture file; an earlier one is kept as PATH.prev */
    bool to_memory;   /* keep the capture for gpulap_session_bytes */
    bool live;        /* keep finished frames for gpulap_session_poll */

    /* A limit ends the session as gpulap_session_stop does, but without blocking. 0 is no limit. */
    uint64_t frame_limit;
    uint64_t budget_bytes; /* the capture ends up larger by the work that is in flight when this is reached */
    uint32_t drain_ms;     /* how long a stop waits for work in flight; 0 means 10,000 */

    /* The name of a scope, tag or mark whose end is a frame's, in place of gpulap_frame. */
    const char *frame_mark;

    const gpulap_window_desc *window; /* NULL records all of the run */

    /* Is told of misuse and failures, from any thread, and must not call gpulap. Without it, the first few are printed
     * on stderr. */
    void (*on_error)(void *user, gpulap_status status, const char *message);
    void *user;
} gpulap_session_desc;
#define GPULAP_SESSION_DESC(...) ((gpulap_session_desc){.size = sizeof(gpulap_session_desc), __VA_ARGS__})

GPULAP_API gpulap_status gpulap_session_start_call(const gpulap_session_desc *desc, gpulap_session **session);
GPULAP_API gpulap_status gpulap_session_start_from_environment_call(gpulap_session **session);
GPULAP_API gpulap_status gpulap_session_stop_call(gpulap_session *session);
GPULAP_API void gpulap_session_destroy_call(gpulap_session *session);
GPULAP_API void gpulap_session_pause_call(gpulap_session *session, bool is_paused);
GPULAP_API void gpulap_session_save_call(gpulap_session *session);
GPULAP_API bool gpulap_session_is_recording_call(const gpulap_session *session);
GPULAP_API bool gpulap_session_has_ended_call(const gpulap_session *session);
GPULAP_API const void *gpulap_session_bytes_call(gpulap_session *session, size_t *size_bytes);
GPULAP_API const gpulap_frame_tree *gpulap_session_poll_call(gpulap_session *session);

/* The caller owns the session. This opens its file and starts its thread. On failure `*session` is NULL. */
static inline gpulap_status gpulap_session_start(const gpulap_session_desc *desc, gpulap_session **session)
{
    *session = NULL;
    return GPULAP_ON(true) ? gpulap_session_start_call(desc, session) : GPULAP_OK;
}

/* The same from GPULAP_OUTPUT, GPULAP_FRAME_LIMIT, GPULAP_BUDGET_BYTES, and the variables of `gpulap record`.
 * Without the first, `*session` is NULL. */
static inline gpulap_status gpulap_session_start_from_environment(gpulap_session **session)
{
    *session = NULL;
    return GPULAP_ON(true) ? gpulap_session_start_from_environment_call(session) : GPULAP_OK;
}

/* Blocks until the work in flight is done and the capture is written. Gives GPULAP_ERROR_IO if it could not be.
 * It may be repeated. With WebGPU, call it on a thread that may use the device. */
static inline gpulap_status gpulap_session_stop(gpulap_session *session)
{
    return GPULAP_ON(session) ? gpulap_session_stop_call(session) : GPULAP_OK;
}

/* Stops the session, and gives it up. Recorders that are still attached to it stay safe to use. */
static inline void gpulap_session_destroy(gpulap_session *session)
{
    if (GPULAP_ON(session)) {
        gpulap_session_destroy_call(session);
    }
}

/* Closes the window, and keeps it from opening until the session is resumed. Its conditions then count afresh. */
static inline void gpulap_session_pause(gpulap_session *session)
{
    if (GPULAP_ON(session)) {
        gpulap_session_pause_call(session, true);
    }
}

static inline void gpulap_session_resume(gpulap_session *session)
{
    if (GPULAP_ON(session)) {
        gpulap_session_pause_call(session, false);
    }
}

/* Has the session's thread add what the ring holds to the capture, within a few milliseconds. */
static inline void gpulap_session_save(gpulap_session *session)
{
    if (GPULAP_ON(session)) {
        gpulap_session_save_call(session);
    }
}

/* False from the moment of a stop, a limit or a failed write. */
static inline bool gpulap_session_is_recording(const gpulap_session *session)
{
    return GPULAP_ON(session) ? gpulap_session_is_recording_call(session) : false;
}

/* True once the work in flight has been drained as well, and the capture is whole.
 * With WebGPU, call it on a thread that may use the device. */
static inline bool gpulap_session_has_ended(const gpulap_session *session)
{
    return GPULAP_ON(session) ? gpulap_session_has_ended_call(session) : true;
}

/* The capture of a session `to_memory`, which owns it. NULL until the session has ended. */
static inline const void *gpulap_session_bytes(gpulap_session *session, size_t *size_bytes)
{
    *size_bytes = 0;
    return GPULAP_ON(session) ? gpulap_session_bytes_call(session, size_bytes) : NULL;
}

/* The oldest finished frame of a `live` session that has not been polled, or NULL. It is valid until the next poll.
 * One thread at a time. */
static inline const gpulap_frame_tree *gpulap_session_poll(gpulap_session *session)
{
    return GPULAP_ON(session) ? gpulap_session_poll_call(session) : NULL;
}

/* Frames and marks */

GPULAP_API gpulap_status gpulap_frame_call(gpulap_session *session);
GPULAP_API void gpulap_mark_instant_call(gpulap_session *session, const char *name);

/* Ends a frame: work belongs to the frame in which it is submitted. Returns the first misuse that it finds.
 * With WebGPU, call it on a thread that may use the device. */
static inline gpulap_status gpulap_frame(gpulap_session *session)
{
    return GPULAP_ON(session) ? gpulap_frame_call(session) : GPULAP_OK;
}

/* Leaves a mark: a named instant on the host. */
static inline void gpulap_mark_instant(gpulap_session *session, const char *name)
{
    if (GPULAP_ON(session)) {
        gpulap_mark_instant_call(session, name);
    }
}

/* Scopes */

/* Handles are plain values. All zero is no scope, which is what a call gives while nothing is recorded, and which may
 * be ended like any other. */
typedef struct gpulap_scope {
    uint64_t id;
    uint32_t site;
    uint32_t backend; /* the back end's own */
} gpulap_scope;

/* A scope that is on no encoder or queue, and takes its time from the GPU scopes that name it as their parent. */
typedef struct gpulap_parent {
    uint64_t id;
    uint32_t site;
    uint32_t slot;
} gpulap_parent;

typedef struct gpulap_scope_desc {
    GPULAP_SIZE_FIELD(gpulap_scope_desc);
    uint32_t line;
    const char *file;
    const char *name;     /* copied, so it can be made at run time */
    gpulap_parent parent; /* takes the place of the scope that this one lies in; not for CPU scopes */
    /* What the work gets done, to be reported as rates. Each takes the place of the sum over the scope's children. */
    uint64_t bytes;
    uint64_t items;
    uint64_t flops;
} gpulap_scope_desc;
#define GPULAP_SCOPE_DESC(...)                                                                                         \
    ((gpulap_scope_desc){.size = sizeof(gpulap_scope_desc), .line = __LINE__, .file = __FILE__, __VA_ARGS__})

static inline gpulap_scope gpulap_no_scope(void)
{
    gpulap_scope none = {0, 0, 0};
    return none;
}

static inline gpulap_parent gpulap_no_parent(void)
{
    gpulap_parent none = {0, 0, 0};
    return none;
}

/* Points to a descriptor with a name and this source location, until the end of the statement. The short forms of
 * `begin` are macros over it: they evaluate their first argument twice, and the others only while recording. */
#ifdef __cplusplus
#define GPULAP_NAMED(text)                                                                                             \
    (&static_cast<const gpulap_scope_desc &>(                                                                          \
        gpulap_scope_desc{sizeof(gpulap_scope_desc), __LINE__, __FILE__, text, {0, 0, 0}, 0, 0, 0}))
#else
#define GPULAP_NAMED(text) (&GPULAP_SCOPE_DESC(.name = (text)))
#endif

GPULAP_API gpulap_scope gpulap_cpu_begin_call(gpulap_session *session, const gpulap_scope_desc *desc);
GPULAP_API gpulap_status gpulap_cpu_end_call(gpulap_session *session, gpulap_scope scope);
GPULAP_API gpulap_parent gpulap_parent_begin_call(gpulap_session *session, const gpulap_scope_desc *desc);
GPULAP_API gpulap_status gpulap_parent_end_call(gpulap_session *session, gpulap_parent parent);

/* Times the calling thread, which must also be the one to end the scope. */
static inline gpulap_scope gpulap_cpu_begin_with(gpulap_session *session, const gpulap_scope_desc *desc)
{
    return GPULAP_IF(session, gpulap_cpu_begin_call(session, desc), gpulap_no_scope());
}
#define gpulap_cpu_begin(session, name)                                                                                \
    GPULAP_IF(session, gpulap_cpu_begin_call(session, GPULAP_NAMED(name)), gpulap_no_scope())

static inline gpulap_status gpulap_cpu_end(gpulap_session *session, gpulap_scope scope)
{
    return GPULAP_ON(scope.id) ? gpulap_cpu_end_call(session, scope) : GPULAP_OK;
}

/* End a parent once all of its children have begun, on any thread, and at the latest in the frame after its own.
 * Children on several queues give it a span on each. */
static inline gpulap_parent gpulap_parent_begin_with(gpulap_session *session, const gpulap_scope_desc *desc)
{
    return GPULAP_IF(session, gpulap_parent_begin_call(session, desc), gpulap_no_parent());
}
#define gpulap_parent_begin(session, name)                                                                             \
    GPULAP_IF(session, gpulap_parent_begin_call(session, GPULAP_NAMED(name)), gpulap_no_parent())

static inline gpulap_status gpulap_parent_end(gpulap_session *session, gpulap_parent parent)
{
    return GPULAP_ON(parent.id) ? gpulap_parent_end_call(session, parent) : GPULAP_OK;
}

/* For the headers of the GPU APIs: a recorder starts with a pointer to its session. */
static inline bool gpulap_is_attached(const void *recorder)
{
    return recorder && *(gpulap_session *const *)recorder;
}

#ifdef __cplusplus
}
#endif

#endif
