#include "cli/doctor/child.h"

#include "analysis/units.h"
#include "core/options.h"
#include "os/child.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

static void read_results(FILE *results, json_t *all)
{
    rewind(results);
    for (json_t *part; (part = json_loadf(results, JSON_DISABLE_EOF_CHECK, NULL)); json_decref(part)) {
        json_object_update(all, part);
    }
}

static void read_log(FILE *log, json_t *all, gpulap_text *last_line)
{
    static const char prefix[] = "gpulap: ";
    json_t *messages = json_array();
    char line[1024];
    rewind(log);
    while (fgets(line, sizeof line, log)) {
        line[strcspn(line, "\n")] = '\0';
        if (strncmp(line, prefix, strlen(prefix)) == 0) {
            json_array_append_new(messages, string_json(line + strlen(prefix)));
        } else if (*line) {
            gpulap_text_clear(last_line);
            gpulap_text_add(last_line, line);
        }
    }
    json_object_set_new(all, "messages", messages);
}

static void explain_end(json_t *all, const gpulap_doctor_target *target, bool has_ended, const gpulap_os_exit *outcome,
                        const char *last_line)
{
    /* gpulap record exits as a shell would. */
    int number = outcome->status > 128 && outcome->status < 256 ? outcome->status - 128 : 0;
    gpulap_text text = {0};
    if (json_object_get(all, "error")) {
        gpulap_text_add(&text, gpulap_doctor_string(all, "error"));
    } else if (!has_ended) {
        gpulap_text_printf(&text, "no answer within %s (--timeout)", gpulap_word_time(target->limit_ns).text);
    } else if (number > 0) {
        gpulap_text_printf(&text, "crashed with signal %d (%s)", number, strsignal(number));
    } else if (outcome->status < 0) {
        gpulap_text_printf(&text, "crashed with exception 0x%08X", (unsigned)outcome->status);
    } else {
        gpulap_text_printf(&text, "exited with status %d", outcome->status);
    }
    if (json_object_get(all, "stage")) {
        gpulap_text_printf(&text, " while %s", gpulap_doctor_string(all, "stage"));
    }
    if (*last_line && !json_array_size(json_object_get(all, "messages"))) {
        gpulap_text_printf(&text, "; it last printed: %s", last_line);
    }
    json_object_set_new(all, "error", string_json(gpulap_text_string(&text)));
    gpulap_text_free(&text);
}

static void read_end(const gpulap_doctor_target *target, bool has_ended, const gpulap_os_exit *outcome, FILE *results,
                     FILE *log, json_t *all)
{
    gpulap_text last_line = {0};
    read_results(results, all);
    read_log(log, all, &last_line);
    if (!has_ended || outcome->status != 0) {
        explain_end(all, target, has_ended, outcome, gpulap_text_string(&last_line));
    }
    json_object_del(all, "stage");
    gpulap_text_free(&last_line);
}

json_t *gpulap_doctor_run(const gpulap_doctor_target *target, const char *const *arguments)
{
    json_t *all = json_object();
    FILE *results = tmpfile();
    FILE *log = results ? tmpfile() : NULL;
    gpulap_os_exit outcome = {0};
    /* A window or a budget of the user's would leave the known work out. */
    for (size_t i = 0; log && i < GPULAP_OPTION_COUNT; i++) {
        unsetenv(gpulap_options[i].variable);
    }
    int cause = log ? gpulap_os_child_run(
                          &(gpulap_os_child){arguments, log, results, GPULAP_PROBE_RESULTS, target->limit_ns}, &outcome)
                    : errno;
    if (!log || (cause && cause != ETIMEDOUT)) {
        json_object_set_new(all, "error", json_sprintf("cannot start the probe: %s", strerror(cause)));
    } else {
        read_end(target, !cause, &outcome, results, log, all);
    }
    if (log) {
        fclose(log);
    }
    if (results) {
        fclose(results);
    }
    return all;
}
