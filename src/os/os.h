/* What the rest of gpulap needs from the operating system. */
#ifndef GPULAP_OS_OS_H
#define GPULAP_OS_OS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The host clock of every capture, which all processes share: CLOCK_MONOTONIC on Linux, QueryPerformanceCounter on
 * Windows and CLOCK_UPTIME_RAW on macOS. */
int64_t gpulap_os_now_ns(void);
/* A driver's reading of that clock, which is in the clock's own unit. */
int64_t gpulap_os_clock_to_ns(uint64_t ticks);
void gpulap_os_sleep_ns(int64_t duration_ns);

uint32_t gpulap_os_process_id(void);
/* The running program's name, without its folder. */
const char *gpulap_os_program_name(void);
/* Differs between calls, processes and hosts. */
uint64_t gpulap_os_unique_id(void);

/* What follows the last folder, within `path`. */
const char *gpulap_os_path_name(const char *path);
bool gpulap_os_path_is_absolute(const char *path);
/* These two belong to the environment. The home folder may be NULL. */
const char *gpulap_os_home_folder(void);
const char *gpulap_os_temporary_folder(void);

/* A capture that several processes append to. Failures leave their cause in errno. */
typedef struct gpulap_os_file gpulap_os_file;
/* Creates the file if need be. Child programs do not inherit it. */
gpulap_os_file *gpulap_os_file_append(const char *path);
/* The same, but empty. An earlier file that is not is kept as PATH.prev. */
gpulap_os_file *gpulap_os_file_replace(const char *path);
/* Renames `path` to the first free CAPTURE_PATH.prev.N, and returns that, to be freed. NULL if it cannot. */
char *gpulap_os_file_retire(const char *path, const char *capture_path);
bool gpulap_os_file_is_same(const char *path, const char *other_path);
/* Appends in one piece, never mixed with another process's. `file` is a gpulap_os_file. */
bool gpulap_os_file_write(void *file, const void *bytes, size_t size_bytes);
void gpulap_os_file_close(gpulap_os_file *file);

#endif
