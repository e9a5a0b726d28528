/* CUDA programs with a CUPTI client of their own, which prints how many of 30 kernels it saw. */
#include "backends/cuda/driver.h"
#include "cuda/cupti_api.h"
#include "kit.h"
#include "os/library.h"
#include "os/os.h"

#include <stdatomic.h>
#include <stdio.h>

enum {
    BUFFER_BYTES = 65536,
    BUFFER_COUNT = 256
};

static uint64_t buffers[BUFFER_COUNT][BUFFER_BYTES / sizeof(uint64_t)];
static atomic_uint buffer_count, kernel_count;

static void request(uint8_t **buffer, size_t *size_bytes, size_t *max_records)
{
    *buffer = (uint8_t *)buffers[buffer_count++ % BUFFER_COUNT];
    *size_bytes = BUFFER_BYTES;
    *max_records = 0;
}

/* Like PyTorch's, it skips a buffer that is not its own. */
static void complete(void *context, uint32_t stream, uint8_t *buffer, size_t size_bytes, size_t valid_bytes)
{
    (void)context;
    (void)stream;
    (void)size_bytes;
    bool is_own = (uintptr_t)buffer - (uintptr_t)buffers < sizeof buffers;
    for (void *record = NULL; is_own && cuptiActivityGetNextRecord(buffer, valid_bytes, &record) == 0;) {
        kernel_count += *(uint32_t *)record == GPULAP_CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
    }
}

static uint64_t read_clock(void)
{
    return (uint64_t)gpulap_os_now_ns() + 3600000000000;
}

static void ignore(void *user, uint32_t domain, uint32_t function, const void *data)
{
    (void)user, (void)domain, (void)function, (void)data;
}

static void subscribe(void)
{
    void *subscriber;
    KIT_CHECK(cuptiSubscribe(&subscriber, ignore, NULL));
}

static void trace_own_kernels(const cuda_kit *kit)
{
    KIT_CHECK(cuptiActivityEnable(GPULAP_CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL));
    for (int i = 0; i < 30; i++) {
        kit_count(kit, kit->streams[0]);
    }
    KIT_CHECK(cuCtxSynchronize());
    KIT_CHECK(cuptiActivityFlushAll(GPULAP_CUPTI_ACTIVITY_FLAG_FLUSH_FORCED));
    printf("saw %u\n", kernel_count);
}

static cuda_kit open_and_spin(void)
{
    cuda_kit kit = kit_open();
    for (int i = 0; i < 20; i++) {
        kit_spin(&kit, kit.streams[0], 1000000);
    }
    return kit;
}

static void early(void)
{
    subscribe();
    KIT_CHECK(cuptiActivityRegisterCallbacks(request, complete));
    cuda_kit kit = kit_open();
    trace_own_kernels(&kit);
}

static void late(void)
{
    cuda_kit kit = open_and_spin();
    subscribe();
    KIT_CHECK(cuptiActivityRegisterTimestampCallback(read_clock));
    KIT_CHECK(cuptiActivityRegisterCallbacks(request, complete));
    trace_own_kernels(&kit);
}

static void late_without_clock(void)
{
    cuda_kit kit = open_and_spin();
    KIT_CHECK(cuptiActivityRegisterCallbacks(request, complete));
    trace_own_kernels(&kit);
}

/* These two call through dlsym, which gpulap cannot see coming. */

static void unseen_buffers(void)
{
    cuda_kit kit = open_and_spin();
    gpulap_os_sleep_ns(1000000000);
    int (*register_buffers)(gpulap_cupti_request *, gpulap_cupti_complete *);
    gpulap_os_find_function(RTLD_DEFAULT, "cuptiActivityRegisterCallbacks", &register_buffers);
    KIT_CHECK(register_buffers(request, complete));
    trace_own_kernels(&kit);
}

static void unseen_clock(void)
{
    cuda_kit kit = open_and_spin();
    int (*register_clock)(gpulap_cupti_clock *);
    gpulap_os_find_function(RTLD_DEFAULT, "cuptiActivityRegisterTimestampCallback", &register_clock);
    KIT_CHECK(register_clock(read_clock));
    kit_count(&kit, kit.streams[0]);
    KIT_CHECK(cuCtxSynchronize());
    KIT_CHECK(cuptiActivityFlushAll(0));
}

int main(int argument_count, char **arguments)
{
    static const kit_scenario scenarios[] = {
        {"early", early},
        {"late", late},
        {"late-without-clock", late_without_clock},
        {"unseen-buffers", unseen_buffers},
        {"unseen-clock", unseen_clock},
        {NULL, NULL},
    };
    return kit_main(argument_count, arguments, scenarios);
}
