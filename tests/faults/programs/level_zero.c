#include "api.h"

#include <gpulap/level_zero.h>

#include <stdio.h>
#include <stdlib.h>

static ze_device_handle_t device;
static ze_context_handle_t context;
static ze_command_list_handle_t immediate;
static uint32_t *words; /* each piece of work copies the first to the second */
static gpulap_ze *recorder;

static const ze_command_queue_desc_t queue_desc = {.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                                                   .mode = ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS};

static void check(unsigned result, const char *call)
{
    if (result != 0) {
        fprintf(stderr, "%s gave %#x\n", call, result);
        exit(1);
    }
}
#define CHECK(call) check((unsigned)(call), #call)

void api_open(gpulap_session *session)
{
    ze_driver_handle_t driver;
    CHECK(zeInit(ZE_INIT_FLAG_GPU_ONLY));
    CHECK(zeDriverGet(&(uint32_t){1}, &driver));
    CHECK(zeDeviceGet(driver, &(uint32_t){1}, &device));
    CHECK(zeContextCreate(driver, &(ze_context_desc_t){.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC}, &context));
    CHECK(zeMemAllocHost(context, &(ze_host_mem_alloc_desc_t){.stype = ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC}, 64, 64,
                         (void **)&words));
    CHECK(zeCommandListCreateImmediate(context, device, &queue_desc, &immediate));
    gpulap_ze_create(&GPULAP_ZE_DESC(.driver = driver, .context = context, .device = device, .session = session),
                     &recorder);
    gpulap_ze_add_immediate_list(recorder, immediate, &queue_desc, "immediate");
}

static void append_copy(ze_command_list_handle_t list, const char *name)
{
    gpulap_scope scope = gpulap_ze_begin(recorder, list, name);
    CHECK(zeCommandListAppendMemoryCopy(list, &words[1], &words[0], sizeof *words, NULL, 0, NULL));
    gpulap_ze_end(recorder, list, scope);
}

void api_work(uint32_t count)
{
    for (uint32_t i = 1; i <= count; i++) {
        words[0] = i;
        append_copy(immediate, "work");
        CHECK(words[1] != i);
    }
}

void api_vary(void)
{
    const ze_command_list_desc_t list_desc = {.stype = ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC};
    ze_command_queue_handle_t queue;
    ze_command_list_handle_t list;
    CHECK(zeCommandQueueCreate(context, device, &queue_desc, &queue));
    CHECK(zeCommandListCreate(context, device, &list_desc, &list));
    gpulap_ze_add_queue(recorder, queue, &queue_desc, "queue");
    gpulap_ze_add_list(recorder, list, &list_desc);
    append_copy(list, "regular");
    gpulap_ze_tag(recorder, list, "tag");
    CHECK(gpulap_ze_close_list(recorder, list));
    words[0] = 42;
    CHECK(gpulap_ze_execute(recorder, queue, 1, &list, NULL));
    CHECK(zeCommandQueueSynchronize(queue, UINT64_MAX));
    CHECK(words[1] != 42);
    gpulap_ze_remove(recorder, list);
    gpulap_ze_remove(recorder, queue);
    CHECK(zeCommandListDestroy(list));
    CHECK(zeCommandQueueDestroy(queue));
}

void api_close(void)
{
    gpulap_ze_remove(recorder, immediate);
    gpulap_ze_destroy(recorder);
    CHECK(zeCommandListDestroy(immediate));
    CHECK(zeMemFree(context, words));
    CHECK(zeContextDestroy(context));
}

void api_unload(void)
{
}
