/* Times an upload on an immediate list, and 100 executions of a regular list that was recorded once.
 *
 *     gpulap-example-level-zero build/share/examples/bump.spv steps.gpulap
 *     gpulap report steps.gpulap */
#include <gpulap/level_zero.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    STEPS = 100,
    GROUP_SIZE = 64,
    GROUP_COUNT = 256,
    BUFFER_BYTES = sizeof(uint32_t) * GROUP_SIZE * GROUP_COUNT
};

typedef struct program {
    ze_driver_handle_t driver;
    ze_device_handle_t device;
    ze_context_handle_t context;
    ze_module_handle_t module;
    ze_kernel_handle_t kernel;
    void *input;
    void *values;
    gpulap_session *session;
    gpulap_ze *recorder;
} program;

/* Success is 0 both in Level Zero and in gpulap. */
static void check(unsigned result, const char *call)
{
    if (result != 0) {
        fprintf(stderr, "%s failed with %#x\n", call, result);
        exit(1);
    }
}
#define CHECK(call) check((unsigned)(call), #call)

static void open_device(program *app, const char *module_path)
{
    static uint8_t code[4096];
    FILE *file = fopen(module_path, "rb");
    if (!file) {
        perror(module_path);
        exit(1);
    }
    const ze_module_desc_t module_desc = {
        .stype = ZE_STRUCTURE_TYPE_MODULE_DESC, .inputSize = fread(code, 1, sizeof code, file), .pInputModule = code};
    fclose(file);

    uint32_t count = 1;
    CHECK(zeInit(ZE_INIT_FLAG_GPU_ONLY));
    CHECK(zeDriverGet(&count, &app->driver));
    CHECK(zeDeviceGet(app->driver, &count, &app->device));
    CHECK(zeContextCreate(app->driver, &(ze_context_desc_t){.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC}, &app->context));
    CHECK(zeModuleCreate(app->context, app->device, &module_desc, &app->module, NULL));
    const ze_kernel_desc_t kernel_desc = {.stype = ZE_STRUCTURE_TYPE_KERNEL_DESC, .pKernelName = "bump"};
    CHECK(zeKernelCreate(app->module, &kernel_desc, &app->kernel));
    const ze_host_mem_alloc_desc_t memory_desc = {.stype = ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
    CHECK(zeMemAllocHost(app->context, &memory_desc, BUFFER_BYTES, 64, &app->input));
    CHECK(zeMemAllocHost(app->context, &memory_desc, BUFFER_BYTES, 64, &app->values));
    memset(app->input, 0, BUFFER_BYTES);
}

static void close_device(const program *app)
{
    CHECK(zeMemFree(app->context, app->values));
    CHECK(zeMemFree(app->context, app->input));
    CHECK(zeKernelDestroy(app->kernel));
    CHECK(zeModuleDestroy(app->module));
    CHECK(zeContextDestroy(app->context));
}

static void upload(const program *app)
{
    const ze_command_queue_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                                          .mode = ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS};
    ze_command_list_handle_t list = NULL;
    CHECK(zeCommandListCreateImmediate(app->context, app->device, &desc, &list));
    CHECK(gpulap_ze_add_immediate_list(app->recorder, list, &desc, "uploads"));

    gpulap_scope scope =
        gpulap_ze_begin_with(app->recorder, list, &GPULAP_SCOPE_DESC(.name = "upload", .bytes = BUFFER_BYTES));
    CHECK(zeCommandListAppendMemoryCopy(list, app->values, app->input, BUFFER_BYTES, NULL, 0, NULL));
    gpulap_ze_end(app->recorder, list, scope);

    gpulap_ze_remove(app->recorder, list);
    CHECK(zeCommandListDestroy(list));
}

static void record_step(const program *app, ze_command_list_handle_t list)
{
    const ze_group_count_t groups = {GROUP_COUNT, 1, 1};
    CHECK(zeKernelSetArgumentValue(app->kernel, 0, sizeof app->values, &app->values));
    CHECK(gpulap_ze_set_group_size(app->recorder, app->kernel, GROUP_SIZE, 1, 1));

    gpulap_scope step = gpulap_ze_begin(app->recorder, list, "step");
    CHECK(gpulap_ze_launch(app->recorder, list, app->kernel, &groups, NULL, 0, NULL));
    CHECK(zeCommandListAppendBarrier(list, NULL, 0, NULL));
    gpulap_ze_tag(app->recorder, list, "halfway");
    CHECK(gpulap_ze_launch(app->recorder, list, app->kernel, &groups, NULL, 0, NULL));
    gpulap_ze_end(app->recorder, list, step);
    CHECK(gpulap_ze_close_list(app->recorder, list));
}

static void run_steps(const program *app)
{
    const ze_command_queue_desc_t queue_desc = {.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC};
    const ze_command_list_desc_t list_desc = {.stype = ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC};
    ze_command_queue_handle_t queue = NULL;
    ze_command_list_handle_t list = NULL;
    CHECK(zeCommandQueueCreate(app->context, app->device, &queue_desc, &queue));
    CHECK(zeCommandListCreate(app->context, app->device, &list_desc, &list));
    CHECK(gpulap_ze_add_queue(app->recorder, queue, &queue_desc, "compute"));
    CHECK(gpulap_ze_add_list(app->recorder, list, &list_desc));

    record_step(app, list);
    for (int i = 0; i < STEPS; i++) {
        CHECK(gpulap_ze_execute(app->recorder, queue, 1, &list, NULL));
        CHECK(zeCommandQueueSynchronize(queue, UINT64_MAX));
        gpulap_frame(app->session);
    }

    gpulap_ze_remove(app->recorder, list);
    gpulap_ze_remove(app->recorder, queue);
    CHECK(zeCommandListDestroy(list));
    CHECK(zeCommandQueueDestroy(queue));
}

int main(int count, char **arguments)
{
    if (count != 3) {
        fprintf(stderr, "usage: %s bump.spv CAPTURE\n", arguments[0]);
        return 2;
    }
    program app = {0};
    open_device(&app, arguments[1]);
    CHECK(gpulap_session_start(&GPULAP_SESSION_DESC(.path = arguments[2]), &app.session));
    const gpulap_ze_desc desc =
        GPULAP_ZE_DESC(.driver = app.driver, .context = app.context, .device = app.device, .session = app.session);
    CHECK(gpulap_ze_create(&desc, &app.recorder));

    upload(&app);
    run_steps(&app);

    gpulap_ze_destroy(app.recorder);
    CHECK(gpulap_session_stop(app.session));
    gpulap_session_destroy(app.session);
    close_device(&app);
    printf("%d steps done\n", STEPS);
    return 0;
}
