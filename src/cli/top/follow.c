#include "cli/top/follow.h"

#include "analysis/units.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* A writer in a container or on another host cannot be seen, except by its writes. */
#define QUIET_S 3

/* Its id alone would not do: that outlives a library session, and is used again. */
static bool may_have_open(uint32_t process_id, const struct stat *file)
{
    DIR *descriptors = opendir(gpulap_word_printf("/proc/%u/fd", process_id).text);
    if (!descriptors) {
        return errno == EACCES;
    }
    bool has_it = false;
    for (const struct dirent *entry; !has_it && (entry = readdir(descriptors));) {
        struct stat other;
        has_it = fstatat(dirfd(descriptors), entry->d_name, &other, 0) == 0 && other.st_dev == file->st_dev &&
                 other.st_ino == file->st_ino;
    }
    closedir(descriptors);
    return has_it;
}

bool gpulap_top_may_grow(int descriptor, const gpulap_capture_info *capture)
{
    struct stat file;
    if (fstat(descriptor, &file) != 0) {
        return false;
    }
    bool has_open_stream = !capture || !capture->stream_count;
    for (uint32_t i = 0; capture && i < capture->stream_count; i++) {
        const gpulap_stream_info *stream = capture->streams[i];
        if (!stream->ended && stream->process_id != (uint32_t)getpid() && may_have_open(stream->process_id, &file)) {
            return true;
        }
        has_open_stream |= !stream->ended;
    }
    time_t age_s = time(NULL) - file.st_mtime;
    return has_open_stream && age_s > -QUIET_S && age_s < QUIET_S;
}
