#include "captures.h"

#include "capture/writer.h"
#include "common/bench.h"
#include "os/os.h"

#include <stdlib.h>
#include <string.h>

#define MAX_QUEUES 2
#define KERNELS 61
#define FLUSH_PERIOD_NS 100000000

const report_program report_programs[] = {
    {.name = "game", .labels = 40, .label_spans = 9, .batch_labels = 10, .queues = 2},
    {.name = "training", .labels = 25, .label_spans = 17, .queues = 1},
    {.name = "labels", .labels = 11000, .label_spans = 9, .batch_labels = 100, .queues = 1},
};

typedef struct player {
    const report_program *program;
    gpulap_stream_info stream;
    gpulap_device_info device;
    gpulap_queue_info queues[MAX_QUEUES];
    gpulap_site_info *sites; /* the kernels, the batch, then the labels */
    gpulap_path_info *paths; /* each label with its spans after it, then the batch */
    gpulap_writer *writer;
    uint64_t random;
    int64_t host_ns;
    uint64_t free_ticks[MAX_QUEUES];
} player;

const report_program *report_find_program(const char *name)
{
    for (size_t i = 0; i < BENCH_COUNT(report_programs); i++) {
        if (strcmp(report_programs[i].name, name) == 0) {
            return &report_programs[i];
        }
    }
    return NULL;
}

static uint64_t below(player *play, uint64_t limit)
{
    play->random = play->random * 6364136223846793005U + 1442695040888963407U;
    return (play->random >> 33) % limit;
}

static void define_paths(player *play)
{
    const report_program *program = play->program;
    uint32_t path_count = program->labels * (program->label_spans + 1);
    play->sites = calloc((size_t)KERNELS + 1 + program->labels, sizeof *play->sites);
    play->paths = calloc((size_t)path_count + 1, sizeof *play->paths);
    if (!play->sites || !play->paths) {
        bench_fail("out of memory");
    }
    for (uint32_t i = 0; i < KERNELS + 1 + program->labels; i++) {
        play->sites[i] = (gpulap_site_info){.index = i,
                                            .name = bench_text("%s %u", i < KERNELS ? "kernel" : "label", i),
                                            .api = play->device.api,
                                            .is_named = true,
                                            .kind = i < KERNELS    ? GPULAP_KIND_DISPATCH
                                                    : i == KERNELS ? GPULAP_KIND_SUBMIT
                                                                   : GPULAP_KIND_SCOPE,
                                            .code_hash = i < KERNELS ? i + 1 : 0,
                                            .workgroup_size = {i < KERNELS ? 64 : 0, i < KERNELS, i < KERNELS}};
    }
    for (uint32_t i = 0; i < path_count; i++) {
        uint32_t place = i % (program->label_spans + 1);
        play->paths[i] = (gpulap_path_info){
            .index = i,
            .parent = place ? &play->paths[i - place] : NULL,
            .site = &play->sites[place ? i % KERNELS : KERNELS + 1 + i / (program->label_spans + 1)]};
    }
    play->paths[path_count] = (gpulap_path_info){.index = path_count, .site = &play->sites[KERNELS]};
}

static void write_span(player *play, gpulap_span span, uint64_t dispatches)
{
    const gpulap_workload workload = {
        .amounts = {[GPULAP_AMOUNT_DISPATCHES] = dispatches, [GPULAP_AMOUNT_WORKGROUPS] = 512 * dispatches}};
    span.workload = &workload;
    span.frame = play->stream.frames + 1;
    span.end_ticks = play->free_ticks[span.queue->index];
    play->stream.requested++;
    gpulap_writer_span(play->writer, &span);
}

/* Ticks are nanoseconds on the host clock, in steps of 32. Returns the begin. */
static uint64_t start_work(player *play, uint32_t queue)
{
    play->host_ns += 1000 * (int64_t)(5 + below(play, 30));
    uint64_t earliest = ((uint64_t)play->host_ns + 4000 + below(play, 2000)) & ~(uint64_t)31;
    uint64_t after_last = play->free_ticks[queue] + 32 * (30 + below(play, 20));
    return play->free_ticks[queue] = earliest > after_last ? earliest : after_last;
}

static void play_label(player *play, uint32_t index, uint32_t queue)
{
    const report_program *program = play->program;
    const gpulap_path_info *label = &play->paths[(size_t)index * (program->label_spans + 1)];
    gpulap_span whole = {.path = label, .queue = &play->queues[queue], .flags = GPULAP_FLAG_DERIVED, .link = 1};
    for (uint32_t i = 1; i <= program->label_spans; i++) {
        uint64_t begin = program->batch_labels ? play->free_ticks[queue] : start_work(play, queue);
        /* From 3 to 40 us, with 10% of jitter and a rare stall. */
        uint64_t usual = 3000 + 600 * label[i].site->index;
        uint64_t ticks = usual + below(play, usual / 10) + (below(play, 200) ? 0 : below(play, 4 * usual));
        play->free_ticks[queue] = begin + (ticks & ~(uint64_t)31);
        write_span(play,
                   (gpulap_span){.path = &label[i],
                                 .queue = whole.queue,
                                 .parent_link = 1,
                                 .submit_ns = play->host_ns,
                                 .begin_ticks = begin},
                   1);
        whole.begin_ticks = i == 1 ? begin : whole.begin_ticks;
        whole.submit_ns = i == 1 ? play->host_ns : whole.submit_ns;
    }
    write_span(play, whole, program->label_spans);
}

static void play_frame(player *play)
{
    const report_program *program = play->program;
    uint32_t step = program->batch_labels ? program->batch_labels : 1;
    for (uint32_t first = 0; first < program->labels; first += step) {
        uint32_t queue = first / step % program->queues;
        uint64_t begin = program->batch_labels ? start_work(play, queue) : 0;
        for (uint32_t i = first; i < first + step && i < program->labels; i++) {
            play_label(play, i, queue);
        }
        if (program->batch_labels) {
            write_span(play,
                       (gpulap_span){.path = &play->paths[(size_t)program->labels * (program->label_spans + 1)],
                                     .queue = &play->queues[queue],
                                     .submit_ns = play->host_ns,
                                     .begin_ticks = begin},
                       (uint64_t)step * program->label_spans);
        }
    }
    for (uint32_t i = 0; i < program->queues; i++) {
        int64_t done_ns = (int64_t)(play->free_ticks[i] / 1000 + 20) * 1000;
        play->host_ns = done_ns > play->host_ns ? done_ns : play->host_ns;
    }
    gpulap_writer_mark(play->writer, &(gpulap_mark){.frame = ++play->stream.frames, .host_ns = play->host_ns});
}

uint64_t report_write_capture(const report_program *program, uint64_t spans, const char *path)
{
    player play = {.program = program, .stream = {.id = 1, .program = program->name, .producer = "bench"}};
    play.device =
        (gpulap_device_info){.name = "GPU", .api = program->batch_labels ? "vulkan" : "cuda", .subgroup_size = 32};
    for (uint32_t i = 0; i < MAX_QUEUES; i++) {
        play.queues[i] = (gpulap_queue_info){.index = i,
                                             .device = &play.device,
                                             .name = bench_text("queue %u", i),
                                             .period_ns = 1,
                                             .valid_bits = 64,
                                             .calibration = {.source = GPULAP_CLOCK_CALIBRATED}};
    }
    define_paths(&play);
    gpulap_os_file *file = gpulap_os_file_append(path);
    play.writer = file ? gpulap_writer_create(
                             &(gpulap_writer_desc){.write = gpulap_os_file_write, .user = file, .stream = &play.stream})
                       : NULL;
    if (!play.writer) {
        bench_fail("cannot create %s", path);
    }
    for (int64_t flushed_ns = 0; play.stream.requested < spans;) {
        play_frame(&play);
        if (play.host_ns - flushed_ns >= FLUSH_PERIOD_NS) {
            gpulap_writer_flush(play.writer, flushed_ns = play.host_ns);
        }
    }
    if (gpulap_writer_end(play.writer, play.host_ns) != GPULAP_OK) {
        bench_fail("cannot write %s", path);
    }
    gpulap_writer_destroy(play.writer);
    gpulap_os_file_close(file);
    free(play.sites);
    free(play.paths);
    return play.stream.requested;
}
