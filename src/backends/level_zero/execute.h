/* Executions of regular lists. The next execution overwrites a list's timestamps, perhaps before the pump has looked,
 * so each is followed on its queue by a courier: a list of gpulap's that copies them to a batch of its own. */
#ifndef GPULAP_BACKENDS_LEVEL_ZERO_EXECUTE_H
#define GPULAP_BACKENDS_LEVEL_ZERO_EXECUTE_H

#include "backends/level_zero/recorder.h"

/* Waits a little for those that are still running. */
void gpulap_ze_queue_free_couriers(gpulap_ze *recorder, gpulap_ze_queue *queue);

#endif
