/* Reads the start of a file. A capture that is still being recorded must end, the second time that it is read, where
 * it did the first. */
#ifndef GPULAP_EXPORT_FIRST_BYTES_H
#define GPULAP_EXPORT_FIRST_BYTES_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

typedef struct gpulap_first_bytes {
    FILE *file;
    uint64_t left_bytes;
} gpulap_first_bytes;

/* For a gpulap_reader_desc whose user is a gpulap_first_bytes. */
static inline ptrdiff_t gpulap_first_bytes_read(void *user, void *buffer, size_t capacity_bytes)
{
    gpulap_first_bytes *part = user;
    size_t wanted_bytes = capacity_bytes < part->left_bytes ? capacity_bytes : (size_t)part->left_bytes;
    size_t size_bytes = fread(buffer, 1, wanted_bytes, part->file);
    part->left_bytes -= size_bytes;
    return ferror(part->file) ? -1 : (ptrdiff_t)size_bytes;
}

#endif
