/* What the rest of gpulap needs from the operating system. */
#ifndef GPULAP_OS_OS_H
#define GPULAP_OS_OS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The host clock of every capture: CLOCK_MONOTONIC, which all processes share. */
int64_t gpulap_os_now_ns(void);
void gpulap_os_sleep_ns(int64_t duration_ns);

uint32_t gpulap_os_process_id(void);
/* The running program's name, without its folder. */
const char *gpulap_os_program_name(void);
/* Differs between calls, processes and hosts. */
uint64_t gpulap_os_unique_id(void);

/* A capture that several processes append to. Failures leave their cause in errno. */
typedef struct gpulap_os_file gpulap_os_file;
/* Creates the file if need be. Child programs do not inherit it. */
gpulap_os_file *gpulap_os_file_append(const char *path);
/* The same, but empty. An earlier file that is not is kept as PATH.prev. */
gpulap_os_file *gpulap_os_file_replace(const char *path);
bool gpulap_os_file_is_same(const char *path, const char *other_path);
/* Appends in one piece, never mixed with another process's. `file` is a gpulap_os_file. */
bool gpulap_os_file_write(void *file, const void *bytes, size_t size_bytes);
void gpulap_os_file_close(gpulap_os_file *file);

#endif
