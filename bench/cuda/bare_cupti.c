/* The floor: a module for CUDA_INJECTION64_PATH that has CUPTI record kernels, copies and memsets, and throws the
 * records away. With BARE_CUPTI=calls it also has the launching calls recorded, as gpulap does. With BARE_CUPTI=off it
 * does that for a moment, and then disables all of it, as gpulap does outside a window. */
#include "backends/cuda/driver.h"
#include "inject/cuda/find.h"
#include "inject/cuda/tracing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__attribute__((visibility("default"))) int InitializeInjection(void);

static void request(uint8_t **buffer, size_t *size_bytes, size_t *max_records)
{
    *size_bytes = 1 << 20;
    *max_records = 0;
    *buffer = malloc(*size_bytes);
}

static void complete(void *context, uint32_t stream, uint8_t *buffer, size_t size_bytes, size_t valid_bytes)
{
    (void)context, (void)stream, (void)size_bytes, (void)valid_bytes;
    free(buffer);
}

int InitializeInjection(void)
{
    int driver_version = 0;
    gpulap_cuda_driver_load()->get_version(&driver_version);
    const char *mode = getenv("BARE_CUPTI");
    mode = mode ? mode : "work";
    gpulap_cupti cupti;
    char problem[1536];
    bool is_found = gpulap_cupti_find(driver_version / 1000, &cupti, problem, sizeof problem);
    if (!is_found || cupti.register_buffers(request, complete) || gpulap_cupti_trace_work(&cupti, true) ||
        (strcmp(mode, "work") != 0 && gpulap_cupti_trace_calls(&cupti, GPULAP_CUPTI_ALL_CALLS))) {
        fprintf(stderr, "%s\n", is_found ? "CUPTI refused to trace." : problem);
        exit(1);
    }
    if (strcmp(mode, "off") == 0) {
        gpulap_cupti_trace_work(&cupti, false);
        gpulap_cupti_trace_calls(&cupti, GPULAP_CUPTI_NO_CALLS);
    }
    return 1;
}
