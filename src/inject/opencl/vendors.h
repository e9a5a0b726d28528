/* Finds the drivers that a loader is about to load. */
#ifndef GPULAP_INJECT_OPENCL_VENDORS_H
#define GPULAP_INJECT_OPENCL_VENDORS_H

#include "inject/opencl/layer.h"

#include <stdbool.h>

enum {
    GPULAP_CL_MAX_PLATFORMS = 64
};

typedef struct gpulap_cl_vendor {
    cl_platform_id platform;
    void *(CL_API_CALL *get_function)(const char *name);
    bool is_displaced; /* the loader was given this module in place of the list that names it */
} gpulap_cl_vendor;

typedef struct gpulap_cl_vendors {
    gpulap_cl_vendor items[GPULAP_CL_MAX_PLATFORMS];
    uint32_t count;
} gpulap_cl_vendors;

/* Loads them for good, and adds their platforms in the loader's order. */
void gpulap_cl_vendors_load(gpulap_cl_vendors *vendors, const char *loader_path);

#endif
