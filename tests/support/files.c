/* The build folder, scratch folders and whole files. */
#include "support/support.h"

#include "os/os.h"
#include "os/process.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *scratch_root;
static pid_t scratch_owner;

const char *test_build_path(const char *relative_path)
{
    return test_format("%s/%s", (char *)test_keep(gpulap_os_process_prefix()), relative_path);
}

static void remove_tree(const char *path)
{
    DIR *folder = unlink(path) == 0 ? NULL : opendir(path);
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0) {
            remove_tree(test_format("%s/%s", path, entry->d_name));
        }
    }
    if (folder) {
        closedir(folder);
        rmdir(path);
    }
}

static void remove_scratch(void)
{
    if (getpid() == scratch_owner) {
        remove_tree(scratch_root);
    }
}

static const char *make_folder_in(const char *parent, const char *prefix)
{
    char *path = (char *)test_format("%s/%sXXXXXX", parent, prefix);
    if (!mkdtemp(path)) {
        TEST_FAIL("cannot make a folder in %s: %s", parent, strerror(errno));
    }
    return path;
}

const char *test_scratch_folder(void)
{
    if (!scratch_root) {
        scratch_root = test_keep(realpath(make_folder_in(gpulap_os_temporary_folder(), "gpulap-"), NULL));
        scratch_owner = getpid();
        atexit(remove_scratch);
    }
    return make_folder_in(scratch_root, "");
}

const char *test_scratch_path(const char *name)
{
    return test_format("%s/%s", test_scratch_folder(), name);
}

bool test_file_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

const char *test_require_program(const char *name)
{
    const char *search_path = getenv("PATH");
    char *folders = test_keep(strdup(search_path ? search_path : ""));
    for (const char *folder; (folder = strsep(&folders, ":"));) {
        const char *path = test_format("%s/%s", folder, name);
        if (access(path, X_OK) == 0) {
            return path;
        }
    }
    test_missing(name);
}

char *test_read_file(const char *path, size_t *size_bytes)
{
    FILE *file = fopen(path, "rb");
    struct stat status;
    if (!file || fstat(fileno(file), &status) != 0) {
        TEST_FAIL("cannot read %s: %s", path, strerror(errno));
    }
    char *bytes = test_keep(calloc((size_t)status.st_size + 1, 1));
    size_t read_bytes = fread(bytes, 1, (size_t)status.st_size, file);
    fclose(file);
    if (size_bytes) {
        *size_bytes = read_bytes;
    }
    return bytes;
}

void test_write_file(const char *path, const void *bytes, size_t size_bytes)
{
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(bytes, 1, size_bytes, file) != size_bytes || fclose(file) != 0) {
        TEST_FAIL("cannot write %s: %s", path, strerror(errno));
    }
}
