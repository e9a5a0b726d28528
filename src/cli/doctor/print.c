#include "cli/doctor/print.h"

#include "analysis/units.h"
#include "cli/doctor/child.h"
#include "cli/report/input.h"

#define LABEL_WIDTH 22
#define COARSE_NS 2000
/* A span of so many steps is right to 10%. */
#define USEFUL_STEPS 10

/* Escapes and wraps the text, in a column after the label. */
__attribute__((format(printf, 2, 3))) static void print_line(const char *label, const char *format, ...)
{
    gpulap_text raw = {0};
    gpulap_text escaped = {0};
    gpulap_text out = {0};
    va_list values;
    va_start(values, format);
    gpulap_text_vprintf(&raw, format, values);
    va_end(values);
    gpulap_text_add_escaped(&escaped, gpulap_text_string(&raw));
    int indent = label ? LABEL_WIDTH : 0;
    gpulap_text_printf(&out, "%-*s", indent, label ? label : "");
    gpulap_text_add_wrapped(&out, gpulap_text_string(&escaped), indent, indent, gpulap_cli_width(stdout));
    fputs(gpulap_text_string(&out), stdout);
    fflush(stdout);
    gpulap_text_free(&raw);
    gpulap_text_free(&escaped);
    gpulap_text_free(&out);
}

static gpulap_word time_at(const json_t *object, const char *key)
{
    double time_ns = gpulap_doctor_number(object, key);
    return time_ns < 1 && time_ns != 0 ? gpulap_word_printf("%.2gns", time_ns) : gpulap_word_time((int64_t)time_ns);
}

void gpulap_doctor_print_api(const json_t *api)
{
    const char *title = gpulap_doctor_string(api, "title");
    const json_t *devices = json_object_get(api, "devices");
    if (json_object_get(api, "error")) {
        print_line(title, "FAILED: %s", gpulap_doctor_string(api, "error"));
    } else if (json_object_get(api, "absent")) {
        print_line(title, "none: %s; %s", gpulap_doctor_string(api, "absent"), gpulap_doctor_string(api, "cure"));
    }
    for (size_t i = 0; i < json_array_size(devices); i++) {
        const json_t *device = json_array_get(devices, i);
        print_line(i ? "" : title, "%s; driver %s%s", gpulap_doctor_string(device, "name"),
                   gpulap_doctor_string(device, "driver"),
                   json_is_true(json_object_get(device, "is_software")) ? "; software" : "");
    }
}

static void print_durations(const char *label, const json_t *check)
{
    if (!check) {
        return;
    }
    if (json_object_get(check, "cause")) {
        print_line(label, "%s: %s", gpulap_doctor_is(check, "failed") ? "FAILED" : "NO TIMES",
                   gpulap_doctor_string(check, "cause"));
        return;
    }
    gpulap_word scale = {""};
    if (json_is_number(json_object_get(check, "scale"))) {
        scale = gpulap_word_printf("; %d times the work read %.1f times as long", GPULAP_PROBE_SCALE,
                                   gpulap_doctor_number(check, "scale"));
    }
    print_line(label, "%s: %s for work that the host waited %s for%s",
               gpulap_doctor_is(check, "wrong") ? "WRONG" : gpulap_doctor_string(check, "verdict"),
               time_at(check, "device_ns").text, time_at(check, "host_ns").text, scale.text);
}

static void print_serialisation(const json_t *check)
{
    static const char label[] = "  serialising";
    if (gpulap_doctor_is(check, "no_overlap")) {
        print_line(label, "no: the jobs of one queue ran one at a time anyway");
    } else if (check) {
        print_line(label, "%s: jobs that overlap took %.1f times as long with timestamps around each",
                   gpulap_doctor_is(check, "serialises") ? "yes" : "no", gpulap_doctor_number(check, "slowdown"));
    }
}

static void print_driver(const json_t *driver)
{
    const json_t *check = NULL;
    if (json_is_false(json_object_get(driver, "has_timestamps"))) {
        print_line("  timestamps", "NONE on this device's queue");
    }
    if ((check = json_object_get(driver, "resolution_ns"))) {
        print_line("  resolution", "%s",
                   json_is_null(check) ? "unknown: the counter did not move" : time_at(driver, "resolution_ns").text);
    }
    if ((check = json_object_get(driver, "timestamp_cost_ns"))) {
        print_line("  cost of a stamp", "%s",
                   json_is_null(check) ? "too small to tell from noise" : time_at(driver, "timestamp_cost_ns").text);
    }
    print_serialisation(json_object_get(driver, "serialisation"));
    if ((check = json_object_get(driver, "host_clock"))) {
        print_line("  host clock", "%s: the device's runs at %.4f to %.4f times its rate",
                   gpulap_doctor_is(check, "wrong") ? "WRONG" : "agrees", gpulap_doctor_number(check, "rate_low"),
                   gpulap_doctor_number(check, "rate_high"));
    }
    if ((check = json_object_get(driver, "nesting"))) {
        print_line("  nesting", "%s: stamps were out of order in %.0f of %.0f batches",
                   gpulap_doctor_is(check, "wrong") ? "WRONG" : "right", gpulap_doctor_number(check, "out_of_order"),
                   gpulap_doctor_number(check, "batches"));
    }
    print_durations("  durations", json_object_get(driver, "durations"));
    print_durations("  after a render pass", json_object_get(driver, "durations_after_render_pass"));
    print_durations("  with barriers", json_object_get(driver, "durations_with_barriers"));
    if (json_object_get(driver, "error")) {
        print_line("  driver", "FAILED: %s", gpulap_doctor_string(driver, "error"));
    }
}

void gpulap_doctor_print_device(const json_t *api, const json_t *device)
{
    putchar('\n');
    print_line(NULL, "%s on %s", gpulap_doctor_string(api, "title"), gpulap_doctor_string(device, "name"));
    print_driver(json_object_get(device, "timestamps"));
    const json_t *injection = json_object_get(device, "injection");
    if (json_is_true(json_object_get(injection, "works"))) {
        print_line("  injection", "works");
    } else {
        print_line("  injection", "no: %s", gpulap_doctor_string(injection, "cause"));
    }
    const char *level = NULL;
    json_t *check = NULL;
    json_object_foreach(json_object_get(device, "levels"), level, check)
    {
        if (!gpulap_doctor_is(check, "not_injected")) {
            print_durations(gpulap_word_printf("  recorded: %s", level).text, check);
        }
    }
}

static bool has_fault(const json_t *device, const char *id)
{
    const json_t *faults = json_object_get(device, "faults");
    bool is_found = false;
    for (size_t i = 0; i < json_array_size(faults); i++) {
        is_found |= strcmp(json_string_value(json_array_get(faults, i)), id) == 0;
    }
    return is_found;
}

static void add_faults(gpulap_text *text, const json_t *device)
{
    static const char *const sentences[][2] = {
        {"failed", "The driver failed, so its checks are incomplete."},
        {"no_timestamps", "The device has no timestamps."},
        {"wrong_clock_rate", "The driver's clock runs at the wrong rate, so every duration is off by that factor."},
        {"late_timestamps", "The driver writes timestamps late, unless a barrier follows each."},
        {"wrong_durations", "The driver's durations do not match the work."},
        {"out_of_order", "The driver's timestamps come out of order, so a parent can read shorter than its child."},
    };
    for (size_t i = 0; i < sizeof sentences / sizeof *sentences; i++) {
        if (has_fault(device, sentences[i][0])) {
            gpulap_text_printf(text, " %s", sentences[i][1]);
        }
    }
    if (has_fault(device, "late_timestamps") && gpulap_doctor_is(device, "trusted")) {
        gpulap_text_add(text, " gpulap's own numbers are right all the same; other tools' may not be.");
    }
    if (!json_array_size(json_object_get(device, "faults"))) {
        gpulap_text_add(text, " No fault was found in the driver's timestamps.");
    }
}

static void add_trust(gpulap_text *text, const json_t *device)
{
    const json_t *trust = json_object_get(device, "trust");
    size_t count = json_array_size(trust);
    if (json_object_size(json_object_get(device, "levels")) > 1 && count) {
        gpulap_text_add(text, "trust --detail");
        for (size_t i = 0; i < count; i++) {
            gpulap_text_printf(text, "%s %s", !i ? "" : (i + 1 < count ? "," : " and"),
                               json_string_value(json_array_get(trust, i)));
        }
        gpulap_text_add(text, gpulap_doctor_is(device, "trusted") ? "." : " only.");
    } else if (count) {
        gpulap_text_add(text, "trust the time of each kernel; --detail makes no difference here.");
    } else if (gpulap_doctor_is(device, "trusted")) {
        gpulap_text_add(text, "gpulap record cannot see this API; use the library.");
    } else {
        gpulap_text_add(text, gpulap_doctor_is(device, "unclear") ? "no level is confirmed." : "trust no level.");
    }
    if (gpulap_doctor_is(device, "unclear")) {
        gpulap_text_add(text, " The machine may be too busy to tell; run this again when it is idle.");
    }
    if (json_object_get(device, "levels") &&
        !json_is_true(json_object_get(json_object_get(device, "injection"), "works"))) {
        gpulap_text_add(text, " gpulap record does not work here; see above.");
    }
}

static void print_trust(const json_t *api, const json_t *device)
{
    gpulap_text text = {0};
    add_trust(&text, device);
    add_faults(&text, device);
    const json_t *driver = json_object_get(device, "timestamps");
    double step_ns = gpulap_doctor_number(driver, "resolution_ns");
    if (step_ns >= COARSE_NS) {
        gpulap_text_printf(&text, " Its clock is coarse: below %s, trust only means over many calls.",
                           gpulap_word_time((int64_t)(USEFUL_STEPS * step_ns)).text);
    }
    if (gpulap_doctor_is(json_object_get(driver, "serialisation"), "serialises")) {
        gpulap_text_add(&text, " Timestamps stop work from overlapping, so totals at dispatch can be far too high.");
    }
    print_line(gpulap_doctor_string(api, "title"), "%s: %s", gpulap_doctor_string(device, "name"),
               gpulap_text_string(&text));
    gpulap_text_free(&text);
}

void gpulap_doctor_print_conclusion(const json_t *apis)
{
    size_t device_count = 0;
    for (size_t i = 0; i < json_array_size(apis); i++) {
        const json_t *devices = json_object_get(json_array_get(apis, i), "devices");
        for (size_t j = 0; j < json_array_size(devices); j++) {
            fputs(device_count++ ? "" : "\nWhat to trust here\n", stdout);
            print_trust(json_array_get(apis, i), json_array_get(devices, j));
        }
    }
    fputs(device_count ? "" : "\nThere is no device to check.\n", stdout);
}
