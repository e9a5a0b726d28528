#include "inject/opencl/vendors.h"

#include "os/library.h"

#include <dirent.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static bool is_listed(const gpulap_cl_vendors *vendors, cl_platform_id platform)
{
    for (uint32_t i = 0; i < vendors->count; i++) {
        if (vendors->items[i].platform == platform) {
            return true;
        }
    }
    return false;
}

static void load_library(gpulap_cl_vendors *vendors, const char *path, bool is_displaced)
{
    void *library = *path ? dlopen(path, RTLD_LAZY | RTLD_LOCAL) : NULL;
    if (!library) {
        return;
    }
    gpulap_cl_vendor vendor = {.is_displaced = is_displaced};
    cl_int(CL_API_CALL * get_platforms)(cl_uint, cl_platform_id *, cl_uint *) = NULL;
    gpulap_os_find_function(library, "clGetExtensionFunctionAddress", &vendor.get_function);
    /* The lists name this module too, and perhaps a copy of it. */
    if (vendor.get_function && !dlsym(library, "gpulap_opencl_module")) {
        *(void **)&get_platforms = vendor.get_function("clIcdGetPlatformIDsKHR");
    }
    cl_platform_id platforms[GPULAP_CL_MAX_PLATFORMS] = {0};
    cl_uint count = 0;
    if (!get_platforms || get_platforms(0, NULL, &count) != CL_SUCCESS || count == 0 ||
        count > GPULAP_CL_MAX_PLATFORMS || get_platforms(count, platforms, NULL) != CL_SUCCESS) {
        dlclose(library);
        return;
    }
    for (cl_uint i = 0; i < count && vendors->count < GPULAP_CL_MAX_PLATFORMS; i++) {
        vendor.platform = platforms[i];
        if (gpulap_cl_table_of(vendor.platform) && !is_listed(vendors, vendor.platform)) {
            vendors->items[vendors->count++] = vendor;
        }
    }
}

static bool is_icd_file(const char *name)
{
    return fnmatch("?*.icd", name, 0) == 0;
}

static bool load_icd_file(gpulap_cl_vendors *vendors, const char *folder, const char *name, bool is_displaced)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s%s%s", folder, *folder ? "/" : "", name);
    FILE *file = fopen(path, "re");
    if (!file) {
        return false;
    }
    if (fgets(path, sizeof path, file)) {
        path[strcspn(path, "\n")] = '\0';
        load_library(vendors, path, is_displaced);
    }
    fclose(file);
    return true;
}

static bool load_folder(gpulap_cl_vendors *vendors, const char *path, bool is_displaced)
{
    DIR *folder = opendir(path);
    if (!folder) {
        return false;
    }
    for (struct dirent *entry; (entry = readdir(folder));) {
        if (is_icd_file(entry->d_name)) {
            load_icd_file(vendors, path, entry->d_name, is_displaced);
        }
    }
    closedir(folder);
    return true;
}

/* ocl-icd's. One that is installed in a prefix of its own, as by conda, looks there. */
static void find_ocl_icd_folder(const char *loader_path, char folder[PATH_MAX])
{
    const char *chosen = getenv("OPENCL_VENDOR_PATH");
    if (chosen && *chosen) {
        snprintf(folder, PATH_MAX, "%s", chosen);
        return;
    }
    const char *slash = strrchr(loader_path, '/');
    snprintf(folder, PATH_MAX, "%.*s/../etc/OpenCL/vendors", slash ? (int)(slash - loader_path) : 0, loader_path);
    if (access(folder, R_OK) != 0) {
        snprintf(folder, PATH_MAX, "/etc/OpenCL/vendors");
    }
}

/* `choice` is what OCL_ICD_VENDORS was. To ocl-icd that is a folder, an .icd file or a library. */
static void load_displaced(gpulap_cl_vendors *vendors, const char *choice, const char *loader_path)
{
    char folder[PATH_MAX];
    find_ocl_icd_folder(loader_path, folder);
    if (load_folder(vendors, *choice ? choice : folder, true)) {
        return;
    }
    if (!is_icd_file(choice)) {
        load_library(vendors, choice, true);
    } else if (strchr(choice, '/') || !load_icd_file(vendors, folder, choice, true)) {
        load_icd_file(vendors, "", choice, true);
    }
}

static void load_named(gpulap_cl_vendors *vendors)
{
    const char *names = getenv("OCL_ICD_FILENAMES");
    char *copy = names ? strdup(names) : NULL;
    char *rest = copy;
    for (const char *name; (name = strsep(&rest, ":"));) {
        load_library(vendors, name, false);
    }
    free(copy);
}

void gpulap_cl_vendors_load(gpulap_cl_vendors *vendors, const char *loader_path)
{
    const char *displaced = getenv("GPULAP_OPENCL_VENDORS");
    const char *folder = getenv("OCL_ICD_VENDORS");
    if (displaced) {
        load_displaced(vendors, displaced, loader_path);
    } else {
        load_folder(vendors, folder ? folder : "/etc/OpenCL/vendors", false);
    }
    load_named(vendors);
}
