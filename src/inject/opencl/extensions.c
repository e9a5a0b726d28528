/* Functions that programs get by name, and so call past the loader: Intel's unified shared memory, which SYCL uses,
 * command buffers, and the forerunners of two core functions. */
#include "inject/opencl/commands.h"
#include "inject/opencl/programs.h"
#include "inject/opencl/queues.h"
#include "os/thread.h"

#include <stdatomic.h>

typedef enum extension {
    COPY_USM,
    FILL_USM,
    SET_USM,
    MIGRATE_USM,
    RUN_COMMAND_BUFFER,
    CREATE_QUEUE,
    CREATE_FROM_IL,
    EXTENSION_COUNT
} extension;

enum {
    MAX_DRIVERS = 16
};

/* A driver is known by its table, which is NULL if the program did not name a platform. */
typedef struct driver {
    const cl_icd_dispatch *table;
    _Atomic(void *) functions[EXTENSION_COUNT];
} driver;

static gpulap_mutex lock = GPULAP_MUTEX_INITIALIZER; /* for adding */
static driver drivers[MAX_DRIVERS];
static atomic_uint driver_count;

/* That of the object's driver, or else any, which can refuse a bad object as well as it would have without us. */
static void *find(const void *object, extension which)
{
    void *any = NULL;
    for (uint32_t i = 0; i < atomic_load(&driver_count); i++) {
        void *function = drivers[i].functions[which];
        if (function && drivers[i].table == gpulap_cl_table_of(object)) {
            return function;
        }
        any = function && (!any || !drivers[i].table) ? function : any;
    }
    return any;
}

/* The driver's function, with the type of our hook for it. */
#define DRIVERS(hook, object, which) (__extension__(__typeof__(&(hook))) find(object, which))

static cl_int CL_API_CALL copy_usm(cl_command_queue queue, cl_bool blocks, void *to, const void *from, size_t size,
                                   GPULAP_CL_EVENT_PARAMETERS)
{
    GPULAP_CL_COPY(DRIVERS(copy_usm, queue, COPY_USM), "clEnqueueMemcpyINTEL", size, blocks, to, from, size)
    return error;
}

static cl_int CL_API_CALL fill_usm(cl_command_queue queue, void *to, const void *pattern, size_t pattern_size,
                                   size_t size, GPULAP_CL_EVENT_PARAMETERS)
{
    GPULAP_CL_COPY(DRIVERS(fill_usm, queue, FILL_USM), "clEnqueueMemFillINTEL", size, to, pattern, pattern_size, size)
    return error;
}

static cl_int CL_API_CALL set_usm(cl_command_queue queue, void *to, cl_int value, size_t size,
                                  GPULAP_CL_EVENT_PARAMETERS)
{
    GPULAP_CL_COPY(DRIVERS(set_usm, queue, SET_USM), "clEnqueueMemsetINTEL", size, to, value, size)
    return error;
}

static cl_int CL_API_CALL migrate_usm(cl_command_queue queue, const void *memory, size_t size,
                                      cl_mem_migration_flags flags, GPULAP_CL_EVENT_PARAMETERS)
{
    GPULAP_CL_COPY(DRIVERS(migrate_usm, queue, MIGRATE_USM), "clEnqueueMigrateMemINTEL", 0, memory, size, flags)
    return error;
}

static cl_int CL_API_CALL run_command_buffer(cl_uint queue_count, cl_command_queue *queues, void *buffer,
                                             GPULAP_CL_EVENT_PARAMETERS)
{
    static atomic_bool is_noted;
    gpulap_cl_call call;
    gpulap_cl_call_begin_named(&call, NULL, event, GPULAP_KIND_GROUP, "clEnqueueCommandBufferKHR");
    cl_int error = DRIVERS(run_command_buffer, buffer, RUN_COMMAND_BUFFER)(queue_count, queues, buffer,
                                                                           GPULAP_CL_EVENT_ARGUMENTS(call));
    if (gpulap_cl_call_end(&call, error)) {
        if (call.event) {
            gpulap_cl_next(*call.event)
                ->clGetEventInfo(*call.event, CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue), &call.queue, NULL);
        }
        gpulap_cl_call_record(&call, 0);
        gpulap_cl_note_once(&is_noted, "opencl_command_buffer",
                            "An OpenCL command buffer has one event, so the kernels in it are not listed. Its time is "
                            "that event's, which on some drivers covers only its last command.");
    }
    return error;
}

static cl_command_queue CL_API_CALL create_queue(cl_context context, cl_device_id device,
                                                 const cl_queue_properties *properties, cl_int *error)
{
    return gpulap_cl_create_queue(DRIVERS(create_queue, context, CREATE_QUEUE), context, device, properties, error);
}

static cl_program CL_API_CALL create_from_il(cl_context context, const void *il, size_t size_bytes, cl_int *error)
{
    return gpulap_cl_program_from_bytes(
        DRIVERS(create_from_il, context, CREATE_FROM_IL)(context, il, size_bytes, error), il, size_bytes);
}

static const struct {
    const char *name;
    void (*hook)(void);
} extensions[EXTENSION_COUNT] = {
    [COPY_USM] = {"clEnqueueMemcpyINTEL", (void (*)(void))copy_usm},
    [FILL_USM] = {"clEnqueueMemFillINTEL", (void (*)(void))fill_usm},
    [SET_USM] = {"clEnqueueMemsetINTEL", (void (*)(void))set_usm},
    [MIGRATE_USM] = {"clEnqueueMigrateMemINTEL", (void (*)(void))migrate_usm},
    [RUN_COMMAND_BUFFER] = {"clEnqueueCommandBufferKHR", (void (*)(void))run_command_buffer},
    [CREATE_QUEUE] = {"clCreateCommandQueueWithPropertiesKHR", (void (*)(void))create_queue},
    [CREATE_FROM_IL] = {"clCreateProgramWithILKHR", (void (*)(void))create_from_il},
};

static bool remember(const cl_icd_dispatch *table, extension which, void *function)
{
    gpulap_mutex_lock(&lock);
    uint32_t i = 0;
    while (i < driver_count && drivers[i].table != table) {
        i++;
    }
    if (i == driver_count && i < MAX_DRIVERS) {
        drivers[i].table = table;
        driver_count++;
    }
    if (i < MAX_DRIVERS) {
        drivers[i].functions[which] = function;
    }
    gpulap_mutex_unlock(&lock);
    return i < MAX_DRIVERS;
}

static void *wrap(cl_platform_id platform, const char *name, void *function)
{
    for (extension which = 0; function && which < EXTENSION_COUNT; which++) {
        void *hook = __extension__(void *) extensions[which].hook;
        if (strcmp(name, extensions[which].name) == 0 && function != hook &&
            remember(gpulap_cl_table_of(platform), which, function)) {
            return hook;
        }
    }
    return function;
}

static void *CL_API_CALL get_platform_function(cl_platform_id platform, const char *name)
{
    return wrap(platform, name, gpulap_cl_next(platform)->clGetExtensionFunctionAddressForPlatform(platform, name));
}

static void *CL_API_CALL get_function(const char *name)
{
    return wrap(NULL, name, gpulap_cl_next(NULL)->clGetExtensionFunctionAddress(name));
}

void gpulap_cl_hook_extensions(cl_icd_dispatch *hooks)
{
    hooks->clGetExtensionFunctionAddressForPlatform = get_platform_function;
    hooks->clGetExtensionFunctionAddress = get_function;
}
