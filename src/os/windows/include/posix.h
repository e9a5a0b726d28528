/* The part of POSIX that gpulap uses and MinGW lacks, or has only for the ANSI code page. The build puts this before
 * every source file. Text is UTF-8, files are binary, an open file can be renamed or removed, and no child inherits it.
 * Each name is redefined as a plain word, so that a struct's member of that name stays consistent. */
#ifndef GPULAP_OS_WINDOWS_POSIX_H
#define GPULAP_OS_WINDOWS_POSIX_H

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <wchar.h>
#include <wctype.h>

#ifndef __clang__
/* To GCC on Windows, "printf" means Microsoft's dialect. MinGW's own functions, which are used here, speak C99. */
#define format(dialect, text, values) format(gnu_printf, text, values)
#endif

/* MinGW's macros warn of a conversion in a branch that they do not take. */
#undef isfinite
#undef isinf
#undef isnan
#define isfinite __builtin_isfinite
#define isinf __builtin_isinf
#define isnan __builtin_isnan

/* Files */

#define O_CLOEXEC 0
#define EDQUOT ENOSPC

#undef stat
#undef fstat
#define stat gpulap_posix_stat
#define lstat gpulap_posix_stat
#define fstat gpulap_posix_fstat
struct stat {
    uint64_t st_dev;
    uint64_t st_ino;
    mode_t st_mode;
    off_t st_size;
    time_t st_mtime;
};
int stat(const char *path, struct stat *status);
int fstat(int descriptor, struct stat *status);

#define open gpulap_posix_open
int open(const char *path, int flags, ...);
#define fopen gpulap_posix_fopen
FILE *fopen(const char *path, const char *mode);
#define tmpfile gpulap_posix_tmpfile
FILE *tmpfile(void);
#define mkstemp gpulap_posix_mkstemp
#define mkostemp(pattern, flags) mkstemp(pattern)
int mkstemp(char *pattern);
#define read gpulap_posix_read
ssize_t read(int descriptor, void *bytes, size_t size_bytes);
#define pread gpulap_posix_pread
ssize_t pread(int descriptor, void *bytes, size_t size_bytes, off_t offset);
#define write gpulap_posix_write
ssize_t write(int descriptor, const void *bytes, size_t size_bytes);
#define fsync _commit
/* A new file has the permissions of its folder. */
#define fchmod(descriptor, mode) ((void)(descriptor), (void)(mode))
#define umask(mask) __extension__({ (mode_t) _umask(mask); })

/* Names */

#define access gpulap_posix_access
int access(const char *path, int wish);
#define rename gpulap_posix_rename
int rename(const char *from, const char *to);
#define unlink gpulap_posix_unlink
int unlink(const char *path);
#define mkdir gpulap_posix_mkdir
int mkdir(const char *path, int mode);
#define mkdtemp gpulap_posix_mkdtemp
char *mkdtemp(char *pattern);
#define rmdir gpulap_posix_rmdir
int rmdir(const char *path);
#undef PATH_MAX
#define PATH_MAX 4096
#define realpath gpulap_posix_realpath
char *realpath(const char *path, char *buffer);
/* It only allocates: the buffer must be NULL. */
#define getcwd gpulap_posix_getcwd
char *getcwd(void *no_buffer, size_t no_size);

#define dirent gpulap_posix_dirent
struct dirent {
    char *d_name;
};
#define DIR gpulap_posix_folder
typedef struct DIR DIR;
#define opendir gpulap_posix_opendir
DIR *opendir(const char *path);
#define readdir gpulap_posix_readdir
struct dirent *readdir(DIR *folder);
#define closedir gpulap_posix_closedir
int closedir(DIR *folder);

/* The environment: the process's own, and not the copy in one of its C libraries. */

#define getenv gpulap_posix_getenv
char *getenv(const char *name);
#define setenv gpulap_posix_setenv
int setenv(const char *name, const char *value, int overwrites);
#define unsetenv gpulap_posix_unsetenv
int unsetenv(const char *name);

/* Text */

#define dprintf gpulap_posix_dprintf
int dprintf(int descriptor, const char *format, ...) __attribute__((format(printf, 2, 3)));
#define getline gpulap_posix_getline
ssize_t getline(char **line, size_t *capacity, FILE *file);
#define stpcpy gpulap_posix_stpcpy
char *stpcpy(char *to, const char *from);
#define strndup gpulap_posix_strndup
char *strndup(const char *text, size_t limit);
#define strsep gpulap_posix_strsep
char *strsep(char **rest, const char *separators);
#define strerror gpulap_posix_strerror
char *strerror(int cause);
/* No process ends by a signal here. */
#define strsignal(number) "signal"
/* These take whole code points, which wchar_t cannot hold. */
#define wcwidth gpulap_posix_wcwidth
int wcwidth(uint32_t code);
#define towlower gpulap_posix_towlower
uint32_t towlower(uint32_t code);

#endif
