/* Calls all of gpulap.h without a session. Exits 0 if that did nothing, and allocated nothing. */
#include <gpulap/frame.h>
#include <gpulap/gpulap.h>

static int effects;

#ifndef GPULAP_DISABLED
/* The linker sends the library's allocations here. */
void *__wrap_malloc(size_t size_bytes);
void *__wrap_calloc(size_t count, size_t size_bytes);
void *__wrap_realloc(void *block, size_t size_bytes);

void *__wrap_malloc(size_t size_bytes)
{
    (void)size_bytes;
    effects++;
    return NULL;
}

void *__wrap_calloc(size_t count, size_t size_bytes)
{
    return __wrap_malloc(count * size_bytes);
}

void *__wrap_realloc(void *block, size_t size_bytes)
{
    (void)block;
    return __wrap_malloc(size_bytes);
}
#endif

static const char *costly_name(void)
{
    effects++;
    return "name";
}

int main(void)
{
    gpulap_session *session;
    effects += gpulap_session_start_from_environment(&session) != GPULAP_OK;
#ifdef GPULAP_DISABLED
    effects += gpulap_session_start(&GPULAP_SESSION_DESC(.live = true), &session) != GPULAP_OK;
    effects += *gpulap_status_message(GPULAP_OK) + *gpulap_timing_name(GPULAP_TIMED);
#endif
    effects += session != NULL;
    effects += gpulap_cpu_end(session, gpulap_cpu_begin(session, costly_name())) != GPULAP_OK;
    effects += gpulap_cpu_end(session, gpulap_cpu_begin_with(session, GPULAP_NAMED("name"))) != GPULAP_OK;
    effects += gpulap_parent_end(session, gpulap_parent_begin(session, costly_name())) != GPULAP_OK;
    effects += gpulap_parent_end(session, gpulap_parent_begin_with(session, GPULAP_NAMED("name"))) != GPULAP_OK;
    gpulap_mark_instant(session, "mark");
    effects += gpulap_frame(session) != GPULAP_OK;
    for (const gpulap_frame_tree *tree; (tree = gpulap_session_poll(session));) {
        effects += 1 + gpulap_frame_format(tree, NULL, 0);
    }
    effects += gpulap_session_is_recording(session) || !gpulap_session_has_ended(session);
    effects += gpulap_session_stop(session) != GPULAP_OK;
    size_t size_bytes;
    effects += gpulap_session_bytes(session, &size_bytes) != NULL;
    gpulap_session_destroy(session);
    return effects != 0;
}
