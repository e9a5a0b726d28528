/* Preloaded in sanitizer runs. Once a library is unloaded its globals look like leaks, and no stack through it can be
 * named, so a driver's leaks could not be told from the layer's. */
#include <dlfcn.h>

__attribute__((visibility("default"))) int dlclose(void *handle)
{
    (void)handle;
    return 0;
}
