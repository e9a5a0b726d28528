/* The lock, the counts, the rules and the clock. */
#include "driver.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    NS_PER_S = 1000000000,
    MAX_FUNCTIONS = 64
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;

static test_ze_settings current = {.ticks_per_s = 19200000, .global_bits = 36, .kernel_bits = 32, .ticks = 1};
static int64_t configured_ns;
static const char *failing_function;
static ze_result_t failure;
static const char *first_broken_rule;
static object *objects;

static const char *functions[MAX_FUNCTIONS];
static uint64_t counts[MAX_FUNCTIONS];
static _Thread_local uint64_t thread_counts[MAX_FUNCTIONS];

int64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * NS_PER_S + now.tv_nsec;
}

const test_ze_settings *settings(void)
{
    return &current;
}

uint64_t ticks_at(int64_t time_ns, uint32_t valid_bits)
{
    double elapsed_ticks = (double)(time_ns - configured_ns) * (double)current.ticks_per_s / NS_PER_S;
    uint64_t ticks = current.ticks + (uint64_t)(int64_t)elapsed_ticks;
    return valid_bits < 64 ? ticks & (((uint64_t)1 << valid_bits) - 1) : ticks;
}

void lock(void)
{
    pthread_mutex_lock(&mutex);
}

static size_t index_of(const char *function)
{
    size_t index = 0;
    while (functions[index] && functions[index] != function && strcmp(functions[index], function) != 0) {
        index++;
    }
    return index;
}

ze_result_t enter(const char *function)
{
    lock();
    size_t index = index_of(function);
    functions[index] = function;
    counts[index]++;
    thread_counts[index]++;
    return failing_function && strcmp(failing_function, function) == 0 ? failure : ZE_RESULT_SUCCESS;
}

ze_result_t leave(ze_result_t result)
{
    pthread_mutex_unlock(&mutex);
    return result;
}

void sleep_until(int64_t deadline_ns)
{
    const struct timespec deadline = {.tv_sec = deadline_ns / NS_PER_S, .tv_nsec = deadline_ns % NS_PER_S};
    pthread_cond_clockwait(&changed, &mutex, CLOCK_MONOTONIC, &deadline);
}

void wake_all(void)
{
    pthread_cond_broadcast(&changed);
}

bool require(bool is_kept, const char *rule)
{
    if (!is_kept && !first_broken_rule) {
        first_broken_rule = rule;
        fprintf(stderr, "Level Zero rule broken: %s\n", rule);
    }
    return is_kept;
}

void *create_object(object_type type, size_t size_bytes)
{
    object *created = calloc(1, size_bytes);
    if (!created) {
        abort();
    }
    *created = (object){.type = type, .next = objects};
    return objects = created;
}

bool is_live(const void *handle, object_type type)
{
    return require(handle && ((const object *)handle)->type == type, "a handle must be alive, and of the right type");
}

void destroy_object(void *handle, object_type type)
{
    if (is_live(handle, type)) {
        require(((object *)handle)->uses == 0, "an object must not be destroyed while it is in use");
        ((object *)handle)->type = DEAD;
    }
}

void require_no_objects(void)
{
    for (object *each = objects; each; each = each->next) {
        require(each->type == DEAD, "all objects must be destroyed before their context");
        each->type = DEAD;
    }
}

/* The test's side */

static void set_ticks(uint64_t ticks)
{
    lock();
    current.ticks = ticks;
    configured_ns = now_ns();
    leave(ZE_RESULT_SUCCESS);
}

static void configure(const test_ze_settings *wanted)
{
    lock();
    current = *wanted;
    configured_ns = now_ns();
    failing_function = NULL;
    first_broken_rule = NULL;
    memset(counts, 0, sizeof counts);
    memset(thread_counts, 0, sizeof thread_counts);
    leave(ZE_RESULT_SUCCESS);
}

static void put_in_order(ze_command_list_handle_t handle)
{
    ((list *)handle)->is_in_order = true;
}

static void make_fail(const char *function, ze_result_t result)
{
    lock();
    failing_function = function;
    failure = result;
    leave(ZE_RESULT_SUCCESS);
}

static uint64_t count_in(const uint64_t *table, const char *function)
{
    lock();
    uint64_t count = table[index_of(function)];
    leave(ZE_RESULT_SUCCESS);
    return count;
}

static uint64_t calls(const char *function)
{
    return count_in(counts, function);
}

static uint64_t calls_on_this_thread(const char *function)
{
    return count_in(thread_counts, function);
}

static const char *broken_rule(void)
{
    lock();
    const char *rule = first_broken_rule;
    leave(ZE_RESULT_SUCCESS);
    return rule;
}

ZE_DLLEXPORT const test_ze_control test_ze_driver_control = {
    configure, set_ticks, put_in_order, make_fail, calls, calls_on_this_thread, broken_rule};
