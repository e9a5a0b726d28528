#include "inject/cuda/tracing.h"

#include <string.h>

enum {
    MAX_FUNCTION_ID = 2048
};

/* Not KERNEL, which would run kernels one at a time. */
static const uint32_t work_kinds[] = {GPULAP_CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, GPULAP_CUPTI_ACTIVITY_KIND_MEMCPY,
                                      GPULAP_CUPTI_ACTIVITY_KIND_MEMCPY2, GPULAP_CUPTI_ACTIVITY_KIND_MEMSET};

int gpulap_cupti_trace_work(const gpulap_cupti *cupti, bool is_enabled)
{
    int result = 0;
    for (size_t i = 0; i < sizeof work_kinds / sizeof *work_kinds && result == 0; i++) {
        result = is_enabled ? cupti->enable(work_kinds[i]) : cupti->disable(work_kinds[i]);
    }
    return result;
}

/* The last is the heartbeat of activity.c. */
static bool is_traced(const char *function)
{
    bool starts_work = strstr(function, "Launch") || strstr(function, "Memcpy") || strstr(function, "Memset");
    return (starts_work && !strstr(function, "Node")) || strcmp(function, "cuDriverGetVersion") == 0;
}

/* PyTorch makes twenty other calls for each launch, so tracing them all is the last resort. */
static int trace_domain(const gpulap_cupti *cupti, uint32_t domain, uint32_t kind,
                        int (*enable_function)(uint32_t function, uint8_t is_enabled), gpulap_cupti_calls calls)
{
    if (!enable_function) {
        return calls == GPULAP_CUPTI_NO_CALLS ? cupti->disable(kind) : cupti->enable(kind);
    }
    int refusal = 0;
    bool has_succeeded = false;
    for (uint32_t function = 1; function < MAX_FUNCTION_ID; function++) {
        const char *name = NULL;
        if (cupti->get_function_name(domain, function, &name) == 0 && name && is_traced(name)) {
            bool is_enabled =
                calls == GPULAP_CUPTI_ALL_CALLS || (calls == GPULAP_CUPTI_GRAPH_CALLS && strstr(name, "GraphLaunch"));
            int result = enable_function(function, is_enabled);
            refusal = result ? result : refusal;
            has_succeeded |= result == 0;
        }
    }
    /* A CUPTI that is newer than the driver names functions that the driver lacks. */
    return has_succeeded ? 0 : refusal;
}

int gpulap_cupti_trace_calls(const gpulap_cupti *cupti, gpulap_cupti_calls calls)
{
    int result = trace_domain(cupti, GPULAP_CUPTI_CB_DOMAIN_DRIVER_API, GPULAP_CUPTI_ACTIVITY_KIND_DRIVER,
                              cupti->enable_driver_function, calls);
    return result ? result
                  : trace_domain(cupti, GPULAP_CUPTI_CB_DOMAIN_RUNTIME_API, GPULAP_CUPTI_ACTIVITY_KIND_RUNTIME,
                                 cupti->enable_runtime_function, calls);
}
