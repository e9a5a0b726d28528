#ifndef GPULAP_OS_WINDOWS_SYS_FILE_H
#define GPULAP_OS_WINDOWS_SYS_FILE_H

#define LOCK_EX 2
#define LOCK_NB 4

#define flock gpulap_posix_flock
int flock(int descriptor, int operation);

#endif
