#include "inject/cuda/nvtx.h"

#include "capture/array.h"
#include "capture/hash.h"
#include "core/handles.h"
#include "inject/cuda/nvtx_abi.h"
#include "os/os.h"
#include "os/thread.h"

#include <stdlib.h>
#include <string.h>
#include <wchar.h>

enum {
    MAX_LOG_BYTES = 8 * 1024 * 1024
};

/* Each event is followed by its name and a zero. */
typedef struct event_log {
    char *bytes;
    uint32_t size_bytes;
    uint32_t capacity;
    int64_t full_since_ns;
} event_log;

static gpulap_mutex lock = GPULAP_MUTEX_INITIALIZER;
static event_log current;
static gpulap_handles strings;
static _Atomic uint64_t range_count;
static atomic_bool is_stopped;
static _Atomic(const gpulap_nvtx_watcher *) current_watcher;

static void log_event(gpulap_nvtx_type type, uint64_t key, const char *name)
{
    if (is_stopped) {
        return;
    }
    size_t length = strnlen(name, GPULAP_MAX_NAME_BYTES);
    gpulap_nvtx_event event = {.key = key, .thread = (uint32_t)(uintptr_t)pthread_self(), .type = type};
    gpulap_mutex_lock(&lock);
    event.time_ns = gpulap_os_now_ns();
    size_t needed = current.size_bytes + sizeof event + length + 1;
    if (!current.full_since_ns && needed <= MAX_LOG_BYTES && GPULAP_RESERVE(current.bytes, current.capacity, needed)) {
        memcpy(current.bytes + current.size_bytes, &event, sizeof event);
        memcpy(current.bytes + current.size_bytes + sizeof event, name, length);
        current.bytes[needed - 1] = '\0';
        current.size_bytes = (uint32_t)needed;
    } else if (!current.full_since_ns) {
        current.full_since_ns = event.time_ns;
    }
    gpulap_mutex_unlock(&lock);
}

static void log_named(gpulap_nvtx_type type, uint64_t key, const char *name)
{
    name = name && *name ? name : "(unnamed)";
    const gpulap_nvtx_watcher *watcher = current_watcher;
    bool is_watched = watcher && watcher->before(name);
    log_event(type, key, name);
    if (is_watched) {
        watcher->after();
    }
}

void gpulap_nvtx_log_unseen_work(gpulap_timing reason)
{
    log_event(GPULAP_NVTX_UNSEEN_WORK, reason, "");
}

void gpulap_nvtx_watch(const gpulap_nvtx_watcher *watcher)
{
    current_watcher = watcher;
}

void gpulap_nvtx_stop(void)
{
    current_watcher = NULL;
    is_stopped = true;
}

void gpulap_nvtx_take(void (*take)(void *user, const gpulap_nvtx_event *event, const char *name), void *user)
{
    static event_log taken;
    event_log emptied = {.bytes = taken.bytes, .capacity = taken.capacity};
    gpulap_mutex_lock(&lock);
    taken = current;
    current = emptied;
    gpulap_mutex_unlock(&lock);
    for (size_t at = 0; at < taken.size_bytes;) {
        gpulap_nvtx_event event;
        memcpy(&event, taken.bytes + at, sizeof event);
        const char *name = taken.bytes + at + sizeof event;
        take(user, &event, name);
        at += sizeof event + strlen(name) + 1;
    }
    if (taken.full_since_ns) {
        take(user, &(gpulap_nvtx_event){.time_ns = taken.full_since_ns, .type = GPULAP_NVTX_GAP}, "");
    }
}

/* Names */

typedef struct narrow_text {
    char bytes[GPULAP_MAX_NAME_BYTES + 4];
} narrow_text;

/* To UTF-8, whatever the program's locale is. */
static const char *narrow(const wchar_t *wide, narrow_text *text)
{
    size_t length = 0;
    for (; wide && *wide && length < GPULAP_MAX_NAME_BYTES; wide++) {
        uint32_t code = (uint32_t)*wide < 0x110000 ? (uint32_t)*wide : 0xfffd;
        int following = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
        text->bytes[length++] = (char)(following ? 0xff80U >> following | code >> 6 * following : code);
        while (following-- > 0) {
            text->bytes[length++] = (char)(0x80 | (code >> 6 * following & 0x3f));
        }
    }
    text->bytes[length] = '\0';
    return text->bytes;
}

/* The handle of a domain or a registered string is the text itself, kept for good. */
static const char *intern(const char *text)
{
    text = text ? text : "";
    uint64_t key = gpulap_hash(text, strlen(text), 0) | 1;
    gpulap_mutex_lock(&lock);
    char *kept = gpulap_handles_find(&strings, key);
    if (!kept && (kept = strdup(text))) {
        gpulap_handles_add(&strings, key, kept);
    }
    gpulap_mutex_unlock(&lock);
    return kept;
}

static const char *message_of(const gpulap_nvtx_attributes *attributes, narrow_text *text)
{
    switch (attributes && attributes->size_bytes >= sizeof *attributes ? attributes->message_type : 0) {
    case GPULAP_NVTX_MESSAGE_TYPE_ASCII:
    case GPULAP_NVTX_MESSAGE_TYPE_REGISTERED:
        return attributes->message;
    case GPULAP_NVTX_MESSAGE_TYPE_UNICODE:
        return narrow(attributes->message, text);
    default:
        return NULL;
    }
}

/* NVTX's functions. Push and pop answer as they do without a tool. */

static void mark(const char *name)
{
    log_named(GPULAP_NVTX_MARK, 0, name);
}

static void mark_wide(const wchar_t *name)
{
    narrow_text text;
    mark(narrow(name, &text));
}

static void mark_with(const gpulap_nvtx_attributes *attributes)
{
    narrow_text text;
    mark(message_of(attributes, &text));
}

static void mark_in(const void *domain, const gpulap_nvtx_attributes *attributes)
{
    (void)domain;
    mark_with(attributes);
}

static uint64_t start(const char *name)
{
    uint64_t range = atomic_fetch_add(&range_count, 1) + 1;
    log_named(GPULAP_NVTX_START, range, name);
    return range;
}

static uint64_t start_wide(const wchar_t *name)
{
    narrow_text text;
    return start(narrow(name, &text));
}

static uint64_t start_with(const gpulap_nvtx_attributes *attributes)
{
    narrow_text text;
    return start(message_of(attributes, &text));
}

static uint64_t start_in(const void *domain, const gpulap_nvtx_attributes *attributes)
{
    (void)domain;
    return start_with(attributes);
}

static void end(uint64_t range)
{
    log_event(GPULAP_NVTX_END, range, "");
}

static void end_in(const void *domain, uint64_t range)
{
    (void)domain;
    end(range);
}

static int push(const char *name)
{
    log_named(GPULAP_NVTX_PUSH, 0, name);
    return GPULAP_NVTX_NO_PUSH_POP_TRACKING;
}

static int push_wide(const wchar_t *name)
{
    narrow_text text;
    return push(narrow(name, &text));
}

static int push_in(const void *domain, const gpulap_nvtx_attributes *attributes)
{
    narrow_text text;
    log_named(GPULAP_NVTX_PUSH, (uintptr_t)domain, message_of(attributes, &text));
    return GPULAP_NVTX_NO_PUSH_POP_TRACKING;
}

static int push_with(const gpulap_nvtx_attributes *attributes)
{
    return push_in(NULL, attributes);
}

static int pop_in(const void *domain)
{
    log_event(GPULAP_NVTX_POP, (uintptr_t)domain, "");
    return GPULAP_NVTX_NO_PUSH_POP_TRACKING;
}

static int pop(void)
{
    return pop_in(NULL);
}

static const char *intern_wide(const wchar_t *name)
{
    narrow_text text;
    return intern(narrow(name, &text));
}

static const char *intern_in(const void *domain, const char *text)
{
    (void)domain;
    return intern(text);
}

static const char *intern_wide_in(const void *domain, const wchar_t *text)
{
    (void)domain;
    return intern_wide(text);
}

#define ANY(function) ((gpulap_nvtx_function *)(function))

/* Indexed by NvtxCallbackIdCore and NvtxCallbackIdCore2. */
static gpulap_nvtx_function *const plain_functions[] = {
    [1] = ANY(mark_with), [2] = ANY(mark),       [3] = ANY(mark_wide), [4] = ANY(start_with),
    [5] = ANY(start),     [6] = ANY(start_wide), [7] = ANY(end),       [8] = ANY(push_with),
    [9] = ANY(push),      [10] = ANY(push_wide), [11] = ANY(pop),
};
static gpulap_nvtx_function *const domain_functions[] = {
    [1] = ANY(mark_in),    [2] = ANY(start_in),        [3] = ANY(end_in),  [4] = ANY(push_in),      [5] = ANY(pop_in),
    [10] = ANY(intern_in), [11] = ANY(intern_wide_in), [12] = ANY(intern), [13] = ANY(intern_wide),
};

static bool fill_table(const gpulap_nvtx_callbacks *callbacks, uint32_t module, gpulap_nvtx_function *const *functions,
                       size_t count)
{
    gpulap_nvtx_function ***table = NULL;
    unsigned table_count = 0;
    if (!callbacks->get_table(module, &table, &table_count)) {
        return false;
    }
    for (size_t i = 0; i < count && i < table_count; i++) {
        if (functions[i] && table[i]) {
            *table[i] = functions[i];
        }
    }
    return true;
}

/* The parent's events are not the child's, and another thread may have been writing one. */
static void forget_in_child(void)
{
    gpulap_mutex_init(&lock);
    current = (event_log){0};
    current_watcher = NULL;
}

static void watch_forks(void)
{
    gpulap_thread_on_fork(forget_in_child);
}

bool gpulap_nvtx_install(const void *(*get_export_table)(uint32_t id))
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    const gpulap_nvtx_callbacks *callbacks = get_export_table(GPULAP_NVTX_ETID_CALLBACKS);
    if (!callbacks || !fill_table(callbacks, GPULAP_NVTX_CB_MODULE_CORE, plain_functions,
                                  sizeof plain_functions / sizeof *plain_functions)) {
        return false;
    }
    fill_table(callbacks, GPULAP_NVTX_CB_MODULE_CORE2, domain_functions,
               sizeof domain_functions / sizeof *domain_functions);
    return true;
}
