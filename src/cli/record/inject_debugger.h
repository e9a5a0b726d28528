/* Brings a frame debugger into the recorded program. */
#ifndef GPULAP_CLI_RECORD_INJECT_DEBUGGER_H
#define GPULAP_CLI_RECORD_INJECT_DEBUGGER_H

#include <gpulap/gpulap.h>

/* Changes this process's environment, for the program to inherit. If the debugger is missing, the program says so. */
void gpulap_inject_debugger(gpulap_debugger debugger);

#endif
