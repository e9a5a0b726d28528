/* Learns whether the program ran on Level Zero, which gpulap cannot record from outside.
 *
 * Level Zero's loader has no implicit layers, and its variables for logs and extra drivers change what it does. So
 * nothing is put into the program: a thread looks for a Level Zero driver among what its processes have mapped. */
#ifndef GPULAP_CLI_RECORD_LEVEL_ZERO_H
#define GPULAP_CLI_RECORD_LEVEL_ZERO_H

#include <stdbool.h>

/* Call before the program runs. Watches every process that descends from this one. */
void gpulap_level_zero_watch(void);
/* Ends the watch. It may be repeated, and need not follow a watch. */
void gpulap_level_zero_stop(void);
/* Ends the watch. If it saw a driver, says on stderr that nothing was captured and what to do, and returns true. */
bool gpulap_level_zero_explain(void);

#endif
