/* A capture reader over a file. */
#include <gpulap/reader.h>

#include <errno.h>
#include <stdio.h>

static ptrdiff_t read_file(void *file, void *buffer, size_t capacity_bytes)
{
    size_t size_bytes = fread(buffer, 1, capacity_bytes, file);
    return ferror(file) ? -1 : (ptrdiff_t)size_bytes;
}

static void close_file(void *file)
{
    int cause = errno;
    (void)fclose(file);
    errno = cause;
}

gpulap_status gpulap_reader_open_file(const char *path, gpulap_reader **reader)
{
    *reader = NULL;
    if (!path) {
        return GPULAP_ERROR_INVALID_ARGUMENT;
    }
    FILE *file = fopen(path, "rb");
    if (!file) {
        return GPULAP_ERROR_IO;
    }
#ifdef __APPLE__
    rewind(file); /* /dev/fd/N shares its position with the descriptor */
#endif
    return gpulap_reader_open(&GPULAP_READER_DESC(.read = read_file, .close = close_file, .user = file), reader);
}
