/* What a capture costs to keep, and what it lacks when the program is killed. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "common/bench.h"
#include "device.h"
#include "os/os.h"
#include "requests.h"
#include "sections.h"

#define STREAM_DISPATCHES 100000
#define SOFTWARE_STREAM_DISPATCHES 10000

#define TARGET_LOST_MS 250.0
#define DEFAULT_KILLS 5
#define FIRST_KILL_NS 500000000 /* long enough for a capture that lags to miss the target */
#define KILL_RANGE_NS 200000000
#define MAX_TICKS 8192

void bench_vulkan_footprint(uint32_t rounds)
{
    (void)rounds;
    bool is_software = bench_vulkan_introduce_device();
    puts("A synthetic program: frames of labelled dispatches with barriers. To measure a real one, name it after --.");
    bench_footprint(BENCH_LIST(bench_vulkan_worker(), "stream", "{}"),
                    is_software ? SOFTWARE_STREAM_DISPATCHES : STREAM_DISPATCHES);
}

/* Adds a row, and returns how long before the kill the oldest batch that the capture lacks had finished. */
static double kill_once(int64_t delay_ns)
{
    static int64_t finished_ns[MAX_TICKS];
    bench_process process = bench_start(BENCH_LIST(bench_vulkan_worker(), "tick"), "pass");
    pid_t worker_id = (pid_t)strtol(bench_reply(&process), NULL, 10);
    size_t finished = 0;
    do {
        finished_ns[finished++] = strtoll(bench_reply(&process), NULL, 10);
    } while (finished < MAX_TICKS && gpulap_os_now_ns() - finished_ns[0] < delay_ns);
    if (worker_id <= 1 || kill(worker_id, SIGKILL) != 0) {
        bench_fail("cannot kill the worker, process %d: %s", worker_id, strerror(errno));
    }
    int64_t killed_ns = gpulap_os_now_ns();
    for (const char *reply = NULL; finished < MAX_TICKS && (reply = bench_try_reply(&process));) {
        finished_ns[finished++] = strtoll(reply, NULL, 10);
    }
    bench_finish(&process, 128 + SIGKILL);

    size_t captured = bench_count_spans(process.capture_path, gpu_case_name(GPU_TINY_BARRIERS)).timed / TICK_DISPATCHES;
    double lost_ms = 0;
    if (captured < finished && finished_ns[captured] < killed_ns) {
        lost_ms = (double)(killed_ns - finished_ns[captured]) / 1e6;
    }
    bench_row("%.0f\t%zu\t%zu\t%.1f", (double)(killed_ns - finished_ns[0]) / 1e6, finished, captured, lost_ms);
    return lost_ms;
}

void bench_vulkan_kill(uint32_t rounds)
{
    bench_vulkan_introduce_device();
    puts("How long before kill -9 the oldest batch that the capture lacks had finished.");
    uint32_t kills = rounds ? rounds : DEFAULT_KILLS;
    bench_samples lost_ms = {0};
    bench_row("killed after ms\tbatches finished\tin the capture\tlost ms\ttarget");
    /* The delays differ, so that the kills fall at different points between two writes. */
    for (uint32_t i = 0; i < kills; i++) {
        bench_add_sample(&lost_ms, kill_once(FIRST_KILL_NS + (int64_t)KILL_RANGE_NS * i / kills));
    }
    double worst_ms = bench_quantile(&lost_ms, 1);
    bench_row("worst\t\t\t%.1f\t%s", worst_ms, bench_at_most("work lost to kill -9", worst_ms, TARGET_LOST_MS, " ms"));
    bench_print_table();
}
