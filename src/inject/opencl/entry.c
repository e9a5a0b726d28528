/* What the module exports. To a loader with layers it is a layer. To any other it is a driver that has no platforms
 * of its own, and patches those of the others while it is asked for them. */
#include "inject/opencl/collector.h"
#include "inject/opencl/layer.h"
#include "inject/opencl/patch.h"
#include "inject/opencl/vendors.h"
#include "os/thread.h"

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>

#define EXPORT __attribute__((visibility("default")))

/* From cl_layer.h, whose declarations differ between versions. */
enum {
    LAYER_API_VERSION = 0x4240,
    LAYER_NAME = 0x4241,
    LAYER_API_VERSION_100 = 100,
    ENTRY_COUNT = sizeof(cl_icd_dispatch) / sizeof(void *)
};

EXPORT const char gpulap_opencl_module[] = GPULAP_VERSION;

static gpulap_mutex lock = GPULAP_MUTEX_INITIALIZER;
static cl_icd_dispatch hooks;
static cl_icd_dispatch below; /* the next layer, or the loader */
static atomic_bool is_layer;
static gpulap_cl_vendors vendors;

__attribute__((constructor)) static void gather_hooks(void)
{
    gpulap_cl_hook_events(&hooks);
    gpulap_cl_hook_extensions(&hooks);
    gpulap_cl_hook_kernels(&hooks);
    gpulap_cl_hook_programs(&hooks);
    gpulap_cl_hook_queues(&hooks);
    gpulap_cl_hook_transfers(&hooks);
}

/* A process may have loaders of both kinds. The way through a layer then leads to a patched table, and back into the
 * hooks, so it is cut short. */
const cl_icd_dispatch *gpulap_cl_next(const void *object)
{
    const cl_icd_dispatch *driver = gpulap_cl_unpatched(object);
    if (driver) {
        return driver;
    }
    return atomic_load(&is_layer) ? &below : gpulap_cl_any_unpatched();
}

/* Our thread calls through the loader, so it must stay if the program closes it. */
static Dl_info pin_loader(const void *code)
{
    Dl_info loader = {0};
    if (dladdr(code, &loader)) {
        dlopen(loader.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    }
    return loader;
}

/* The loader has just cut the list short after our entry, in the environment itself, which would cost the program's
 * children the user's own entries. Setting a variable that exists moves and frees nothing that others are reading. */
static void mend_list(const char *variable, const char *copy)
{
    const char *cut = getenv(variable);
    const char *whole = getenv(copy);
    if (cut && whole && strncmp(whole, cut, strlen(cut)) == 0 && whole[strlen(cut)] == ':') {
        setenv(variable, whole, 1);
    }
}

/* As a layer */

EXPORT cl_int CL_API_CALL clGetLayerInfo(cl_uint which, size_t room_bytes, void *value, size_t *size_bytes)
{
    static const cl_uint version = LAYER_API_VERSION_100;
    static const char name[] = "gpulap";
    size_t answer_bytes = which == LAYER_NAME ? sizeof name : sizeof version;
    if ((which != LAYER_NAME && which != LAYER_API_VERSION) || (value && room_bytes < answer_bytes)) {
        return CL_INVALID_VALUE;
    }
    if (value) {
        memcpy(value, which == LAYER_NAME ? (const void *)name : &version, answer_bytes);
    }
    if (size_bytes) {
        *size_bytes = answer_bytes;
    }
    return CL_SUCCESS;
}

static cl_int become_layer(const void *caller, cl_uint entry_count, const cl_icd_dispatch *target, cl_uint *hook_count,
                           const cl_icd_dispatch **table)
{
    if (!target || !hook_count || !table) {
        return CL_INVALID_VALUE;
    }
    *hook_count = entry_count < ENTRY_COUNT ? entry_count : ENTRY_COUNT;
    *table = &hooks;
    gpulap_cl_unpatch(pin_loader(caller).dli_fbase);
    gpulap_mutex_lock(&lock);
    mend_list("OPENCL_LAYERS", "GPULAP_OPENCL_LAYERS");
    /* The first loader serves any later one too, since all of them find the driver by the object. */
    if (!atomic_load(&is_layer)) {
        memcpy(&below, target, *hook_count * sizeof(void *));
        atomic_store(&is_layer, true);
    }
    gpulap_mutex_unlock(&lock);
    return CL_SUCCESS;
}

EXPORT cl_int CL_API_CALL clInitLayer(cl_uint entry_count, const cl_icd_dispatch *target, cl_uint *hook_count,
                                      const cl_icd_dispatch **table)
{
    return become_layer(__builtin_return_address(0), entry_count, target, hook_count, table);
}

EXPORT cl_int CL_API_CALL clInitLayerWithProperties(cl_uint entry_count, const cl_icd_dispatch *target,
                                                    cl_uint *hook_count, const cl_icd_dispatch **table,
                                                    const cl_ulong *properties)
{
    (void)properties;
    return become_layer(__builtin_return_address(0), entry_count, target, hook_count, table);
}

EXPORT cl_int CL_API_CALL clDeinitLayer(void)
{
    gpulap_cl_collector_drain();
    return CL_SUCCESS;
}

/* As a driver */

static cl_int CL_API_CALL get_platforms(cl_uint room, cl_platform_id *platforms, cl_uint *count)
{
    Dl_info loader = pin_loader(__builtin_return_address(0));
    cl_uint found = 0;
    gpulap_mutex_lock(&lock);
    mend_list("OCL_ICD_FILENAMES", "GPULAP_OPENCL_FILENAMES");
    gpulap_cl_vendors_load(&vendors, loader.dli_fname ? loader.dli_fname : "");
    for (uint32_t i = 0; i < vendors.count; i++) {
        const gpulap_cl_vendor *vendor = &vendors.items[i];
        gpulap_cl_patch(vendor->platform, &hooks, loader.dli_fbase);
        if (vendor->is_displaced && platforms && found < room) {
            platforms[found] = vendor->platform;
        }
        found += vendor->is_displaced;
    }
    gpulap_mutex_unlock(&lock);
    if (count) {
        *count = found;
    }
    return found ? CL_SUCCESS : CL_PLATFORM_NOT_FOUND_KHR;
}

static cl_int CL_API_CALL get_platform_info(cl_platform_id platform, cl_platform_info which, size_t room_bytes,
                                            void *value, size_t *size_bytes)
{
    return platform ? gpulap_cl_table_of(platform)->clGetPlatformInfo(platform, which, room_bytes, value, size_bytes)
                    : CL_INVALID_PLATFORM;
}

EXPORT void *CL_API_CALL clGetExtensionFunctionAddress(const char *name)
{
    if (strcmp(name, "clIcdGetPlatformIDsKHR") == 0) {
        return __extension__(void *) get_platforms;
    }
    if (strcmp(name, "clGetPlatformInfo") == 0) {
        return __extension__(void *) get_platform_info;
    }
    void *function = NULL;
    gpulap_mutex_lock(&lock);
    for (uint32_t i = 0; i < vendors.count && !function; i++) {
        function = vendors.items[i].is_displaced ? vendors.items[i].get_function(name) : NULL;
    }
    gpulap_mutex_unlock(&lock);
    return function;
}
