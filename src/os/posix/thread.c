#include "os/thread.h"

#include "os/posix/flavour.h"

#include <dlfcn.h>
#include <stdlib.h>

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

bool gpulap_mutex_try_lock(gpulap_mutex *mutex)
{
    return pthread_mutex_trylock(mutex) == 0;
}

void gpulap_mutex_unlock(gpulap_mutex *mutex)
{
    pthread_mutex_unlock(mutex);
}

void gpulap_condition_destroy(gpulap_condition *condition)
{
    pthread_cond_destroy(condition);
}

void gpulap_condition_wake_all(gpulap_condition *condition)
{
    pthread_cond_broadcast(condition);
}

void gpulap_thread_join(gpulap_thread thread)
{
    pthread_join(thread, NULL);
}

void gpulap_thread_once(gpulap_once *once, void (*run)(void))
{
    pthread_once(once, run);
}

bool gpulap_thread_key_create(gpulap_thread_key *key, void (*at_end)(void *value))
{
    return pthread_key_create(key, at_end) == 0;
}

void gpulap_thread_key_set(gpulap_thread_key key, void *value)
{
    pthread_setspecific(key, value);
}

bool gpulap_thread_is_last(void)
{
    return false;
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
        gpulap_flavour_name_thread(*thread, "gpulap");
    }
    return is_started;
}

static _Thread_local void (*exit_handler)(void);

static void register_again(void *unused)
{
    (void)unused;
    (void)atexit(exit_handler);
}

/* Handlers run newest first, and C++ registers one whenever a local static is first used, which may be at any time. */
void gpulap_thread_before_exit_handlers(void (*handler)(void))
{
    (void)atexit(handler);
    /* exit() runs its own thread's destructors before any handler, so from there ours is the newest. */
    if (!exit_handler) {
        exit_handler = handler;
        gpulap_flavour_at_thread_exit(register_again);
    }
}

void gpulap_thread_keep_code_loaded(void)
{
    static char in_this_module;
    Dl_info module;
    if (dladdr(&in_this_module, &module)) {
        (void)dlopen(module.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    }
}

void gpulap_thread_on_fork(void (*forget)(void))
{
    pthread_atfork(NULL, NULL, forget);
}
