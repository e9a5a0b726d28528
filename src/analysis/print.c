/* The text around the table: what was recorded, busy time, frames, losses, the cost of looking, and findings. */
#include "analysis/print.h"

#include "analysis/describe.h"
#include "analysis/keys.h"
#include "capture/ticks.h"

#include <inttypes.h>
#include <string.h>

#define LABEL_WIDTH 12
#define FOLDED_QUEUES 8
#define FOLDED_FINDINGS 12
#define FOLDED_INSTANTS 12
#define NAMED_PROGRAMS 3

typedef struct page {
    gpulap_text *out;
    const gpulap_view *view;
    const gpulap_summary *summary;
    int width;
    gpulap_text sentence; /* may hold the program's own bytes, which are escaped when it is printed */
    gpulap_text escaped;
    gpulap_fact_sink *sink; /* if it is set, it takes the sentences in place of `out` */
    void *user;
    bool has_several_processes;
} page;

/* Prints the sentence after `label`, in a column that starts at `indent`, and starts a new one. */
static void print_sentence(page *sheet, const char *label, int indent)
{
    if (sheet->sink) {
        sheet->sink(sheet->user, label, gpulap_text_string(&sheet->sentence));
        gpulap_text_clear(&sheet->sentence);
        return;
    }
    gpulap_text_clear(&sheet->escaped);
    gpulap_text_add_escaped(&sheet->escaped, gpulap_text_string(&sheet->sentence));
    gpulap_text_printf(sheet->out, "%-*s", indent, label);
    gpulap_text_add_wrapped(sheet->out, gpulap_text_string(&sheet->escaped), indent, indent, sheet->width);
    gpulap_text_clear(&sheet->sentence);
}

/* Returns true, after saying how many are left, once a list is long enough. */
static bool folds_at(page *sheet, uint32_t index, uint32_t count, uint32_t limit)
{
    bool folds = index == limit && sheet->view->desc.row_limit;
    if (folds) {
        gpulap_text_separate(&sheet->sentence, " ");
        gpulap_text_printf(&sheet->sentence, "and %" PRIu32 " more (--all)", count - index);
    }
    return folds;
}

static void add_programs(page *sheet)
{
    const gpulap_capture_info *capture = &sheet->summary->capture;
    const char *names[NAMED_PROGRAMS];
    int count = 0;
    for (uint32_t i = 0; i < capture->stream_count; i++) {
        const gpulap_stream_info *stream = capture->streams[i];
        bool is_new = stream->requested != 0;
        for (int known = 0; known < count; known++) {
            is_new &= strcmp(names[known], stream->program) != 0;
        }
        if (is_new && count == NAMED_PROGRAMS) {
            gpulap_text_add(&sheet->sentence, " and others");
            return;
        }
        if (is_new) {
            gpulap_text_separate(&sheet->sentence, ", ");
            gpulap_text_add(&sheet->sentence, names[count++] = stream->program);
        }
    }
    if (!sheet->sentence.length) {
        gpulap_text_add(&sheet->sentence, capture->stream_count ? capture->streams[0]->program : "An empty capture");
    }
}

static void print_title(page *sheet)
{
    const gpulap_summary *summary = sheet->summary;
    gpulap_text *title = &sheet->sentence;
    add_programs(sheet);
    if (summary->gpu_count > 1) {
        gpulap_text_printf(title, " on %" PRIu32 " devices", summary->gpu_count);
    } else if (summary->gpu_count) {
        const gpulap_device_info *device = summary->devices[0].info;
        gpulap_text_printf(title, " on %s%s", device->name, device->is_software ? ", a software driver" : "");
    }
    for (int detail = 0; detail < GPULAP_DETAIL_COUNT; detail++) {
        if (gpulap_summary_has_detail(summary, (gpulap_detail)detail)) {
            gpulap_text_printf(title, ", --detail %s", gpulap_detail_name((gpulap_detail)detail));
        }
    }
    if (summary->desc.first_frame) {
        uint64_t last = summary->desc.last_frame;
        gpulap_text_printf(title, ", frames %" PRIu64 "-%" PRIu64, summary->desc.first_frame,
                           last && last < summary->last_frame ? last : summary->last_frame);
    }
    gpulap_text_add(title, summary->capture.complete ? "" : " (INCOMPLETE)");
    print_sentence(sheet, "", 0);
}

static void print_rows(page *sheet)
{
    if (sheet->view->line_count) {
        gpulap_print_table(sheet->out, sheet->view, sheet->width);
        return;
    }
    if (sheet->summary->row_count) {
        gpulap_text_printf(&sheet->sentence, "No row matches \"%s\".", sheet->view->desc.filter);
    } else {
        gpulap_text_add(&sheet->sentence, sheet->summary->desc.first_frame ? "These frames have no GPU work."
                                                                           : "No GPU work was captured.");
    }
    print_sentence(sheet, "", 0);
}

static void add_sampled_load(gpulap_text *text, const gpulap_load *load)
{
    if (load->estimated_busy.value_ns < 0) {
        gpulap_text_add(text, "busy time unknown: too little was timed");
        return;
    }
    gpulap_text_printf(text, "busy ~%s", gpulap_word_time(load->estimated_busy.value_ns).text);
    gpulap_describe_interval(text, &load->estimated_busy);
    if (load->busy_per_frame_ns >= 0) {
        gpulap_text_printf(text, "; busy ~%s a frame", gpulap_word_time(load->busy_per_frame_ns).text);
        gpulap_describe_interval(text, &load->estimated_per_frame);
    }
}

static void add_load(gpulap_text *text, const gpulap_load *load)
{
    if (load->is_sampled) {
        add_sampled_load(text, load);
        return;
    }
    if (load->busy_ns < 0) {
        gpulap_text_add(text, "busy time unknown");
        return;
    }
    gpulap_text_printf(text, "busy %s%s", load->is_approximate ? "about " : "", gpulap_word_time(load->busy_ns).text);
    if (load->idle_ns >= 0 && load->busy_ns + load->idle_ns) {
        gpulap_text_printf(text, " (%s)",
                           gpulap_word_share(gpulap_ratio(load->busy_ns, load->busy_ns + load->idle_ns)).text);
    }
    gpulap_text_printf(text, ", idle %s", load->idle_ns >= 0 ? gpulap_word_time(load->idle_ns).text : "unknown");
    if (load->busy_per_frame_ns >= 0) {
        gpulap_text_printf(text, "; busy %s a frame", gpulap_word_time(load->busy_per_frame_ns).text);
    }
}

static bool has_several_processes(const gpulap_capture_info *capture)
{
    const gpulap_stream_info *first = NULL;
    for (uint32_t i = 0; i < capture->stream_count; i++) {
        const gpulap_stream_info *stream = capture->streams[i];
        first = first || !stream->requested ? first : stream;
        if (stream->requested && !gpulap_is_same_process(stream, first)) {
            return true;
        }
    }
    return false;
}

static void add_queue_name(page *sheet, const gpulap_queue_summary *queue)
{
    const gpulap_device_summary *device = &sheet->summary->devices[queue->device];
    const gpulap_stream_info *stream = queue->info->device->stream;
    gpulap_text_add(&sheet->sentence, queue->info->name);
    if (device->has_several_apis[false] || device->has_several_apis[true] ||
        (device->apis[false] && device->apis[true] && !device->second_sighting)) {
        gpulap_text_printf(&sheet->sentence, " (%s)", queue->info->device->api);
    }
    if (sheet->has_several_processes) {
        gpulap_text_printf(&sheet->sentence, " of %s[%" PRIu32 "]", stream->program, stream->process_id);
    }
}

static bool is_busier(const gpulap_queue_summary *queue, const gpulap_queue_summary *other)
{
    return queue->load.busy_ns != other->load.busy_ns ? queue->load.busy_ns > other->load.busy_ns : queue < other;
}

/* The device's active queue after `previous`, which is NULL at first. A list that will be folded has the busiest first.
 */
static const gpulap_queue_summary *next_queue(const page *sheet, uint32_t device, const gpulap_queue_summary *previous)
{
    const gpulap_summary *summary = sheet->summary;
    bool will_fold = summary->devices[device].active_queues > FOLDED_QUEUES && sheet->view->desc.row_limit;
    const gpulap_queue_summary *next = NULL;
    for (uint32_t i = previous && !will_fold ? previous->next_on_device : summary->devices[device].first_queue;
         i != GPULAP_NO_INDEX; i = summary->queues[i].next_on_device) {
        const gpulap_queue_summary *queue = &summary->queues[i];
        if (!queue->counts.requested || queue->is_seen_twice) {
            continue;
        }
        if (!will_fold) {
            return queue;
        }
        next = (!previous || is_busier(previous, queue)) && (!next || is_busier(queue, next)) ? queue : next;
    }
    return next;
}

static void print_load(page *sheet, uint32_t index)
{
    const gpulap_summary *summary = sheet->summary;
    const gpulap_device_summary *device = &summary->devices[index];
    add_load(&sheet->sentence, &device->load);
    uint32_t shown_count = 0;
    if (device->active_queues > 1) {
        gpulap_text_printf(&sheet->sentence, "; over %" PRIu32 " queues:", device->active_queues);
    }
    gpulap_word label = summary->gpu_count > 1 ? gpulap_word_printf("Device %" PRIu32, index) : (gpulap_word){"GPU"};
    for (const gpulap_queue_summary *queue = NULL; (queue = next_queue(sheet, index, queue));) {
        if (device->active_queues == 1) {
            gpulap_text_printf(&sheet->sentence, "; on %s", queue->info->name);
            break;
        }
        print_sentence(sheet, shown_count ? "" : label.text, LABEL_WIDTH + (shown_count ? 2 : 0));
        if (folds_at(sheet, shown_count++, device->active_queues, FOLDED_QUEUES)) {
            break;
        }
        add_queue_name(sheet, queue);
        gpulap_text_add(&sheet->sentence, ": ");
        add_load(&sheet->sentence, &queue->load);
    }
    print_sentence(sheet, shown_count ? "" : label.text, LABEL_WIDTH + (shown_count ? 2 : 0));
}

static bool has_only_tags(const gpulap_summary *summary, uint32_t device)
{
    for (uint32_t i = summary->devices[device].first_row; i != GPULAP_NO_INDEX; i = summary->rows[i].next_on_device) {
        if (summary->rows[i].site->kind != GPULAP_KIND_TAG) {
            return false;
        }
    }
    return true;
}

static void print_recorded(page *sheet)
{
    const gpulap_recorded *recorded = &sheet->summary->recorded;
    gpulap_text *text = &sheet->sentence;
    if (recorded->windows) {
        gpulap_text_add(text, gpulap_word_counted(recorded->windows, "window").text);
    }
    if (recorded->is_ring) {
        gpulap_text_separate(text, "; ");
        gpulap_text_printf(text, "%s stretch%s saved from a ring, which dropped %s",
                           gpulap_word_count(recorded->ring_stretches).text, recorded->ring_stretches == 1 ? "" : "es",
                           gpulap_word_counted(recorded->overwritten, "span").text);
    }
    if (!text->length) {
        return;
    }
    uint32_t count = recorded->frame_run_count;
    gpulap_text_add(text, !count ? "" : sheet->summary->frames == 1 ? "; frame " : "; frames ");
    for (uint32_t i = 0; i < count && !folds_at(sheet, i, count, FOLDED_INSTANTS); i++) {
        const gpulap_frame_run *run = &recorded->frame_runs[i];
        gpulap_text_printf(text, "%s%" PRIu64 "%s", i ? ", " : "", run->first,
                           run->last > run->first ? gpulap_word_printf("-%" PRIu64, run->last).text : "");
    }
    if (recorded->frames_run) {
        gpulap_text_printf(text, "%s of %s", count ? "" : "; no whole frame",
                           gpulap_word_count(recorded->frames_run).text);
    }
    print_sentence(sheet, "Recorded", LABEL_WIDTH);
}

static void print_frames(page *sheet)
{
    const gpulap_times *times = &sheet->summary->frame_times;
    gpulap_text_add(&sheet->sentence, gpulap_word_count(sheet->summary->frames).text);
    if (times->count) {
        gpulap_text_printf(&sheet->sentence, "; frame time median %s, p95 %s, max %s (frame %" PRIu64 ")",
                           gpulap_word_time(times->median_ns).text, gpulap_word_time(times->p95_ns).text,
                           gpulap_word_time(times->max_ns).text, sheet->summary->slowest_frame);
    }
    print_sentence(sheet, "Frames", LABEL_WIDTH);
}

static void add_tag_step(page *sheet, const gpulap_tag_step *step)
{
    gpulap_text *text = &sheet->sentence;
    const gpulap_times *times = &step->times;
    gpulap_text_printf(text, "%s -> %s", step->from->name, step->to->name);
    if (sheet->summary->gpu_count > 1) {
        gpulap_text_printf(text, " on device %" PRIu32, step->device);
    }
    if (times->count > 1) {
        gpulap_text_printf(text, ": mean %s, median %s, p95 %s, %s", gpulap_word_time(times->mean_ns).text,
                           gpulap_word_time(times->median_ns).text, gpulap_word_time(times->p95_ns).text,
                           gpulap_word_counted(times->count, "time").text);
    } else {
        gpulap_text_printf(text, ": %s", gpulap_word_time(times->mean_ns).text);
    }
    if (step->out_of_order) {
        gpulap_text_printf(text, "; out of order %s", gpulap_word_counted(step->out_of_order, "time").text);
    }
}

static void print_tag_steps(page *sheet)
{
    const gpulap_summary *summary = sheet->summary;
    bool is_folded = false;
    for (uint32_t i = 0; i < summary->tag_step_count && !is_folded; i++) {
        is_folded = folds_at(sheet, i, summary->tag_step_count, FOLDED_INSTANTS);
        if (!is_folded) {
            add_tag_step(sheet, &summary->tag_steps[i]);
        }
        print_sentence(sheet, i ? "" : "Tags", LABEL_WIDTH);
    }
}

static void print_marks(page *sheet)
{
    const gpulap_summary *summary = sheet->summary;
    for (uint32_t i = 0; i < summary->mark_count && !folds_at(sheet, i, summary->mark_count, FOLDED_INSTANTS); i++) {
        gpulap_text_separate(&sheet->sentence, ", ");
        gpulap_text_printf(&sheet->sentence, "%sx %s", gpulap_word_count(summary->marks[i].count).text,
                           summary->marks[i].site->name);
    }
    if (summary->mark_count) {
        print_sentence(sheet, "Marks", LABEL_WIDTH);
    }
}

static void print_launches(page *sheet)
{
    const gpulap_launches *launches = &sheet->summary->launches;
    if (launches->count) {
        double count = (double)launches->count;
        gpulap_text_printf(&sheet->sentence,
                           "mean %s from queued to flushed, then %s to the start, waits for earlier work included",
                           gpulap_word_time(gpulap_round(launches->queued_to_flushed_ns / count)).text,
                           gpulap_word_time(gpulap_round(launches->flushed_to_start_ns / count)).text);
        print_sentence(sheet, "Launch", LABEL_WIDTH);
    }
}

static void print_counts(page *sheet, const gpulap_counts *counts, const char *by_whom)
{
    gpulap_text_printf(&sheet->sentence, "%s of %s timed%s", gpulap_word_count(counts->timed).text,
                       gpulap_word_count(counts->requested).text, by_whom);
    if (counts->excluded) {
        gpulap_text_printf(&sheet->sentence, ", %s of them excluded as implausible",
                           gpulap_word_count(counts->excluded).text);
    }
    gpulap_text_add(&sheet->sentence, sheet->summary->has_unknown_losses ? "; further losses unknown" : "");
    print_sentence(sheet, "Spans", LABEL_WIDTH);
    const char *label = "Untimed";
    for (unsigned reason = 0; reason < GPULAP_REASON_COUNT; reason++) {
        if (counts->untimed[reason]) {
            gpulap_text_printf(&sheet->sentence, "%s %s: %s", gpulap_word_count(counts->untimed[reason]).text,
                               gpulap_timing_name((gpulap_timing)reason),
                               gpulap_describe_reason((gpulap_timing)reason));
            print_sentence(sheet, label, LABEL_WIDTH);
            label = "";
        }
    }
}

static void print_cost(page *sheet)
{
    const gpulap_summary *summary = sheet->summary;
    gpulap_text *text = &sheet->sentence;
    if (!summary->stamps) {
        return;
    }
    gpulap_text_printf(text, "%s%s, ", summary->desc.first_frame || summary->recorded.overwritten ? "about " : "",
                       gpulap_word_count(summary->stamps).text);
    const gpulap_slowdown *slowdown = &summary->slowdown;
    int64_t busy_ns = gpulap_summary_busy_ns(summary);
    if (slowdown->is_measured) {
        gpulap_text_printf(text,
                           "measured: %s in detail took %.3g times (%.3g to %.3g) as long as %s without inner "
                           "stamps, ",
                           gpulap_word_counted(slowdown->detailed_count, "submission").text, slowdown->ratio,
                           slowdown->interval[0], slowdown->interval[1],
                           gpulap_word_count(slowdown->coarse_count).text);
    }
    if (slowdown->is_measured && slowdown->interval[0] <= 1) {
        gpulap_text_add(text, "so their cost is within the noise");
    } else if (summary->stamps_cost_ns < 0) {
        gpulap_text_add(text, "cost unknown (not measured)");
    } else {
        gpulap_text_printf(text, "costing about %s", gpulap_word_time(summary->stamps_cost_ns).text);
        if (busy_ns > 0) {
            gpulap_text_printf(text, " (%s of busy time)",
                               gpulap_word_share(gpulap_ratio(summary->stamps_cost_ns, busy_ns)).text);
        }
    }
    print_sentence(sheet, "Timestamps", LABEL_WIDTH);
    uint32_t flags = 0;
    for (uint32_t i = 0; i < summary->row_count; i++) {
        flags |= summary->rows[i].flags;
    }
    bool is_by_option = gpulap_summary_has_detail(summary, GPULAP_DETAIL_DISPATCH);
    if (flags & GPULAP_FLAG_ISOLATED || is_by_option) {
        gpulap_text_printf(text,
                           "Isolation removes overlap: each row is that command's own cost, and the whole can be "
                           "far slower than without %s.",
                           is_by_option ? "--detail dispatch" : "it");
        print_sentence(sheet, "", LABEL_WIDTH);
    }
}

static void print_findings(page *sheet)
{
    static const char *const labels[] = {[GPULAP_FINDING_TRUST] = "Warning",
                                         [GPULAP_FINDING_SPEED] = "Slow",
                                         [GPULAP_FINDING_HINT] = "Hint",
                                         [GPULAP_FINDING_NOTE] = "Note"};
    const gpulap_summary *summary = sheet->summary;
    for (uint32_t i = 0; i < summary->finding_count; i++) {
        gpulap_text_add(sheet->out, i ? "" : "\n");
        if (folds_at(sheet, i, summary->finding_count, FOLDED_FINDINGS)) {
            print_sentence(sheet, "", LABEL_WIDTH);
            return;
        }
        gpulap_text_add(&sheet->sentence, summary->findings[i].message);
        print_sentence(sheet, labels[summary->findings[i].kind], LABEL_WIDTH);
    }
}

static void print_facts(page *sheet)
{
    const gpulap_summary *summary = sheet->summary;
    sheet->has_several_processes = has_several_processes(&summary->capture);
    for (uint32_t i = 0; i < summary->device_count; i++) {
        if (summary->devices[i].active_queues && !has_only_tags(summary, i)) {
            print_load(sheet, i);
        }
    }
    print_recorded(sheet);
    if (summary->frames) {
        print_frames(sheet);
    }
    print_tag_steps(sheet);
    print_marks(sheet);
    print_launches(sheet);
    if (summary->has_work_seen_twice) {
        print_counts(sheet, &summary->view_counts[true], " by the program's own scopes");
        print_counts(sheet, &summary->view_counts[false], " by gpulap record");
    } else if (summary->counts.requested) {
        print_counts(sheet, &summary->counts, "");
    }
    print_cost(sheet);
}

bool gpulap_list_facts(const gpulap_summary *summary, gpulap_fact_sink *sink, void *user)
{
    page sheet = {.view = &(gpulap_view){.summary = summary}, .summary = summary, .sink = sink, .user = user};
    print_title(&sheet);
    print_facts(&sheet);
    bool has_memory = !sheet.sentence.failed;
    gpulap_text_free(&sheet.sentence);
    return has_memory;
}

void gpulap_print_report(gpulap_text *out, const gpulap_view *view, int width)
{
    const gpulap_summary *summary = view->summary;
    page sheet = {.out = out, .view = view, .summary = summary, .width = width};
    print_title(&sheet);
    gpulap_text_end_line(out);
    print_rows(&sheet);
    gpulap_text_add(out, summary->counts.requested || summary->frames || summary->mark_count ? "\n" : "");
    print_facts(&sheet);
    print_findings(&sheet);
    out->failed |= sheet.sentence.failed || sheet.escaped.failed;
    gpulap_text_free(&sheet.sentence);
    gpulap_text_free(&sheet.escaped);
}
