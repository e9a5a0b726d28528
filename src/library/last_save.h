/* Saves a ring when an interrupt is about to end the program. The interrupted thread waits while the pumps do that. */
#ifndef GPULAP_LIBRARY_LAST_SAVE_H
#define GPULAP_LIBRARY_LAST_SAVE_H

#include "core/session.h"

/* A pump's, on its thread. It starts as zero. */
typedef struct gpulap_last_save {
    enum {
        GPULAP_LAST_SAVE_UNNEEDED,
        GPULAP_LAST_SAVE_READY,
        GPULAP_LAST_SAVE_BEGUN,
        GPULAP_LAST_SAVE_FLUSHED,
        GPULAP_LAST_SAVE_OVER
    } phase;
    int64_t begun_ns;
} gpulap_last_save;

/* As the pump, before each round of a session with a ring. If it returns true, write what there is before the next
 * call, and before any call of the driver, whose locks the interrupted thread may hold. */
bool gpulap_last_save_step(gpulap_last_save *save, gpulap_session *session);
/* After the pump's last write. */
void gpulap_last_save_end(gpulap_last_save *save);
void gpulap_last_save_forget_in_child(void);

#endif
