/* Takes the place of two functions of wasi-libc, which would otherwise be a third of the time to open a capture. */
#include <stdint.h>
#include <string.h>
#include <unistd.h>

#define PAGE_BYTES 65536

/* The library's goes byte by byte, and every span's workload is compared. */
int memcmp(const void *left, const void *right, size_t size_bytes)
{
    const unsigned char *a = left;
    const unsigned char *b = right;
    for (uint64_t x, y; size_bytes >= sizeof x; a += sizeof x, b += sizeof x, size_bytes -= sizeof x) {
        memcpy(&x, a, sizeof x);
        memcpy(&y, b, sizeof y);
        if (x != y) {
            break;
        }
    }
    for (; size_bytes && *a == *b; size_bytes--) {
        a++;
        b++;
    }
    return size_bytes ? *a - *b : 0;
}

/* The library's grows the memory by just what is asked, and each growth sets off JavaScript's garbage collector.
 * Pages cost nothing until they are touched. */
void *sbrk(intptr_t increment_bytes)
{
    static uint64_t used_bytes;
    size_t page_count = __builtin_wasm_memory_size(0);
    used_bytes = used_bytes ? used_bytes : (uint64_t)page_count * PAGE_BYTES;
    uint64_t end_bytes = used_bytes + (uintptr_t)increment_bytes;
    /* One byte more, so that the end is an address too. */
    size_t needed_count = (size_t)(end_bytes / PAGE_BYTES + 1);
    size_t spare_count = needed_count / 2;
    while (needed_count > page_count &&
           __builtin_wasm_memory_grow(0, needed_count + spare_count - page_count) == SIZE_MAX) {
        if (!spare_count) {
            return (void *)-1;
        }
        spare_count /= 4;
    }
    void *start = (void *)(uintptr_t)used_bytes;
    used_bytes = end_bytes;
    return start;
}
