/* Starts and stops the module's tracing twenty times, and prints what it got of the launches in between. */
#include "inject/cuda/activity.h"
#include "inject/cuda/find.h"
#include "inject/cuda/tracing.h"
#include "kit.h"
#include "os/os.h"

#include <stdatomic.h>
#include <stdio.h>

static int64_t begin_ns;
static atomic_uint kernel_count, timely_count;

static void take(const gpulap_cuda_record *record)
{
    if (record->type == GPULAP_CUDA_KERNEL) {
        kernel_count++;
        timely_count += record->timing == GPULAP_TIMED && (int64_t)record->start_ns > begin_ns &&
                        record->end_ns > record->start_ns && (int64_t)record->end_ns < gpulap_os_now_ns() + 1000000;
    }
}

int main(void)
{
    begin_ns = gpulap_os_now_ns();
    cuda_kit kit = kit_open();
    int version;
    KIT_CHECK(cuDriverGetVersion(&version));
    gpulap_cupti cupti;
    char problem[1536];
    KIT_CHECK(!gpulap_cupti_find(version / 1000, &cupti, problem, sizeof problem));
    KIT_CHECK(gpulap_cuda_activity_open(&cupti, gpulap_cuda_driver_load(), take));
    for (int round = 0; round < 20; round++) {
        KIT_CHECK(gpulap_cupti_trace_work(&cupti, true));
        for (int i = 0; i < 50; i++) {
            kit_spin(&kit, kit.streams[0], 10000);
        }
        KIT_CHECK(gpulap_cupti_trace_work(&cupti, false));
        kit_count(&kit, kit.streams[0]);
        gpulap_cuda_activity_drain(10000000000);
    }
    gpulap_cuda_activity_close();
    printf("%u kernels, %u on the host's clock\n", kernel_count, timely_count);
    return 0;
}
