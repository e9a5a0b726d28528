#include "mock.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define TEXT(text) mock_answer(text, strlen(text) + 1, room, value, size)

mock_counts mock_count;
static const cl_icd_dispatch table;
static mock_object the_platform = {.table = &table};
static mock_object the_device = {.table = &table};
static atomic_bool is_taken_apart;

static void take_apart(void)
{
    is_taken_apart = true;
}

__attribute__((destructor)) static void report(void)
{
    printf("mock: %d objects left, %d flushes, %d waits\n", mock_count.objects, mock_count.flushes, mock_count.waits);
    printf("mock: %d markers, %d timer calls on the main thread\n", mock_count.markers, mock_count.main_timer_calls);
    fprintf(stderr, "mock: %d events\n", mock_count.events);
}

mock_object *mock_use(void *handle)
{
    if (is_taken_apart && gettid() != getpid()) {
        abort();
    }
    return handle;
}

void *mock_create(void *owner, cl_int *error)
{
    mock_object *created = calloc(1, sizeof *created);
    if (!created) {
        abort();
    }
    *created = (mock_object){.table = &table, .references = 1, .owner = owner};
    if (owner) {
        created->owner->references++;
    }
    if (error) {
        *error = CL_SUCCESS;
    }
    mock_count.objects++;
    return created;
}

static cl_int retain(void *handle)
{
    mock_use(handle)->references++;
    return CL_SUCCESS;
}

static cl_int release(void *handle)
{
    mock_object *object = mock_use(handle);
    if (object && --object->references == 0) {
        if (object->on_destroy) {
            object->on_destroy(handle, NULL);
        }
        release(object->owner);
        free(object);
        mock_count.objects--;
    }
    return CL_SUCCESS;
}

static cl_int release_queue(cl_command_queue queue)
{
    mock_object *own = mock_use(queue);
    own->flushed = own->enqueued;
    return release(queue);
}

cl_int mock_answer(const void *answer, size_t answer_bytes, size_t room_bytes, void *value, size_t *size_bytes)
{
    if (value && room_bytes < answer_bytes) {
        return CL_INVALID_VALUE;
    }
    if (value) {
        memcpy(value, answer, answer_bytes);
    }
    if (size_bytes) {
        *size_bytes = answer_bytes;
    }
    return CL_SUCCESS;
}

static cl_int give_one(mock_object *object, void *list, cl_uint *count)
{
    if (count) {
        *count = 1;
    }
    return mock_answer(&object, sizeof(void *), sizeof(void *), list, NULL);
}

static cl_int get_platforms(cl_uint room, cl_platform_id *platforms, cl_uint *count)
{
    (void)room;
    return give_one(&the_platform, platforms, count);
}

static cl_int get_devices(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *devices,
                          cl_uint *count)
{
    (void)platform, (void)room;
    return type & CL_DEVICE_TYPE_GPU ? give_one(&the_device, devices, count) : CL_DEVICE_NOT_FOUND;
}

static cl_int get_platform_info(cl_platform_id platform, cl_platform_info which, size_t room, void *value, size_t *size)
{
    (void)platform;
    switch (which) {
    case CL_PLATFORM_EXTENSIONS:
        return TEXT("cl_khr_icd");
    case CL_PLATFORM_VERSION:
        return TEXT("OpenCL 3.0 mock");
    case CL_PLATFORM_HOST_TIMER_RESOLUTION:
        return MOCK_ANSWER(cl_ulong, 1);
    default:
        return TEXT("INTEL");
    }
}

static cl_int get_device_info(cl_device_id device, cl_device_info which, size_t room, void *value, size_t *size)
{
    (void)device;
    switch (which) {
    case CL_DEVICE_NAME:
        return TEXT("mock");
    case CL_DEVICE_VERSION:
        return TEXT("OpenCL 3.0 mock");
    case CL_DEVICE_EXTENSIONS:
        return TEXT("cl_khr_device_uuid");
    case CL_DEVICE_UUID_KHR:
        return mock_answer("0123456789abcdef", CL_UUID_SIZE_KHR, room, value, size);
    case CL_DEVICE_PLATFORM:
        return MOCK_ANSWER(void *, &the_platform);
    default:
        return CL_INVALID_VALUE;
    }
}

static cl_context create_context(const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
                                 void(CL_CALLBACK *notify)(const char *, const void *, size_t, void *), void *user,
                                 cl_int *error)
{
    (void)properties, (void)count, (void)devices, (void)notify, (void)user;
    (void)atexit(take_apart);
    return mock_create(NULL, error);
}

static cl_int get_context_info(cl_context context, cl_context_info which, size_t room, void *value, size_t *size)
{
    return which == CL_CONTEXT_REFERENCE_COUNT ? MOCK_ANSWER(cl_int, mock_use(context)->references) : CL_INVALID_VALUE;
}

static cl_int watch_context(cl_context context, void(CL_CALLBACK *on_destroy)(cl_context, void *), void *user)
{
    (void)user;
    mock_use(context)->on_destroy = on_destroy;
    return CL_SUCCESS;
}

static cl_command_queue create_queue(cl_context context, cl_device_id device, cl_command_queue_properties flags,
                                     cl_int *error)
{
    (void)device;
    if (getenv("MOCK_QUEUES") && flags & CL_QUEUE_PROFILING_ENABLE) {
        *error = CL_INVALID_QUEUE_PROPERTIES;
        return NULL;
    }
    mock_object *queue = mock_create(context, error);
    queue->flags = flags;
    return (cl_command_queue)queue;
}

static cl_int set_queue_property(cl_command_queue queue, cl_command_queue_properties flags, cl_bool enables,
                                 cl_command_queue_properties *old_flags)
{
    mock_object *own = mock_use(queue);
    *old_flags = own->flags;
    own->flags = enables ? own->flags | flags : own->flags & ~flags;
    return CL_SUCCESS;
}

static cl_int get_queue_info(cl_command_queue queue, cl_command_queue_info which, size_t room, void *value,
                             size_t *size)
{
    switch (which) {
    case CL_QUEUE_DEVICE:
        return MOCK_ANSWER(void *, &the_device);
    case CL_QUEUE_PROPERTIES:
        return MOCK_ANSWER(cl_command_queue_properties, mock_use(queue)->flags);
    case CL_QUEUE_REFERENCE_COUNT:
        return MOCK_ANSWER(cl_int, mock_use(queue)->references);
    default:
        return CL_INVALID_VALUE;
    }
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *error)
{
    (void)flags, (void)size, (void)host;
    return mock_create(context, error);
}

/* NOLINTNEXTLINE(readability-non-const-parameter) */
static cl_program create_program(cl_context context, cl_uint count, const char **texts, const size_t *lengths,
                                 cl_int *error)
{
    (void)count, (void)texts, (void)lengths;
    return mock_create(context, error);
}

static cl_int build(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                    void(CL_CALLBACK *notify)(cl_program, void *), void *user)
{
    (void)program, (void)count, (void)devices, (void)options, (void)notify, (void)user;
    return CL_SUCCESS;
}

static cl_kernel create_kernel(cl_program program, const char *name, cl_int *error)
{
    mock_object *kernel = mock_create(program, error);
    snprintf(kernel->name, sizeof kernel->name, "%s", name);
    return (cl_kernel)kernel;
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    (void)kernel, (void)index, (void)size, (void)value;
    return CL_SUCCESS;
}

static cl_int get_kernel_info(cl_kernel kernel, cl_kernel_info which, size_t room, void *value, size_t *size)
{
    return which == CL_KERNEL_PROGRAM ? MOCK_ANSWER(void *, mock_use(kernel)->owner) : TEXT(mock_use(kernel)->name);
}

static void *get_function(cl_platform_id platform, const char *name)
{
    static const struct {
        const char *name;
        void (*function)(void);
    } functions[] = {
        {"clIcdGetPlatformIDsKHR", (void (*)(void))get_platforms},
        {"clGetPlatformInfo", (void (*)(void))get_platform_info},
        {"clEnqueueMemcpyINTEL", (void (*)(void))mock_copy_usm},
        {"clEnqueueMemFillINTEL", (void (*)(void))mock_fill_usm},
    };
    (void)platform;
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
        if (strcmp(name, functions[i].name) == 0) {
            return __extension__(void *) functions[i].function;
        }
    }
    return NULL;
}

__attribute__((visibility("default"))) void *clGetExtensionFunctionAddress(const char *name)
{
    return get_function(NULL, name);
}

/* These take any kind of object. */
#define AS(entry, function) .entry = (__typeof__(table.entry))(void (*)(void))(function)

static const cl_icd_dispatch table = {
    .clGetPlatformInfo = get_platform_info,
    .clGetDeviceIDs = get_devices,
    .clGetDeviceInfo = get_device_info,
    .clGetDeviceAndHostTimer = mock_get_timers,
    .clGetExtensionFunctionAddressForPlatform = get_function,
    .clCreateContext = create_context,
    .clGetContextInfo = get_context_info,
    .clSetContextDestructorCallback = watch_context,
    .clCreateCommandQueue = create_queue,
    .clSetCommandQueueProperty = set_queue_property,
    .clGetCommandQueueInfo = get_queue_info,
    .clReleaseCommandQueue = release_queue,
    .clCreateBuffer = create_buffer,
    .clCreateProgramWithSource = create_program,
    .clBuildProgram = build,
    .clCreateKernel = create_kernel,
    .clSetKernelArg = set_argument,
    .clGetKernelInfo = get_kernel_info,
    .clEnqueueNDRangeKernel = mock_launch,
    .clEnqueueMarkerWithWaitList = mock_mark,
    .clFlush = mock_flush,
    .clFinish = mock_finish,
    .clWaitForEvents = mock_wait,
    .clGetEventInfo = mock_get_event_info,
    .clGetEventProfilingInfo = mock_get_times,
    AS(clRetainCommandQueue, retain),
    AS(clRetainEvent, retain),
    AS(clReleaseContext, release),
    AS(clReleaseMemObject, release),
    AS(clReleaseProgram, release),
    AS(clReleaseKernel, release),
    AS(clReleaseEvent, release),
};
