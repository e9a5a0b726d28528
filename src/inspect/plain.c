#include "inspect/plain.h"

#include "analysis/units.h"
#include "capture/ticks.h"

#include <stdlib.h>

void *gpulap_inspect_allocate(size_t size_bytes)
{
    return malloc(size_bytes ? size_bytes : 1);
}

void gpulap_inspect_release(void *bytes)
{
    free(bytes);
}

json_t *gpulap_status_json(gpulap_status status)
{
    return json_string(gpulap_status_message(status));
}

json_t *gpulap_time_text_json(double time_ns)
{
    return json_string(gpulap_word_time(gpulap_round(time_ns)).text);
}

json_t *gpulap_share_text_json(double ratio)
{
    return json_string(gpulap_word_share(ratio).text);
}

json_t *gpulap_bytes_text_json(double bytes)
{
    return json_string(gpulap_word_bytes(bytes).text);
}

json_t *gpulap_count_text_json(double count)
{
    return json_string(count < 0 ? "-" : gpulap_word_count((uint64_t)gpulap_round(count)).text);
}
