/* Threads and locks. */
#ifndef GPULAP_OS_THREAD_H
#define GPULAP_OS_THREAD_H

#include <stdbool.h>
#include <stdint.h>

#ifdef _WIN32
/* Each of the first three is one pointer, as in windows.h, whose macros the rest of gpulap is spared. */
typedef void *gpulap_mutex;
typedef void *gpulap_condition;
typedef void *gpulap_once;
typedef void *gpulap_thread;
typedef uint32_t gpulap_thread_key;
#define GPULAP_MUTEX_INITIALIZER 0
#define GPULAP_ONCE_INITIALIZER 0
#else
#include <pthread.h>
typedef pthread_mutex_t gpulap_mutex;
typedef pthread_cond_t gpulap_condition;
typedef pthread_once_t gpulap_once;
typedef pthread_t gpulap_thread;
typedef pthread_key_t gpulap_thread_key;
#define GPULAP_MUTEX_INITIALIZER PTHREAD_MUTEX_INITIALIZER
#define GPULAP_ONCE_INITIALIZER PTHREAD_ONCE_INIT
#endif

void gpulap_mutex_init(gpulap_mutex *mutex);
void gpulap_mutex_destroy(gpulap_mutex *mutex);
void gpulap_mutex_lock(gpulap_mutex *mutex);
bool gpulap_mutex_try_lock(gpulap_mutex *mutex);
void gpulap_mutex_unlock(gpulap_mutex *mutex);

void gpulap_condition_init(gpulap_condition *condition);
void gpulap_condition_destroy(gpulap_condition *condition);
/* May return early. */
void gpulap_condition_wait(gpulap_condition *condition, gpulap_mutex *mutex, int64_t timeout_ns);
void gpulap_condition_wake_all(gpulap_condition *condition);

/* The thread takes no signals: the program's go to the program, and a full disk is an error, not SIGXFSZ. */
bool gpulap_thread_start(gpulap_thread *thread, void *(*run)(void *argument), void *argument);
void gpulap_thread_join(gpulap_thread thread);
void gpulap_thread_once(gpulap_once *once, void (*run)(void));
/* A thread that has set a value for the key calls `at_end` with it as it ends. */
bool gpulap_thread_key_create(gpulap_thread_key *key, void (*at_end)(void *value));
void gpulap_thread_key_set(gpulap_thread_key key, void *value);
/* Whether the process is exiting and its other threads have been killed, wherever they were. Windows does that before
 * it runs the destructors of DLLs. */
bool gpulap_thread_is_last(void);

/* A small number that is the calling thread's until it ends, and then a later thread's, with another turn. */
enum {
    GPULAP_THREAD_SEATS = 1024
};
typedef struct gpulap_seat {
    uint32_t number;
    uint32_t turn; /* 0 if every seat is taken */
} gpulap_seat;
gpulap_seat gpulap_thread_seat(void);

/* Has exit() call `handler` before those registered so far and, if it is this thread that exits, before later ones too.
 * A module has one such handler, which may be called several times. Each call of this costs a little memory. */
void gpulap_thread_before_exit_handlers(void (*handler)(void));

/* From now on, this module's code outlasts its unloading. It takes the loader's lock, so it is not for our threads. */
void gpulap_thread_keep_code_loaded(void);

/* Calls `forget` in the child of every later fork, where other threads are gone. */
void gpulap_thread_on_fork(void (*forget)(void));

#endif
