#include "fixture.h"

#include "os/os.h"
#include "os/thread.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_OBJECTS = 256,
    /* The in-order flags, which old headers lack. */
    QUEUE_IN_ORDER = 1 << 1,
    LIST_IN_ORDER = 1 << 3
};

typedef enum object_type {
    LIST,
    QUEUE,
    KERNEL,
    EVENT
} object_type;

fixture ze;

static struct {
    object_type type;
    void *handle;
} objects[MAX_OBJECTS];
static uint32_t object_count;
static ze_module_handle_t module;
static ze_event_pool_handle_t event_pool;

static gpulap_mutex errors_lock = GPULAP_MUTEX_INITIALIZER;
static char errors[4096];

static const char *driver_path(void)
{
    return test_build_path("lib/tests/libtest_level_zero_driver.so");
}

const char *const *fixture_environment(void)
{
    return test_join(TEST_LIST(test_format("ZE_ENABLE_ALT_DRIVERS=%s", driver_path()), "ZE_ENABLE_VALIDATION_LAYER=1",
                               "ZE_ENABLE_PARAMETER_VALIDATION=1"),
                     NULL);
}

test_result run_on_driver(const char *const *arguments, const char *const *environment)
{
    test_result result = test_run(TEST_COMMAND(.arguments = arguments, .ignores_leaks = true,
                                               .environment = test_join(fixture_environment(), environment)));
    test_assert_status(&result, 0);
    test_assert_lacks(result.err, "rule broken");
    return result;
}

static void load_driver(void)
{
    for (const char *const *setting = fixture_environment(); *setting; setting++) {
        size_t name_length = strcspn(*setting, "=");
        setenv(test_format("%.*s", (int)name_length, *setting), *setting + name_length + 1, 1);
    }
    uint32_t count = 1;
    ZE(zeInit(0));
    ZE(zeDriverGet(&count, &ze.driver));
    ZE(zeDeviceGet(ze.driver, &count, &ze.device));
    ze.control = dlsym(dlopen(driver_path(), RTLD_NOW | RTLD_NOLOAD), "test_ze_driver_control");
    assert_non_null(ze.control);
    /* Only the validation layer would catch this. */
    assert_int_equal(zeDeviceGetProperties(NULL, &(ze_device_properties_t){0}), ZE_RESULT_ERROR_INVALID_NULL_HANDLE);
}

int fixture_set_up(void **state)
{
    (void)state;
    if (!ze.control) {
        load_driver();
    }
    ZE(zeContextCreate(ze.driver, &(ze_context_desc_t){.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC}, &ze.context));
    const ze_module_desc_t module_desc = {
        .stype = ZE_STRUCTURE_TYPE_MODULE_DESC, .inputSize = 1, .pInputModule = (const uint8_t *)""};
    ZE(zeModuleCreate(ze.context, ze.device, &module_desc, &module, NULL));
    const ze_event_pool_desc_t pool_desc = {.stype = ZE_STRUCTURE_TYPE_EVENT_POOL_DESC,
                                            .flags =
                                                ZE_EVENT_POOL_FLAG_HOST_VISIBLE | ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP,
                                            .count = MAX_OBJECTS};
    ZE(zeEventPoolCreate(ze.context, &pool_desc, 0, NULL, &event_pool));
    return 0;
}

int fixture_tear_down(void **state)
{
    (void)state;
    ze.control->make_fail(NULL, ZE_RESULT_SUCCESS);
    gpulap_session_destroy(ze.session);
    for (object_type type = LIST; type <= EVENT; type++) {
        for (uint32_t i = 0; i < object_count; i++) {
            if (objects[i].handle && objects[i].type == type) {
                destroy(objects[i].handle);
            }
        }
    }
    object_count = 0;
    gpulap_ze_destroy(ze.recorder);
    ze.session = NULL;
    ze.recorder = NULL;
    ZE(zeEventPoolDestroy(event_pool));
    ZE(zeModuleDestroy(module));
    ZE(zeContextDestroy(ze.context));
    assert_string_equal(take_errors(), "");
    assert_null(ze.control->broken_rule());
    return 0;
}

/* Sessions */

static void keep_error(void *user, gpulap_status status, const char *message)
{
    (void)user;
    (void)status;
    gpulap_mutex_lock(&errors_lock);
    size_t length = strlen(errors);
    snprintf(errors + length, sizeof errors - length, "%s\n", message);
    gpulap_mutex_unlock(&errors_lock);
}

const char *take_errors(void)
{
    gpulap_mutex_lock(&errors_lock);
    const char *taken = test_format("%s", errors);
    errors[0] = '\0';
    gpulap_mutex_unlock(&errors_lock);
    return taken;
}

void create_recorder(const test_ze_settings *settings, uint32_t max_events)
{
    ze.control->configure(settings ? settings : ZE_SETTINGS());
    const gpulap_ze_desc desc =
        GPULAP_ZE_DESC(.driver = ze.driver, .context = ze.context, .device = ze.device, .max_events = max_events);
    assert_int_equal(gpulap_ze_create(&desc, &ze.recorder), GPULAP_OK);
}

void start_session(const gpulap_session_desc *desc)
{
    gpulap_session_desc own = desc ? *desc : GPULAP_SESSION_DESC(.drain_ms = 60000, .live = true);
    own.path = ze.path = test_scratch_path("run.gpulap");
    own.on_error = keep_error;
    assert_int_equal(gpulap_session_start(&own, &ze.session), GPULAP_OK);
    assert_int_equal(gpulap_ze_attach(ze.recorder, ze.session), GPULAP_OK);
}

void await_frame(void)
{
    assert_int_equal(gpulap_frame(ze.session), GPULAP_OK);
    while (!gpulap_session_poll(ze.session)) {
        gpulap_os_sleep_ns(1000000);
    }
}

void start(const test_ze_settings *settings)
{
    create_recorder(settings, 0);
    start_session(NULL);
}

/* Objects */

static void *keep(object_type type, void *handle)
{
    assert_true(object_count < MAX_OBJECTS);
    objects[object_count].type = type;
    return objects[object_count++].handle = handle;
}

ze_command_list_handle_t make_immediate_list(bool is_in_order)
{
    ze_command_queue_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC};
    ze_command_list_handle_t list = NULL;
    ZE(zeCommandListCreateImmediate(ze.context, ze.device, &desc, &list));
    if (is_in_order) {
        ze.control->put_in_order(list);
        desc.flags = QUEUE_IN_ORDER;
    }
    assert_int_equal(gpulap_ze_add_immediate_list(ze.recorder, list, &desc, NULL), GPULAP_OK);
    return keep(LIST, list);
}

ze_command_list_handle_t make_list(bool is_in_order, uint32_t ordinal)
{
    ze_command_list_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC, .commandQueueGroupOrdinal = ordinal};
    ze_command_list_handle_t list = NULL;
    ZE(zeCommandListCreate(ze.context, ze.device, &desc, &list));
    if (is_in_order) {
        ze.control->put_in_order(list);
        desc.flags = LIST_IN_ORDER;
    }
    assert_int_equal(gpulap_ze_add_list(ze.recorder, list, &desc), GPULAP_OK);
    return keep(LIST, list);
}

ze_command_queue_handle_t make_queue(uint32_t ordinal)
{
    const ze_command_queue_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC, .ordinal = ordinal};
    ze_command_queue_handle_t queue = NULL;
    ZE(zeCommandQueueCreate(ze.context, ze.device, &desc, &queue));
    assert_int_equal(gpulap_ze_add_queue(ze.recorder, queue, &desc, NULL), GPULAP_OK);
    return keep(QUEUE, queue);
}

ze_kernel_handle_t make_kernel(const char *name)
{
    ze_kernel_handle_t kernel = NULL;
    ZE(zeKernelCreate(module, &(ze_kernel_desc_t){.stype = ZE_STRUCTURE_TYPE_KERNEL_DESC, .pKernelName = name},
                      &kernel));
    ZE(gpulap_ze_set_group_size(ze.recorder, kernel, 64, 2, 1));
    return keep(KERNEL, kernel);
}

ze_event_handle_t make_event(void)
{
    ze_event_handle_t event = NULL;
    ZE(zeEventCreate(event_pool, &(ze_event_desc_t){.stype = ZE_STRUCTURE_TYPE_EVENT_DESC, .index = object_count},
                     &event));
    return keep(EVENT, event);
}

void destroy(void *handle)
{
    uint32_t index = 0;
    while (objects[index].handle != handle) {
        index++;
    }
    objects[index].handle = NULL;
    gpulap_ze_remove(ze.recorder, handle);
    switch (objects[index].type) {
    case LIST:
        ZE(zeCommandListDestroy(handle));
        break;
    case QUEUE:
        ZE(zeCommandQueueDestroy(handle));
        break;
    case KERNEL:
        ZE(zeKernelDestroy(handle));
        break;
    case EVENT:
        ZE(zeEventDestroy(handle));
        break;
    }
}

/* Work */

void launch_with(ze_command_list_handle_t list, ze_kernel_handle_t kernel, uint32_t duration_us,
                 ze_event_handle_t signal, ze_event_handle_t wait)
{
    ZE(gpulap_ze_launch(ze.recorder, list, kernel, &(ze_group_count_t){duration_us, 1, 1}, signal, wait != NULL,
                        wait ? &wait : NULL));
}

void launch(ze_command_list_handle_t list, ze_kernel_handle_t kernel, uint32_t duration_us)
{
    launch_with(list, kernel, duration_us, NULL, NULL);
}

void execute(ze_command_queue_handle_t queue, ze_command_list_handle_t list)
{
    ZE(gpulap_ze_execute(ze.recorder, queue, 1, &list, NULL));
}

void await_queue(ze_command_queue_handle_t queue)
{
    ZE(zeCommandQueueSynchronize(queue, UINT64_MAX));
}

void await_list(ze_command_list_handle_t immediate)
{
    ze_event_handle_t event = make_event();
    ZE(zeCommandListAppendBarrier(immediate, event, 0, NULL));
    ZE(zeEventHostSynchronize(event, UINT64_MAX));
}
