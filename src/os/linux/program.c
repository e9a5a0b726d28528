/* Looks at a program's file without running it. */
#include "os/process.h"

#include <elf.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

static bool find_program(const char *name, char path[PATH_MAX], struct stat *status)
{
    if (strchr(name, '/')) {
        snprintf(path, PATH_MAX, "%s", name);
        return stat(path, status) == 0 && S_ISREG(status->st_mode);
    }
    for (const char *folder = getenv("PATH"); folder;) {
        int length = (int)strcspn(folder, ":");
        snprintf(path, PATH_MAX, "%.*s%s%s", length, folder, length ? "/" : "", name);
        if (access(path, X_OK) == 0 && stat(path, status) == 0 && S_ISREG(status->st_mode)) {
            return true;
        }
        folder = folder[length] ? folder + length + 1 : NULL;
    }
    return false;
}

static bool is_32_bit(const char *path)
{
    unsigned char identity[EI_NIDENT] = {0};
    FILE *file = fopen(path, "rb");
    if (file) {
        (void)!fread(identity, 1, sizeof identity, file);
        fclose(file);
    }
    return memcmp(identity, ELFMAG, SELFMAG) == 0 && identity[EI_CLASS] == ELFCLASS32;
}

const char *gpulap_os_program_find_barrier(const char *name)
{
    char path[PATH_MAX];
    struct stat status;
    if (!find_program(name, path, &status)) {
        return NULL;
    }
    if (strncmp(path, "/snap/", strlen("/snap/")) == 0) {
        return GPULAP_OS_BARRIER_SANDBOX;
    }
    if ((status.st_mode & (S_ISUID | S_ISGID)) || getxattr(path, "security.capability", NULL, 0) > 0) {
        return "is setuid, setgid or has capabilities, so the Vulkan loader ignores gpulap's layer; "
               "record a copy without them";
    }
    return is_32_bit(path) ? GPULAP_OS_BARRIER_32_BIT : NULL;
}

const char *gpulap_os_program_suspect_barrier(void)
{
    return NULL;
}
