/* Cleaning up before Ctrl-C and its like end the process. */
#ifndef GPULAP_OS_INTERRUPTS_H
#define GPULAP_OS_INTERRUPTS_H

#include <stdbool.h>

/* An interrupt that comes between these two takes effect at the second. They do not nest. */
void gpulap_os_interrupts_hold(void);
void gpulap_os_interrupts_release(void);
bool gpulap_os_interrupts_are_pending(void);

/* Has an interrupt remove this one file, or none for NULL. A limit on file size becomes a failed write. */
void gpulap_os_interrupts_remove_file(const char *path);

#endif
