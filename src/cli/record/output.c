#include "cli/record/output.h"

#include "cli/cli.h"
#include "cli/record/evidence.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* The program may change its working folder, so modules need an absolute path. */
static char *absolute_path(const char *name)
{
    const char *home = gpulap_os_home_folder();
    char *folder = gpulap_os_path_is_absolute(name) ? NULL : getcwd(NULL, 0);
    char *path = NULL;
    if (home && strncmp(name, "~/", 2) == 0) { /* shells leave the tilde of --output=~/FILE alone */
        path = gpulap_cli_format("%s%s", home, name + 1);
    } else {
        path = gpulap_cli_format("%s%s%s", folder ? folder : "", folder ? "/" : "", name);
    }
    free(folder);

    char *resolved = realpath(path, NULL);
    if (resolved) {
        free(path);
        return resolved;
    }
    return path;
}

/* Held while recording. False only if another process holds it: not every file system has locks. */
static bool lock_file(gpulap_output *output)
{
    if (output->lock >= 0) {
        close(output->lock);
    }
    output->lock = open(output->path, O_RDONLY | O_CLOEXEC);
    return output->lock < 0 || flock(output->lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

static bool retire(gpulap_output *output, const char *path)
{
    output->retired_path = gpulap_os_file_retire(path, output->path);
    return output->retired_path != NULL;
}

static bool holds_nothing(const char *path, const struct stat *status)
{
    gpulap_evidence evidence = gpulap_evidence_read(path);
    bool is_empty =
        status->st_size == 0 || (evidence.status == GPULAP_END && !evidence.has_work && !evidence.is_damaged);
    gpulap_evidence_free(&evidence);
    return is_empty;
}

static bool move_aside(gpulap_output *output, const struct stat *status)
{
    if (holds_nothing(output->path, status)) {
        return retire(output, output->path);
    }
    char *previous_path = gpulap_cli_format("%s.prev", output->path);
    struct stat previous;
    bool has_previous = lstat(previous_path, &previous) == 0 && S_ISREG(previous.st_mode);
    if ((has_previous && !retire(output, previous_path)) || rename(output->path, previous_path) != 0) {
        int cause = errno;
        if (output->retired_path && rename(output->retired_path, previous_path) == 0) {
            free(output->retired_path);
            output->retired_path = NULL;
        }
        free(previous_path);
        errno = cause;
        return false;
    }
    output->previous_path = previous_path;
    return true;
}

/* Why the file at the path must be left alone, or NULL. */
static const char *find_obstacle(gpulap_output *output, const struct stat *status)
{
    if (S_ISDIR(status->st_mode)) {
        return "it is a folder; -o takes a file's name";
    }
    if (!S_ISREG(status->st_mode)) {
        return "a capture must be a file, since several processes append to it";
    }
    if (access(output->path, W_OK) != 0) {
        return strerror(errno);
    }
    return lock_file(output) ? NULL : "another gpulap record is writing it; choose a different file with -o";
}

static bool write_chunk(void *user, const void *bytes, size_t size_bytes)
{
    gpulap_output *output = user;
    bool was_written = gpulap_os_file_write(output->file, bytes, size_bytes);
    output->write_error = was_written ? output->write_error : errno;
    return was_written;
}

static bool start_stream(gpulap_output *output)
{
    output->file = gpulap_os_file_append(output->path);
    if (!output->file) {
        return false;
    }
    if (!output->is_device) {
        /* If the name was a dangling link, only now does it lead somewhere. */
        char *path = absolute_path(output->path);
        free(output->path);
        output->path = path;
        output->was_created = true;
        lock_file(output);
    }
    output->writer =
        gpulap_writer_create(&(gpulap_writer_desc){.write = write_chunk, .user = output, .stream = &output->stream});
    bool has_started = output->writer && gpulap_writer_flush(output->writer, gpulap_os_now_ns()) == GPULAP_OK;
    errno = output->write_error ? output->write_error : ENOMEM;
    return has_started;
}

static gpulap_output_state give_up(gpulap_output *output, const char *action)
{
    int cause = errno;
    bool is_full = cause == ENOSPC || cause == EDQUOT || cause == EFBIG;
    gpulap_output_undo(output);
    gpulap_cli_message("cannot %s '%s': %s%s", action, output->name, strerror(cause),
                       is_full ? "; the program runs without being recorded" : "");
    return is_full ? GPULAP_OUTPUT_FULL : GPULAP_OUTPUT_UNUSABLE;
}

gpulap_output_state gpulap_output_open(gpulap_output *output, const char *name, const char *program,
                                       gpulap_detail detail)
{
    *output = (gpulap_output){.name = name, .path = absolute_path(name), .lock = -1};
    output->stream = (gpulap_stream_info){
        .size = sizeof output->stream,
        .id = gpulap_os_unique_id(),
        .program = program,
        .producer = GPULAP_RECORD_PRODUCER,
        .version = GPULAP_VERSION,
        .process_id = gpulap_os_process_id(),
        .detail = detail,
        .start_ns = gpulap_os_now_ns(),
    };
    struct stat status;
    bool exists = stat(output->path, &status) == 0;
    output->is_device = exists && S_ISCHR(status.st_mode);
    if (exists && !output->is_device) {
        const char *obstacle = find_obstacle(output, &status);
        if (obstacle) {
            gpulap_cli_message("cannot write '%s': %s", name, obstacle);
            return GPULAP_OUTPUT_UNUSABLE;
        }
        if (!move_aside(output, &status)) {
            return give_up(output, "make a .prev of the earlier");
        }
    }
    return start_stream(output) ? GPULAP_OUTPUT_OPEN : give_up(output, "write");
}

bool gpulap_output_end(gpulap_output *output)
{
    gpulap_status status = gpulap_writer_end(output->writer, gpulap_os_now_ns());
    if (status != GPULAP_OK) {
        gpulap_cli_message("'%s' is incomplete: %s", output->name,
                           output->write_error ? strerror(output->write_error) : gpulap_status_message(status));
    }
    return status == GPULAP_OK;
}

void gpulap_output_keep(gpulap_output *output, bool was_good)
{
    if (!output->retired_path) {
        return;
    }
    if (was_good || !output->previous_path) {
        unlink(output->retired_path);
    } else {
        gpulap_cli_message("this run did not end well, so the capture before %s is kept too, as %s",
                           output->previous_path, output->retired_path);
    }
}

static bool move_back(const char *from, const char *to)
{
    if (from && rename(from, to) != 0) {
        gpulap_cli_message("cannot move '%s' back to '%s': %s", from, to, strerror(errno));
        return false;
    }
    return true;
}

void gpulap_output_undo(gpulap_output *output)
{
    if (output->was_created) {
        unlink(output->path);
    }
    if (move_back(output->previous_path, output->path)) {
        move_back(output->retired_path, output->previous_path ? output->previous_path : output->path);
    }
}

void gpulap_output_free(gpulap_output *output)
{
    if (output->writer) {
        gpulap_writer_destroy(output->writer);
    }
    gpulap_os_file_close(output->file);
    if (output->lock >= 0) {
        close(output->lock);
    }
    free(output->path);
    free(output->previous_path);
    free(output->retired_path);
}
