/* Runs the rules, and keeps their findings in order. */
#include "analysis/findings.h"

#include "analysis/text.h"
#include "capture/array.h"

#include <stdlib.h>

const char *gpulap_finding_kind_name(gpulap_finding_kind kind)
{
    static const char *const names[] = {[GPULAP_FINDING_TRUST] = "trust",
                                        [GPULAP_FINDING_SPEED] = "speed",
                                        [GPULAP_FINDING_HINT] = "hint",
                                        [GPULAP_FINDING_NOTE] = "note"};
    return names[kind];
}

static bool comes_after(const gpulap_finding *finding, gpulap_finding_kind kind, int64_t stake_ns)
{
    return finding->kind != kind ? finding->kind > kind : finding->stake_ns < stake_ns;
}

void gpulap_find(gpulap_finder *finder, const char *id, const gpulap_row *row, int64_t stake_ns, const char *format,
                 ...)
{
    gpulap_summary *summary = finder->summary;
    gpulap_text message = {0};
    va_list arguments;
    va_start(arguments, format);
    gpulap_text_vprintf(&message, format, arguments);
    va_end(arguments);
    if (!message.length || !GPULAP_RESERVE(summary->findings, summary->finding_capacity, summary->finding_count + 1)) {
        gpulap_text_free(&message);
        finder->failed = true;
        return;
    }
    gpulap_finding *place = &summary->findings[summary->finding_count++];
    for (; place != summary->findings && comes_after(&place[-1], finder->kind, stake_ns); place--) {
        place[0] = place[-1];
    }
    *place = (gpulap_finding){.kind = finder->kind,
                              .id = id,
                              .row = row ? (uint32_t)(row - summary->rows) : GPULAP_NO_INDEX,
                              .frame = finder->frame,
                              .suspects = finder->suspects,
                              .stake_ns = stake_ns,
                              .message = message.bytes};
    finder->frame = 0;
    finder->suspects = (gpulap_suspects){0};
}

bool gpulap_summarize_findings(gpulap_summary *summary, const gpulap_analysis *analysis)
{
    static const struct {
        gpulap_finding_kind kind;
        void (*find)(gpulap_finder *);
    } families[] = {
        {GPULAP_FINDING_TRUST, gpulap_find_pending},      {GPULAP_FINDING_TRUST, gpulap_find_doubts},
        {GPULAP_FINDING_TRUST, gpulap_find_notes},        {GPULAP_FINDING_SPEED, gpulap_find_kernel_shapes},
        {GPULAP_FINDING_SPEED, gpulap_find_poor_feeding}, {GPULAP_FINDING_SPEED, gpulap_find_uneven_time},
        {GPULAP_FINDING_HINT, gpulap_find_hints},
    };
    gpulap_finder finder = {.summary = summary, .analysis = analysis};
    if (!gpulap_choose_views(&finder)) {
        return false;
    }
    for (size_t i = 0; i < sizeof families / sizeof families[0]; i++) {
        finder.kind = families[i].kind;
        families[i].find(&finder);
    }
    free(finder.has_module_work);
    return !finder.failed;
}
