/* Findings about how a device is fed: with crumbs, with copies, or too late. */
#include "analysis/advice.h"

#include "analysis/units.h"
#include "capture/ticks.h"

#include <math.h>

typedef struct row_sums {
    const gpulap_row *largest;
    int64_t time_ns;
    double calls;
    double calls_per_frame;
} row_sums;

static row_sums sum_rows(const gpulap_finder *finder, uint32_t device, bool (*is_wanted)(const gpulap_row *))
{
    const gpulap_summary *summary = finder->summary;
    row_sums sums = {0};
    for (uint32_t i = summary->devices[device].first_row; i != GPULAP_NO_INDEX; i = summary->rows[i].next_on_device) {
        const gpulap_row *row = &summary->rows[i];
        if (gpulap_is_judged(finder, row) && is_wanted(row)) {
            int64_t time_ns = gpulap_own_time_ns(row);
            sums.largest = sums.largest && gpulap_own_time_ns(sums.largest) >= time_ns ? sums.largest : row;
            gpulap_add_time(&sums.time_ns, time_ns);
            sums.calls += (double)row->counts.requested;
            sums.calls_per_frame += fmax(row->calls_per_frame, 0);
        }
    }
    return sums;
}

/* Members of a group overlap, so the group is what waits for a barrier. */
static bool is_tiny(const gpulap_row *row)
{
    bool is_compute = row->site->kind == GPULAP_KIND_DISPATCH ||
                      (row->member_count && row->workload.amounts[GPULAP_AMOUNT_DISPATCHES]);
    return is_compute && row->mean_ns < GPULAP_TINY_DISPATCH_NS;
}

static void find_tiny_dispatches(gpulap_finder *finder, uint32_t device)
{
    const gpulap_summary *summary = finder->summary;
    row_sums tiny = sum_rows(finder, device, is_tiny);
    bool are_many = summary->frames > 1 && tiny.calls_per_frame > 0 ? tiny.calls_per_frame >= 50 : tiny.calls >= 500;
    if (!tiny.largest || !are_many || !gpulap_matters(summary, tiny.largest, tiny.time_ns, 0.2)) {
        return;
    }
    gpulap_text text = {0};
    gpulap_text_printf(
        &text,
        "%s dispatches%s take %s each on average, much of which is the fixed cost of a dispatch, and %s of the "
        "GPU time together. Most is in ",
        gpulap_word_count((uint64_t)tiny.calls).text,
        tiny.calls_per_frame > 0
            ? gpulap_word_printf(" (%s a frame)", gpulap_word_amount(tiny.calls_per_frame).text).text
            : "",
        gpulap_word_time(gpulap_round((double)tiny.time_ns / tiny.calls)).text,
        gpulap_word_share(gpulap_share_of(summary, tiny.largest, tiny.time_ns)).text);
    gpulap_add_row_name(&text, summary, tiny.largest);
    gpulap_text_add(&text, ". Fuse neighbouring kernels, or give each call more work.");
    gpulap_text_add(&text, tiny.largest->flags & GPULAP_FLAG_ISOLATED
                               ? " They were timed in isolation: without that, they may overlap and cost less."
                               : "");
    gpulap_find_text(finder, "tiny_dispatches", tiny.largest, tiny.time_ns / 2, &text);
}

static bool is_copy(const gpulap_row *row)
{
    const uint64_t *amounts = row->workload.amounts;
    return row->site->kind == GPULAP_KIND_COPY ||
           (row->site->kind == GPULAP_KIND_GROUP && amounts[GPULAP_AMOUNT_COPIES] &&
            !amounts[GPULAP_AMOUNT_DISPATCHES] && !amounts[GPULAP_AMOUNT_DRAWS]);
}

static bool is_other_work(const gpulap_row *row)
{
    return !is_copy(row) && row->site->kind != GPULAP_KIND_SUBMIT;
}

static void find_copies(gpulap_finder *finder, uint32_t device)
{
    const gpulap_summary *summary = finder->summary;
    row_sums copies = sum_rows(finder, device, is_copy);
    row_sums others = sum_rows(finder, device, is_other_work);
    /* Copies that ran beside longer work cost nothing. */
    if (!copies.largest || copies.time_ns <= others.time_ns ||
        !gpulap_matters(summary, copies.largest, copies.time_ns, 0.4)) {
        return;
    }
    const gpulap_row *row = copies.largest;
    gpulap_text text = {0};
    gpulap_text_printf(&text, "Copies take %s, %s of the GPU time. The largest part is ",
                       gpulap_word_time(copies.time_ns).text,
                       gpulap_word_share(gpulap_share_of(summary, row, copies.time_ns)).text);
    gpulap_add_row_name(&text, summary, row);
    gpulap_text_printf(&text, ": %s", gpulap_word_counted(row->counts.requested, "call").text);
    double bytes_per_s = gpulap_rate_per_s(&row->rates, GPULAP_BYTE_RATE);
    if (bytes_per_s > 0) {
        gpulap_text_printf(&text, " of %s, at %s", gpulap_word_bytes(bytes_per_s * (double)row->mean_ns / 1e9).text,
                           gpulap_word_rate(bytes_per_s, "B").text);
    }
    gpulap_text_add(&text,
                    row->mean_ns < GPULAP_TINY_DISPATCH_NS
                        ? ". Join small copies into fewer large ones."
                        : ". Keep data on the device between uses, or copy on a second queue while other work runs.");
    gpulap_find_text(finder, "copies_dominate", row, copies.time_ns, &text);
}

/* A program that waits for the display also submits late. Only the pace of its frames gives that away. */
static bool is_paced(const gpulap_times *frames)
{
    static const double rates_hz[] = {20, 24, 25,  30,  40,  45,  48,  50,  60,  72, 75,
                                      85, 90, 100, 120, 144, 165, 175, 180, 240, 360};
    for (size_t i = 0; frames->count && i < sizeof rates_hz / sizeof *rates_hz; i++) {
        if (fabs((double)frames->median_ns * rates_hz[i] / 1e9 - 1) < 0.015 ||
            fabs((double)frames->mean_ns * rates_hz[i] / 1e9 - 1) < 0.005) {
            return true;
        }
    }
    return false;
}

/* The sum, with the longest tenth cut down to the rest: setting up and loading are no steady wait. */
static int64_t steady_sum_ns(const gpulap_histogram *waits_ns)
{
    double sum_ns = 0;
    for (uint64_t twentieth = 1; twentieth < 20; twentieth += 2) {
        sum_ns += (double)gpulap_histogram_at_rank(waits_ns, waits_ns->count * (twentieth < 18 ? twentieth : 18) / 20);
    }
    return gpulap_round(sum_ns / 10 * (double)waits_ns->count);
}

/* The library sees only its scopes, so a gap there may be work. So may a span without a time. */
static bool shows_all_work(const gpulap_queue_summary *queue)
{
    const gpulap_counts *counts = &queue->counts;
    uint64_t unseen = gpulap_counts_untimed(counts) - counts->untimed[GPULAP_UNTIMED_SHARED] -
                      counts->untimed[GPULAP_UNTIMED_NO_WORK] + counts->excluded + queue->clock_unaligned;
    return !gpulap_is_library(queue->info->device->stream) && unseen <= counts->requested / 20;
}

static void find_waits(gpulap_finder *finder, uint32_t device)
{
    const gpulap_summary *summary = finder->summary;
    const gpulap_load *load = &summary->devices[device].load;
    const gpulap_queue_summary *busiest = NULL;
    for (uint32_t i = summary->devices[device].first_queue; i != GPULAP_NO_INDEX;
         i = summary->queues[i].next_on_device) {
        const gpulap_queue_summary *queue = &summary->queues[i];
        if (!queue->is_seen_twice && queue->counts.requested) {
            if (!shows_all_work(queue)) {
                return;
            }
            busiest = busiest && busiest->load.busy_ns >= queue->load.busy_ns ? busiest : queue;
        }
    }
    const gpulap_queue_state *state = busiest ? gpulap_queue_state_of(finder->analysis, busiest->info) : NULL;
    if (!state || state->waits_ns.count < 20 || load->idle_ns <= 0 ||
        (gpulap_has_detail_levels(busiest->info->device) && is_paced(&summary->frame_times))) {
        return;
    }
    /* While other queues ran, the device did not wait. */
    int64_t stake_ns =
        gpulap_min(steady_sum_ns(&state->waits_ns) - (load->busy_ns - busiest->load.busy_ns), load->idle_ns);
    if (gpulap_ratio(stake_ns, load->busy_ns + stake_ns) >= 0.25 && stake_ns >= 1000000) {
        gpulap_find(
            finder, "waits_for_cpu", NULL, stake_ns,
            "%s waits for the CPU: %s it ran out of work before the next was submitted, for %s each (median). That "
            "is about %s, against %s busy, so faster kernels gain less than they seem to. Submit the next work before "
            "waiting for the last, submit in larger batches, or profile the CPU.",
            summary->gpu_count > 1 ? gpulap_word_printf("Device %u", (unsigned)device).text : "The GPU",
            gpulap_word_counted(state->waits_ns.count, "time").text,
            gpulap_word_time((int64_t)gpulap_histogram_median(&state->waits_ns)).text, gpulap_word_time(stake_ns).text,
            gpulap_word_time(load->busy_ns).text);
    }
}

void gpulap_find_poor_feeding(gpulap_finder *finder)
{
    for (uint32_t i = 0; i < finder->summary->gpu_count; i++) {
        /* A software driver's overheads and bandwidth are not a GPU's. But where it must wait, a GPU waits longer. */
        if (!finder->summary->devices[i].info->is_software) {
            find_tiny_dispatches(finder, i);
            find_copies(finder, i);
        }
        find_waits(finder, i);
    }
}
