/* What the WebGPU recorder costs the CPU, beside the same WebGPU calls made by hand. The variants take turns.
 * Figures are medians, except "at best", which compares the fastest samples and suffers less from a busy machine. */
#include "common/bench.h"
#include "webgpu_kit.h"
#include "wrapped.h"

#include <gpulap/backend.h>
#include <gpulap/webgpu.h>

#include <threads.h>

enum {
    PAIRS = 1000,
    ROUNDS = 101,
    WARM_UP_ROUNDS = 10,
    STEADY_FRAMES = 500
};

typedef struct rig {
    kit_gpu gpu;
    gpulap_session *session;
    gpulap_wgpu *recorder;
    gpulap_wgpu *detached;
    WGPUQuerySet set;
    WGPUComputePipeline pipeline;
} rig;

static const char *const names[] = {"shadows", "geometry", "lighting", "post"};

static void pairs_by_hand(const rig *on, WGPUCommandEncoder encoder)
{
    for (uint32_t i = 0; i < PAIRS; i++) {
        wgpuCommandEncoderWriteTimestamp(encoder, on->set, 2 * i);
        wgpuCommandEncoderPushDebugGroup(encoder, KIT_TEXT(names[i % 4]));
        wgpuCommandEncoderPopDebugGroup(encoder);
        wgpuCommandEncoderWriteTimestamp(encoder, on->set, 2 * i + 1);
    }
}

static void pairs_through(gpulap_wgpu *recorder, WGPUCommandEncoder encoder)
{
    for (uint32_t i = 0; i < PAIRS; i++) {
        gpulap_scope scope = gpulap_wgpu_begin(recorder, encoder, names[i % 4]);
        atomic_signal_fence(memory_order_seq_cst); /* so that the test cannot be lifted out of the loop */
        gpulap_wgpu_end(recorder, encoder, scope);
    }
}

static void pairs_recorded(const rig *on, WGPUCommandEncoder encoder)
{
    pairs_through(on->recorder, encoder);
}

static void pairs_off(const rig *on, WGPUCommandEncoder encoder)
{
    pairs_through(on->detached, encoder);
}

static void passes_through(gpulap_wgpu *recorder, const rig *on, WGPUCommandEncoder encoder, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        WGPUComputePassTimestampWrites writes = {on->set, 2 * i, 2 * i + 1};
        WGPUComputePassEncoder pass =
            gpulap_wgpu_begin_compute_pass(recorder, encoder,
                                           &(WGPUComputePassDescriptor){.label = KIT_TEXT(names[i % 4]),
                                                                        .timestampWrites = recorder ? NULL : &writes});
        gpulap_wgpu_set_compute_pipeline(recorder, pass, on->pipeline);
        gpulap_wgpu_dispatch(recorder, pass, 1, 1, 1);
        gpulap_wgpu_end_compute_pass(recorder, pass);
        wgpuComputePassEncoderRelease(pass);
    }
}

static void passes_by_hand(const rig *on, WGPUCommandEncoder encoder)
{
    passes_through(NULL, on, encoder, PAIRS);
}

static void passes_recorded(const rig *on, WGPUCommandEncoder encoder)
{
    passes_through(on->recorder, on, encoder, PAIRS);
}

static void let_the_pump_catch_up(void)
{
    thrd_sleep(&(struct timespec){.tv_nsec = 2L * 1000 * 1000}, NULL);
}

typedef struct variant {
    void (*record)(const rig *on, WGPUCommandEncoder encoder);
    bool skips_webgpu;
    bench_samples ns;
} variant;

static double sample_recording(const rig *on, const variant *timed)
{
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(on->gpu.device, NULL);
    bench_skips_webgpu = timed->skips_webgpu;
    int64_t start_ns = gpulap_host_now_ns();
    timed->record(on, encoder);
    int64_t end_ns = gpulap_host_now_ns();
    bench_skips_webgpu = false;
    gpulap_wgpu_discard(on->recorder, encoder);
    wgpuCommandEncoderRelease(encoder);
    return (double)(end_ns - start_ns) / PAIRS;
}

static void add_row(const char *what, const bench_samples *floor, const bench_samples *ours, double target_ns)
{
    double added_ns = bench_median(ours) - (floor ? bench_median(floor) : 0);
    bench_row("%s\t%s\t%.1f\t%.1f\t%.1f\t%.1f\t%s", what, floor ? bench_text("%.1f", bench_median(floor)) : "",
              bench_median(ours), added_ns, bench_spread(ours) + (floor ? bench_spread(floor) : 0),
              bench_quantile(ours, 0) - (floor ? bench_quantile(floor, 0) : 0),
              target_ns > 0 ? bench_at_most(what, added_ns, target_ns, " ns") : "");
}

static void measure_recording(const rig *on)
{
    static variant variants[] = {
        {.record = pairs_by_hand},
        {.record = pairs_recorded},
        {.record = pairs_by_hand, .skips_webgpu = true},
        {.record = pairs_recorded, .skips_webgpu = true},
        {.record = passes_by_hand},
        {.record = passes_recorded},
        {.record = pairs_off},
    };
    for (int round = 0; round < WARM_UP_ROUNDS + ROUNDS; round++) {
        for (size_t i = 0; i < BENCH_COUNT(variants); i++) {
            variant *next = &variants[round % 2 ? i : BENCH_COUNT(variants) - 1 - i];
            double ns = sample_recording(on, next);
            if (round >= WARM_UP_ROUNDS) {
                bench_add_sample(&next->ns, ns);
            }
        }
        let_the_pump_catch_up();
    }
    add_row("begin/end pair", &variants[0].ns, &variants[1].ns, 40);
    add_row("the same, WebGPU's calls left out", &variants[2].ns, &variants[3].ns, 40);
    add_row("begin/end pair, no session", NULL, &variants[6].ns, 2);
    add_row("pass of one dispatch", &variants[4].ns, &variants[5].ns, 0);
}

/* Returns the time in finishing and submitting. By hand, nothing is resolved. */
static double run_frame(const rig *on, gpulap_wgpu *recorder, bool waits)
{
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(on->gpu.device, NULL);
    gpulap_scope scope = gpulap_wgpu_begin(recorder, encoder, "frame");
    passes_through(recorder, on, encoder, 10);
    gpulap_wgpu_end(recorder, encoder, scope);
    int64_t start_ns = gpulap_host_now_ns();
    WGPUCommandBuffer commands = gpulap_wgpu_finish(recorder, encoder, NULL);
    gpulap_wgpu_submit(recorder, on->gpu.queue, 1, &commands);
    int64_t end_ns = gpulap_host_now_ns();
    wgpuCommandBufferRelease(commands);
    wgpuCommandEncoderRelease(encoder);
    if (waits) {
        kit_wait(&on->gpu);
        let_the_pump_catch_up();
    }
    gpulap_frame(on->session);
    return (double)(end_ns - start_ns);
}

static void measure_submits(const rig *on)
{
    static bench_samples ns[2];
    for (int round = 0; round < WARM_UP_ROUNDS + ROUNDS; round++) {
        for (int i = 0; i < 2; i++) {
            double sample = run_frame(on, i ? on->recorder : NULL, true);
            if (round >= WARM_UP_ROUNDS) {
                bench_add_sample(&ns[i], sample);
            }
        }
    }
    add_row("finish and submit ten passes", &ns[0], &ns[1], 0);
}

/* The pools grow to the most work that was ever in flight, so a burst comes first. */
static void count_allocations(const rig *on)
{
    unsigned long before = 0;
    for (int frame = 0; frame < 2 * STEADY_FRAMES; frame++) {
        before = frame == STEADY_FRAMES ? atomic_load(&bench_allocations) : before;
        run_frame(on, on->recorder, frame > STEADY_FRAMES / 2);
    }
    unsigned long count = atomic_load(&bench_allocations) - before;
    printf("\nAllocations by gpulap in %d frames, on all threads: %lu (%s)\n", STEADY_FRAMES, count,
           bench_at_most("allocations", (double)count, 0, ""));
}

static void open_rig(rig *on)
{
    on->gpu = kit_find_adapter();
    WGPUFeatureName features[GPULAP_WGPU_MAX_FEATURES];
    if (gpulap_wgpu_features(on->gpu.adapter, features) != GPULAP_WGPU_MAX_FEATURES) {
        bench_fail("the adapter lacks timestamps on encoders");
    }
    kit_open_device(&on->gpu, features, GPULAP_WGPU_MAX_FEATURES);
    WGPUAdapterInfo info = {0};
    wgpuAdapterGetInfo(on->gpu.adapter, &info);
    printf("== webgpu: CPU time on %.*s\n", (int)info.device.length, info.device.data);
    wgpuAdapterInfoFreeMembers(info);

    gpulap_wgpu_desc desc =
        GPULAP_WGPU_DESC(.adapter = on->gpu.adapter, .device = on->gpu.device, .sees_all_work = true);
    if (gpulap_session_start(&GPULAP_SESSION_DESC(.path = bench_scratch_path("webgpu.gpulap")), &on->session) ||
        gpulap_wgpu_create(&desc, &on->detached) || gpulap_wgpu_create(&desc, &on->recorder) ||
        gpulap_wgpu_attach(on->recorder, on->session)) {
        bench_fail("cannot start recording");
    }
    on->set = wgpuDeviceCreateQuerySet(on->gpu.device,
                                       &(WGPUQuerySetDescriptor){.type = WGPUQueryType_Timestamp, .count = 2 * PAIRS});
    WGPUShaderModule module = gpulap_wgpu_create_shader_module(on->recorder, on->gpu.device,
                                                               KIT_WGSL("@compute @workgroup_size(64) fn main() {}"));
    on->pipeline = gpulap_wgpu_create_compute_pipeline(
        on->recorder, on->gpu.device,
        &(WGPUComputePipelineDescriptor){.compute = {.module = module, .entryPoint = KIT_TEXT("main")}});
    wgpuShaderModuleRelease(module);
}

int main(int argument_count, char **arguments)
{
    if (argument_count > 1) {
        bench_fail("%s takes no arguments", arguments[0]);
    }
    rig on;
    open_rig(&on);
    bench_row("ns\tby hand\tgpulap\tadded\t+-\tadded at best\ttarget");
    measure_recording(&on);
    measure_submits(&on);
    bench_print_table();
    count_allocations(&on);
    bench_print_verdicts();

    gpulap_session_destroy(on.session);
    gpulap_wgpu_destroy(on.recorder);
    gpulap_wgpu_destroy(on.detached);
    wgpuComputePipelineRelease(on.pipeline);
    wgpuQuerySetRelease(on.set);
    kit_close(&on.gpu);
    return 0;
}
