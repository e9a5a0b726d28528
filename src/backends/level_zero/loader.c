#include "backends/level_zero/loader.h"

#include "os/library.h"

bool gpulap_ze_api_open(gpulap_ze_api *api)
{
    api->library = dlopen("libze_loader.so.1", RTLD_NOW | RTLD_NOLOAD);
    if (!api->library) {
        return false;
    }
    bool has_all = true;
#define FIND(name) has_all &= gpulap_os_find_function(api->library, "ze" #name, &api->name);
    GPULAP_ZE_FUNCTIONS(FIND)
    return has_all;
}

void gpulap_ze_api_close(gpulap_ze_api *api)
{
    if (api->library) {
        dlclose(api->library);
    }
}
