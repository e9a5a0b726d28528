/* What pump.c and pump_life.c share. */
#ifndef GPULAP_LIBRARY_PUMP_STATE_H
#define GPULAP_LIBRARY_PUMP_STATE_H

#include "library/control_file.h"
#include "library/debugger.h"
#include "library/pump.h"
#include "os/thread.h"

typedef struct gpulap_pump_buffer {
    uint8_t *bytes;
    uint32_t size_bytes;
    uint32_t capacity;
} gpulap_pump_buffer;

struct gpulap_pump {
    gpulap_pump_desc desc;
    gpulap_session *session;
    gpulap_thread thread;
    bool is_joined; /* under `running_lock`, while it is listed */
    gpulap_pump *next;
    atomic_bool has_ended;
    gpulap_os_shared *control_file;
    int control_file_error; /* the errno of why it has none, though it has rules and a path */
    gpulap_os_shared *record_control_file;
    gpulap_debugger_link *debugger;

    /* Whoever holds this is the pump. */
    gpulap_mutex lock;
    gpulap_condition changed;
    gpulap_pump_buffer gathered;
    uint64_t gathered_bytes; /* since the start */
    uint64_t written_bytes;
    uint64_t gathered_requests;
    int64_t stopped_ns; /* when the thread first saw the session stopped */
    uint64_t rounds;
    bool was_busy;   /* in the latest round */
    bool has_failed; /* to gather or to write */
    bool has_failed_to_write;
    bool is_exiting; /* the driver may be gone, so it is called only when the program calls it too */
};

/* The program's on_error may call exit() on a pump's thread, which then must not wait for itself. */
bool gpulap_pump_is_this_thread(const gpulap_pump *pump);
bool gpulap_pump_gather(void *user, const void *bytes, size_t size_bytes);
void gpulap_pump_forget_killed_streams(const gpulap_pump *pump);
void *gpulap_pump_run(void *argument);
/* Whether its thread is not there to be waited for. */
bool gpulap_pump_is_out_of_reach(gpulap_pump *pump);
/* With the lock held. */
void gpulap_pump_flush_and_wait(gpulap_pump *pump, int64_t deadline_ns);

#endif
