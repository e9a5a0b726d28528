#include "toy.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

struct toy_device {
    pthread_t thread;
    uint64_t first_ticks;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    toy_list *waiting; /* the first is running */
    bool is_closing;
};

static void require(bool holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "toy: out of %s\n", what);
        exit(EXIT_FAILURE);
    }
}

void *toy_allocate(size_t size_bytes)
{
    void *block = calloc(1, size_bytes);
    require(block != NULL, "memory");
    return block;
}

static uint64_t read_oscillator(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * TOY_TICKS_PER_S + (uint64_t)now.tv_nsec * TOY_TICKS_PER_S / 1000000000;
}

uint64_t toy_read_counter(const toy_device *device)
{
    return (uint32_t)(read_oscillator() - device->first_ticks);
}

static void execute(const toy_device *device, const toy_list *list)
{
    for (size_t i = 0; i < list->command_count; i++) {
        const toy_command *command = &list->commands[i];
        if (command->kernel) {
            command->kernel(command->data);
        } else {
            *(uint64_t *)command->data = toy_read_counter(device);
        }
    }
}

static void *run(void *argument)
{
    toy_device *device = argument;
    pthread_mutex_lock(&device->lock);
    while (device->waiting || !device->is_closing) {
        toy_list *list = device->waiting;
        if (!list) {
            pthread_cond_wait(&device->changed, &device->lock);
            continue;
        }
        pthread_mutex_unlock(&device->lock);
        execute(device, list);
        pthread_mutex_lock(&device->lock);
        device->waiting = list->next;
        atomic_store(&list->is_done, true);
        pthread_cond_broadcast(&device->changed);
    }
    pthread_mutex_unlock(&device->lock);
    return NULL;
}

toy_device *toy_device_create(void)
{
    toy_device *device = toy_allocate(sizeof *device);
    device->first_ticks = read_oscillator() + TOY_TICKS_PER_S / 100;
    pthread_mutex_init(&device->lock, NULL);
    pthread_cond_init(&device->changed, NULL);
    require(pthread_create(&device->thread, NULL, run, device) == 0, "threads");
    return device;
}

void toy_device_destroy(toy_device *device)
{
    pthread_mutex_lock(&device->lock);
    device->is_closing = true;
    pthread_cond_broadcast(&device->changed);
    pthread_mutex_unlock(&device->lock);
    pthread_join(device->thread, NULL);
    pthread_cond_destroy(&device->changed);
    pthread_mutex_destroy(&device->lock);
    free(device);
}

void toy_dispatch(toy_list *list, void (*kernel)(void *data), void *data)
{
    require(list->command_count < TOY_MAX_COMMANDS, "room in a list");
    list->commands[list->command_count++] = (toy_command){kernel, data};
}

void toy_write_timestamp(toy_list *list, uint64_t *query)
{
    toy_dispatch(list, NULL, query);
}

void toy_submit(toy_device *device, toy_list *list)
{
    pthread_mutex_lock(&device->lock);
    toy_list **last = &device->waiting;
    while (*last) {
        last = &(*last)->next;
    }
    *last = list;
    pthread_cond_broadcast(&device->changed);
    pthread_mutex_unlock(&device->lock);
}

void toy_wait_idle(toy_device *device)
{
    pthread_mutex_lock(&device->lock);
    while (device->waiting) {
        pthread_cond_wait(&device->changed, &device->lock);
    }
    pthread_mutex_unlock(&device->lock);
}
