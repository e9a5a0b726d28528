#include "cli/record/inject_opencl.h"

#include "cli/cli.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Loaders cut these lists short at the first ':', in the environment itself. The module mends them from the copy. */
static void prepend(const char *variable, const char *copy, const char *module)
{
    const char *others = getenv(variable);
    char *value = gpulap_cli_format("%s%s%s", module, others && *others ? ":" : "", others ? others : "");
    setenv(variable, value, 1);
    setenv(copy, value, 1);
    free(value);
}

typedef struct search {
    ElfW(Addr) base;
    bool is_found;
} search;

static int search_for_variables(struct dl_phdr_info *library, size_t size, void *user)
{
    static const char *const variables[] = {"OPENCL_LAYERS", "OCL_ICD_FILENAMES"};
    search *state = user;
    (void)size;
    for (size_t i = 0; library->dlpi_addr == state->base && i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        bool is_constant = segment->p_type == PT_LOAD && (segment->p_flags & (PF_R | PF_W)) == PF_R;
        for (size_t j = 0; is_constant && j < sizeof variables / sizeof *variables; j++) {
            state->is_found |= memmem((const void *)(state->base + segment->p_vaddr), segment->p_filesz, variables[j],
                                      strlen(variables[j])) != NULL;
        }
    }
    return 0;
}

/* ocl-icd before 2.3, as in Ubuntu 22.04, reads neither variable. Asking it for its version would start every
 * driver. */
static bool has_old_loader(void)
{
    void *loader = dlopen("libOpenCL.so.1", RTLD_LAZY | RTLD_LOCAL);
    struct link_map *map = NULL;
    if (!loader || dlinfo(loader, RTLD_DI_LINKMAP, &map) != 0) {
        return false;
    }
    search state = {.base = map->l_addr};
    dl_iterate_phdr(search_for_variables, &state);
    dlclose(loader);
    return !state.is_found;
}

bool gpulap_inject_opencl(const char *prefix)
{
    char *module = gpulap_cli_format("%s/lib/libgpulap_opencl.so", prefix);
    bool is_usable = access(module, R_OK) == 0;
    if (is_usable && strchr(module, ':')) {
        gpulap_cli_message("cannot record OpenCL: its loader cannot load %s, which has a ':' in it", module);
        is_usable = false;
    }
    if (is_usable) {
        prepend("OPENCL_LAYERS", "GPULAP_OPENCL_LAYERS", module);
        prepend("OCL_ICD_FILENAMES", "GPULAP_OPENCL_FILENAMES", module);
    }
    if (is_usable && !getenv("GPULAP_OPENCL_VENDORS") && has_old_loader()) {
        /* The module becomes its one driver, and passes on the platforms of those that it would have loaded. */
        const char *vendors = getenv("OCL_ICD_VENDORS");
        setenv("GPULAP_OPENCL_VENDORS", vendors ? vendors : "", 1);
        setenv("OCL_ICD_VENDORS", module, 1);
    }
    free(module);
    return is_usable;
}
