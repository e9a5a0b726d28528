/* The probe's command line and its reports. See protocol.h. */
#include "doctor/probe.h"
#include "os/library.h"
#include "os/process.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const gpulap_probe_api *const apis[] = {
    &gpulap_probe_vulkan,
    &gpulap_probe_cuda,
#ifdef GPULAP_PROBE_OPENCL
    &gpulap_probe_opencl,
#endif
#ifdef GPULAP_PROBE_LEVEL_ZERO
    &gpulap_probe_level_zero,
#endif
    NULL,
};

static json_t *devices;

void gpulap_probe_report(const char *key, json_t *value)
{
    json_t *line = OBJECT({key, value});
    if (json_dumpfd(line, GPULAP_PROBE_RESULTS, DUMP_FLAGS) != 0 || write(GPULAP_PROBE_RESULTS, "\n", 1) != 1) {
        fprintf(stderr, "cannot report '%s'; this program is for gpulap doctor to run\n", key);
        exit(2);
    }
    json_decref(line);
}

void gpulap_probe_enter(const char *stage)
{
    gpulap_probe_report("stage", json_string(stage));
}

void gpulap_probe_add_device(const char *name, const char *driver, bool is_software)
{
    devices = appended(devices, OBJECT({"name", string_json(name)}, {"driver", string_json(driver)},
                                       {"is_software", json_boolean(is_software)}));
}

void gpulap_probe_absent(const char *cause, const char *cure)
{
    gpulap_probe_report("absent", string_json(cause));
    gpulap_probe_report("cure", json_string(cure));
    exit(0);
}

void gpulap_probe_fail(const char *format, ...)
{
    char message[512];
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    gpulap_probe_report("error", string_json(message));
    _exit(1); /* a driver in this state may hang in its exit handlers */
}

void gpulap_probe_check(long result, const char *call)
{
    const char *name = strncmp(call, "api.", 4) == 0 ? call + 4 : call;
    if (result != 0) {
        gpulap_probe_fail("%.*s gave error %ld", (int)strcspn(name, "("), name, result);
    }
}

void *gpulap_probe_load(const char *library, const char *cure)
{
    void *handle = dlopen(library, RTLD_NOW | RTLD_GLOBAL);
    if (!handle) {
        gpulap_probe_absent(dlerror(), cure);
    }
    return handle;
}

void gpulap_probe_find(void *library, const char *name, void *function_pointer)
{
    if (!gpulap_os_find_function(library, name, function_pointer)) {
        gpulap_probe_fail("its library lacks %s", name);
    }
}

int main(int count, char **arguments)
{
    if (count < 3) {
        fputs("this program is for gpulap doctor to run\n", stderr);
        return 2;
    }
    gpulap_os_process_tie_to_parent();
    const gpulap_probe_api *const *api = apis;
    while (*api && strcmp((*api)->name, arguments[1]) != 0) {
        api++;
    }
    if (!*api) {
        bool is_possible = GPULAP_OS_RECORDS_COMPUTE || strcmp(arguments[1], "level_zero") != 0;
        gpulap_probe_absent("this gpulap was built without it", is_possible
                                                                    ? "install its headers, and build gpulap again"
                                                                    : "it is supported only on Linux");
    }
    gpulap_probe_enter("listing devices");
    devices = json_array();
    (*api)->list();
    if (count == 3) {
        gpulap_probe_report("devices", devices);
        return 0;
    }
    uint32_t index = (uint32_t)strtoul(arguments[3], NULL, 10);
    if (index >= json_array_size(devices)) {
        gpulap_probe_fail("the device is no longer listed");
    }
    gpulap_probe_enter("opening the device");
    gpulap_probe_device device = (*api)->open(index);
    if (strcmp(arguments[2], "work") == 0 && count == 5) {
        gpulap_probe_work(*api, &device, (uint32_t)strtoul(arguments[4], NULL, 10));
    } else {
        gpulap_probe_measure(*api, &device);
    }
    gpulap_probe_enter("closing the device");
    (*api)->close();
    return 0;
}
