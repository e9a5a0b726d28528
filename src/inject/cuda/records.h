/* CUPTI's activity records, in one form. Decoding calls nothing, so it can be tried on saved records. */
#ifndef GPULAP_INJECT_CUDA_RECORDS_H
#define GPULAP_INJECT_CUDA_RECORDS_H

#include <gpulap/words.h>

typedef enum gpulap_cuda_record_type {
    GPULAP_CUDA_CALL, /* of the API, on the host */
    GPULAP_CUDA_KERNEL,
    GPULAP_CUDA_COPY /* or a memset */
} gpulap_cuda_record_type;

typedef struct gpulap_cuda_record {
    gpulap_cuda_record_type type;
    uint32_t correlation; /* shared by a call and all the work that it launched */
    uint64_t start_ns;
    uint64_t end_ns;
    uint32_t thread; /* of a call */

    /* Of work */
    gpulap_timing timing;
    const char *name; /* a kernel's symbol, which CUPTI owns, or a static string */
    uint32_t device;
    uint32_t context;
    uint32_t stream;
    uint32_t grid[3];
    uint32_t block[3];
    uint32_t registers;
    uint32_t shared_bytes; /* static and dynamic */
    uint64_t bytes;
} gpulap_cuda_record;

/* False for a kind of record that is of no use here. `is_forced` says that the record may have been taken from CUPTI
 * before its work was done. */
bool gpulap_cuda_record_decode(const void *raw, bool is_forced, gpulap_cuda_record *record);

#endif
