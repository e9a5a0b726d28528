/* The functions of this folder are the exports of the inspector's WebAssembly module, so they take only numbers and
 * pointers. Times in doubles are nanoseconds from the capture's origin. What returns a pointer gives NULL without
 * memory. web/inspector/src/engine/types.ts describes the JSON values. */
#ifndef GPULAP_INSPECT_API_H
#define GPULAP_INSPECT_API_H

#ifdef __wasm__
#define GPULAP_EXPORT(name) __attribute__((export_name(#name)))
#else
#define GPULAP_EXPORT(name)
#endif

/* How a span is drawn. */
enum {
    GPULAP_LOOK_DOUBTFUL = 1,
    GPULAP_LOOK_EXCLUDED = 2,
    GPULAP_LOOK_UNTIMED = 4,
    GPULAP_LOOK_MATCHES = 8
};

#endif
