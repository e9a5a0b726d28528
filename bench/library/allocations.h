/* Counts the process's heap allocations, on every thread and inside libc too. */
#ifndef GPULAP_BENCH_LIBRARY_ALLOCATIONS_H
#define GPULAP_BENCH_LIBRARY_ALLOCATIONS_H

#include <stdint.h>

/* Stays 0 under a sanitizer, which has the allocator to itself, and without glibc. */
uint64_t bench_allocation_count(void);

#endif
