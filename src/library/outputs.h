/* Where a library session's capture goes: its own file, memory, and the capture of `gpulap record` if it runs under
 * that. */
#ifndef GPULAP_LIBRARY_OUTPUTS_H
#define GPULAP_LIBRARY_OUTPUTS_H

#include "os/os.h"

#include <gpulap/gpulap.h>

typedef struct gpulap_outputs {
    char *path;
    char *real_path;
    char *retired_path; /* the earlier PATH.prev, until this session has a capture to show for it */
    uint32_t process_id;
    gpulap_os_file *file;
    gpulap_os_file *record_file;
    bool to_memory;
    uint8_t *bytes;
    uint32_t size_bytes;
    uint32_t capacity;
} gpulap_outputs;

/* These two return false with the cause in errno. `path` may be NULL. Free the outputs in any case. */
bool gpulap_outputs_open(gpulap_outputs *outputs, const char *path, bool to_memory);
bool gpulap_outputs_write(gpulap_outputs *outputs, const void *bytes, size_t size_bytes);
void gpulap_outputs_close(gpulap_outputs *outputs);
void gpulap_outputs_free(gpulap_outputs *outputs);

#endif
