/* Runs the rules, and keeps their findings in order. */
#include "analysis/findings.h"

#include "analysis/text.h"
#include "capture/array.h"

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
    for (; place != summary->findings && place[-1].kind == finder->kind && place[-1].stake_ns < stake_ns; place--) {
        place[0] = place[-1];
    }
    *place = (gpulap_finding){.kind = finder->kind,
                              .id = id,
                              .row = row ? (uint32_t)(row - summary->rows) : GPULAP_NO_INDEX,
                              .stake_ns = stake_ns,
                              .message = message.bytes};
}

bool gpulap_summarize_findings(gpulap_summary *summary, const gpulap_analysis *analysis)
{
    static void (*const families[])(gpulap_finder *) = {
        [GPULAP_FINDING_TRUST] = gpulap_find_doubts,
        [GPULAP_FINDING_HINT] = gpulap_find_hints,
    };
    gpulap_finder finder = {.summary = summary, .analysis = analysis};
    for (size_t kind = 0; kind < sizeof families / sizeof families[0]; kind++) {
        finder.kind = (gpulap_finding_kind)kind;
        families[kind](&finder);
    }
    return !finder.failed;
}
