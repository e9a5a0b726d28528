/* CUDA programs that know nothing of gpulap. */
#include "kit.h"
#include "os/os.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void mix(void)
{
    cuda_kit kit = kit_open();
    uint32_t host[256] = {0};
    KIT_CHECK(cuMemsetD8_v2(kit.memory, 0, 4096));
    KIT_CHECK(cuMemcpyHtoD_v2(kit.memory, host, 1024));
    kit_spin(&kit, kit.streams[0], 100000);
    kit_count(&kit, kit.streams[1]);
    CUgraphExec graph = kit_graph(&kit);
    KIT_CHECK(cuGraphLaunch(graph, kit.streams[0]));
    KIT_CHECK(cuGraphLaunch(graph, kit.streams[0]));
    KIT_CHECK(cuMemcpyDtoD_v2(kit.memory + 4096, kit.memory, 2048));
    KIT_CHECK(cuMemcpyDtoH_v2(host, kit.memory + 4096, 4));
    printf("counted %u\n", host[0]);
}

static void spin_times(const cuda_kit *kit, int count, uint64_t duration_ns)
{
    for (int i = 0; i < count; i++) {
        kit_spin(kit, kit->streams[0], duration_ns);
    }
}

/* It does not wait for them. */
static void spin(void)
{
    cuda_kit kit = kit_open();
    spin_times(&kit, 100, 100000);
}

static void many(void)
{
    cuda_kit kit = kit_open();
    spin_times(&kit, 300000, 0);
    KIT_CHECK(cuCtxSynchronize());
}

static void graph(void)
{
    cuda_kit kit = kit_open();
    CUgraphExec executable = kit_graph(&kit);
    for (int i = 0; i < 10; i++) {
        KIT_CHECK(cuGraphLaunch(executable, kit.streams[0]));
    }
    KIT_CHECK(cuCtxSynchronize());
}

static void contexts(void)
{
    for (int round = 0; round < 4; round++) {
        cuda_kit kit = kit_open();
        spin_times(&kit, 50, 1000);
        KIT_CHECK(cuCtxDestroy_v2(kit.context));
    }
}

static void endless(void)
{
    cuda_kit kit = kit_open();
    spin_times(&kit, 1, 1000);
    KIT_CHECK(cuCtxSynchronize());
    spin_times(&kit, 1, 60000000000);
}

static void long_after_idle(void)
{
    cuda_kit kit = kit_open();
    gpulap_os_sleep_ns(300000000);
    spin_times(&kit, 1, 500000000);
    KIT_CHECK(cuCtxSynchronize());
}

static void await_kill(void)
{
    cuda_kit kit = kit_open();
    spin_times(&kit, 100, 1000);
    KIT_CHECK(cuCtxSynchronize());
    printf("launched\n");
    pause();
}

static void forks(void)
{
    cuda_kit kit = kit_open();
    spin_times(&kit, 5, 1000);
    if (fork() == 0) {
        exit(0);
    }
    wait(NULL);
    spin_times(&kit, 5, 1000);
}

static void self_timed(void)
{
    cuda_kit kit = kit_open();
    CUevent begin;
    CUevent end;
    float elapsed_ms = 0;
    KIT_CHECK(cuEventCreate(&begin, 0));
    KIT_CHECK(cuEventCreate(&end, 0));
    printf("unrecorded: %d\n", cuEventElapsedTime(&elapsed_ms, begin, end));
    kit_spin(&kit, kit.streams[0], 500000000);
    KIT_CHECK(cuEventRecord(begin, kit.streams[0]));
    kit_spin(&kit, kit.streams[0], 20000000);
    KIT_CHECK(cuEventRecord(end, kit.streams[0]));
    printf("running: %d\n", cuEventQuery(end));
    KIT_CHECK(cuStreamSynchronize(kit.streams[0]));
    KIT_CHECK(cuEventElapsedTime(&elapsed_ms, begin, end));
    printf("elapsed: %.1f ms\n", (double)elapsed_ms);
    KIT_CHECK(cuEventDestroy_v2(begin));
    KIT_CHECK(cuEventDestroy_v2(end));
}

/* Prints the host's time before and after a launch that then waits for 200 ms. */
static void queued(void)
{
    cuda_kit kit = kit_open();
    kit_spin(&kit, kit.streams[0], 200000000);
    long long before_ns = gpulap_os_now_ns();
    kit_count(&kit, kit.streams[0]);
    long long after_ns = gpulap_os_now_ns();
    KIT_CHECK(cuCtxSynchronize());
    printf("%lld %lld %lld\n", before_ns, after_ns, (long long)gpulap_os_now_ns());
}

static int print_cupti(struct dl_phdr_info *object, size_t size_bytes, void *user)
{
    (void)size_bytes, (void)user;
    return strstr(object->dlpi_name, "libcupti") && puts(object->dlpi_name) < 0;
}

/* Loads the library that PROGRAM_LOADS names, as Python does, and prints each CUPTI that ends up in the process. */
static void loads(void)
{
    const char *path = getenv("PROGRAM_LOADS");
    KIT_CHECK(path && !dlopen(path, RTLD_LAZY));
    graph();
    dl_iterate_phdr(print_cupti, NULL);
}

int main(int argument_count, char **arguments)
{
    static const kit_scenario scenarios[] = {
        {"mix", mix},           {"spin", spin},       {"many", many},       {"graph", graph},
        {"contexts", contexts}, {"endless", endless}, {"kill", await_kill}, {"forks", forks},
        {"self", self_timed},   {"queued", queued},   {"loads", loads},     {"long", long_after_idle},
        {NULL, NULL},
    };
    return kit_main(argument_count, arguments, scenarios);
}
