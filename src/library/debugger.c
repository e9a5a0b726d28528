#include "library/debugger.h"

#include "library/say.h"
#include "os/library.h"
#include "os/system.h"
#include "os/thread.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    RENDERDOC_VERSION_1_1_2 = 10102,
    MAX_PATH_BYTES = 4096
};

typedef void (*any_function)(void);

/* The table of RenderDoc's in-application API, which only ever grows at its end. */
typedef struct renderdoc_api {
    any_function before_path[11];
    void (*set_path_template)(const char *path);
    any_function get_path_template;
    uint32_t (*count_captures)(void);
    uint32_t (*get_capture)(uint32_t index, char *path, uint32_t *path_bytes, uint64_t *time);
    any_function before_start[4];
    void (*start_capture)(void *device, void *window);
    uint32_t (*is_capturing)(void);
    uint32_t (*end_capture)(void *device, void *window);
} renderdoc_api;

struct gpulap_debugger_link {
    gpulap_debugger debugger;
    bool (*on_window)(void *user, bool is_open);
    void *user;

    gpulap_mutex lock; /* of the rest */
    void *library;     /* never closed: the debugger's threads outlive us */
    const renderdoc_api *renderdoc;
    bool owns_capture;
    bool has_complained;
    char capture_path[];
};

static bool complain(gpulap_debugger_link *link, const char *problem)
{
    if (!link->has_complained) {
        link->has_complained = true;
        gpulap_say("%s. The window is timed without it.", problem);
    }
    return false;
}

/* Loading it now would be too late for it to see the program's objects. */
static any_function find_if_loaded(gpulap_debugger_link *link, const char *library, const char *name)
{
    if (!link->library) {
        link->library = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
    }
    any_function function = NULL;
    return link->library && gpulap_os_find_function(link->library, name, &function) ? function : NULL;
}

static bool start_renderdoc(gpulap_debugger_link *link)
{
    int (*get_api)(int version, const renderdoc_api **api) =
        (int (*)(int, const renderdoc_api **))find_if_loaded(link, GPULAP_OS_RENDERDOC_LIBRARY, "RENDERDOC_GetAPI");
    if (!get_api || !get_api(RENDERDOC_VERSION_1_1_2, &link->renderdoc)) {
        return complain(link, "RenderDoc is not in this process: install it, and run the program under `gpulap record "
                              "--debugger renderdoc` or with ENABLE_VULKAN_RENDERDOC_CAPTURE=1");
    }
    const renderdoc_api *api = link->renderdoc;
    /* Another session may have begun, and two captures at once crash it. */
    if (api->is_capturing()) {
        return true;
    }
    if (*link->capture_path) {
        api->set_path_template(link->capture_path);
    }
    api->start_capture(NULL, NULL);
    link->owns_capture = api->is_capturing();
    return link->owns_capture || complain(link, "RenderDoc found no device to capture when the window opened");
}

static void stop_renderdoc(const renderdoc_api *api)
{
    uint32_t index = api->count_captures();
    char path[MAX_PATH_BYTES];
    uint32_t path_bytes = 0;
    if (api->end_capture(NULL, NULL) && api->get_capture(index, NULL, &path_bytes, NULL) && path_bytes < sizeof path &&
        api->get_capture(index, path, NULL, NULL)) {
        gpulap_say("RenderDoc's capture is in %s", path);
    } else {
        gpulap_say("RenderDoc could not save its capture of the window.");
    }
}

static int (*find_cuda_call(gpulap_debugger_link *link, const char *name))(void)
{
    return (int (*)(void))find_if_loaded(link, GPULAP_OS_CUDA_LIBRARY, name);
}

static bool start_nsight(gpulap_debugger_link *link)
{
    int (*start)(void) = find_cuda_call(link, "cuProfilerStart");
    if (!start || !find_cuda_call(link, "cuProfilerStop")) {
        return complain(link,
                        "Nsight cannot be started: this process has not loaded CUDA's driver, " GPULAP_OS_CUDA_LIBRARY);
    }
    link->owns_capture = start() == 0;
    return link->owns_capture ||
           complain(link, "Nsight cannot be started: cuProfilerStart failed, as it does on a thread without a context");
}

static void stop(gpulap_debugger_link *link)
{
    if (link->owns_capture && link->debugger == GPULAP_DEBUGGER_RENDERDOC) {
        stop_renderdoc(link->renderdoc);
    } else if (link->owns_capture) {
        find_cuda_call(link, "cuProfilerStop")();
    }
    link->owns_capture = false;
}

gpulap_debugger_link *gpulap_debugger_link_create(gpulap_debugger debugger, const char *capture_path,
                                                  bool (*on_window)(void *user, bool is_open), void *user)
{
    /* Beside a device such as /dev/null is no place for files. */
    const char *path = capture_path && strncmp(capture_path, "/dev/", 5) != 0 ? capture_path : "";
    gpulap_debugger_link *link = calloc(1, sizeof *link + strlen(path) + 1);
    if (link) {
        link->debugger = debugger;
        link->on_window = on_window;
        link->user = user;
        gpulap_mutex_init(&link->lock);
        memcpy(link->capture_path, path, strlen(path) + 1);
    }
    return link;
}

bool gpulap_debugger_link_switch(void *link, bool is_open)
{
    gpulap_debugger_link *self = link;
    bool is_capturing = self->on_window && self->on_window(self->user, is_open);
    gpulap_mutex_lock(&self->lock);
    if (!is_open) {
        stop(self);
    } else {
        is_capturing |= self->debugger == GPULAP_DEBUGGER_RENDERDOC ? start_renderdoc(self) : start_nsight(self);
    }
    gpulap_mutex_unlock(&self->lock);
    return is_capturing;
}

void gpulap_debugger_link_save(gpulap_debugger_link *link)
{
    if (link && link->debugger == GPULAP_DEBUGGER_RENDERDOC) {
        gpulap_mutex_lock(&link->lock);
        stop(link);
        gpulap_mutex_unlock(&link->lock);
    }
}

void gpulap_debugger_link_destroy(gpulap_debugger_link *link)
{
    if (link) {
        gpulap_mutex_destroy(&link->lock);
        free(link);
    }
}
