#include "os/thread.h"

#include "os/windows/win32.h"

#include <process.h>

void gpulap_mutex_init(gpulap_mutex *mutex)
{
    InitializeSRWLock((SRWLOCK *)mutex);
}

void gpulap_mutex_destroy(gpulap_mutex *mutex)
{
    (void)mutex;
}

void gpulap_mutex_lock(gpulap_mutex *mutex)
{
    AcquireSRWLockExclusive((SRWLOCK *)mutex);
}

bool gpulap_mutex_try_lock(gpulap_mutex *mutex)
{
    return TryAcquireSRWLockExclusive((SRWLOCK *)mutex);
}

void gpulap_mutex_unlock(gpulap_mutex *mutex)
{
    ReleaseSRWLockExclusive((SRWLOCK *)mutex);
}

void gpulap_condition_init(gpulap_condition *condition)
{
    InitializeConditionVariable((CONDITION_VARIABLE *)condition);
}

void gpulap_condition_destroy(gpulap_condition *condition)
{
    (void)condition;
}

void gpulap_condition_wait(gpulap_condition *condition, gpulap_mutex *mutex, int64_t timeout_ns)
{
    SleepConditionVariableSRW((CONDITION_VARIABLE *)condition, (SRWLOCK *)mutex, gpulap_win32_milliseconds(timeout_ns),
                              0);
}

void gpulap_condition_wake_all(gpulap_condition *condition)
{
    WakeAllConditionVariable((CONDITION_VARIABLE *)condition);
}

void gpulap_thread_once(gpulap_once *once, void (*run)(void))
{
    BOOL is_first = FALSE;
    if (InitOnceBeginInitialize((INIT_ONCE *)once, 0, &is_first, NULL) && is_first) {
        run();
        InitOnceComplete((INIT_ONCE *)once, 0, NULL);
    }
}

/* FreeLibrary must not take away code that a thread or a handler will run, and no thread can be joined during it. */
void gpulap_thread_keep_code_loaded(void)
{
    static const wchar_t in_this_module;
    HMODULE module;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, &in_this_module,
                       &module);
}

typedef struct start {
    void *(*run)(void *argument);
    void *argument;
} start;

static unsigned WINAPI begin(void *given)
{
    start own = *(start *)given;
    free(given);
    own.run(own.argument);
    return 0;
}

bool gpulap_thread_start(gpulap_thread *thread, void *(*run)(void *argument), void *argument)
{
    start *given = malloc(sizeof *given);
    if (!given) {
        return false;
    }
    gpulap_thread_keep_code_loaded();
    *given = (start){run, argument};
    *thread = (HANDLE)_beginthreadex(NULL, 0, begin, given, 0, NULL);
    if (!*thread) {
        free(given);
    }
    return *thread != NULL;
}

void gpulap_thread_join(gpulap_thread thread)
{
    WaitForSingleObject(thread, INFINITE);
    CloseHandle(thread);
}

bool gpulap_thread_key_create(gpulap_thread_key *key, void (*at_end)(void *value))
{
    gpulap_thread_keep_code_loaded();
    *key = FlsAlloc(at_end);
    return *key != FLS_OUT_OF_INDEXES;
}

void gpulap_thread_key_set(gpulap_thread_key key, void *value)
{
    FlsSetValue(key, value);
}

BOOLEAN NTAPI RtlDllShutdownInProgress(void);

bool gpulap_thread_is_last(void)
{
    return RtlDllShutdownInProgress();
}

/* A DLL's own atexit() runs only once the other threads have been killed. The lists that exit() goes through before
 * that belong to the C libraries, and the program may use either. */
void gpulap_thread_before_exit_handlers(void (*handler)(void))
{
    static const char *const lists[][2] = {{"ucrtbase.dll", "_crt_atexit"}, {"msvcrt.dll", "atexit"}};
    gpulap_thread_keep_code_loaded();
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) {
        HMODULE library = GetModuleHandleA(lists[i][0]);
        void (*enlist)(void) = library ? (void (*)(void))GetProcAddress(library, lists[i][1]) : NULL;
        if (enlist) {
            ((int (*)(void (*)(void)))enlist)(handler);
        }
    }
}

void gpulap_thread_on_fork(void (*forget)(void))
{
    (void)forget;
}
