/* What the Vulkan sections may ask of their worker. A request is one line on stdin: a word, then its numbers.
 *
 *   gpu CASE STAMPS DISPATCHES ITERATIONS BATCHES   GPU ns a dispatch
 *   mixed DISPATCHES ITERATIONS BATCHES             the same, for three kernels that average so many iterations
 *   warm MILLISECONDS                               keeps the device busy for so long
 *   record CASE STAMPS COMMANDS THREADS             CPU ns a command
 *   clock                                           1 if that is thread CPU time, 0 if it is wall time
 *   submit HAS_FENCE                                ns a vkQueueSubmit
 *
 * These are given as its arguments instead:
 *
 *   device              replies "1 NAME" for a software device, else "0 NAME"
 *   stream DISPATCHES   runs frames of labelled dispatches, as fast as it can
 *   tick                replies with its process id, then with the time at which each batch of TICK_DISPATCHES
 *                       finished, until it is killed */
#ifndef GPULAP_BENCH_VULKAN_REQUESTS_H
#define GPULAP_BENCH_VULKAN_REQUESTS_H

#include <stddef.h>

typedef enum gpu_case {
    GPU_OVERLAPPING,
    GPU_BARRIERS,
    GPU_TINY_BARRIERS,
    GPU_CASE_COUNT
} gpu_case;

/* Each case has a pipeline of its own, so that its spans can be told apart in a capture. */
static inline const char *gpu_case_name(gpu_case which)
{
    static const char *const names[GPU_CASE_COUNT] = {"overlapping", "barrier after each", "tiny, with barriers"};
    return names[which];
}

#define MIXED_KERNEL_COUNT 3

static inline const char *mixed_kernel_name(size_t kernel)
{
    static const char *const names[MIXED_KERNEL_COUNT] = {"light", "medium", "heavy"};
    return names[kernel];
}

typedef enum record_case {
    RECORD_DISPATCH,
    RECORD_DISPATCH_AND_BARRIER,
    RECORD_DRAW,
    RECORD_CASE_COUNT
} record_case;

/* The timestamps that the worker writes itself. */
typedef enum hand_stamps {
    STAMPS_NONE,
    STAMPS_SHARED, /* one BOTTOM_OF_PIPE after each command, ahead of any barrier */
    STAMPS_PAIRS,  /* TOP_OF_PIPE before each command, and BOTTOM_OF_PIPE after it */
    STAMPS_COUNT
} hand_stamps;

#define MAX_COMMANDS 1000
#define MAX_BATCHES 8
#define MAX_RECORDING_THREADS 8
#define TICK_DISPATCHES 10

#endif
