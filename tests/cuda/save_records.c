/* A module for CUDA_INJECTION64_PATH that writes CUPTI's records, untouched, to the file that GPULAP_RECORDS names.
 * data/README.md describes the file. */
#include "backends/cuda/driver.h"
#include "inject/cuda/find.h"
#include "inject/cuda/tracing.h"
#include "os/os.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__attribute__((visibility("default"))) int InitializeInjection(void);

static gpulap_cupti cupti;
static FILE *file;

static uint64_t read_clock(void)
{
    return (uint64_t)gpulap_os_now_ns();
}

static void request(uint8_t **buffer, size_t *size_bytes, size_t *max_records)
{
    *size_bytes = 65536;
    *max_records = 0;
    *buffer = malloc(*size_bytes);
}

static void save(const void *record, const void *end)
{
    const gpulap_cupti_kernel *kernel = record;
    const char *name = *(const uint32_t *)record == GPULAP_CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL ? kernel->name : "";
    const uint32_t sizes[] = {(uint32_t)((const char *)end - (const char *)record), (uint32_t)strlen(name) + 1};
    fwrite(sizes, sizeof sizes, 1, file);
    fwrite(record, sizes[0], 1, file);
    fwrite(name, sizes[1], 1, file);
}

static void complete(void *context, uint32_t stream, uint8_t *buffer, size_t size_bytes, size_t valid_bytes)
{
    (void)context, (void)stream, (void)size_bytes;
    void *record = NULL;
    for (bool has_next = cupti.get_next_record(buffer, valid_bytes, &record) == 0; has_next;) {
        const void *current = record;
        has_next = cupti.get_next_record(buffer, valid_bytes, &record) == 0;
        save(current, has_next ? record : buffer + valid_bytes);
    }
    free(buffer);
}

static void flush(void)
{
    cupti.flush(GPULAP_CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
}

int InitializeInjection(void)
{
    int driver_version = 0;
    gpulap_cuda_driver_load()->get_version(&driver_version);
    char problem[1536] = "GPULAP_RECORDS names no file that can be written.";
    const char *path = getenv("GPULAP_RECORDS");
    file = path ? fopen(path, "wb") : NULL;
    if (!file || !gpulap_cupti_find(driver_version / 1000, &cupti, problem, sizeof problem)) {
        fprintf(stderr, "%s\n", problem);
        exit(1);
    }
    uint32_t version = 0;
    cupti.get_version(&version);
    fwrite(&version, sizeof version, 1, file);
    if (cupti.register_clock(read_clock) || cupti.register_buffers(request, complete) ||
        gpulap_cupti_trace_work(&cupti, true) || gpulap_cupti_trace_calls(&cupti, GPULAP_CUPTI_ALL_CALLS) ||
        atexit(flush)) {
        fprintf(stderr, "CUPTI refused to trace.\n");
        exit(1);
    }
    return 1;
}
