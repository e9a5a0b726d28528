/* Reads what identifies a WGSL shader, and the workgroup size of its compute entry points.
 * Any bytes are safe to pass. It is not a validator: it reads only what the size depends on.
 * No function blocks, and any thread may call them. */
#ifndef GPULAP_WGSL_H
#define GPULAP_WGSL_H

#include <gpulap/gpulap.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Every string here comes with its length in bytes, as in WGPUStringView. This length, which equals WGPU_STRLEN,
 * says that it ends at its first 0. */
#define GPULAP_WGSL_STRLEN SIZE_MAX

/* The few facts of a shader module that a pipeline needs later, without its code. Immutable. */
typedef struct gpulap_wgsl gpulap_wgsl;

/* The caller owns the result, and may free `text` at once. Returns NULL only without memory: text that is not valid
 * WGSL still has a hash. */
GPULAP_API gpulap_wgsl *gpulap_wgsl_parse(const char *text, size_t size_bytes);
/* `module` may be NULL. No other thread may be using it. */
GPULAP_API void gpulap_wgsl_destroy(gpulap_wgsl *module);

/* The same on every run and machine, and never 0 for a module. 0 for NULL. */
GPULAP_API uint64_t gpulap_wgsl_code_hash(const gpulap_wgsl *module);

/* A pipeline constant. The key is an override's @id in decimal if it has one, and otherwise its name. */
typedef struct gpulap_wgsl_constant {
    const char *key;
    size_t key_bytes;
    double value;
} gpulap_wgsl_constant;

/* Depends on the keys and values alone, not on their order. 0 for no constants, and never 0 otherwise. */
GPULAP_API uint64_t gpulap_wgsl_constants_hash(const gpulap_wgsl_constant *constants, size_t constant_count);

#define GPULAP_WGSL_REASON_BYTES 160

typedef struct gpulap_wgsl_details {
    /* The entry point's name, also where its size is unknown. NULL if no entry point was found. The module owns it. */
    const char *entry_point;
    /* Why the size is unknown, such as "'tile' is not declared". Printable UTF-8, and empty if the size is known. */
    char reason[GPULAP_WGSL_REASON_BYTES];
} gpulap_wgsl_details;

/* A NULL `entry_point` means the only compute entry point. Returns false, with `size` all zero, if the size cannot be
 * read. `module` and `details` may be NULL. */
GPULAP_API bool gpulap_wgsl_workgroup_size(const gpulap_wgsl *module, const char *entry_point, size_t entry_point_bytes,
                                           const gpulap_wgsl_constant *constants, size_t constant_count,
                                           uint32_t size[3], gpulap_wgsl_details *details);

#ifdef __cplusplus
}
#endif

#endif
