/* xxHash, compiled in so that nothing is linked into someone else's process. */
#ifndef GPULAP_CAPTURE_HASH_H
#define GPULAP_CAPTURE_HASH_H

#include <stddef.h>
#include <stdint.h>

/* XXH3, 64 bits. Chain hashes by passing one as the next one's seed. */
uint64_t gpulap_hash(const void *bytes, size_t size_bytes, uint64_t seed);

#endif
