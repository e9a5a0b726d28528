/* Kernel launches, and the site of each kernel at each local size. */
#include "backends/kernel_names.h"
#include "backends/opencl/device.h"
#include "core/handles.h"
#include "inject/opencl/commands.h"
#include "inject/opencl/programs.h"
#include "os/thread.h"

#include <stdlib.h>

typedef struct variant {
    struct variant *next;
    uint32_t local_size[3]; /* 0 if the program left it to the driver */
    const gpulap_site *site;
} variant;

/* Made at the first launch, and kept until a new kernel gets the same handle. */
typedef struct known_kernel {
    _Atomic(variant *) variants;
    gpulap_cl_identity identity;
    bool is_frame_mark;
    char *full_name;
    char name[];
} known_kernel;

static gpulap_mutex lock = GPULAP_MUTEX_INITIALIZER; /* for adding */
static gpulap_handles kernels;

static void destroy(known_kernel *known)
{
    if (!known) {
        return;
    }
    for (variant *one = known->variants, *next; one; one = next) {
        next = one->next;
        free(one);
    }
    free(known->full_name);
    free(known);
}

static cl_kernel forget(cl_kernel kernel)
{
    destroy(gpulap_handles_remove(&kernels, gpulap_cl_key(kernel)));
    return kernel;
}

static known_kernel *describe(gpulap_session *session, cl_kernel kernel)
{
    const cl_icd_dispatch *next = gpulap_cl_next(kernel);
    size_t symbol_bytes = 0;
    bool is_valid =
        kernel && next->clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, 0, NULL, &symbol_bytes) == CL_SUCCESS;
    char *symbol = is_valid ? calloc(symbol_bytes + 1, 1) : NULL;
    if (!symbol) {
        return NULL;
    }
    next->clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, symbol_bytes, symbol, NULL);
    gpulap_kernel_names names;
    gpulap_kernel_names_read(symbol, &names);
    free(symbol);

    size_t name_bytes = strlen(names.name) + 1;
    known_kernel *known = calloc(1, sizeof *known + name_bytes);
    if (!known) {
        free(names.full_name);
        return NULL;
    }
    cl_program program = NULL;
    next->clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, NULL);
    known->identity = gpulap_cl_program_identity(program);
    known->is_frame_mark = gpulap_core_is_frame_mark(session, names.name);
    known->full_name = names.full_name;
    memcpy(known->name, names.name, name_bytes);
    return known;
}

static known_kernel *find_or_add(gpulap_session *session, cl_kernel kernel)
{
    known_kernel *known = gpulap_handles_find(&kernels, gpulap_cl_key(kernel));
    if (known) {
        return known;
    }
    known_kernel *described = describe(session, kernel);
    gpulap_mutex_lock(&lock);
    known = gpulap_handles_find(&kernels, gpulap_cl_key(kernel));
    if (!known && described && gpulap_handles_add(&kernels, gpulap_cl_key(kernel), described)) {
        known = described;
        described = NULL;
    }
    gpulap_mutex_unlock(&lock);
    destroy(described);
    return known;
}

static const gpulap_site *site_of(gpulap_session *session, known_kernel *known, const uint32_t local_size[3])
{
    for (const variant *one = known->variants; one; one = one->next) {
        if (memcmp(one->local_size, local_size, sizeof one->local_size) == 0) {
            return one->site;
        }
    }
    const gpulap_site *site = gpulap_site_intern(
        session, &GPULAP_SITE_DESC(.kind = GPULAP_KIND_DISPATCH, .name = known->name, .full_name = known->full_name,
                                   .api = GPULAP_CL_API, .code_hash = known->identity.code_hash,
                                   .specialization_hash = known->identity.specialization_hash,
                                   .workgroup_size = {local_size[0], local_size[1], local_size[2]}));
    variant *added = malloc(sizeof *added);
    if (added) {
        *added = (variant){known->variants, {local_size[0], local_size[1], local_size[2]}, site};
        while (!atomic_compare_exchange_weak(&known->variants, &added->next, added)) {
        }
    }
    return site;
}

static void begin_launch(gpulap_cl_call *call, cl_command_queue queue, cl_event *event, cl_kernel kernel,
                         const uint32_t local_size[3])
{
    if (!gpulap_cl_call_begin(call, queue, event)) {
        return;
    }
    known_kernel *known = find_or_add(call->session, kernel);
    if (known) {
        gpulap_cl_call_choose(call, site_of(call->session, known, local_size), GPULAP_KIND_DISPATCH,
                              known->is_frame_mark);
    } else {
        gpulap_cl_call_begin_named(call, queue, event, GPULAP_KIND_DISPATCH, "(unknown kernel)");
    }
}

static void record_launch(gpulap_cl_call *call, cl_uint dimensions, const size_t *global, const uint32_t local_size[3])
{
    uint64_t item_count = 1;
    for (cl_uint i = 0; i < 3; i++) {
        size_t items = i >= dimensions ? 1 : (global ? global[i] : 0);
        item_count *= items;
        call->command.work.grid[i] = local_size[i] ? (items + local_size[i] - 1) / local_size[i] : 0;
    }
    gpulap_cl_call_record(call, item_count);
}

static cl_int CL_API_CALL launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                                 const size_t *global, const size_t *local, GPULAP_CL_EVENT_PARAMETERS)
{
    uint32_t local_size[3] = {0};
    for (cl_uint i = 0; local && dimensions <= 3 && i < 3; i++) {
        local_size[i] = i < dimensions ? (uint32_t)local[i] : 1;
    }
    gpulap_cl_call call;
    begin_launch(&call, queue, event, kernel, local_size);
    cl_int error = call.next->clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local,
                                                     GPULAP_CL_EVENT_ARGUMENTS(call));
    if (gpulap_cl_call_end(&call, error)) {
        record_launch(&call, dimensions, global, local_size);
    }
    return error;
}

static cl_int CL_API_CALL launch_task(cl_command_queue queue, cl_kernel kernel, GPULAP_CL_EVENT_PARAMETERS)
{
    static const uint32_t local_size[3] = {1, 1, 1};
    gpulap_cl_call call;
    begin_launch(&call, queue, event, kernel, local_size);
    cl_int error = call.next->clEnqueueTask(queue, kernel, GPULAP_CL_EVENT_ARGUMENTS(call));
    if (gpulap_cl_call_end(&call, error)) {
        record_launch(&call, 0, NULL, local_size);
    }
    return error;
}

static cl_int CL_API_CALL launch_native(cl_command_queue queue, void(CL_CALLBACK *function)(void *), void *arguments,
                                        size_t argument_bytes, cl_uint buffer_count, const cl_mem *buffers,
                                        const void **buffer_places, GPULAP_CL_EVENT_PARAMETERS)
{
    gpulap_cl_call call;
    gpulap_cl_call_begin_named(&call, queue, event, GPULAP_KIND_DISPATCH, "clEnqueueNativeKernel");
    cl_int error = call.next->clEnqueueNativeKernel(queue, function, arguments, argument_bytes, buffer_count, buffers,
                                                    buffer_places, GPULAP_CL_EVENT_ARGUMENTS(call));
    if (gpulap_cl_call_end(&call, error)) {
        gpulap_cl_call_record(&call, 0);
    }
    return error;
}

static cl_kernel CL_API_CALL create(cl_program program, const char *name, cl_int *error)
{
    return forget(gpulap_cl_next(program)->clCreateKernel(program, name, error));
}

static cl_kernel CL_API_CALL clone_kernel(cl_kernel kernel, cl_int *error)
{
    return forget(gpulap_cl_next(kernel)->clCloneKernel(kernel, error));
}

static cl_int CL_API_CALL create_all(cl_program program, cl_uint room, cl_kernel *created, cl_uint *count)
{
    cl_uint own_count = 0;
    count = count || !created ? count : &own_count;
    cl_int error = gpulap_cl_next(program)->clCreateKernelsInProgram(program, room, created, count);
    for (cl_uint i = 0; error == CL_SUCCESS && created && i < *count && i < room; i++) {
        forget(created[i]);
    }
    return error;
}

void gpulap_cl_hook_kernels(cl_icd_dispatch *hooks)
{
    hooks->clEnqueueNDRangeKernel = launch;
    hooks->clEnqueueTask = launch_task;
    hooks->clEnqueueNativeKernel = launch_native;
    hooks->clCreateKernel = create;
    hooks->clCloneKernel = clone_kernel;
    hooks->clCreateKernelsInProgram = create_all;
}
