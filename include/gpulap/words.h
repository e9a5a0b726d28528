/* The words that every part of gpulap shares: statuses, kinds, untimed reasons, flags and workloads.
 * The numeric values of kinds, reasons, flags and detail levels are stored in captures, and never change. */
#ifndef GPULAP_WORDS_H
#define GPULAP_WORDS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GPULAP_VERSION "0.1.0"

#ifndef GPULAP_API
#define GPULAP_API
#endif

/* A descriptor starts with its size, and zero in any other field means the default. In C, make one with its macro:
 * `&GPULAP_SESSION_DESC(.path = "run.gpulap")`. In C++, write `gpulap_session_desc desc{};`. */
#ifdef __cplusplus
#define GPULAP_SIZE_FIELD(type) uint32_t size = sizeof(type)
#else
#define GPULAP_SIZE_FIELD(type) uint32_t size
#endif

typedef enum gpulap_status {
    GPULAP_OK = 0,
    GPULAP_END, /* a reader has no more events */
    GPULAP_ERROR_INVALID_ARGUMENT,
    GPULAP_ERROR_OUT_OF_MEMORY,
    GPULAP_ERROR_IO,
    GPULAP_ERROR_NOT_A_CAPTURE,
    GPULAP_ERROR_NEWER_FORMAT,
    GPULAP_ERROR_BACKLOG, /* too much is waiting for the pump; the spans were counted as lost */
    GPULAP_ERROR_STOPPED, /* the session has ended, or could not write */
    GPULAP_ERROR_UNCLOSED_SCOPE,
    GPULAP_ERROR_ENDED_TWICE,
    GPULAP_ERROR_STALE_HANDLE,   /* of a scope on something else, or of a parent that has ended */
    GPULAP_ERROR_MISSED_RESOLVE, /* scopes were finished or submitted without gpulap, which cannot then read them */
    /* A capture is past one of the reader's limits. */
    GPULAP_ERROR_TOO_MANY_STREAMS,
    GPULAP_ERROR_TOO_MANY_NAMES,
    GPULAP_ERROR_TOO_MANY_PARENTS,
    GPULAP_ERROR_PATH_TOO_LONG
} gpulap_status;

typedef enum gpulap_detail {
    GPULAP_DETAIL_PASS = 0,
    GPULAP_DETAIL_SUBMIT = 1,
    GPULAP_DETAIL_DISPATCH = 2,
    GPULAP_DETAIL_COUNT
} gpulap_detail;

typedef enum gpulap_kind {
    GPULAP_KIND_SCOPE = 0,
    GPULAP_KIND_SUBMIT = 1,
    GPULAP_KIND_RENDER_PASS = 2,
    GPULAP_KIND_COMPUTE_PASS = 3,
    GPULAP_KIND_GROUP = 4,
    GPULAP_KIND_DISPATCH = 5,
    GPULAP_KIND_DRAW = 6,
    GPULAP_KIND_COPY = 7,
    GPULAP_KIND_TAG = 8,
    GPULAP_KIND_CPU = 9,
    GPULAP_KIND_COUNT
} gpulap_kind;

/* A span is timed, or untimed for exactly one reason. */
typedef enum gpulap_timing {
    GPULAP_TIMED = 0,
    GPULAP_UNTIMED_UNSUPPORTED = 1,
    GPULAP_UNTIMED_POOL_EXHAUSTED = 2,
    GPULAP_UNTIMED_BACKLOG = 3,
    GPULAP_UNTIMED_NOT_RUN = 4,
    GPULAP_UNTIMED_ZERO_STAMP = 5,
    GPULAP_UNTIMED_REVERSED = 6,
    GPULAP_UNTIMED_STALE = 7,
    GPULAP_UNTIMED_APP_OWNED = 8,
    GPULAP_UNTIMED_SAMPLED_OUT = 9,
    GPULAP_UNTIMED_DRIVER_DROPPED = 10,
    GPULAP_UNTIMED_UNFINISHED = 11,
    GPULAP_UNTIMED_DEVICE_LOST = 12,
    GPULAP_UNTIMED_SHARED = 13,         /* a label whose work all lies in a group or pass that it does not own */
    GPULAP_UNTIMED_NO_WORK = 14,        /* a label around no GPU work */
    GPULAP_UNTIMED_UNKNOWN_PERIOD = 15, /* the ticks are kept, but the device did not say how long one is */
    GPULAP_UNTIMED_OUT_OF_MEMORY = 16,
    GPULAP_UNTIMED_DAMAGED = 17,        /* written, but in a part of the file that cannot be read */
    GPULAP_UNTIMED_MISUSE = 18,         /* never ended, or submitted without gpulap; an error named it */
    GPULAP_UNTIMED_OUTSIDE_WINDOW = 19, /* part of its work, or the recording of its commands, was outside the window */
    GPULAP_TIMING_COUNT
} gpulap_timing;
/* Room for later reasons, so that tables keep their layout. */
#define GPULAP_TIMING_CAPACITY 32

typedef enum gpulap_flag {
    GPULAP_FLAG_BELOW_RESOLUTION = 1 << 0,
    GPULAP_FLAG_OVERLAPPED = 1 << 1,
    GPULAP_FLAG_ISOLATED = 1 << 2,
    GPULAP_FLAG_INCLUDES_BARRIER = 1 << 3,
    GPULAP_FLAG_DERIVED = 1 << 4,
    GPULAP_FLAG_OUTSIDE_PARENT = 1 << 5,
    GPULAP_FLAG_CLOCK_UNALIGNED = 1 << 6,
    GPULAP_FLAG_IMPLAUSIBLE = 1 << 7,
    GPULAP_FLAG_SHARES_GROUP = 1 << 8,   /* the label begins or ends inside a group or pass */
    GPULAP_FLAG_UNDER_DEBUGGER = 1 << 9, /* a frame debugger was capturing */
    GPULAP_FLAG_COARSE = 1 << 10         /* a submit whose spans were sampled out, and so did not slow it */
} gpulap_flag;
#define GPULAP_FLAG_COUNT 11

/* The amounts in a workload. Each adds up over a group or pass, except the grid. */
typedef enum gpulap_amount {
    GPULAP_AMOUNT_DISPATCHES = 0,
    GPULAP_AMOUNT_DRAWS = 1,
    GPULAP_AMOUNT_COPIES = 2,
    GPULAP_AMOUNT_GRID_X = 3, /* in workgroups (rays, for ray tracing); unknown where the members' grids differ */
    GPULAP_AMOUNT_GRID_Y = 4,
    GPULAP_AMOUNT_GRID_Z = 5,
    GPULAP_AMOUNT_WORKGROUPS = 6,
    GPULAP_AMOUNT_VERTICES = 7, /* vertices or indices, over all instances */
    GPULAP_AMOUNT_INSTANCES = 8,
    GPULAP_AMOUNT_BYTES = 9,
    GPULAP_AMOUNT_ITEMS = 10,
    GPULAP_AMOUNT_FLOPS = 11,
    GPULAP_AMOUNT_COUNT
} gpulap_amount;

/* Room for later amounts, so that the struct keeps its layout. */
#define GPULAP_AMOUNT_CAPACITY 15

typedef struct gpulap_workload {
    uint64_t unknown; /* bit N set: amounts[N] is unknown, which is not the same as zero */
    uint64_t amounts[GPULAP_AMOUNT_CAPACITY];
} gpulap_workload;

/* The marks that gpulap leaves itself have this API, and one of these names. */
#define GPULAP_OWN_API "gpulap"
#define GPULAP_MARK_WINDOW_OPENS "window opens"
#define GPULAP_MARK_WINDOW_CLOSES "window closes"

/* Longer names are cut, and deeper scopes are untimed. */
#define GPULAP_MAX_NAME_BYTES 1024
#define GPULAP_MAX_DEPTH 64

/* Each returns a static string and may be called from any thread. A value from a later version is "unknown". */
GPULAP_API const char *gpulap_status_message(gpulap_status status);
GPULAP_API const char *gpulap_detail_name(gpulap_detail detail);
GPULAP_API const char *gpulap_kind_name(gpulap_kind kind);
GPULAP_API const char *gpulap_timing_name(gpulap_timing timing);
GPULAP_API const char *gpulap_flag_name(gpulap_flag flag);
GPULAP_API const char *gpulap_amount_name(gpulap_amount amount);

#ifdef GPULAP_DISABLED /* so that a program's own error messages and overlay need no library either */
#define gpulap_status_message(status) ((void)(status), "")
#define gpulap_kind_name(kind) ((void)(kind), "")
#define gpulap_timing_name(timing) ((void)(timing), "")
#define gpulap_flag_name(flag) ((void)(flag), "")
#define gpulap_amount_name(amount) ((void)(amount), "")
#endif

/* Reads a detail level's name, in any letter case and with any white space around it. */
GPULAP_API bool gpulap_detail_parse(const char *text, gpulap_detail *detail);

/* Adds `part` to `total`. Unknown plus anything is unknown. */
GPULAP_API void gpulap_workload_add(gpulap_workload *total, const gpulap_workload *part);

#ifdef __cplusplus
}
#endif

#endif
