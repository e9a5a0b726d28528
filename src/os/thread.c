#include "os/thread.h"

#include "os/os.h"

#include <signal.h>
#include <stdlib.h>
#include <time.h>

void gpulap_mutex_init(gpulap_mutex *mutex)
{
    pthread_mutex_init(mutex, NULL);
}

void gpulap_mutex_destroy(gpulap_mutex *mutex)
{
    pthread_mutex_destroy(mutex);
}

void gpulap_mutex_lock(gpulap_mutex *mutex)
{
    pthread_mutex_lock(mutex);
}

void gpulap_mutex_unlock(gpulap_mutex *mutex)
{
    pthread_mutex_unlock(mutex);
}

void gpulap_condition_init(gpulap_condition *condition)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
}

void gpulap_condition_destroy(gpulap_condition *condition)
{
    pthread_cond_destroy(condition);
}

void gpulap_condition_wait(gpulap_condition *condition, gpulap_mutex *mutex, int64_t timeout_ns)
{
    const int64_t ns_per_s = 1000000000;
    int64_t deadline_ns = gpulap_os_now_ns() + timeout_ns;
    struct timespec deadline = {.tv_sec = deadline_ns / ns_per_s, .tv_nsec = deadline_ns % ns_per_s};
    pthread_cond_timedwait(condition, mutex, &deadline);
}

void gpulap_condition_wake_all(gpulap_condition *condition)
{
    pthread_cond_broadcast(condition);
}

bool gpulap_thread_start(gpulap_thread *thread, void *(*run)(void *argument), void *argument)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool is_started = pthread_create(thread, NULL, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (is_started) {
        pthread_setname_np(*thread, "gpulap");
    }
    return is_started;
}

void gpulap_thread_join(gpulap_thread thread)
{
    pthread_join(thread, NULL);
}

/* What C++ compilers call for a thread_local object. Not every C library has it. */
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *module) __attribute__((weak));

static _Thread_local void (*exit_handler)(void);

static void register_again(void *unused)
{
    (void)unused;
    (void)atexit(exit_handler);
}

/* Handlers run newest first, and C++ registers one whenever a local static is first used, which may be at any time. */
void gpulap_thread_before_exit_handlers(void (*handler)(void))
{
    static char in_this_module;
    (void)atexit(handler);
    /* exit() runs its own thread's destructors before any handler, so from there ours is the newest. */
    if (!exit_handler && __cxa_thread_atexit_impl) {
        exit_handler = handler;
        __cxa_thread_atexit_impl(register_again, NULL, &in_this_module);
    }
}

void gpulap_thread_on_fork(void (*forget)(void))
{
    pthread_atfork(NULL, NULL, forget);
}
