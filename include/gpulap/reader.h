/* Reads a .gpulap capture as a stream of spans and marks. Memory use depends on the number of distinct names, not on
 * the length of the capture. A reader belongs to one thread at a time, and blocks only inside its read function.
 *
 * The reader owns every struct that it hands out; they grow at the end, and `size` says how far. Streams, devices,
 * queues, sites and paths live until the reader is closed, and each has an `index` that counts from 0 over the whole
 * capture. Strings are never NULL. They are the program's own bytes: escape them before you show them. */
#ifndef GPULAP_READER_H
#define GPULAP_READER_H

#include "words.h"

#ifdef __cplusplus
extern "C" {
#endif

#define GPULAP_FORMAT_VERSION 1
/* No string in a capture is longer. */
#define GPULAP_MAX_STRING_BYTES 8192

/* What one module in one process recorded. `gpulap record` adds a stream of its own, without spans. */
typedef struct gpulap_stream_info {
    uint32_t size;
    uint32_t index;
    uint64_t id;
    const char *program;
    const char *producer; /* "record", "vulkan layer", ... */
    const char *version;  /* of gpulap */
    uint32_t process_id;
    gpulap_detail detail;
    int64_t start_ns; /* on the host's monotonic clock, like every other _ns time */

    /* The rest changes as the capture is read, and is final after GPULAP_END. */
    bool ended;
    int64_t end_ns;     /* the latest time that the stream is known to have reached */
    uint64_t requested; /* counted at submit, apart from the spans themselves */
    /* Requested spans that the reader does not deliver, by reason: those that the producer could only count, those
     * in damaged chunks, and those in flight (unfinished) when a stream that never ended was cut short. */
    uint64_t missing[GPULAP_TIMING_CAPACITY];
    uint64_t names_dropped; /* spans filed under a stand-in name or parent, because there were too many distinct ones */
    uint64_t frames;        /* frames that ended, those outside a window or ring too */

    /* A ring keeps only stretches of its stream. Parents may be missing at either end of one. */
    bool is_ring;
    uint64_t overwritten; /* spans in the gaps, which are not among the requested */
    uint64_t gaps;        /* so far; the latest lay between about these times */
    int64_t gap_start_ns;
    int64_t gap_end_ns;
} gpulap_stream_info;

typedef struct gpulap_device_info {
    uint32_t size;
    uint32_t index;
    const gpulap_stream_info *stream;
    const char *name;
    const char *driver;
    const char *api; /* "vulkan", ... */
    const char *api_version;
    uint8_t uuid[16]; /* the physical device, the same in every stream; all zero if unknown */
    bool is_software;
    /* 0 if unknown */
    uint32_t subgroup_size;
    uint32_t max_workgroup_invocations;
    uint32_t compute_units;
    bool is_host; /* no GPU, but the device of CPU scopes: one queue a thread, with ticks of 1 ns */
} gpulap_device_info;

/* How a queue's ticks were placed on the host clock. */
typedef enum gpulap_clock_source {
    GPULAP_CLOCK_NONE = 0,
    GPULAP_CLOCK_CALIBRATED = 1, /* the driver sampled both clocks together */
    GPULAP_CLOCK_ESTIMATED = 2   /* as early as the submit times allow: start times may be early by the launch delay */
} gpulap_clock_source;

typedef struct gpulap_calibration {
    gpulap_clock_source source;
    uint64_t ticks;        /* a raw value of the queue's counter, */
    int64_t host_ns;       /* the host time at that value, */
    int64_t elapsed_ticks; /* and that value on a scale that never wraps and is never adjusted */
} gpulap_calibration;

typedef struct gpulap_queue_info {
    uint32_t size;
    uint32_t index;
    const gpulap_device_info *device;
    const char *name;
    double period_ns;    /* of one tick; 0 if unknown */
    uint32_t valid_bits; /* 0 if the queue has no timestamps */

    /* The rest changes as the capture is read, and is final after GPULAP_END. */
    gpulap_calibration calibration;
    uint64_t resolution_ticks; /* the step in which the counter was seen to move; 0 if unknown */
    uint64_t stamps;           /* timestamps executed */
    double stamp_cost_ns;      /* GPU time of one, measured back to back; negative if unknown */
    /* 0 while the counter keeps pace with the host clock. Otherwise device time over host time (0.024 for a clock
     * that runs 41.67 times slow), and every span of the queue is implausible, those already delivered included. */
    double wrong_clock_rate;
} gpulap_queue_info;

typedef struct gpulap_site_info {
    uint32_t size;
    uint32_t index;
    const char *name;
    const char *api;
    gpulap_kind kind;
    bool is_named;                /* by the user; otherwise gpulap made the name up */
    uint64_t code_hash;           /* 0 if there is no code; for a group, a hash of its members */
    uint64_t specialization_hash; /* 0 if there is no specialization */
    uint32_t workgroup_size[3];   /* all 0 if unknown or not applicable */
    const char *file;             /* "" if unknown */
    uint32_t line;
    const char *full_name; /* such as a C++ kernel's whole signature; "" if it is the same as `name` */
    uint32_t registers;    /* of a thread; 0 if this and `shared_bytes` are unknown */
    uint32_t shared_bytes; /* of a workgroup, static and dynamic */
} gpulap_site_info;

/* A site together with the scopes and passes around it. */
typedef struct gpulap_path_info {
    uint32_t size;
    uint32_t index; /* larger than its parent's */
    const struct gpulap_path_info *parent;
    const gpulap_site_info *site;
} gpulap_path_info;

/* Work in a group. Its path holds any label that cuts through the group. */
typedef struct gpulap_member {
    const gpulap_path_info *path;
    uint64_t count;
} gpulap_member;

#define GPULAP_MAX_MEMBERS 256
#define GPULAP_MAX_LINKS 65536

/* Spans come children first. A submit span is nobody's parent: it follows the spans of its batch on its queue. */
typedef struct gpulap_span {
    uint32_t size;
    gpulap_timing timing;
    const gpulap_stream_info *stream;
    const gpulap_queue_info *queue; /* NULL if the work was never submitted */
    const gpulap_path_info *path;
    const gpulap_workload *workload; /* never NULL; a scope's or pass's covers all that is in it */
    const gpulap_member *members;
    uint32_t member_count;
    uint32_t flags; /* the gpulap_flag bits that were known when it was recorded */
    /* A span's parent is the next span of its stream whose `link` equals this span's `parent_link`. A link is free
     * for another parent after that. 0 is no link, and links are below GPULAP_MAX_LINKS. */
    uint32_t link;
    uint32_t parent_link;
    uint64_t frame; /* from 1: one more than the frames that had ended in its stream at submit */
    int64_t submit_ns;
    uint64_t begin_ticks; /* as the device gave them; 0 where it gave none */
    uint64_t end_ticks;

    /* Computed from the above and the queue's calibration. Meaningful only if the span is timed.
     * A timed tag is an instant on the GPU: it lasts 0, and its submit_ns, start_ns and end_ns are all that instant. */
    uint64_t duration_ticks;
    int64_t duration_ns;
    int64_t elapsed_ticks; /* the begin, on the queue's unadjusted scale: compare spans of one queue by this */
    int64_t start_ns;
    int64_t end_ns;

    /* Raw values of the queue's counter, from an API that gives them (OpenCL). Both are 0 if it does not. */
    bool has_queue_ticks;
    uint64_t queued_ticks;  /* when the program queued the command: CL_PROFILING_COMMAND_QUEUED */
    uint64_t flushed_ticks; /* when the driver handed it to the device: CL_PROFILING_COMMAND_SUBMIT */
} gpulap_span;

typedef struct gpulap_mark {
    uint32_t size;
    const gpulap_stream_info *stream;
    const gpulap_site_info *site; /* NULL for the end of a frame */
    uint64_t frame;               /* the frame that it ends, or lies in */
    int64_t host_ns;
} gpulap_mark;

/* Something that the producer wants the user to know. */
typedef struct gpulap_note {
    uint32_t size;
    const gpulap_stream_info *stream;
    const char *id;
    const char *message;
} gpulap_note;

/* Exactly one pointer is set; a later version may set none of these. It is valid until the next call. */
typedef struct gpulap_event {
    uint32_t size;
    const gpulap_span *span;
    const gpulap_mark *mark;
    const gpulap_note *note;
} gpulap_event;

/* What has been read so far. */
typedef struct gpulap_capture_info {
    uint32_t size;
    uint32_t format_version;
    bool complete;  /* there is a stream, every stream ended, and nothing is damaged or cut off */
    bool truncated; /* the file ends inside a chunk */
    uint64_t bytes;
    uint64_t chunks;
    uint64_t damaged_chunks; /* stretches skipped, chunks missing, and chunks that needed one of those */
    const gpulap_stream_info *const *streams;
    const gpulap_device_info *const *devices;
    const gpulap_queue_info *const *queues;
    uint32_t stream_count;
    uint32_t device_count;
    uint32_t queue_count;
} gpulap_capture_info;

typedef struct gpulap_reader gpulap_reader;

typedef struct gpulap_reader_desc {
    uint32_t size;
    /* Returns the number of bytes put in `buffer`: 0 at the end, negative on failure. */
    ptrdiff_t (*read)(void *user, void *buffer, size_t capacity_bytes);
    void (*close)(void *user); /* optional; called when the reader is closed or fails to open */
    void *user;
} gpulap_reader_desc;
#define GPULAP_READER_DESC(...) ((gpulap_reader_desc){.size = sizeof(gpulap_reader_desc), __VA_ARGS__})

/* Reads the file header. Fails with GPULAP_ERROR_NOT_A_CAPTURE or GPULAP_ERROR_NEWER_FORMAT where that is so. */
GPULAP_API gpulap_status gpulap_reader_open(const gpulap_reader_desc *desc, gpulap_reader **reader);
/* The same for a file. After GPULAP_ERROR_IO, errno holds the cause. Not in WebAssembly builds. */
GPULAP_API gpulap_status gpulap_reader_open_file(const char *path, gpulap_reader **reader);
/* Gives GPULAP_OK and an event, GPULAP_END, or an error. Damage is no error: it is skipped and counted. */
GPULAP_API gpulap_status gpulap_reader_next(gpulap_reader *reader, const gpulap_event **event);
/* Valid until the next call on the reader. */
GPULAP_API const gpulap_capture_info *gpulap_reader_capture(gpulap_reader *reader);
GPULAP_API void gpulap_reader_close(gpulap_reader *reader);

#ifdef __cplusplus
}
#endif

#endif
