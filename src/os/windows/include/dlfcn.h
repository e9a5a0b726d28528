#ifndef GPULAP_OS_WINDOWS_DLFCN_H
#define GPULAP_OS_WINDOWS_DLFCN_H

#define RTLD_LAZY 1
#define RTLD_NOW 2
#define RTLD_LOCAL 4
#define RTLD_GLOBAL 8
#define RTLD_NOLOAD 16 /* the one flag that has an effect */

#define dlopen gpulap_posix_dlopen
void *dlopen(const char *name, int flags);
#define dlsym gpulap_posix_dlsym
void *dlsym(void *library, const char *name);
#define dlclose gpulap_posix_dlclose
int dlclose(void *library);
#define dlerror gpulap_posix_dlerror
const char *dlerror(void);

#endif
