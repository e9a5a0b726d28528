#include "inject/recorder.h"

#include "os/os.h"
#include "os/thread.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const int64_t pump_interval_ns = 4000000;
static const int64_t drain_interval_ns = 200000;
static const int64_t drain_deadline_ns = 2000000000;

typedef struct request {
    enum {
        REQUEST_DRAIN,
        REQUEST_DRAIN_AT_EXIT,
        REQUEST_END
    } type;
    bool (*is_busy)(void *user);
    void (*close)(void *user);
    void *user;
} request;

struct gpulap_recorder {
    gpulap_session *session;
    gpulap_detail detail;
    uint32_t users;
    uint32_t process_id;
    gpulap_thread thread;

    gpulap_mutex lock;
    gpulap_condition changed;
    const request *request; /* that the thread is to carry out */
    bool has_ended;

    /* The thread's own */
    gpulap_os_file *file;
    char path[];
};

static gpulap_mutex current_lock = GPULAP_MUTEX_INITIALIZER;
static gpulap_recorder *current;

/* The program's own stream locks may be held by a thread that waits for us, so this goes around them. */
static void say(const char *what, const char *path, int cause)
{
    dprintf(2, "gpulap: %s %s: %s. The program goes on, unrecorded.\n", what, path, strerror(cause));
}

static bool write_chunk(void *user, const void *bytes, size_t size_bytes)
{
    gpulap_recorder *recorder = user;
    if (!recorder->file) {
        recorder->file = gpulap_os_file_append(recorder->path);
    }
    if (!recorder->file || !gpulap_os_file_write(recorder->file, bytes, size_bytes)) {
        say("recording stopped: cannot write", recorder->path, errno);
        return false;
    }
    return true;
}

static void drain(gpulap_recorder *recorder, const request *asked)
{
    int64_t deadline_ns = gpulap_os_now_ns() + drain_deadline_ns;
    while (gpulap_core_pump(recorder->session, gpulap_os_now_ns()) &&
           (!asked->is_busy || asked->is_busy(asked->user)) && gpulap_os_now_ns() < deadline_ns) {
        gpulap_os_sleep_ns(drain_interval_ns);
    }
    if (asked->close) {
        asked->close(asked->user);
    }
    gpulap_core_flush(recorder->session, gpulap_os_now_ns());
}

static void *run(void *argument)
{
    gpulap_recorder *recorder = argument;
    /* Once the process is exiting, the driver may be gone, so it is called only when the program calls it too. */
    bool is_exiting = false;
    gpulap_mutex_lock(&recorder->lock);
    while (!recorder->has_ended) {
        const request *asked = recorder->request;
        gpulap_mutex_unlock(&recorder->lock);
        if (asked && asked->type == REQUEST_END) {
            gpulap_core_end(recorder->session, gpulap_os_now_ns());
        } else if (asked && !(is_exiting && asked->type == REQUEST_DRAIN_AT_EXIT)) {
            drain(recorder, asked);
            is_exiting |= asked->type == REQUEST_DRAIN_AT_EXIT;
        } else if (!is_exiting) {
            gpulap_core_pump(recorder->session, gpulap_os_now_ns());
        }
        gpulap_mutex_lock(&recorder->lock);
        if (asked) {
            recorder->has_ended = asked->type == REQUEST_END;
            recorder->request = NULL;
            gpulap_condition_wake_all(&recorder->changed);
        } else if (!recorder->request) {
            gpulap_condition_wait(&recorder->changed, &recorder->lock, pump_interval_ns);
        }
    }
    gpulap_mutex_unlock(&recorder->lock);
    return NULL;
}

/* Returns false if there is no thread to ask: the stream has ended, or this is a forked child. */
static bool ask(gpulap_recorder *recorder, const request *asked)
{
    if (recorder->process_id != gpulap_os_process_id()) {
        return false;
    }
    gpulap_mutex_lock(&recorder->lock);
    while (recorder->request) {
        gpulap_condition_wait(&recorder->changed, &recorder->lock, drain_deadline_ns);
    }
    bool is_running = !recorder->has_ended;
    if (is_running) {
        recorder->request = asked;
        gpulap_condition_wake_all(&recorder->changed);
    }
    while (recorder->request == asked) {
        gpulap_condition_wait(&recorder->changed, &recorder->lock, drain_deadline_ns);
    }
    gpulap_mutex_unlock(&recorder->lock);
    return is_running;
}

static void ask_current(const request *asked)
{
    gpulap_mutex_lock(&current_lock);
    if (current) {
        ask(current, asked);
    }
    gpulap_mutex_unlock(&current_lock);
}

static void drain_at_exit(void)
{
    ask_current(&(request){.type = REQUEST_DRAIN_AT_EXIT});
}

/* After the exit handlers, which may still submit work or destroy devices. */
__attribute__((destructor)) static void end_at_exit(void)
{
    ask_current(&(request){.type = REQUEST_END});
}

static void forget_in_child(void)
{
    gpulap_mutex_init(&current_lock);
    current = NULL;
}

static void destroy(gpulap_recorder *recorder)
{
    gpulap_core_destroy(recorder->session);
    gpulap_os_file_close(recorder->file);
    gpulap_condition_destroy(&recorder->changed);
    gpulap_mutex_destroy(&recorder->lock);
    free(recorder);
}

static gpulap_recorder *start(const char *producer, const char *path, gpulap_detail detail)
{
    size_t path_bytes = strlen(path) + 1;
    gpulap_recorder *recorder = calloc(1, sizeof *recorder + path_bytes);
    if (!recorder) {
        return NULL;
    }
    memcpy(recorder->path, path, path_bytes);
    recorder->detail = detail;
    recorder->process_id = gpulap_os_process_id();
    gpulap_mutex_init(&recorder->lock);
    gpulap_condition_init(&recorder->changed);
    /* Every stream brings a file header, which readers pass over, so no process needs to know if it is the first. */
    gpulap_core_desc desc = {
        .size = sizeof desc,
        .write = write_chunk,
        .user = recorder,
        .stream_id = gpulap_os_unique_id(),
        .program = gpulap_os_program_name(),
        .producer = producer,
        .process_id = recorder->process_id,
        .detail = detail,
        .now_ns = gpulap_os_now_ns(),
    };
    if (gpulap_core_create(&desc, &recorder->session) != GPULAP_OK ||
        !gpulap_thread_start(&recorder->thread, run, recorder)) {
        destroy(recorder);
        return NULL;
    }
    return recorder;
}

static gpulap_recorder *start_from_environment(const char *producer)
{
    const char *path = getenv("GPULAP_OUTPUT");
    const char *level = getenv("GPULAP_DETAIL");
    gpulap_detail detail = GPULAP_DETAIL_PASS;
    if (!path || !*path) {
        dprintf(2, "gpulap: GPULAP_OUTPUT names no file. The program goes on, unrecorded.\n");
        return NULL;
    }
    if (level && *level && !gpulap_detail_parse(level, &detail)) {
        dprintf(2, "gpulap: GPULAP_DETAIL is not submit, pass or dispatch. The program goes on, unrecorded.\n");
        return NULL;
    }
    gpulap_recorder *recorder = start(producer, path, detail);
    if (!recorder) {
        say("cannot start recording to", path, ENOMEM);
    }
    return recorder;
}

gpulap_recorder *gpulap_recorder_acquire(const char *producer)
{
    static bool watches_forks;
    gpulap_mutex_lock(&current_lock);
    if (!watches_forks) {
        watches_forks = true;
        gpulap_thread_on_fork(forget_in_child);
    }
    if (!current) {
        current = start_from_environment(producer);
    }
    gpulap_recorder *recorder = current;
    if (recorder) {
        recorder->users++;
    }
    gpulap_mutex_unlock(&current_lock);
    return recorder;
}

void gpulap_recorder_release(gpulap_recorder *recorder)
{
    gpulap_mutex_lock(&current_lock);
    if (recorder && recorder == current && --recorder->users == 0) {
        ask(recorder, &(request){.type = REQUEST_END});
        gpulap_thread_join(recorder->thread);
        destroy(recorder);
        current = NULL;
    }
    gpulap_mutex_unlock(&current_lock);
}

gpulap_session *gpulap_recorder_session(const gpulap_recorder *recorder)
{
    return recorder->session;
}

gpulap_detail gpulap_recorder_detail(const gpulap_recorder *recorder)
{
    return recorder->detail;
}

void gpulap_recorder_drain_at_exit(void)
{
    (void)atexit(drain_at_exit);
}

void gpulap_recorder_drain(gpulap_recorder *recorder, bool (*is_busy)(void *user), void (*close)(void *user),
                           void *user)
{
    if (!ask(recorder, &(request){REQUEST_DRAIN, is_busy, close, user})) {
        gpulap_mutex_lock(&current_lock);
        close(user);
        gpulap_mutex_unlock(&current_lock);
    }
}
