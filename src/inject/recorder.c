#include "inject/recorder.h"

#include "core/options.h"
#include "library/pump.h"
#include "library/say.h"
#include "os/os.h"
#include "os/thread.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const int64_t drain_limit_ns = 2000000000;

struct gpulap_recorder {
    gpulap_pump *pump;
    gpulap_detail detail;
    uint32_t users;
    gpulap_os_file *file; /* the pump's thread opens it */
    char path[];
};

static gpulap_mutex current_lock = GPULAP_MUTEX_INITIALIZER;
static gpulap_recorder *current;

static void say(const char *what, const char *path, int cause)
{
    gpulap_say("%s %s: %s. The program goes on, unrecorded.", what, path, strerror(cause));
}

static bool write_chunks(void *user, const void *bytes, size_t size_bytes)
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

static void say_no_memory(void *recorder)
{
    say("recording stopped: cannot go on with", ((gpulap_recorder *)recorder)->path, ENOMEM);
}

static void forget_in_child(void)
{
    gpulap_mutex_init(&current_lock);
    current = NULL;
}

static gpulap_recorder *start(const char *producer, const char *path, gpulap_detail detail, const gpulap_rules *rules)
{
    /* A variable from a file with CRLF line ends has a CR at its end. */
    size_t path_length = strcspn(path, "\r\n");
    gpulap_recorder *recorder = calloc(1, sizeof *recorder + path_length + 1);
    if (!recorder) {
        return NULL;
    }
    memcpy(recorder->path, path, path_length);
    recorder->detail = detail;
    recorder->pump = gpulap_pump_start(&(gpulap_pump_desc){
        .core = GPULAP_CORE_DESC(.write = write_chunks, .user = recorder, .producer = producer, .detail = detail,
                                 .frame_mark = getenv("GPULAP_FRAME_MARK")),
        .on_no_memory = say_no_memory,
        .saves_when_interrupted = true,
        .rules = rules,
        .path = recorder->path,
        .view = GPULAP_WINDOW_OF_MODULES,
    });
    if (!recorder->pump) {
        free(recorder);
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
        gpulap_say("GPULAP_OUTPUT names no file. The program goes on, unrecorded.");
        return NULL;
    }
    if (level && *level && !gpulap_detail_parse(level, &detail)) {
        gpulap_say("GPULAP_DETAIL is not submit, pass or dispatch. The program goes on, unrecorded.");
        return NULL;
    }
    gpulap_rules rules;
    char problem[GPULAP_RULE_PROBLEM_BYTES];
    if (!gpulap_options_read(&rules, NULL, getenv, problem)) {
        gpulap_say("%s. The program goes on, unrecorded.", problem);
        return NULL;
    }
    gpulap_recorder *recorder =
        start(producer, path, gpulap_rules_pick_dispatches(&rules) ? GPULAP_DETAIL_DISPATCH : detail, &rules);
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
        gpulap_pump_destroy(recorder->pump);
        gpulap_os_file_close(recorder->file);
        free(recorder);
        current = NULL;
    }
    gpulap_mutex_unlock(&current_lock);
}

gpulap_session *gpulap_recorder_session(const gpulap_recorder *recorder)
{
    return gpulap_pump_session(recorder->pump);
}

gpulap_detail gpulap_recorder_detail(const gpulap_recorder *recorder)
{
    return recorder->detail;
}

void gpulap_recorder_drain_at_exit(void)
{
    gpulap_pump_drain_at_exit();
}

void gpulap_recorder_pump(gpulap_recorder *recorder)
{
    gpulap_pump_drain(recorder->pump, &(gpulap_pump_wait){0});
}

void gpulap_recorder_drain(gpulap_recorder *recorder, bool (*is_busy)(void *user), void (*close)(void *user),
                           void *user)
{
    gpulap_pump_drain(recorder->pump, &(gpulap_pump_wait){drain_limit_ns, NULL, is_busy, user});
    gpulap_pump_close(recorder->pump, close, user);
}
