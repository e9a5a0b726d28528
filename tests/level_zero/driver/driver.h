/* The simulated driver's objects. One lock guards them all. */
#ifndef GPULAP_TESTS_LEVEL_ZERO_DRIVER_H
#define GPULAP_TESTS_LEVEL_ZERO_DRIVER_H

#include "control.h"

#include <level_zero/ze_ddi.h>

typedef enum object_type {
    DEAD,
    CONTEXT,
    MEMORY,
    MODULE,
    KERNEL,
    EVENT_POOL,
    EVENT,
    FENCE,
    LIST,
    QUEUE
} object_type;

/* Objects stay in memory once destroyed, so that a late use can be told. */
typedef struct object {
    object_type type;
    struct object *next;
    uint64_t uses; /* by commands that the device has yet to finish; of an event pool, its events */
} object;

typedef struct memory {
    object object;
    struct memory *next;
    char *bytes;
    size_t size_bytes;
} memory;

typedef struct kernel {
    object object;
    char name[256];
} kernel;

typedef struct event_pool {
    object object;
    ze_event_pool_flags_t flags;
    uint32_t count;
} event_pool;

/* A fence too. */
typedef struct event {
    object object;
    event_pool *pool;
    bool is_signalled;
    int64_t start_ns; /* of the command that signalled it */
    int64_t end_ns;
} event;

typedef enum command_type {
    WORK,
    BARRIER,
    STAMP,
    COPY,
    QUERY,
    RESET
} command_type;

typedef struct command {
    struct command *next;
    command_type type;
    struct list *list;
    int64_t duration_ns;
    event *signal;
    void *target;
    const void *source;
    size_t size_bytes;
    int64_t submit_ns;
    int64_t start_ns;
    /* First those that it waits for, then those that it queries or resets. */
    uint32_t wait_count;
    uint32_t event_count;
    event *events[];
} command;

typedef struct command_chain {
    command *first;
    command *last;
} command_chain;

/* Runs a queue's or an immediate list's commands. */
typedef struct engine {
    struct engine *next;
    bool is_busy;
    command_chain waiting;
    command *running; /* by their ends */
    int64_t cursor_ns;
    int64_t last_end_ns;
} engine;

typedef struct list {
    object object;
    uint32_t ordinal;
    bool is_in_order;
    bool is_immediate;
    bool is_synchronous;
    bool is_closed;
    command_chain commands;
    engine engine;
} list;

typedef struct queue {
    object object;
    uint32_t ordinal;
    engine engine;
} queue;

/* driver.c */

/* Takes the lock, and counts the call. Gives the failure that the test has asked for. */
ze_result_t enter(const char *function);
/* Lets go of the lock, and returns `result`. */
ze_result_t leave(ze_result_t result);
void lock(void);
/* Lets go of the lock until wake_all or `deadline_ns`. */
void sleep_until(int64_t deadline_ns);
void wake_all(void);
/* Returns `is_kept`. */
bool require(bool is_kept, const char *rule);

void *create_object(object_type type, size_t size_bytes);
bool is_live(const void *handle, object_type type);
/* The device must not be using it. */
void destroy_object(void *handle, object_type type);
void require_no_objects(void);

int64_t now_ns(void);
const test_ze_settings *settings(void);
uint64_t ticks_at(int64_t time_ns, uint32_t valid_bits);

/* objects.c */

/* The allocation that holds all of these bytes. */
memory *require_memory(const void *bytes, size_t size_bytes);
ze_kernel_timestamp_result_t timestamps_of(const event *signalled);
/* Waits with the lock let go. */
ze_result_t await_flag(const bool *flag, bool wanted, uint64_t timeout_ns);

/* engine.c */

void chain_add(command_chain *chain, command *added);
void engine_submit(engine *target, const command *model, int64_t submit_ns);
void engines_start(void);
void engines_stop(void);

#endif
