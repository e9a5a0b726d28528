/* Sets up the environment that brings gpulap's modules into a program and its children. */
#ifndef GPULAP_CLI_RECORD_INJECT_H
#define GPULAP_CLI_RECORD_INJECT_H

#include <gpulap/gpulap.h>

/* Changes this process's environment, for the program to inherit. False, after saying why, if no module can be
 * used. */
bool gpulap_inject(const char *capture_path);

/* The variable of the user's that switches the Vulkan layer off, or NULL. */
const char *gpulap_inject_vulkan_veto(void);

/* The part of gpulap_inject for CUDA and OpenCL, whose modules exist only on Linux. */
bool gpulap_inject_compute(const char *prefix);
/* What a program did not do if no module started, as the rest of a sentence that starts with its name. */
extern const char gpulap_inject_missed[];

#endif
