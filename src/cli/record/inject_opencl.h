/* Sets up the environment that brings the OpenCL module into a program, under any loader. */
#ifndef GPULAP_CLI_RECORD_INJECT_OPENCL_H
#define GPULAP_CLI_RECORD_INJECT_OPENCL_H

#include <stdbool.h>

/* Changes this process's environment. False if gpulap was built without the module or, after saying why, if it cannot
 * be used. */
bool gpulap_inject_opencl(const char *prefix);

#endif
