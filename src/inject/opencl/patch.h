/* The way in under a loader without layers. Every loader calls through the table at the start of each object, so the
 * hooks are written into the drivers' own tables. */
#ifndef GPULAP_INJECT_OPENCL_PATCH_H
#define GPULAP_INJECT_OPENCL_PATCH_H

#include "inject/opencl/layer.h"

/* `loader` tells apart the loaders of one process. A table that is patched already is left as it is. */
void gpulap_cl_patch(cl_platform_id platform, const cl_icd_dispatch *hooks, const void *loader);
/* Takes out what was patched for this loader. */
void gpulap_cl_unpatch(const void *loader);
/* The driver's own functions, if the object's table is patched. Takes no lock. */
const cl_icd_dispatch *gpulap_cl_unpatched(const void *object);
/* Those of any patched driver, or NULL. */
const cl_icd_dispatch *gpulap_cl_any_unpatched(void);

#endif
