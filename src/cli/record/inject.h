/* Sets up the environment that brings gpulap's modules into a program and its children. */
#ifndef GPULAP_CLI_RECORD_INJECT_H
#define GPULAP_CLI_RECORD_INJECT_H

#include <gpulap/gpulap.h>

/* Changes this process's environment, for the program to inherit. False, after saying why, if no module can be
 * used. */
bool gpulap_inject(const char *capture_path);

/* The variable of the user's that switches the Vulkan layer off, or NULL. */
const char *gpulap_inject_vulkan_veto(void);

#endif
