#include "capture/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t gpulap_hash(const void *bytes, size_t size_bytes, uint64_t seed)
{
    return XXH3_64bits_withSeed(bytes, size_bytes, seed);
}
