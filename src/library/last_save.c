#include "library/last_save.h"

#include "core/ring.h"
#include "os/os.h"
#include "os/reprieve.h"
#include "os/thread.h"

/* For the work that the modules still hold, and for the rings of the other APIs, which are saved with this one. */
static const int64_t tail_ns = 150 * 1000 * 1000;
static const int64_t wait_limit_ns = 2000 * 1000 * 1000;
static const int64_t look_interval_ns = 1000 * 1000;

static gpulap_mutex lock = GPULAP_MUTEX_INITIALIZER;
static atomic_uint unsaved_count;
static atomic_bool is_interrupted;

static void wait_for_saves(void)
{
    int64_t deadline_ns = gpulap_os_now_ns() + wait_limit_ns;
    atomic_store(&is_interrupted, true);
    while (atomic_load(&unsaved_count) > 0 && gpulap_os_now_ns() < deadline_ns) {
        gpulap_os_sleep_ns(look_interval_ns);
    }
    atomic_store(&is_interrupted, false);
}

static void get_ready(gpulap_last_save *save)
{
    gpulap_mutex_lock(&lock);
    atomic_fetch_add(&unsaved_count, 1);
    gpulap_os_reprieve_begin(wait_for_saves);
    gpulap_mutex_unlock(&lock);
    save->phase = GPULAP_LAST_SAVE_READY;
}

void gpulap_last_save_end(gpulap_last_save *save)
{
    if (save->phase != GPULAP_LAST_SAVE_UNNEEDED && save->phase != GPULAP_LAST_SAVE_OVER) {
        gpulap_mutex_lock(&lock);
        if (atomic_fetch_sub(&unsaved_count, 1) == 1) {
            gpulap_os_reprieve_end();
        }
        gpulap_mutex_unlock(&lock);
    }
    save->phase = GPULAP_LAST_SAVE_OVER;
}

bool gpulap_last_save_step(gpulap_last_save *save, gpulap_session *session)
{
    /* Not sooner: some programs set a handler only if there is none, and by their first GPU work they have done so. */
    if (save->phase == GPULAP_LAST_SAVE_UNNEEDED && session->stream.requested > 0) {
        get_ready(save);
    }
    if (save->phase == GPULAP_LAST_SAVE_FLUSHED) {
        gpulap_last_save_end(save);
    }
    if (session->stream.ended) {
        return false;
    }
    int64_t now_ns = gpulap_os_now_ns();
    if (save->phase == GPULAP_LAST_SAVE_READY && atomic_load(&is_interrupted)) {
        *save = (gpulap_last_save){GPULAP_LAST_SAVE_BEGUN, now_ns};
        gpulap_ring_see_interrupt(session->ring);
    } else if (save->phase == GPULAP_LAST_SAVE_BEGUN && now_ns - save->begun_ns >= tail_ns) {
        save->phase = GPULAP_LAST_SAVE_FLUSHED;
    } else {
        return false;
    }
    gpulap_ring_end(session->ring, now_ns);
    gpulap_core_flush(session, now_ns);
    return true;
}

void gpulap_last_save_forget_in_child(void)
{
    gpulap_mutex_init(&lock);
    atomic_store(&unsaved_count, 0);
    gpulap_os_reprieve_end();
}
