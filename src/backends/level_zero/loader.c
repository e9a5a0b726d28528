#include "backends/level_zero/loader.h"

#include <dlfcn.h>
#include <string.h>

static bool find(void *library, const char *name, void *function)
{
    void *symbol = dlsym(library, name);
    memcpy(function, &symbol, sizeof symbol);
    return symbol != NULL;
}

bool gpulap_ze_api_open(gpulap_ze_api *api)
{
    api->library = dlopen("libze_loader.so.1", RTLD_NOW | RTLD_NOLOAD);
    if (!api->library) {
        return false;
    }
    bool has_all = true;
#define FIND(name) has_all &= find(api->library, "ze" #name, &api->name);
    GPULAP_ZE_FUNCTIONS(FIND)
    return has_all;
}

void gpulap_ze_api_close(gpulap_ze_api *api)
{
    if (api->library) {
        dlclose(api->library);
    }
}
