#define _XOPEN_SOURCE 700 /* for realpath */
#include "library/outputs.h"

#include "capture/array.h"

#include <gpulap/reader.h>

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef enum contents {
    HOLDS_WORK,    /* a span or a mark */
    HOLDS_NOTHING, /* and is a whole capture */
    HOLDS_UNKNOWN
} contents;

static contents contents_of(const char *path)
{
    gpulap_reader *reader = NULL;
    const gpulap_event *event = NULL;
    gpulap_status status = gpulap_reader_open_file(path, &reader);
    while (status == GPULAP_OK && (!event || event->note)) {
        status = gpulap_reader_next(reader, &event);
    }
    bool is_empty = status == GPULAP_END && gpulap_reader_capture(reader)->complete;
    gpulap_reader_close(reader);
    return status == GPULAP_OK ? HOLDS_WORK : is_empty ? HOLDS_NOTHING : HOLDS_UNKNOWN;
}

static bool has_bytes(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0;
}

/* Two runs in a row that fail, or record nothing, would otherwise push the last good capture out of PATH.prev. */
static bool spare_previous(gpulap_outputs *outputs)
{
    if (!has_bytes(outputs->path)) {
        return true;
    }
    outputs->real_path = realpath(outputs->path, NULL);
    if (!outputs->real_path) {
        return false;
    }
    char previous_path[PATH_MAX + sizeof ".prev"];
    snprintf(previous_path, sizeof previous_path, "%s.prev", outputs->real_path);
    if (!has_bytes(previous_path)) {
        return true;
    }
    if (contents_of(outputs->real_path) == HOLDS_NOTHING) {
        return remove(outputs->real_path) == 0;
    }
    outputs->process_id = gpulap_os_process_id();
    outputs->retired_path = gpulap_os_file_retire(previous_path, outputs->real_path);
    return outputs->retired_path || errno == ENOENT; /* another process was first */
}

static void keep_retired(gpulap_outputs *outputs)
{
    free(outputs->retired_path);
    outputs->retired_path = NULL;
}

bool gpulap_outputs_open(gpulap_outputs *outputs, const char *path, bool to_memory)
{
    outputs->to_memory = to_memory;
    const char *record_path = getenv("GPULAP_RECORD");
    if (path) {
        outputs->path = strdup(path);
        bool is_shared = record_path && gpulap_os_file_is_same(path, record_path);
        if (outputs->path && (is_shared || spare_previous(outputs))) {
            outputs->file = is_shared ? gpulap_os_file_append(path) : gpulap_os_file_replace(path);
        }
        if (!outputs->file || is_shared) {
            return outputs->file != NULL;
        }
    }
    outputs->record_file = record_path && *record_path ? gpulap_os_file_append(record_path) : NULL;
    return true;
}

bool gpulap_outputs_write(gpulap_outputs *outputs, const void *bytes, size_t size_bytes)
{
    /* The program's own session goes on without it, and record finds a stream that never ended. */
    if (outputs->record_file && !gpulap_os_file_write(outputs->record_file, bytes, size_bytes)) {
        gpulap_os_file_close(outputs->record_file);
        outputs->record_file = NULL;
    }
    if (outputs->to_memory) {
        if (!GPULAP_RESERVE(outputs->bytes, outputs->capacity, outputs->size_bytes + size_bytes)) {
            errno = ENOMEM;
            return false;
        }
        memcpy(outputs->bytes + outputs->size_bytes, bytes, size_bytes);
        outputs->size_bytes += (uint32_t)size_bytes;
    }
    if (outputs->file && !gpulap_os_file_write(outputs->file, bytes, size_bytes)) {
        keep_retired(outputs);
        return false;
    }
    return true;
}

void gpulap_outputs_close(gpulap_outputs *outputs)
{
    gpulap_os_file_close(outputs->file);
    if (outputs->retired_path && outputs->process_id == gpulap_os_process_id() && outputs->file &&
        contents_of(outputs->real_path) == HOLDS_WORK) {
        (void)remove(outputs->retired_path);
    }
    keep_retired(outputs);
    gpulap_os_file_close(outputs->record_file);
    outputs->file = NULL;
    outputs->record_file = NULL;
}

void gpulap_outputs_free(gpulap_outputs *outputs)
{
    gpulap_outputs_close(outputs);
    free(outputs->path);
    free(outputs->real_path);
    free(outputs->bytes);
}
