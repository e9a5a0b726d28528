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
