#include "inspect/input.h"

#include "analysis/numbers.h"

#include <string.h>

static ptrdiff_t read_bytes(void *user, void *buffer, size_t capacity_bytes)
{
    gpulap_input *input = user;
    size_t left_bytes = input->size_bytes - input->read_bytes;
    size_t count = left_bytes < capacity_bytes ? left_bytes : capacity_bytes;
    if (count) {
        memcpy(buffer, input->bytes + input->read_bytes, count);
    }
    input->read_bytes += count;
    return (ptrdiff_t)count;
}

gpulap_status gpulap_input_rewind(gpulap_input *input)
{
    gpulap_reader_close(input->reader);
    input->read_bytes = 0;
    return gpulap_reader_open(&GPULAP_READER_DESC(.read = read_bytes, .user = input), &input->reader);
}

double gpulap_input_progress(const gpulap_input *input)
{
    return input->size_bytes ? (double)input->read_bytes / (double)input->size_bytes : 1;
}

gpulap_status gpulap_input_check(const uint8_t *bytes, size_t size_bytes)
{
    gpulap_input input = {.bytes = bytes, .size_bytes = size_bytes};
    gpulap_status status = gpulap_input_rewind(&input);
    gpulap_reader_close(input.reader);
    return status;
}

int64_t gpulap_origin_ns(const gpulap_capture_info *capture)
{
    int64_t origin_ns = capture->stream_count ? GPULAP_TIME_LIMIT : 0;
    for (uint32_t i = 0; i < capture->stream_count; i++) {
        origin_ns = gpulap_min(origin_ns, gpulap_clamp_time(capture->streams[i]->start_ns));
    }
    return origin_ns;
}
