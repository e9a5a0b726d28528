/* gpulap doctor: finds the devices, has the probe check each, and concludes what can be trusted. */
#include "cli/doctor/doctor.h"

#include "analysis/units.h"
#include "cli/cli.h"
#include "cli/doctor/print.h"
#include "cli/doctor/recording.h"
#include "core/typed.h"
#include "os/process.h"
#include "os/system.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#define DEFAULT_LIMIT_NS INT64_C(60000000000)

typedef struct api_info {
    const char *name;
    const char *title;
    int level_count; /* of gpulap record on it: the finest ones */
} api_info;

static const api_info apis[] = {
    {"vulkan", "Vulkan", 3},
    {"opencl", "OpenCL", 1},
    {"cuda", "CUDA", 1},
    {"level_zero", "Level Zero", 0},
};
#define API_COUNT (sizeof apis / sizeof *apis)

static const char description[] =
    "Lists the GPU APIs and their devices, times known work on each, and says which of gpulap's numbers to trust "
    "here.\n"
    "Exits with 1 if gpulap cannot record a device or gets wrong times from it, or if there is no device.";

static json_t *run_probe(const gpulap_doctor_target *target, const char *mode)
{
    json_t *result =
        gpulap_doctor_run(target, (const char *[]){target->probe_path, target->api, mode, target->index, NULL});
    json_object_del(result, "messages");
    return result;
}

static json_t *find_faults(const json_t *driver)
{
    bool is_off = gpulap_doctor_is(json_object_get(driver, "durations"), "wrong") ||
                  gpulap_doctor_is(json_object_get(driver, "durations_after_render_pass"), "wrong");
    const json_t *cured = json_object_get(driver, "durations_with_barriers");
    bool is_late = cured && !gpulap_doctor_is(cured, "wrong");
    const struct {
        const char *id;
        bool is_found;
    } faults[] = {
        {"failed", json_object_get(driver, "error") != NULL},
        {"no_timestamps", json_is_false(json_object_get(driver, "has_timestamps"))},
        {"wrong_clock_rate", gpulap_doctor_is(json_object_get(driver, "host_clock"), "wrong")},
        {"late_timestamps", is_late},
        {"wrong_durations", is_off && !is_late},
        {"out_of_order", gpulap_doctor_is(json_object_get(driver, "nesting"), "wrong")},
    };
    json_t *found = json_array();
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        found = faults[i].is_found ? appended(found, json_string(faults[i].id)) : found;
    }
    return found;
}

static json_t *injection_json(const char *cause)
{
    return OBJECT({"works", json_boolean(!cause)}, {"cause", cause ? json_string(cause) : json_null()});
}

static void check_levels(json_t *device, const api_info *api, const gpulap_doctor_target *target)
{
    const json_t *driver = json_object_get(device, "timestamps");
    const char *cause = NULL;
    if (!GPULAP_OS_RECORDS_COMPUTE && strcmp(api->name, "vulkan") != 0) {
        cause = "on " GPULAP_OS_NAME ", gpulap record sees only Vulkan; use the library";
    } else if (!api->level_count) {
        cause = "this API has no way in from outside; use <gpulap/level_zero.h>, or run SYCL on OpenCL with "
                "ONEAPI_DEVICE_SELECTOR=opencl:gpu";
    } else if (json_object_get(driver, "error")) {
        cause = "not tried, since the driver fails without gpulap too";
    } else {
        json_object_set_new(device, "levels", json_object());
    }
    static const gpulap_detail levels[] = {GPULAP_DETAIL_DISPATCH, GPULAP_DETAIL_PASS, GPULAP_DETAIL_SUBMIT};
    for (int i = api->level_count; !cause && i > 0; i--) {
        gpulap_detail detail = levels[i - 1];
        json_t *check = gpulap_doctor_check_recording(target, detail, (uint32_t)gpulap_doctor_number(driver, "rounds"));
        if (gpulap_doctor_is(check, "not_injected") || (gpulap_doctor_is(check, "failed") && i == api->level_count)) {
            cause = gpulap_doctor_string(check, "cause");
        }
        json_object_set(json_object_get(device, "levels"), gpulap_detail_name(detail), check);
        json_object_set_new(device, "injection", injection_json(cause));
        json_decref(check);
    }
    if (!json_object_get(device, "injection")) {
        json_object_set_new(device, "injection", injection_json(cause));
    }
}

/* Known work shows a rate that is far off, but only the check of the clock shows one that is off by a tenth. */
static void conclude(json_t *device)
{
    const json_t *driver = json_object_get(device, "timestamps");
    json_t *faults = find_faults(driver);
    json_t *levels = json_object_get(device, "levels");
    bool has_wrong_rate = gpulap_doctor_is(json_object_get(driver, "host_clock"), "wrong");
    bool is_bad = has_wrong_rate || (!levels && json_array_size(faults));
    bool is_unclear = !levels && gpulap_doctor_is(json_object_get(driver, "durations"), "unclear");
    json_t *trust = json_array();
    const char *level = NULL;
    json_t *check = NULL;
    json_object_foreach(levels, level, check)
    {
        if (has_wrong_rate && json_object_get(check, "host_ns")) {
            json_object_set_new(check, "verdict", json_string("wrong"));
        }
        trust = gpulap_doctor_is(check, "right") ? appended(trust, json_string(level)) : trust;
        is_unclear |= gpulap_doctor_is(check, "unclear");
        is_bad |= !gpulap_doctor_is(check, "right") && !gpulap_doctor_is(check, "unclear");
    }
    json_object_set_new(device, "faults", faults);
    json_object_set_new(device, "trust", trust);
    json_object_set_new(device, "verdict", json_string(is_bad ? "untrusted" : (is_unclear ? "unclear" : "trusted")));
}

typedef struct visit {
    gpulap_doctor_target target;
    const char *only_api; /* NULL for all */
    bool prints_text;
    size_t device_count;
    bool has_failure;
} visit;

static json_t *list_api(visit *doctor, const api_info *info)
{
    gpulap_doctor_target target = doctor->target;
    target.api = info->name;
    json_t *api =
        OBJECT({"name", json_string(info->name)}, {"title", json_string(info->title)}, {"devices", json_array()});
    json_object_update_new(api, run_probe(&target, "list"));
    doctor->has_failure |= json_object_get(api, "error") != NULL;
    if (doctor->prints_text) {
        gpulap_doctor_print_api(api);
    }
    return api;
}

static void check_devices(visit *doctor, const api_info *info, const json_t *api)
{
    const json_t *devices = json_object_get(api, "devices");
    for (size_t i = 0; i < json_array_size(devices); i++) {
        json_t *device = json_array_get(devices, i);
        gpulap_word index = gpulap_word_printf("%zu", i);
        gpulap_doctor_target target = doctor->target;
        target.api = info->name;
        target.index = index.text;
        json_object_set_new(device, "timestamps", run_probe(&target, "measure"));
        check_levels(device, info, &target);
        json_object_del(json_object_get(device, "timestamps"), "rounds");
        conclude(device);
        doctor->device_count++;
        doctor->has_failure |= gpulap_doctor_is(device, "untrusted");
        if (doctor->prints_text) {
            gpulap_doctor_print_device(api, device);
        }
    }
}

static int examine(visit *doctor)
{
    json_t *results = json_array();
    json_t *listed[API_COUNT] = {0};
    for (size_t i = 0; i < API_COUNT; i++) {
        if (!doctor->only_api || doctor->only_api == apis[i].name) {
            listed[i] = list_api(doctor, &apis[i]);
            json_array_append_new(results, listed[i]);
        }
    }
    for (size_t i = 0; i < API_COUNT; i++) {
        check_devices(doctor, &apis[i], listed[i]);
    }
    bool is_well = doctor->device_count && !doctor->has_failure;
    json_t *all =
        OBJECT({"gpulap_version", json_string(GPULAP_VERSION)}, {"ok", json_boolean(is_well)}, {"apis", results});
    if (!all) {
        gpulap_cli_message("out of memory");
        return GPULAP_EXIT_USAGE;
    }
    if (doctor->prints_text) {
        gpulap_doctor_print_conclusion(results);
    } else {
        json_dumpf(all, stdout, DUMP_FLAGS | JSON_INDENT(2));
        putchar('\n');
    }
    json_decref(all);
    return is_well ? GPULAP_EXIT_OK : GPULAP_EXIT_FAILED;
}

/* "Level Zero" and "level-zero" are level_zero. */
static bool is_api_name(const char *typed, const char *name)
{
    for (;; typed++, name++) {
        typed += strspn(typed, " \t\r-_");
        name += strspn(name, "_");
        if (!*name || tolower((unsigned char)*typed) != *name) {
            return !*name && !*typed;
        }
    }
}

static int read_options(visit *doctor, const char *api, const char *timeout)
{
    for (size_t i = 0; api && i < API_COUNT; i++) {
        doctor->only_api = is_api_name(api, apis[i].name) ? apis[i].name : doctor->only_api;
    }
    if (api && !doctor->only_api) {
        return gpulap_cli_usage_error("doctor", "--api must be vulkan, opencl, cuda or level-zero, not '%s'", api);
    }
    if (timeout &&
        (!gpulap_typed_duration(timeout, 1000000000, &doctor->target.limit_ns) || doctor->target.limit_ns <= 0)) {
        return gpulap_cli_usage_error("doctor", "--timeout needs a time such as 30s, not '%s'", timeout);
    }
    return GPULAP_EXIT_OK;
}

int gpulap_cli_doctor(int count, char **arguments)
{
    const char *json = NULL;
    const char *api = NULL;
    const char *timeout = NULL;
    const gpulap_cli_option options[] = {
        {"json", 0, NULL, "print JSON", &json},
        {"api", 0, "NAME", "only vulkan, opencl, cuda or level-zero", &api},
        {"timeout", 0, "TIME", "the limit for each process that uses a driver; 60s by default", &timeout},
        {0},
    };
    int exit_status = GPULAP_EXIT_USAGE;
    char **operands = gpulap_cli_parse(&(gpulap_cli_command){"doctor", "", description, options, false}, count,
                                       arguments, &exit_status);
    if (!operands) {
        return exit_status;
    }
    if (operands[0]) {
        return gpulap_cli_usage_error("doctor", "doctor takes only options, not '%s'", operands[0]);
    }
    visit doctor = {.target.limit_ns = DEFAULT_LIMIT_NS, .prints_text = !json};
    exit_status = read_options(&doctor, api, timeout);
    if (exit_status != GPULAP_EXIT_OK) {
        return exit_status;
    }
    char *prefix = gpulap_os_process_prefix();
    char *probe_path = gpulap_cli_format("%s/lib/gpulap/probe" GPULAP_OS_PROGRAM_SUFFIX, prefix ? prefix : "");
    doctor.target.probe_path = probe_path;
    if (access(probe_path, X_OK) == 0) {
        exit_status = examine(&doctor);
    } else {
        gpulap_cli_message("cannot run %s: %s; install gpulap again", probe_path, strerror(errno));
        exit_status = GPULAP_EXIT_USAGE;
    }
    free(probe_path);
    free(prefix);
    return exit_status;
}
