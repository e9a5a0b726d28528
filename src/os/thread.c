#include "os/thread.h"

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
