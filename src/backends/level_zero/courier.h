/* A regular list's next execution overwrites its timestamps, perhaps before the pump has looked. So each execution is
 * followed on its queue by a courier: a list of gpulap's that copies them to a batch of its own. */
#ifndef GPULAP_BACKENDS_LEVEL_ZERO_COURIER_H
#define GPULAP_BACKENDS_LEVEL_ZERO_COURIER_H

#include "backends/level_zero/recorder.h"

typedef struct gpulap_ze_courier {
    struct gpulap_ze_courier *next;
    ze_command_list_handle_t list;
    gpulap_ze_slot *idle; /* its event is signalled by the courier's last command */
    bool is_sent;
} gpulap_ze_courier;

/* NULL if the queue has too many running. */
gpulap_ze_courier *gpulap_ze_courier_take(gpulap_ze *recorder, gpulap_ze_queue *queue);
/* Has it copy the batch's tape to the batch, and then signal the batch's event. */
bool gpulap_ze_courier_load(const gpulap_ze_courier *courier, const gpulap_ze_slot *batch);
/* Gives it back, to be taken again once it has run. */
void gpulap_ze_courier_keep(gpulap_ze_queue *queue, gpulap_ze_courier *courier, bool is_sent);
/* Waits a little for those that are still running. */
void gpulap_ze_queue_free_couriers(gpulap_ze *recorder, gpulap_ze_queue *queue);

#endif
