/* CUDA programs that use gpulap/cuda.h, and write to GPULAP_OUTPUT. */
#include "os/library.h"
#include "backends/cuda/driver.h"
#include "kit.h"
#include "os/os.h"

#include <gpulap/cuda.h>

#include <pthread.h>
#include <stdio.h>

static cuda_kit kit;
static gpulap_session *session;
static gpulap_cuda *recorder;

static void open_all(uint32_t max_events)
{
    kit = kit_open();
    KIT_CHECK((int)gpulap_session_start_from_environment(&session));
    KIT_CHECK((int)gpulap_cuda_create(&GPULAP_CUDA_DESC(.session = session, .max_events = max_events), &recorder));
}

static void close_all(void)
{
    gpulap_cuda_destroy(recorder);
    gpulap_session_destroy(session);
}

static void scoped_spin(CUstream stream, const char *name, uint64_t duration_ns)
{
    gpulap_scope scope = gpulap_cuda_begin(recorder, stream, name);
    kit_spin(&kit, stream, duration_ns);
    KIT_CHECK((int)gpulap_cuda_end(recorder, stream, scope));
}

/* Keeps the stream busy while the host launches what follows, so that no scope holds a wait for the host. */
static void hold(CUstream stream)
{
    kit_spin(&kit, stream, 300000000);
}

static void scopes(void)
{
    open_all(0);
    CUstream stream = kit.streams[0];
    hold(stream);
    for (int frame = 0; frame < 10; frame++) {
        gpulap_scope step = gpulap_cuda_begin(recorder, stream, "step");
        scoped_spin(stream, "long", 2000000);
        KIT_CHECK((int)gpulap_cuda_tag(recorder, stream, "between"));
        scoped_spin(stream, "short", 1000000);
        KIT_CHECK((int)gpulap_cuda_end(recorder, stream, step));
        KIT_CHECK((int)gpulap_frame(session));
    }
    scoped_spin(NULL, "default", 1000000);
    close_all();
}

/* Only the simulated driver counts queries. */
static void tags(void)
{
    open_all(0);
    for (int i = 0; i < 10000; i++) {
        KIT_CHECK((int)gpulap_cuda_tag(recorder, kit.streams[0], "tag"));
        if (i % 1000 == 0) {
            gpulap_os_sleep_ns(50000000);
        }
    }
    unsigned (*query_count)(void);
    if (gpulap_os_find_function(RTLD_DEFAULT, "simulated_query_count", &query_count)) {
        printf("%u queries\n", query_count());
    }
    close_all();
}

static void days_later(void)
{
    open_all(0);
    scoped_spin(kit.streams[0], "first", 1000);
    KIT_CHECK(cuCtxSynchronize());
    void (*skip)(uint64_t duration_ns);
    KIT_CHECK(!gpulap_os_find_function(RTLD_DEFAULT, "simulated_skip", &skip));
    skip(3 * 86400 * UINT64_C(1000000000));
    hold(kit.streams[0]);
    scoped_spin(kit.streams[0], "later", 10000);
    close_all();
}

static void capture(void)
{
    open_all(0);
    CUstream stream = kit.streams[0];
    /* The session's thread polls this one all through the capture. */
    scoped_spin(kit.streams[1], "beside", 200000000);
    KIT_CHECK(cuStreamBeginCapture_v2(stream, 0));
    scoped_spin(stream, "captured", 1000);
    KIT_CHECK((int)gpulap_cuda_tag(recorder, stream, "captured tag"));
    scoped_spin(kit.streams[1], "beside", 1000);
    gpulap_os_sleep_ns(300000000);
    CUgraph graph;
    CUgraphExec executable;
    size_t node_count = 0;
    KIT_CHECK(cuStreamEndCapture(stream, &graph));
    KIT_CHECK(cuGraphGetNodes(graph, NULL, &node_count));
    KIT_CHECK(cuGraphInstantiateWithFlags(&executable, graph, 0));
    gpulap_scope scope = gpulap_cuda_begin(recorder, stream, "graph");
    KIT_CHECK(cuGraphLaunch(executable, stream));
    KIT_CHECK((int)gpulap_cuda_end(recorder, stream, scope));
    printf("%zu node\n", node_count);
    close_all();
}

static void exhausted(void)
{
    open_all(8);
    hold(kit.streams[0]);
    for (int i = 0; i < 10; i++) {
        scoped_spin(kit.streams[0], "scope", 1000);
    }
    close_all();
}

static void *tag_on_thread(void *stream)
{
    for (int i = 0; i < 250; i++) {
        KIT_CHECK((int)gpulap_cuda_tag(recorder, stream, "tag"));
    }
    CUcontext context;
    KIT_CHECK(cuCtxGetCurrent(&context));
    KIT_CHECK(context != NULL);
    return NULL;
}

/* The threads have no context. */
static void threads(void)
{
    open_all(0);
    pthread_t running[4];
    for (int i = 0; i < 4; i++) {
        KIT_CHECK(pthread_create(&running[i], NULL, tag_on_thread, i < 2 ? kit.streams[0] : NULL));
    }
    for (int i = 0; i < 4; i++) {
        KIT_CHECK(pthread_join(running[i], NULL));
    }
    close_all();
}

static void misuse(void)
{
    gpulap_cuda *none;
    printf("%d", gpulap_cuda_create(&GPULAP_CUDA_DESC(.session = NULL), &none) == GPULAP_ERROR_INVALID_ARGUMENT);
    open_all(0);
    gpulap_scope scope = gpulap_cuda_begin(recorder, kit.streams[0], "scope");
    printf("%d", gpulap_cuda_end(recorder, kit.streams[1], scope) == GPULAP_ERROR_STALE_HANDLE);
    printf("%d", gpulap_cuda_end(recorder, kit.streams[0], scope) == GPULAP_OK);
    printf("%d\n", gpulap_cuda_end(recorder, kit.streams[0], scope) != GPULAP_OK);
    close_all();
}

/* Each session but the last is written to memory, and destroyed while the recorder is still attached. */
static void sessions(void)
{
    open_all(0);
    for (int round = 0; round < 20; round++) {
        gpulap_session *earlier;
        KIT_CHECK((int)gpulap_session_start(&GPULAP_SESSION_DESC(.to_memory = true), &earlier));
        KIT_CHECK((int)gpulap_cuda_attach(recorder, earlier));
        scoped_spin(kit.streams[0], "earlier", 1000);
        gpulap_scope open = gpulap_cuda_begin(recorder, kit.streams[0], "open");
        gpulap_session_destroy(earlier);
        KIT_CHECK((int)gpulap_cuda_end(recorder, kit.streams[0], open));
        scoped_spin(kit.streams[0], "stopped", 1000);
        KIT_CHECK((int)gpulap_cuda_attach(recorder, NULL));
        scoped_spin(kit.streams[0], "detached", 1000);
        KIT_CHECK((int)gpulap_cuda_attach(recorder, session));
        for (int i = 0; i < 50; i++) {
            scoped_spin(kit.streams[0], "scope", 1000);
        }
    }
    close_all();
}

int main(int argument_count, char **arguments)
{
    static const kit_scenario scenarios[] = {
        {"scopes", scopes},   {"tags", tags},           {"days-later", days_later},
        {"capture", capture}, {"exhausted", exhausted}, {"threads", threads},
        {"misuse", misuse},   {"sessions", sessions},   {NULL, NULL},
    };
    return kit_main(argument_count, arguments, scenarios);
}
