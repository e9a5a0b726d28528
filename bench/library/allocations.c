#include "allocations.h"

#include <stdatomic.h>
#include <stdlib.h>

static _Atomic uint64_t allocation_count;

uint64_t bench_allocation_count(void)
{
    return allocation_count;
}

#if defined(__GLIBC__) && !defined(BENCH_IS_SANITIZED)
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t nmemb, size_t size);
void *__libc_realloc(void *ptr, size_t size);

__attribute__((visibility("default"))) void *malloc(size_t size)
{
    allocation_count++;
    return __libc_malloc(size);
}

__attribute__((visibility("default"))) void *calloc(size_t nmemb, size_t size)
{
    allocation_count++;
    return __libc_calloc(nmemb, size);
}

__attribute__((visibility("default"))) void *realloc(void *ptr, size_t size)
{
    allocation_count++;
    return __libc_realloc(ptr, size);
}
#endif
