#include "library/control_file.h"

#include "os/os.h"

#include <errno.h>

gpulap_control *gpulap_control_file_open(const char *capture_path, const gpulap_rules *rules, gpulap_os_shared **shared)
{
    gpulap_control first;
    if (rules) {
        gpulap_control_init(&first, rules, gpulap_os_now_ns());
    }
    *shared = gpulap_os_shared_open(capture_path, ".control", rules ? &first : NULL, sizeof first);
    gpulap_control *control = *shared ? gpulap_os_shared_memory(*shared) : NULL;
    if (control && control->version != GPULAP_CONTROL_VERSION) {
        gpulap_os_shared_close(*shared);
        *shared = NULL;
        errno = EPROTO;
        return NULL;
    }
    return control;
}

void gpulap_control_file_forget_killed(const gpulap_os_shared *shared, uint64_t own_stream_id)
{
    gpulap_control *control = shared ? gpulap_os_shared_memory(shared) : NULL;
    uint64_t owner = control ? control->frame_owner : 0;
    if (owner && owner != own_stream_id && !gpulap_os_shared_is_claimed(shared, owner)) {
        gpulap_control_leave(control, owner);
    }
}
