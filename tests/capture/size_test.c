/* Bytes a span, everything included, on modelled programs. The times are made up, with the jitter given here. */
#include "sample.h"

#define FLUSH_NS 100000000
#define CALIBRATION_NS 1000000000

typedef struct model {
    sample_file file;
    sample_stream stream;
    int64_t flushed_ns;
    uint64_t step_ticks;
} model;

static void model_start(model *program, uint64_t step_ticks)
{
    *program = (model){.step_ticks = step_ticks};
    sample_stream_start(&program->stream, &program->file, 1);
    program->flushed_ns = program->stream.now_ns;
}

/* At least `least_ns`, and up to `spread_ns` more, in whole steps. */
static uint64_t about(model *program, uint64_t least_ns, uint32_t spread_ns, uint64_t step_ns)
{
    uint64_t *random = &program->stream.random;
    uint64_t value = least_ns + sample_below(random, spread_ns / 2 + 1);
    return (value + sample_below(random, spread_ns / 2 + 1)) / step_ns * step_ns;
}

static uint64_t ticks_now(const model *program)
{
    const gpulap_calibration *calibration = &program->stream.queues[0].calibration;
    uint64_t ticks = calibration->ticks + (uint64_t)(program->stream.now_ns - calibration->host_ns);
    return ticks / program->step_ticks * program->step_ticks;
}

/* Does what the core's pump does. */
static void pass_time(model *program, uint64_t elapsed_ns)
{
    sample_stream *stream = &program->stream;
    gpulap_queue_info *queue = &stream->queues[0];
    stream->now_ns += (int64_t)elapsed_ns;
    int64_t age_ns = stream->now_ns - queue->calibration.host_ns;
    if (age_ns >= CALIBRATION_NS) {
        queue->calibration.ticks += (uint64_t)age_ns;
        queue->calibration.host_ns += age_ns;
        queue->calibration.elapsed_ticks += age_ns;
        queue->stamps = 2 * stream->written.spans;
        gpulap_writer_queue(stream->writer, queue);
    }
    if (stream->now_ns - program->flushed_ns >= FLUSH_NS) {
        program->flushed_ns += FLUSH_NS;
        sample_stream_chunk(stream, 0, false);
    }
}

static double bytes_a_span(model *program, const char *name)
{
    sample_stream_end(&program->stream);
    sample_events events;
    gpulap_reader_close(sample_read(&program->file, &events));
    sample_assert_same(&events, &program->stream.written);
    double bytes = (double)program->file.size_bytes / (double)events.spans;
    print_message("%s: %.2f bytes a span\n", name, bytes);
    sample_events_free(&events);
    sample_stream_free(&program->stream);
    sample_file_free(&program->file);
    return bytes;
}

/* A frame is a render pass, its submit and a mark. `pass_ns` varies by a tenth, and the stamps' gaps in proportion. */
static double spinning_cube(uint32_t frames_a_second, uint64_t step_ticks, uint32_t pass_ns)
{
    model program;
    model_start(&program, step_ticks);
    sample_stream *stream = &program.stream;
    for (int frame = 0; frame < 6000; frame++) {
        gpulap_span pass = sample_stream_plain_span(stream, 2);
        gpulap_span submit = sample_stream_plain_span(stream, 0);
        submit.begin_ticks = ticks_now(&program) + about(&program, 40000, 30000, step_ticks);
        pass.begin_ticks = submit.begin_ticks + about(&program, 1000, 100 + pass_ns / 200, step_ticks);
        pass.end_ticks = pass.begin_ticks + about(&program, pass_ns, pass_ns / 10, step_ticks);
        submit.end_ticks = pass.end_ticks + about(&program, 1000, 100 + pass_ns / 200, step_ticks);
        sample_stream_span(stream, pass);
        sample_stream_span(stream, submit);
        pass_time(&program, about(&program, 50000, 50000, 1000));
        sample_stream_frame(stream);
        pass_time(&program, about(&program, 1000000000 / frames_a_second - 175000, 200000, 1000));
    }
    return bytes_a_span(&program, test_format("%u frames/s, steps of %d ns", frames_a_second, (int)step_ticks));
}

static void one_pass_a_frame_takes_at_most_8_bytes_a_span(void **state)
{
    (void)state;
    spinning_cube(60, 32, 20000);
    spinning_cube(60, 1, 20000);
    spinning_cube(60, 1, 1000000);
    spinning_cube(120, 1, 1000000);
    assert_true(spinning_cube(2000, 32, 20000) <= 8);
    assert_true(spinning_cube(300, 1, 1000000) <= 8);
}

static void adjoining_dispatches_take_at_most_3_bytes_a_span(void **state)
{
    (void)state;
    model program;
    model_start(&program, 1);
    for (int batch = 0; batch < 50; batch++) {
        uint64_t ticks = ticks_now(&program) + about(&program, 40000, 30000, 1);
        for (uint32_t i = 0; i < 2000; i++) {
            uint32_t kernel = i % 50;
            gpulap_workload workload = {.amounts = {1, 0, 0, kernel + 1, 1, 1, kernel + 1}};
            gpulap_span span = sample_stream_plain_span(&program.stream, 2 + kernel % 4);
            span.workload = &workload;
            span.begin_ticks = ticks;
            ticks += about(&program, 5000 + kernel * 1000, 500 + kernel * 100, 1);
            span.end_ticks = ticks;
            sample_stream_span(&program.stream, span);
        }
        pass_time(&program, 70000000);
    }
    assert_true(bytes_a_span(&program, "dispatches") <= 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_pass_a_frame_takes_at_most_8_bytes_a_span),
        cmocka_unit_test(adjoining_dispatches_take_at_most_3_bytes_a_span),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
