/* Finds and loads the CUPTI that suits the running program. */
#ifndef GPULAP_INJECT_CUDA_FIND_H
#define GPULAP_INJECT_CUDA_FIND_H

#include "inject/cuda/cupti_abi.h"

#include <stdbool.h>

/* `driver_major` is the latest CUDA that the driver supports. The library stays loaded. On failure `problem` is a
 * message for the user. */
bool gpulap_cupti_find(int driver_major, gpulap_cupti *cupti, char *problem, size_t problem_bytes);

#endif
