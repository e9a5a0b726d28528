#include "cli/top/follow.h"

#include "os/os.h"
#include "os/process.h"

#include <sys/stat.h>
#include <time.h>

/* A writer in a container or on another host cannot be seen, except by its writes. */
#define QUIET_S 3

bool gpulap_top_may_grow(int descriptor, const gpulap_capture_info *capture, bool *has_seen_writer)
{
    struct stat file;
    if (fstat(descriptor, &file) != 0) {
        return false;
    }
    bool has_open_stream = !capture || !capture->stream_count;
    for (uint32_t i = 0; capture && i < capture->stream_count; i++) {
        const gpulap_stream_info *stream = capture->streams[i];
        /* Its id alone would not do: that outlives a library session, and is used again. */
        if (!stream->ended && stream->process_id != gpulap_os_process_id() &&
            gpulap_os_process_may_have_open(stream->process_id, descriptor)) {
            *has_seen_writer = true;
            return true;
        }
        has_open_stream |= !stream->ended;
    }
    time_t age_s = time(NULL) - file.st_mtime;
    return has_open_stream && !*has_seen_writer && age_s > -QUIET_S && age_s < QUIET_S;
}
