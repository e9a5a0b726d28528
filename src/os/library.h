/* Libraries that are loaded at run time, with dlopen. */
#ifndef GPULAP_OS_LIBRARY_H
#define GPULAP_OS_LIBRARY_H

#include <dlfcn.h>
#include <stdbool.h>
#include <string.h>

/* Sets a function pointer of any type, which ISO C cannot convert from dlsym's result. False, and NULL, if the library
 * lacks the name. */
static inline bool gpulap_os_find_function(void *library, const char *name, void *function_pointer)
{
    void *address = dlsym(library, name);
    memcpy(function_pointer, &address, sizeof address);
    return address != NULL;
}

#endif
