#include "kit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_NAME "_ZN4demo5countIfEEvPT_i"

static const char ptx[] = ".version 7.0\n.target sm_50\n.address_size 64\n"
                          ".visible .entry spin(.param .u64 duration) {\n"
                          "  .reg .u64 %now, %until; .reg .pred %early;\n"
                          "  mov.u64 %now, %globaltimer;\n"
                          "  ld.param.u64 %until, [duration];\n"
                          "  add.u64 %until, %until, %now;\n"
                          "again:\n"
                          "  mov.u64 %now, %globaltimer;\n"
                          "  setp.lt.u64 %early, %now, %until;\n"
                          "  @%early bra again;\n"
                          "  ret;\n"
                          "}\n"
                          ".visible .entry " COUNT_NAME "(.param .u64 counter) {\n"
                          "  .reg .u64 %address; .reg .u32 %index, %part; .reg .pred %is_first;\n"
                          "  mov.u32 %index, %tid.x;\n"
                          "  mov.u32 %part, %tid.y; or.b32 %index, %index, %part;\n"
                          "  mov.u32 %part, %ctaid.x; or.b32 %index, %index, %part;\n"
                          "  mov.u32 %part, %ctaid.y; or.b32 %index, %index, %part;\n"
                          "  setp.eq.u32 %is_first, %index, 0;\n"
                          "  ld.param.u64 %address, [counter];\n"
                          "  @%is_first red.global.add.u32 [%address], 1;\n"
                          "  ret;\n"
                          "}\n";

/* For ThreadSanitizer. An injected module's threads last as long as the process, and are never joined. */
__attribute__((visibility("default"))) const char *__tsan_default_options(void);
const char *__tsan_default_options(void)
{
    return "report_thread_leaks=0";
}

void kit_check(int result, const char *call)
{
    if (result != 0) {
        fprintf(stderr, "%s gave %d\n", call, result);
        exit(1);
    }
}

cuda_kit kit_open(void)
{
    cuda_kit kit;
    int device;
    CUmodule module;
    KIT_CHECK(cuInit(0));
    KIT_CHECK(cuDeviceGet(&device, 0));
    KIT_CHECK(cuCtxCreate_v2(&kit.context, 0, device));
    KIT_CHECK(cuModuleLoadData(&module, ptx));
    KIT_CHECK(cuModuleGetFunction(&kit.spin, module, "spin"));
    KIT_CHECK(cuModuleGetFunction(&kit.count, module, COUNT_NAME));
    KIT_CHECK(cuStreamCreate(&kit.streams[0], 0));
    KIT_CHECK(cuStreamCreate(&kit.streams[1], 0));
    KIT_CHECK(cuMemAlloc_v2(&kit.memory, 8192));
    return kit;
}

void kit_spin(const cuda_kit *kit, CUstream stream, uint64_t duration_ns)
{
    KIT_CHECK(cuLaunchKernel(kit->spin, 1, 1, 1, 1, 1, 1, 0, stream, (void *[]){&duration_ns}, NULL));
}

void kit_count(const cuda_kit *kit, CUstream stream)
{
    uint64_t counter = kit->memory;
    KIT_CHECK(cuLaunchKernel(kit->count, 2, 3, 1, 32, 2, 1, 256, stream, (void *[]){&counter}, NULL));
}

CUgraphExec kit_graph(const cuda_kit *kit)
{
    CUgraph graph;
    CUgraphExec executable;
    KIT_CHECK(cuStreamBeginCapture_v2(kit->streams[0], 0));
    kit_spin(kit, kit->streams[0], 20000);
    kit_count(kit, kit->streams[0]);
    kit_spin(kit, kit->streams[0], 20000);
    KIT_CHECK(cuStreamEndCapture(kit->streams[0], &graph));
    KIT_CHECK(cuGraphInstantiateWithFlags(&executable, graph, 0));
    return executable;
}

int kit_main(int argument_count, char **arguments, const kit_scenario *scenarios)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (; scenarios->name && argument_count > 1; scenarios++) {
        if (strcmp(scenarios->name, arguments[1]) == 0) {
            scenarios->run();
            return 0;
        }
    }
    fprintf(stderr, "%s: no such scenario\n", arguments[0]);
    return 2;
}
