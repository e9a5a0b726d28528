#include "inject/opencl/patch.h"

#include "backends/opencl/device.h"
#include "os/thread.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

typedef void (*entry)(void);

typedef struct patched_table {
    struct patched_table *next;
    cl_icd_dispatch *table;
    size_t size_bytes;
    const void *loader;
    atomic_bool is_patched;
    cl_icd_dispatch original;
} patched_table;

static gpulap_mutex lock = GPULAP_MUTEX_INITIALIZER;
static _Atomic(patched_table *) tables;

/* A driver's table may end with the version of OpenCL that it implements. */
static size_t table_bytes(int version)
{
    static const struct {
        int version;
        size_t first_offset;
    } additions[] = {
        {110, offsetof(cl_icd_dispatch, clSetEventCallback)},
        {120, offsetof(cl_icd_dispatch, clCreateSubDevices)},
        {200, offsetof(cl_icd_dispatch, clCreateCommandQueueWithProperties)},
        {210, offsetof(cl_icd_dispatch, clCloneKernel)},
        {220, offsetof(cl_icd_dispatch, clSetProgramReleaseCallback)},
        {300, offsetof(cl_icd_dispatch, clCreateBufferWithProperties)},
    };
    for (size_t i = 0; i < sizeof additions / sizeof *additions; i++) {
        if (version < additions[i].version) {
            return additions[i].first_offset;
        }
    }
    return sizeof(cl_icd_dispatch);
}

/* Its pages stay writable: they may hold the driver's variables too. */
static bool make_writable(void *table, size_t size_bytes)
{
    size_t lead_bytes = (uintptr_t)table % (size_t)sysconf(_SC_PAGESIZE);
    return mprotect((char *)table - lead_bytes, lead_bytes + size_bytes, PROT_READ | PROT_WRITE) == 0;
}

static void write_entries(patched_table *patched, const cl_icd_dispatch *functions)
{
    for (size_t offset = 0; offset < patched->size_bytes; offset += sizeof(entry)) {
        entry original;
        entry function;
        memcpy(&original, (const char *)&patched->original + offset, sizeof original);
        memcpy(&function, (const char *)functions + offset, sizeof function);
        if (original && function) {
            memcpy((char *)patched->table + offset, &function, sizeof function);
        }
    }
}

static patched_table *find(const cl_icd_dispatch *table)
{
    patched_table *patched = atomic_load(&tables);
    while (patched && patched->table != table) {
        patched = patched->next;
    }
    return patched;
}

static patched_table *add(cl_platform_id platform)
{
    cl_icd_dispatch *table = gpulap_cl_table_of(platform);
    size_t size_bytes = table_bytes(gpulap_cl_platform_version(table, platform));
    patched_table *patched = make_writable(table, size_bytes) ? calloc(1, sizeof *patched) : NULL;
    if (!patched) {
        dprintf(2, "gpulap: cannot hook an OpenCL driver: %s. Its work goes unrecorded.\n", strerror(errno));
        return NULL;
    }
    patched->table = table;
    patched->size_bytes = size_bytes;
    memcpy(&patched->original, table, size_bytes);
    patched->next = atomic_load(&tables);
    atomic_store(&tables, patched);
    return patched;
}

void gpulap_cl_patch(cl_platform_id platform, const cl_icd_dispatch *hooks, const void *loader)
{
    gpulap_mutex_lock(&lock);
    patched_table *patched = find(gpulap_cl_table_of(platform));
    patched = patched ? patched : add(platform);
    if (patched && !atomic_exchange(&patched->is_patched, true)) {
        patched->loader = loader;
        write_entries(patched, hooks);
    }
    gpulap_mutex_unlock(&lock);
}

void gpulap_cl_unpatch(const void *loader)
{
    gpulap_mutex_lock(&lock);
    for (patched_table *patched = atomic_load(&tables); patched; patched = patched->next) {
        if (patched->loader == loader) {
            write_entries(patched, &patched->original);
            atomic_store(&patched->is_patched, false);
        }
    }
    gpulap_mutex_unlock(&lock);
}

const cl_icd_dispatch *gpulap_cl_unpatched(const void *object)
{
    patched_table *patched = atomic_load(&tables) ? find(gpulap_cl_table_of(object)) : NULL;
    return patched && atomic_load(&patched->is_patched) ? &patched->original : NULL;
}

const cl_icd_dispatch *gpulap_cl_any_unpatched(void)
{
    patched_table *patched = atomic_load(&tables);
    return patched ? &patched->original : NULL;
}
