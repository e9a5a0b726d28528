/* Whether a capture holds any GPU work, and if not, the likely reason. */
#ifndef GPULAP_CLI_RECORD_EVIDENCE_H
#define GPULAP_CLI_RECORD_EVIDENCE_H

#include "os/process.h"

#include <gpulap/reader.h>

#define GPULAP_RECORD_PRODUCER "record"

typedef struct gpulap_evidence {
    gpulap_status status; /* GPULAP_END if the whole file was read */
    bool has_work;        /* reading stops at the first span, and the rest is then not filled in */
    bool is_damaged;
    bool has_module;  /* a stream other than record's own */
    bool was_cut_off; /* such a stream never ended */
    bool has_device;
    bool has_empty_window;
    bool has_window;
    bool has_vulkan;
    char **notes; /* each different message once */
    uint32_t note_count;
    uint32_t note_capacity;
} gpulap_evidence;

gpulap_evidence gpulap_evidence_read(const char *path);
void gpulap_evidence_free(gpulap_evidence *evidence);

/* Says on stderr why a run of the program `arguments` captured nothing. */
void gpulap_evidence_explain(const gpulap_evidence *evidence, char *const *arguments, const gpulap_os_exit *outcome);

#endif
