/* The back ends that have joined a session. */
#include "core/queue.h"
#include "core/text.h"
#include "library/library.h"

static _Thread_local char this_thread;

int64_t gpulap_host_now_ns(void)
{
    return gpulap_os_now_ns();
}

void gpulap_device_attach(gpulap_device *device, const gpulap_attach_desc *desc)
{
    gpulap_desc_copy(&device->attached, sizeof device->attached, desc);
    gpulap_library *library = gpulap_library_of(device->session);
    if (!library) {
        return;
    }
    atomic_fetch_add(&library->references, 1);
    gpulap_mutex_lock(&library->devices_lock);
    device->next_attached = library->devices;
    library->devices = device;
    gpulap_mutex_unlock(&library->devices_lock);
    gpulap_pump_drain_at_exit();
}

static void progress(void *device)
{
    const gpulap_attach_desc *hooks = &((gpulap_device *)device)->attached;
    if (hooks->progress) {
        hooks->progress(hooks->user);
    }
}

static bool has_busy_queue(void *device)
{
    const gpulap_queue *queue = ((gpulap_device *)device)->session->queues;
    while (queue && !(queue->device == device && queue->is_busy)) {
        queue = queue->next;
    }
    return queue != NULL;
}

static void close_device(void *device)
{
    const gpulap_attach_desc *hooks = &((gpulap_device *)device)->attached;
    if (hooks->close) {
        hooks->close(hooks->user);
    }
    gpulap_device_retire(device);
}

static bool unlink_device(gpulap_library *library, const gpulap_device *device)
{
    gpulap_mutex_lock(&library->devices_lock);
    gpulap_device **link = &library->devices;
    while (*link && *link != device) {
        link = &(*link)->next_attached;
    }
    bool was_attached = *link != NULL;
    if (was_attached) {
        *link = device->next_attached;
    }
    gpulap_mutex_unlock(&library->devices_lock);
    return was_attached;
}

void gpulap_device_detach(gpulap_device *device)
{
    gpulap_library *library = device->session->library;
    if (!library) {
        close_device(device);
        return;
    }
    if (gpulap_library_is_inherited(library)) {
        return;
    }
    bool was_attached = unlink_device(library, device);
    gpulap_pump_drain(library->pump,
                      &(gpulap_pump_wait){gpulap_library_drain_ns(library), progress, has_busy_queue, device});
    gpulap_pump_close(library->pump, close_device, device);
    if (was_attached) {
        gpulap_library_release(library);
    }
}

static bool is_in_progress_hook(gpulap_library *library)
{
    return atomic_load(&library->progressing_thread) == &this_thread;
}

/* WebGPU runs the program's callbacks in this hook, and one of them may end a frame. Running the hook again from there
 * would recurse for as long as each callback starts the next. */
void gpulap_devices_progress(void *library)
{
    gpulap_library *own = library;
    if (is_in_progress_hook(own)) {
        return;
    }
    gpulap_mutex_lock(&own->devices_lock);
    atomic_store(&own->progressing_thread, &this_thread);
    for (gpulap_device *device = own->devices; device; device = device->next_attached) {
        progress(device);
    }
    atomic_store(&own->progressing_thread, NULL);
    gpulap_mutex_unlock(&own->devices_lock);
}

static void lock_for_hooks(gpulap_library *library)
{
    if (!is_in_progress_hook(library)) {
        gpulap_mutex_lock(&library->devices_lock);
    }
}

static void unlock_after_hooks(gpulap_library *library)
{
    if (!is_in_progress_hook(library)) {
        gpulap_mutex_unlock(&library->devices_lock);
    }
}

gpulap_status gpulap_devices_end_frame(gpulap_library *library)
{
    gpulap_status first = GPULAP_OK;
    lock_for_hooks(library);
    for (const gpulap_device *device = library->devices; device; device = device->next_attached) {
        gpulap_status status =
            device->attached.end_frame ? device->attached.end_frame(device->attached.user) : GPULAP_OK;
        first = first == GPULAP_OK ? status : first;
    }
    unlock_after_hooks(library);
    return first;
}

void gpulap_devices_stop(gpulap_library *library)
{
    lock_for_hooks(library);
    for (const gpulap_device *device = library->devices; device; device = device->next_attached) {
        if (device->attached.stopping) {
            device->attached.stopping(device->attached.user);
        }
    }
    unlock_after_hooks(library);
}
