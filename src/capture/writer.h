/* Encodes one stream of a capture. It takes the same structs that the reader gives back.
 *
 * The `index` of a device, queue, site or path is its id in the stream: unique among its type, and counted from 0.
 * The writer defines each in every segment that uses it, and keeps the pointers until it is destroyed.
 * A NULL string is stored as "", and a long one is cut. A writer belongs to one thread at a time. */
#ifndef GPULAP_CAPTURE_WRITER_H
#define GPULAP_CAPTURE_WRITER_H

#include <gpulap/reader.h>

typedef struct gpulap_writer gpulap_writer;

typedef struct gpulap_writer_desc {
    /* Gets one whole chunk a call; the file header comes in the same call as the first chunk. */
    bool (*write)(void *user, const void *bytes, size_t size_bytes);
    /* If set, whoever gets the chunks may drop whole segments, and readers take that for no damage. It is called before
     * the first chunk of each. */
    void (*begin_segment)(void *user);
    void *user;
    bool appends; /* the capture already has its file header */
    /* Read again for every chunk, for `requested`, `missing`, `names_dropped` and `frames`, which only grow. */
    const gpulap_stream_info *stream;
} gpulap_writer_desc;

/* Writes nothing yet. Returns NULL without memory. */
gpulap_writer *gpulap_writer_create(const gpulap_writer_desc *desc);
void gpulap_writer_destroy(gpulap_writer *writer);

/* These gather, and write a chunk only when one is full. After a failure (of write, or of memory) they do nothing. */

/* Ignores `stream` and the computed fields. The queue's calibration, as it is now, is the one that the span gets. */
void gpulap_writer_span(gpulap_writer *writer, const gpulap_span *span);
void gpulap_writer_mark(gpulap_writer *writer, const gpulap_mark *mark);
void gpulap_writer_note(gpulap_writer *writer, const gpulap_note *note);
/* Stores the queue with its device, and its resolution, stamps, stamp cost and clock rate as they are now. */
void gpulap_writer_queue(gpulap_writer *writer, const gpulap_queue_info *queue);

/* Writes a chunk if this is the first call, or anything was gathered, or the stream's counts have changed.
 * Returns the first failure so far. */
gpulap_status gpulap_writer_flush(gpulap_writer *writer, int64_t now_ns);
/* Has whatever comes next begin a new segment. It may be called from `write`. */
void gpulap_writer_cut(gpulap_writer *writer);
/* Flushes, and ends the stream. */
gpulap_status gpulap_writer_end(gpulap_writer *writer, int64_t now_ns);

#endif
