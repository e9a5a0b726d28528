#include "os/poller.h"

static void *run(void *user)
{
    gpulap_poller *poller = user;
    gpulap_mutex_lock(&poller->mutex);
    while (!poller->is_stopping && poller->pause_ns != GPULAP_POLLER_DONE) {
        gpulap_condition_wait(&poller->stopped, &poller->mutex, poller->pause_ns);
        if (!poller->is_stopping) {
            poller->is_polling = true;
            gpulap_mutex_unlock(&poller->mutex);
            poller->pause_ns = poller->poll();
            gpulap_mutex_lock(&poller->mutex);
            poller->is_polling = false;
        }
    }
    gpulap_mutex_unlock(&poller->mutex);
    return NULL;
}

void gpulap_poller_start(gpulap_poller *poller, int64_t first_pause_ns, int64_t (*poll)(void))
{
    *poller = (gpulap_poller){.poll = poll, .pause_ns = first_pause_ns};
    gpulap_mutex_init(&poller->mutex);
    gpulap_condition_init(&poller->stopped);
    poller->is_running = gpulap_thread_start(&poller->thread, run, poller);
}

static bool stop(gpulap_poller *poller, bool waits)
{
    if (!poller->is_running) {
        return true;
    }
    gpulap_mutex_lock(&poller->mutex);
    poller->is_stopping = true;
    gpulap_condition_wake_all(&poller->stopped);
    bool joins = waits || !poller->is_polling;
    gpulap_mutex_unlock(&poller->mutex);
    if (joins) {
        gpulap_thread_join(poller->thread);
        poller->is_running = false;
    }
    return joins;
}

void gpulap_poller_stop(gpulap_poller *poller)
{
    stop(poller, true);
}

bool gpulap_poller_try_stop(gpulap_poller *poller)
{
    return stop(poller, false);
}
