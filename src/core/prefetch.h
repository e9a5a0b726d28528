/* For an array that is written from front to back. When it is reused it was last read by the pump, on another core, and
 * each line of it has to be fetched back. */
#ifndef GPULAP_CORE_PREFETCH_H
#define GPULAP_CORE_PREFETCH_H

#include <stdint.h>

static inline void gpulap_prefetch_ahead_of(const void *written)
{
    uintptr_t address = (uintptr_t)written + 512;
#ifdef __x86_64__
    /* Compilers turn the built-in into a fetch for reading unless they are told of a newer processor. */
    __asm__("prefetchw (%0)" : : "r"(address));
#else
    __builtin_prefetch((const void *)address, 1);
#endif
}

#endif
