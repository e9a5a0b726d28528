/* CUDA programs that are annotated through the real NVTX headers. */
#include "backends/cuda/driver.h"
#include "kit.h"
#include "os/library.h"
#include "os/os.h"

#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static cuda_kit kit;

static void launch(void)
{
    kit_spin(&kit, kit.streams[0], 10000);
}

static nvtxEventAttributes_t with_message(nvtxMessageType_t type, nvtxMessageValue_t message)
{
    return (nvtxEventAttributes_t){.version = NVTX_VERSION,
                                   .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                   .messageType = (int32_t)type,
                                   .message = message};
}

/* The GPU runs far behind the host, so that records come late and in several buffers. */
static void steps(void)
{
    printf("%d\n", nvtxRangePushA("run"));
    kit = kit_open();
    CUgraphExec graph = kit_graph(&kit);
    for (int step = 0; step < 5; step++) {
        nvtxRangePushA("step");
        nvtxRangePushA("forward");
        kit_spin(&kit, kit.streams[0], 80000000);
        nvtxRangePop();
        gpulap_os_sleep_ns(20000000);
        nvtxRangePushA("replay");
        KIT_CHECK(cuGraphLaunch(graph, kit.streams[0]));
        nvtxRangePop();
        nvtxRangePop();
        nvtxMarkA("stepped");
    }
}

static void blocked(void)
{
    kit = kit_open();
    kit_spin(&kit, kit.streams[0], 300000000);
    uint32_t counter;
    nvtxRangePushA("read back");
    KIT_CHECK(cuMemcpyDtoH_v2(&counter, kit.memory, sizeof counter));
    nvtxRangePop();
}

static void names(void)
{
    kit = kit_open();
    nvtxRangePop();
    nvtxRangePushW(L"wide \u00e9\u4e16\U0001f600");
    launch();
    nvtxRangePop();

    nvtxDomainHandle_t domain = nvtxDomainCreateA("library");
    nvtxMessageValue_t message = {.registered = nvtxDomainRegisterStringW(domain, L"registered")};
    nvtxEventAttributes_t attributes = with_message(NVTX_MESSAGE_TYPE_REGISTERED, message);
    nvtxDomainRangePushEx(domain, &attributes);
    launch();
    nvtxDomainRangePop(nvtxDomainCreateW(L"library"));

    attributes = with_message(NVTX_MESSAGE_TYPE_ASCII, (nvtxMessageValue_t){.ascii = "started"});
    nvtxRangeId_t range = nvtxDomainRangeStartEx(domain, &attributes);
    launch();
    nvtxDomainRangeEnd(domain, range);

    attributes = with_message(NVTX_MESSAGE_UNKNOWN, (nvtxMessageValue_t){0});
    nvtxRangePushEx(&attributes);
    launch();
    nvtxRangePop();

    nvtxRangePushA("idle");
    nvtxRangePop();
}

static void overlap(void)
{
    kit = kit_open();
    nvtxDomainHandle_t domain = nvtxDomainCreateA("library");
    nvtxEventAttributes_t attributes = with_message(NVTX_MESSAGE_TYPE_ASCII, (nvtxMessageValue_t){.ascii = "second"});
    nvtxRangePushA("first");
    nvtxDomainRangePushEx(domain, &attributes);
    launch();
    nvtxRangePop();
    launch();
    launch();
    nvtxDomainRangePop(domain);
}

/* As in a pipeline, each "request" outlasts the "accept" in which it began. Kernel N of request R spins as in a round.
 */
static void requests(void)
{
    kit = kit_open();
    for (uint64_t request = 1; request <= 3; request++) {
        nvtxRangePushA("accept");
        nvtxRangeId_t range = nvtxRangeStartA("request");
        nvtxMarkA("accepted");
        kit_spin(&kit, kit.streams[0], request * 1000000 + 10000);
        nvtxRangePop();
        kit_spin(&kit, kit.streams[0], request * 1000000 + 20000);
        nvtxRangeEnd(range);
    }
}

static void *launch_on_thread(void *range)
{
    KIT_CHECK(cuCtxSetCurrent(kit.context));
    if (range) {
        nvtxRangePushA(range);
    }
    kit_count(&kit, kit.streams[0]);
    nvtxRangePop();
    return NULL;
}

static void run_thread(char *range)
{
    pthread_t thread;
    KIT_CHECK(pthread_create(&thread, NULL, launch_on_thread, range));
    KIT_CHECK(pthread_join(thread, NULL));
}

static void threads(void)
{
    kit = kit_open();
    nvtxRangePushA("main");
    run_thread(NULL);
    run_thread("worker");
    launch();
    nvtxRangePop();
    nvtxRangeId_t range = nvtxRangeStartA("backward");
    run_thread(NULL);
    nvtxRangeEnd(range);
}

static void flood(void)
{
    for (int i = 0; i < 400000; i++) {
        nvtxRangePop();
    }
    kit = kit_open();
    launch();
}

static void print_traced_count(void)
{
    size_t (*traced_count)(void);
    void *cupti = dlopen("libcupti.so.13", RTLD_LAZY | RTLD_NOLOAD);
    if (cupti && gpulap_os_find_function(cupti, "simulated_traced_count", &traced_count)) {
        printf("%zu\n", traced_count());
    }
}

/* Kernel N of round R, both from 1, spins for R ms and N x 10 us. A graph that was made in round 1 ends each round. */
static void run_rounds(int round_count, int64_t pause_ns)
{
    kit = kit_open();
    nvtxRangePushA("run");
    CUgraphExec graph = kit_graph(&kit);
    for (int round = 1; round <= round_count; round++) {
        nvtxMarkA("reset");
        nvtxRangePushA("round");
        for (int kernel = 1; kernel <= 12; kernel++) {
            kit_spin(&kit, kit.streams[0], (uint64_t)round * 1000000 + (uint64_t)kernel * 10000);
        }
        KIT_CHECK(cuGraphLaunch(graph, kit.streams[0]));
        nvtxRangePop();
        if (pause_ns) {
            KIT_CHECK(cuCtxSynchronize());
            gpulap_os_sleep_ns(pause_ns);
        }
    }
    nvtxRangePop();
    print_traced_count();
}

static void quick_rounds(void)
{
    run_rounds(4, 0);
}

static void slow_rounds(void)
{
    run_rounds(8, 250000000);
}

/* Launches a kernel every 10 ms, for as long as the file that PROGRAM_RUNS_WHILE names is there. */
static void steady(void)
{
    kit = kit_open();
    printf("started\n");
    const char *path = getenv("PROGRAM_RUNS_WHILE");
    size_t count = 0;
    for (; path ? access(path, F_OK) == 0 : count < 250; count++) {
        launch();
        gpulap_os_sleep_ns(10000000);
    }
    printf("%zu\n", count);
    print_traced_count();
}

int main(int argument_count, char **arguments)
{
    static const kit_scenario scenarios[] = {
        {"steps", steps},
        {"blocked", blocked},
        {"names", names},
        {"overlap", overlap},
        {"requests", requests},
        {"threads", threads},
        {"flood", flood},
        {"quick-rounds", quick_rounds},
        {"slow-rounds", slow_rounds},
        {"steady", steady},
        {NULL, NULL},
    };
    return kit_main(argument_count, arguments, scenarios);
}
