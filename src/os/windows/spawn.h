/* Starts a program in a job, which also holds all that the program starts. */
#ifndef GPULAP_OS_WINDOWS_SPAWN_H
#define GPULAP_OS_WINDOWS_SPAWN_H

#include "os/windows/win32.h"

enum {
    GPULAP_WIN32_PASSED_DESCRIPTORS = 8
};

typedef struct gpulap_win32_spawn_desc {
    const char *const *arguments; /* the first is looked up as CreateProcess does */
    /* What the program has as each descriptor. Those of the first three that are NULL are as this process has them. */
    HANDLE files[GPULAP_WIN32_PASSED_DESCRIPTORS];
    bool is_tied; /* the job is killed when it is closed, or when this process ends */
} gpulap_win32_spawn_desc;

typedef struct gpulap_win32_job {
    HANDLE job;
    HANDLE process;
} gpulap_win32_job;

/* Returns 0, or the errno of why it could not be started. */
int gpulap_win32_spawn(const gpulap_win32_spawn_desc *desc, gpulap_win32_job *started);
/* Whether the first process has ended by the end of that time. */
bool gpulap_win32_job_wait(const gpulap_win32_job *job, DWORD limit_ms);
/* Kills every process in it, as if by Ctrl-C. */
void gpulap_win32_job_kill(const gpulap_win32_job *job);
bool gpulap_win32_job_is_empty(const gpulap_win32_job *job);
/* Returns the exit code of the first process. */
DWORD gpulap_win32_job_close(gpulap_win32_job *job);

#endif
