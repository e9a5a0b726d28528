/* The Trace Event Format, which Chrome DevTools and many other viewers read. */
#include "export/timeline.h"

#include <inttypes.h>
#include <math.h>

/* JavaScript rounds larger integers, so they are written as strings. */
#define MAX_SAFE_INTEGER (((int64_t)1 << 53) - 1)

typedef struct trace {
    FILE *out;
    const char *separator;
    gpulap_text text;
} trace;

/* As ASCII, which cannot steer a terminal. */
static void put_string(trace *json, const char *bytes, const char *suffix)
{
    gpulap_text_clear(&json->text);
    gpulap_text_add_valid(&json->text, bytes);
    gpulap_text_add(&json->text, suffix);
    fputc('"', json->out);
    for (const unsigned char *at = (const unsigned char *)gpulap_text_string(&json->text); *at;) {
        unsigned code = *at++;
        if (code >= 0x20 && code < 0x7f && code != '"' && code != '\\') {
            fputc((int)code, json->out);
            continue;
        }
        code &= code >= 0xf0 ? 0x07 : code >= 0xe0 ? 0x0f : code >= 0xc0 ? 0x1f : 0x7f;
        while ((*at & 0xc0) == 0x80) {
            code = code << 6 | (*at++ & 0x3fU);
        }
        if (code > 0xffff) {
            fprintf(json->out, "\\u%04x", 0xd7c0 + (code >> 10));
            code = 0xdc00 + (code & 0x3ff);
        }
        fprintf(json->out, "\\u%04x", code);
    }
    fputc('"', json->out);
}

static void put_value(trace *json, const gpulap_value *value)
{
    int64_t number = (int64_t)value->number;
    if (value->type == GPULAP_VALUE_TEXT) {
        put_string(json, value->text, "");
    } else if (value->type == GPULAP_VALUE_SIGNED) {
        bool is_safe = number >= -MAX_SAFE_INTEGER && number <= MAX_SAFE_INTEGER;
        fprintf(json->out, is_safe ? "%" PRId64 : "\"%" PRId64 "\"", number);
    } else {
        fprintf(json->out, value->number <= MAX_SAFE_INTEGER ? "%" PRIu64 : "\"%" PRIu64 "\"", value->number);
    }
}

/* Viewers add a start and a duration as doubles. If the sum is the least bit late, DevTools drops the child that ends
 * with its parent, or the slice that starts where this one ends. Sums of multiples of 2^-20 are exact. */
static double microseconds(int64_t time_ns)
{
    return round((double)time_ns / 1000 * 0x1p20) / 0x1p20;
}

static void open_event(trace *json, char phase, const char *category, uint32_t process_id, uint32_t track,
                       int64_t time_ns)
{
    fprintf(json->out, "%s{\"ph\":\"%c\",\"cat\":\"%s\",\"pid\":%" PRIu32 ",\"tid\":%" PRIu32 ",\"ts\":%.17g,",
            json->separator, phase, category, process_id, track, microseconds(time_ns));
    json->separator = ",\n";
}

static void put_metadata(trace *json, uint32_t process_id, uint32_t track, const char *name, const char *key,
                         gpulap_value value)
{
    open_event(json, 'M', "__metadata", process_id, track, 0);
    fprintf(json->out, "\"name\":\"%s\",\"args\":{\"%s\":", name, key);
    put_value(json, &value);
    fputs("}}", json->out);
}

static void put_process(void *user, uint32_t process_id, const char *name)
{
    put_metadata(user, process_id, 0, "process_name", "name", GPULAP_TEXT(name));
}

static void put_track(void *user, uint32_t process_id, uint32_t track, const char *name)
{
    put_metadata(user, process_id, track, "thread_name", "name", GPULAP_TEXT(name));
    put_metadata(user, process_id, track, "thread_sort_index", "sort_index", GPULAP_UNSIGNED(track));
}

/* DevTools takes an event with one of these names for the browser's, and fails on the whole file if it lacks the
 * browser's arguments. A space after the name keeps it apart. */
static bool is_chromes_own(const char *name)
{
    static const char names[] =
        " AbortPostTaskCallback CpuProfile DOMStats FireIdleCallback InvalidateLayout LayoutShift MarkDOMContent"
        " MarkLoad Paint PaintImage PaintTimingVisualizer::Viewport ParseAuthorStyleSheet ParseHTML"
        " PreloadRenderBlockingStatusChange RenderFrameHostImpl::DidCommitSameDocumentNavigation RequestIdleCallback"
        " ResourceChangePriority ResourceFinish ResourceMarkAsCached ResourceReceiveResponse ResourceReceivedData"
        " ResourceSendRequest ResourceWillSendRequest RunPostTaskCallback SchedulePostTaskCallback"
        " ScheduleStyleRecalculation SetLayerTreeId SoftNavigationStart StyleInvalidatorInvalidationTracking"
        " StyleRecalcInvalidationTracking SyntheticNetworkRequest TimerFire TimerInstall TracingSessionIdForWorker"
        " TracingStartedInBrowser TracingStartedInPage WebSocketCreate WebSocketDestroy WebSocketReceive"
        " WebSocketReceiveHandshakeResponse WebSocketSend WebSocketSendHandshakeRequest firstContentfulPaint"
        " firstPaint largestContentfulPaint::Candidate process_name thread_name ";
    for (const char *at = names; *name && (at = strstr(at + 1, name));) {
        if (at[-1] == ' ' && at[strlen(name)] == ' ') {
            return true;
        }
    }
    return false;
}

static void put_slice(void *user, const gpulap_slice *slice)
{
    trace *json = user;
    /* Arrows can only be tied to complete events. */
    bool is_instant = slice->is_instant && !slice->arrow_out;
    open_event(json, is_instant ? 'I' : 'X', slice->category, slice->process_id, slice->track, slice->start_ns);
    if (is_instant) {
        fputs("\"s\":\"t\",\"name\":", json->out);
    } else {
        fprintf(json->out, "\"dur\":%.17g,\"name\":", microseconds(slice->end_ns) - microseconds(slice->start_ns));
    }
    put_string(json, slice->name, is_chromes_own(slice->name) ? " " : "");
    fputs(",\"args\":{", json->out);
    const char *separator = "";
    for (unsigned field = 0; slice->fields && field < GPULAP_FIELD_COUNT; field++) {
        if (gpulap_field_is_listed(slice->fields, field)) {
            fprintf(json->out, "%s\"%s\":", separator, gpulap_field_name(field));
            put_value(json, &slice->fields->values[field]);
            separator = ",";
        }
    }
    fputs("}}", json->out);
    if (slice->arrow_out || slice->arrow_in) {
        open_event(json, slice->arrow_out ? 's' : 'f', slice->category, slice->process_id, slice->track,
                   slice->start_ns);
        fprintf(json->out, "\"name\":\"submit\",\"id\":%" PRIu64 "%s}", slice->arrow_out | slice->arrow_in,
                slice->arrow_in ? ",\"bp\":\"e\"" : "");
    }
}

bool gpulap_export_chrome(gpulap_source *source, FILE *out)
{
    static const gpulap_timeline_format format = {.process = put_process, .track = put_track, .begin = put_slice};
    trace json = {.out = out, .separator = "\n"};
    fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[", out);
    bool is_done = gpulap_timeline_write(source, out, &format, &json) &&
                   (!json.text.failed || gpulap_source_out_of_memory(source));
    fputs(is_done ? "\n]}\n" : "", out);
    gpulap_text_free(&json.text);
    return is_done;
}
