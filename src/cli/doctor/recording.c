#include "cli/doctor/recording.h"

#include "analysis/describe.h"
#include "cli/cli.h"
#include "os/interrupts.h"
#include "os/os.h"
#include "os/process.h"

#include <gpulap/reader.h>

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MAX_SPANS = 2 * (GPULAP_PROBE_MAX_PAIRS + 2)
};

/* The spans of the kind that a level of detail is about, in order. */
typedef struct sighted {
    double durations_ns[MAX_SPANS];
    uint32_t count;
    bool has_spans;
    bool is_flagged;
    gpulap_timing untimed;
} sighted;

static sighted read_spans(const char *path, gpulap_kind kind)
{
    sighted seen = {0};
    gpulap_reader *reader = NULL;
    if (gpulap_reader_open_file(path, &reader) != GPULAP_OK) {
        return seen;
    }
    for (const gpulap_event *event; gpulap_reader_next(reader, &event) == GPULAP_OK;) {
        const gpulap_span *span = event->span;
        seen.has_spans |= span != NULL;
        if (span && span->path->site->kind == kind && seen.count < MAX_SPANS) {
            seen.durations_ns[seen.count++] = (double)span->duration_ns;
            seen.untimed = span->timing == GPULAP_TIMED ? seen.untimed : span->timing;
            seen.is_flagged |= (span->flags & GPULAP_FLAG_IMPLAUSIBLE) != 0;
        }
    }
    const gpulap_capture_info *capture = gpulap_reader_capture(reader);
    for (uint32_t i = 0; i < capture->queue_count; i++) {
        seen.is_flagged |= capture->queues[i]->wrong_clock_rate != 0;
    }
    gpulap_reader_close(reader);
    return seen;
}

static json_t *verdict_with_cause(const char *verdict, const char *cause)
{
    return OBJECT({"verdict", json_string(verdict)}, {"cause", string_json(cause)});
}

/* gpulap record knows the causes and their cures. */
static json_t *explain_no_spans(const json_t *run)
{
    gpulap_text cause = {0};
    const json_t *messages = json_object_get(run, "messages");
    for (size_t i = 0; i < json_array_size(messages); i++) {
        gpulap_text_separate(&cause, "; ");
        gpulap_text_add(&cause, json_string_value(json_array_get(messages, i)));
    }
    json_t *result = verdict_with_cause("not_injected", gpulap_text_string(&cause));
    gpulap_text_free(&cause);
    return result;
}

static json_t *judge(const json_t *run, const char *path, gpulap_detail detail)
{
    if (json_object_get(run, "error")) {
        return verdict_with_cause("failed", gpulap_doctor_string(run, "error"));
    }
    bool has_jobs = detail != GPULAP_DETAIL_SUBMIT;
    sighted seen = read_spans(path, has_jobs ? GPULAP_KIND_DISPATCH : GPULAP_KIND_SUBMIT);
    uint32_t spans_per_pair = has_jobs ? 2 : 1;
    uint32_t wanted = (uint32_t)gpulap_doctor_number(run, "pairs") * spans_per_pair;
    if (!seen.has_spans) {
        return explain_no_spans(run);
    }
    if (seen.untimed != GPULAP_TIMED) {
        return verdict_with_cause("untimed", gpulap_describe_reason(seen.untimed));
    }
    if (!wanted || seen.count < wanted) {
        return verdict_with_cause("untimed", "some of the work is not in the capture");
    }
    if (seen.is_flagged) {
        return verdict_with_cause("flagged", "gpulap finds these times implausible, and its reports say so");
    }
    gpulap_pair_times times = GPULAP_NO_PAIR_TIMES;
    times.host_ns = gpulap_doctor_number(run, "host_ns");
    for (uint32_t i = seen.count - wanted; i < seen.count; i += spans_per_pair) {
        gpulap_pair_times_add(&times, seen.durations_ns[i], has_jobs ? seen.durations_ns[i + 1] : 0);
    }
    return gpulap_pair_times_json(&times, has_jobs);
}

static json_t *record_once(const gpulap_doctor_target *target, gpulap_detail detail, uint32_t rounds)
{
    const char *parent = gpulap_os_temporary_folder();
    char *folder = gpulap_cli_format("%s/gpulap-doctor.XXXXXX", parent);
    if (!mkdtemp(folder)) {
        char *cause = gpulap_cli_format("cannot make a folder in %s (TMPDIR): %s", parent, strerror(errno));
        json_t *result = verdict_with_cause("failed", cause);
        free(cause);
        free(folder);
        return result;
    }
    char *path = gpulap_cli_format("%s/probe.gpulap", folder);
    json_t *run =
        gpulap_doctor_run(target, (const char *[]){gpulap_os_process_executable(), "record", "-o", path, "--detail",
                                                   gpulap_detail_name(detail), "--", target->probe_path, target->api,
                                                   "work", target->index, gpulap_word_printf("%u", rounds).text, NULL});
    json_t *result = judge(run, path, detail);
    json_decref(run);
    unlink(path);
    rmdir(folder);
    free(path);
    free(folder);
    return result;
}

json_t *gpulap_doctor_check_recording(const gpulap_doctor_target *target, gpulap_detail detail, uint32_t rounds)
{
    /* Ctrl-C waits until the capture has been removed. */
    gpulap_os_interrupts_hold();
    json_t *result = record_once(target, detail, rounds);
    /* A bad result must show again with longer jobs, beside which the host's delays are smaller. */
    if (gpulap_doctor_is(result, "wrong") || gpulap_doctor_is(result, "unclear")) {
        json_decref(result);
        result = record_once(target, detail, 8 * rounds);
    }
    gpulap_os_interrupts_release();
    return result;
}
