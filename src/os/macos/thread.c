#include "os/thread.h"

#include "os/posix/flavour.h"

#include <time.h>

void gpulap_condition_init(gpulap_condition *condition)
{
    pthread_cond_init(condition, NULL);
}

/* A deadline would be on the wall clock, which can jump. */
void gpulap_condition_wait(gpulap_condition *condition, gpulap_mutex *mutex, int64_t timeout_ns)
{
    const int64_t ns_per_s = 1000000000;
    pthread_cond_timedwait_relative_np(condition, mutex,
                                       &(struct timespec){timeout_ns / ns_per_s, timeout_ns % ns_per_s});
}

/* Here a thread can name only itself. */
void gpulap_flavour_name_thread(pthread_t thread, const char *name)
{
    (void)thread;
    (void)name;
}

void _tlv_atexit(void (*destructor)(void *), void *object);

void gpulap_flavour_at_thread_exit(void (*destructor)(void *))
{
    /* Apple's linker has no -z nodelete, and the destructor must not be unloaded. */
    gpulap_thread_keep_code_loaded();
    _tlv_atexit(destructor, NULL);
}
