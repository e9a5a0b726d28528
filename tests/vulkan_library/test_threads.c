/* The Vulkan library without a loader or prototypes, and from many threads. */
#include "null_driver.h"
#include "support/support.h"

#include <gpulap/reader.h>

#include <pthread.h>
#include <stdatomic.h>

enum {
    BUFFERS = 300,
    SCOPES = 10
};

typedef struct worker {
    pthread_t thread;
    gpulap_vk *recorder;
    VkQueue queue;
    atomic_int *running;
    char buffers[4];
} worker;

static void *record_and_submit(void *argument)
{
    worker *own = argument;
    for (int i = 0; i < BUFFERS; i++) {
        VkCommandBuffer commands = (VkCommandBuffer)(void *)&own->buffers[i % 4];
        VkCommandBufferBeginInfo info = {.flags = i % 3 ? VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT : 0};
        gpulap_vk_begin_commands(own->recorder, commands, &info);
        for (int j = 0; j < SCOPES; j++) {
            gpulap_vk_end(own->recorder, commands, gpulap_vk_begin(own->recorder, commands, "step"));
        }
        gpulap_vk_end_commands(own->recorder, commands);
        gpulap_vk_submit(own->recorder, own->queue, 1,
                         &(VkSubmitInfo){.commandBufferCount = 1, .pCommandBuffers = &commands}, VK_NULL_HANDLE);
        if (i % 5 == 0) {
            gpulap_vk_forget(own->recorder, commands);
        }
    }
    atomic_fetch_sub(own->running, 1);
    return NULL;
}

/* Ends frames on this thread meanwhile, and returns the number of timed scopes. */
static int run_workers(uint64_t frame_limit)
{
    const char *path = test_scratch_path("threads.gpulap");
    gpulap_session *session;
    assert_int_equal(gpulap_session_start(&GPULAP_SESSION_DESC(.path = path, .frame_limit = frame_limit), &session), 0);
    gpulap_vk *recorder;
    gpulap_vk_desc desc = null_driver_desc(session);
    assert_int_equal(gpulap_vk_create(&desc, &recorder), GPULAP_OK);
    atomic_int running = NULL_DRIVER_QUEUES;
    worker workers[NULL_DRIVER_QUEUES];
    for (uint32_t i = 0; i < NULL_DRIVER_QUEUES; i++) {
        workers[i] = (worker){.recorder = recorder, .queue = null_driver_queue(i), .running = &running};
        assert_int_equal(pthread_create(&workers[i].thread, NULL, record_and_submit, &workers[i]), 0);
    }
    for (uint64_t frame = 0; atomic_load(&running) > 0 || frame < frame_limit; frame++) {
        assert_int_equal(gpulap_frame(session), GPULAP_OK);
        nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
    }
    for (uint32_t i = 0; i < NULL_DRIVER_QUEUES; i++) {
        pthread_join(workers[i].thread, NULL);
    }
    gpulap_session_destroy(session);
    gpulap_vk_destroy(recorder);

    gpulap_reader *reader;
    assert_int_equal(gpulap_reader_open_file(path, &reader), GPULAP_OK);
    int timed = 0;
    const gpulap_event *event;
    gpulap_status status;
    while ((status = gpulap_reader_next(reader, &event)) == GPULAP_OK) {
        const gpulap_span *span = event->span;
        timed += span && span->path->site->kind == GPULAP_KIND_SCOPE && span->timing == GPULAP_TIMED;
    }
    assert_int_equal(status, GPULAP_END);
    gpulap_reader_close(reader);
    return timed;
}

static void eight_threads_record_and_submit_at_once(void **state)
{
    (void)state;
    assert_int_equal(run_workers(0), NULL_DRIVER_QUEUES * BUFFERS * SCOPES);
}

static void limit_that_ends_the_session_under_them_keeps_whole_buffers(void **state)
{
    (void)state;
    assert_int_equal(run_workers(3) % SCOPES, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(eight_threads_record_and_submit_at_once),
        cmocka_unit_test(limit_that_ends_the_session_under_them_keeps_whole_buffers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
