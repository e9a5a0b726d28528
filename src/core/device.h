/* A device: its slots, and the spare recordings that spare the recording threads an allocation. */
#ifndef GPULAP_CORE_DEVICE_H
#define GPULAP_CORE_DEVICE_H

#include "core/session.h"
#include "core/slots.h"

enum {
    GPULAP_SPARE_RECORDINGS = 1024
};

struct gpulap_device {
    gpulap_node node; /* in the session's devices */
    gpulap_device_info info;
    gpulap_session *session;
    gpulap_attach_desc attached; /* these two are the library's */
    gpulap_device *next_attached;
    gpulap_slots slots;
    bool clears_slots; /* before each execution; the back end sets this before it makes a queue */
    _Atomic(gpulap_recording *) spares[GPULAP_SPARE_RECORDINGS];
    atomic_uint spare_top; /* about where the spares end; a race only leaves one to be found later */
    atomic_size_t spare_bytes;
    atomic_bool is_retired;
    gpulap_handoff retired_queues;
};

/* Frees all that the device holds but its own struct, which the capture still refers to. Safe to repeat. */
void gpulap_device_empty(gpulap_device *device);
/* Pump only. Closes a device that nobody will use again. The next of the same description takes over its struct and
 * its queues, and is the same device in the capture, so a program that makes devices without end costs no more. */
void gpulap_device_retire(gpulap_device *device);
void gpulap_device_free(gpulap_device *device);

#endif
