#include "os/thread.h"

#include "os/os.h"
#include "os/posix/flavour.h"

#include <time.h>

void gpulap_condition_init(gpulap_condition *condition)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
}

void gpulap_condition_wait(gpulap_condition *condition, gpulap_mutex *mutex, int64_t timeout_ns)
{
    const int64_t ns_per_s = 1000000000;
    int64_t deadline_ns = gpulap_os_now_ns() + timeout_ns;
    struct timespec deadline = {.tv_sec = deadline_ns / ns_per_s, .tv_nsec = deadline_ns % ns_per_s};
    pthread_cond_timedwait(condition, mutex, &deadline);
}

void gpulap_flavour_name_thread(pthread_t thread, const char *name)
{
    pthread_setname_np(thread, name);
}

int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *module) __attribute__((weak));

void gpulap_flavour_at_thread_exit(void (*destructor)(void *))
{
    static char in_this_module;
    if (__cxa_thread_atexit_impl) {
        __cxa_thread_atexit_impl(destructor, NULL, &in_this_module);
    }
}
