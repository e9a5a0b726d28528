#include "device.h"

#include "common/bench.h"

const char *bench_vulkan_worker(void)
{
    return bench_program_path("gpulap-bench-vulkan-worker");
}

bool bench_vulkan_introduce_device(void)
{
    static const char *reply;
    if (!reply) {
        bench_process worker = bench_start(BENCH_LIST(bench_vulkan_worker(), "device"), NULL);
        reply = bench_text("%s", bench_reply(&worker));
        bench_finish(&worker, 0);
    }
    bool is_software = reply[0] == '1';
    if (is_software) {
        bench_note_software_device();
    }
    printf("On%s%s.\n", reply + 1, is_software ? ", a software device: scaled down, and no guide to a GPU" : "");
    return is_software;
}
