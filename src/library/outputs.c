#include "library/outputs.h"

#include "capture/array.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

bool gpulap_outputs_open(gpulap_outputs *outputs, const char *path, bool to_memory)
{
    outputs->to_memory = to_memory;
    const char *record_path = getenv("GPULAP_RECORD");
    if (path) {
        outputs->path = strdup(path);
        bool is_shared = record_path && gpulap_os_file_is_same(path, record_path);
        outputs->file =
            !outputs->path ? NULL : (is_shared ? gpulap_os_file_append(path) : gpulap_os_file_replace(path));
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
    return !outputs->file || gpulap_os_file_write(outputs->file, bytes, size_bytes);
}

void gpulap_outputs_close(gpulap_outputs *outputs)
{
    gpulap_os_file_close(outputs->file);
    gpulap_os_file_close(outputs->record_file);
    outputs->file = NULL;
    outputs->record_file = NULL;
}

void gpulap_outputs_free(gpulap_outputs *outputs)
{
    gpulap_outputs_close(outputs);
    free(outputs->path);
    free(outputs->bytes);
}
