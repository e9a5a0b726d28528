/* gpulap for CUDA: scopes and tags on streams, timed by events. For the times of single kernels and copies, run the
 * program under `gpulap record`.
 *
 * It works with the runtime API and the driver API alike, and needs the headers of neither: a cudaStream_t and a
 * CUstream are the same pointer. On a stream that is being captured into a graph, a scope or tag leaves the capture
 * alone and is counted as `unsupported`.
 *
 * With a NULL recorder, no session or GPULAP_DISABLED, each function is one branch. Any thread may call them, and the
 * scopes of one stream nest. None queries a clock of the device, or waits for it unless it says so. */
#ifndef GPULAP_CUDA_H
#define GPULAP_CUDA_H

#include "gpulap.h"

#ifdef __cplusplus
extern "C" {
#endif

struct CUctx_st;
struct CUstream_st;

/* Recorders */

typedef struct gpulap_cuda gpulap_cuda;

typedef struct gpulap_cuda_desc {
    GPULAP_SIZE_FIELD(gpulap_cuda_desc);
    /* The recorder serves every stream of it. NULL means the thread's current one: with the runtime API, that of the
     * last cudaSetDevice. */
    struct CUctx_st *context;
    gpulap_session *session; /* optional: attached at once */
    uint32_t max_events;     /* timestamps in flight; 0 means 65,536. Past it spans are `pool_exhausted` */
} gpulap_cuda_desc;
#define GPULAP_CUDA_DESC(...) ((gpulap_cuda_desc){.size = sizeof(gpulap_cuda_desc), __VA_ARGS__})

GPULAP_API gpulap_status gpulap_cuda_create_call(const gpulap_cuda_desc *desc, gpulap_cuda **recorder);
GPULAP_API gpulap_status gpulap_cuda_attach_call(gpulap_cuda *recorder, gpulap_session *session);
GPULAP_API void gpulap_cuda_destroy_call(gpulap_cuda *recorder);

/* The caller owns the recorder. On failure it is NULL: GPULAP_ERROR_IO says that libcuda.so.1 cannot be loaded, and
 * GPULAP_ERROR_INVALID_ARGUMENT that there is no context. */
static inline gpulap_status gpulap_cuda_create(const gpulap_cuda_desc *desc, gpulap_cuda **recorder)
{
    *recorder = NULL;
    return GPULAP_ON(true) ? gpulap_cuda_create_call(desc, recorder) : GPULAP_OK;
}

/* Moves the recorder to a session, or to none. Blocks until the streams have reached the timestamps of its last
 * session. No other thread may be in a call on the recorder. */
static inline gpulap_status gpulap_cuda_attach(gpulap_cuda *recorder, gpulap_session *session)
{
    return GPULAP_ON(recorder) ? gpulap_cuda_attach_call(recorder, session) : GPULAP_OK;
}

/* Detaches first. Call it before the context is destroyed or reset. The session may be destroyed before or after. */
static inline void gpulap_cuda_destroy(gpulap_cuda *recorder)
{
    if (GPULAP_ON(recorder)) {
        gpulap_cuda_destroy_call(recorder);
    }
}

/* Scopes and tags */

GPULAP_API gpulap_scope gpulap_cuda_begin_call(gpulap_cuda *recorder, struct CUstream_st *stream,
                                               const gpulap_scope_desc *desc);
GPULAP_API gpulap_status gpulap_cuda_end_call(gpulap_cuda *recorder, struct CUstream_st *stream, gpulap_scope scope);
GPULAP_API gpulap_status gpulap_cuda_tag_call(gpulap_cuda *recorder, struct CUstream_st *stream,
                                              const gpulap_scope_desc *desc);

/* What the stream 0 means depends on how the caller is compiled. To the functions above it is the legacy stream. */
static inline struct CUstream_st *gpulap_cuda_stream(struct CUstream_st *stream)
{
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
    return stream ? stream : (struct CUstream_st *)2;
#else
    return stream;
#endif
}

/* Times what is launched on the stream until its end, with any time for which the stream waits in between. */
static inline gpulap_scope gpulap_cuda_begin_with(gpulap_cuda *recorder, struct CUstream_st *stream,
                                                  const gpulap_scope_desc *desc)
{
    return GPULAP_IF(gpulap_is_attached(recorder), gpulap_cuda_begin_call(recorder, gpulap_cuda_stream(stream), desc),
                     gpulap_no_scope());
}
#define gpulap_cuda_begin(recorder, stream, name)                                                                      \
    GPULAP_IF(gpulap_is_attached(recorder),                                                                            \
              gpulap_cuda_begin_call(recorder, gpulap_cuda_stream(stream), GPULAP_NAMED(name)), gpulap_no_scope())

static inline gpulap_status gpulap_cuda_end(gpulap_cuda *recorder, struct CUstream_st *stream, gpulap_scope scope)
{
    return GPULAP_ON(scope.id) ? gpulap_cuda_end_call(recorder, gpulap_cuda_stream(stream), scope) : GPULAP_OK;
}

/* One timestamp, written by the GPU when all that was launched on the stream before it is done. */
static inline gpulap_status gpulap_cuda_tag_with(gpulap_cuda *recorder, struct CUstream_st *stream,
                                                 const gpulap_scope_desc *desc)
{
    return GPULAP_ON(gpulap_is_attached(recorder)) ? gpulap_cuda_tag_call(recorder, gpulap_cuda_stream(stream), desc)
                                                   : GPULAP_OK;
}
#define gpulap_cuda_tag(recorder, stream, name)                                                                        \
    GPULAP_IF(gpulap_is_attached(recorder),                                                                            \
              gpulap_cuda_tag_call(recorder, gpulap_cuda_stream(stream), GPULAP_NAMED(name)), GPULAP_OK)

#ifdef __cplusplus
}
#endif

#endif
