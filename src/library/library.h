/* What a session from gpulap_session_start has besides the core's. */
#ifndef GPULAP_LIBRARY_LIBRARY_H
#define GPULAP_LIBRARY_LIBRARY_H

#include "analysis/frame_feed.h"
#include "core/lanes.h"
#include "library/outputs.h"
#include "library/pump.h"
#include "os/thread.h"

typedef struct gpulap_library {
    gpulap_session_desc desc; /* its strings last only during the start */
    gpulap_pump *pump;
    gpulap_session *session;
    gpulap_outputs outputs;
    uint32_t process_id;
    atomic_uint references; /* the owner's, and one for each attached device */
    atomic_uint printed_errors;

    /* Held while their hooks run. Taken before the pump's lock, never after. */
    gpulap_mutex devices_lock;
    _Atomic(const void *) progressing_thread; /* which holds it, and may be in a callback of the program's */
    gpulap_device *devices;

    /* One for each number that gpulap_thread_seat gives, and touched only by the thread that has it. */
    struct gpulap_seated_lane {
        gpulap_lane *lane;
        uint32_t turn;
    } lanes[GPULAP_THREAD_SEATS];

    /* Live results */
    gpulap_frame_feed feed; /* the pump's, but for its collector */
    gpulap_mutex live_lock;
    const gpulap_frame_tree *polled;
    bool has_polled_in_vain;
} gpulap_library;

/* Whether this is a forked child's copy. Its locks may be held and its lists half changed, so it is left alone. */
bool gpulap_library_is_inherited(const gpulap_library *library);
/* NULL for such a copy, and for a session that is NULL or that the caller pumps. */
gpulap_library *gpulap_library_of(const gpulap_session *session);

/* Tells the program, or else prints, as it does without a library. `format` is as for printf. Returns `status`. */
gpulap_status gpulap_library_report(gpulap_library *library, gpulap_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void gpulap_library_on_error(void *library, gpulap_status status, const char *message);
/* `rules`, if not NULL, take the place of the descriptor's window. */
gpulap_status gpulap_library_start(const gpulap_session_desc *desc, const gpulap_rules *rules,
                                   gpulap_session **session);
void gpulap_library_release(gpulap_library *library);
int64_t gpulap_library_drain_ns(const gpulap_library *library);

/* Call the hooks of the attached devices. */
gpulap_status gpulap_devices_end_frame(gpulap_library *library);
void gpulap_devices_stop(gpulap_library *library);
void gpulap_devices_progress(void *library);

/* Reports the calling thread's open CPU scopes. */
void gpulap_cpu_end_unclosed(gpulap_library *library);

/* Both as the pump */
void gpulap_live_add(void *library, const gpulap_span *span);
void gpulap_live_publish(void *library, const gpulap_session *session);

#endif
