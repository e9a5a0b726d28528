/* A small GPU API that gpulap knows nothing of. Its device is a thread that runs command lists in order, and has a
 * counter of its own: 32 bits at 19.2 MHz, which wraps 10 ms after the device is made, and every 224 s from then on. */
#ifndef TOY_H
#define TOY_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TOY_TICKS_PER_S 19200000
#define TOY_COUNTER_BITS 32
#define TOY_MAX_COMMANDS 256

typedef struct toy_device toy_device;

typedef struct toy_command {
    void (*kernel)(void *data); /* NULL to write the counter to `data`, a uint64_t */
    void *data;
} toy_command;

/* Start it at zero. It must stay as it is from its submit until it is done. */
typedef struct toy_list {
    toy_command commands[TOY_MAX_COMMANDS];
    size_t command_count;
    atomic_bool is_done;
    struct toy_list *next;
} toy_list;

/* The API ends the program if it runs out of memory, threads or room in a list. */
void *toy_allocate(size_t size_bytes);
toy_device *toy_device_create(void);
void toy_device_destroy(toy_device *device);
uint64_t toy_read_counter(const toy_device *device);

void toy_dispatch(toy_list *list, void (*kernel)(void *data), void *data);
void toy_write_timestamp(toy_list *list, uint64_t *query);
void toy_submit(toy_device *device, toy_list *list);
void toy_wait_idle(toy_device *device);

#endif
