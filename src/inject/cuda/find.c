#include "inject/cuda/find.h"

#include "os/library.h"

#include <glob.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    FIRST_MAJOR = 12,
    LAST_MAJOR = 13
};

typedef struct search {
    /* What the process has loaded */
    char cupti[PATH_MAX];
    char runtime_folder[PATH_MAX];
    char python_packages[PATH_MAX];
    int runtime_major;

    int major; /* that is being looked for */
    void *library;
    char load_error[512]; /* of the first file that was there but did not load */
} search;

static void copy_text(char *to, const char *from, const char *end)
{
    snprintf(to, PATH_MAX, "%.*s", (int)(end - from), from);
}

static int inspect_loaded(struct dl_phdr_info *object, size_t size_bytes, void *user)
{
    (void)size_bytes;
    search *found = user;
    const char *path = object->dlpi_name;
    const char *file = strrchr(path, '/');
    const char *packages = strstr(path, "-packages/");
    if (file && !*found->cupti && strncmp(file, "/libcupti", strlen("/libcupti")) == 0) {
        copy_text(found->cupti, path, path + strlen(path));
    }
    if (file && !found->runtime_major && strncmp(file, "/libcudart", strlen("/libcudart")) == 0) {
        const char *version = strstr(file, ".so.");
        found->runtime_major = version ? (int)strtol(version + strlen(".so."), NULL, 10) : 0;
        copy_text(found->runtime_folder, path, file);
    }
    if (packages) {
        copy_text(found->python_packages, path, packages + strlen("-packages"));
    }
    return 0;
}

static void try_file(search *found, const char *path)
{
    if (!found->library) {
        found->library = dlopen(path, RTLD_LAZY);
        if (!found->library && !*found->load_error && strchr(path, '/')) {
            snprintf(found->load_error, sizeof found->load_error, " (%s)", dlerror());
        }
    }
}

/* `below` may have wildcards, which in `root` are plain characters. */
static void try_below(search *found, const char *root, const char *below)
{
    if (found->library || !root || !*root || strlen(root) >= PATH_MAX) {
        return;
    }
    char pattern[2 * PATH_MAX + 128];
    size_t length = 0;
    for (; *root; root++) {
        if (strchr("*?[\\", *root)) {
            pattern[length++] = '\\';
        }
        pattern[length++] = *root;
    }
    snprintf(pattern + length, sizeof pattern - length, "/%s/libcupti.so.%d", below, found->major);
    glob_t matches = {0};
    glob(pattern, 0, NULL, &matches);
    for (size_t i = matches.gl_pathc; i > 0; i--) {
        try_file(found, matches.gl_pathv[i - 1]);
    }
    globfree(&matches);
}

static void try_toolkit(search *found, const char *root)
{
    try_below(found, root, "lib*");
    try_below(found, root, "extras/CUPTI/lib64");
}

static void try_python(search *found, const char *prefix)
{
    try_below(found, prefix, "lib/python3*/*-packages/nvidia/*/lib");
}

/* The program's own copies come first: a library that it loads later gets whichever has the name by then. */
static void try_everywhere(search *found)
{
    try_below(found, found->runtime_folder, ".");
    try_below(found, found->runtime_folder, "../../cuda_cupti/lib");
    try_below(found, found->runtime_folder, "../extras/CUPTI/lib64");
    try_below(found, found->runtime_folder, "../../../extras/CUPTI/lib64");
    try_below(found, found->python_packages, "nvidia/*/lib");
    try_python(found, getenv("VIRTUAL_ENV"));
    try_python(found, getenv("CONDA_PREFIX"));
    try_below(found, getenv("CONDA_PREFIX"), "lib");
    try_toolkit(found, getenv("CUDA_HOME"));
    try_toolkit(found, getenv("CUDA_PATH"));
    char name[32];
    snprintf(name, sizeof name, "libcupti.so.%d", found->major);
    try_file(found, name);
    try_below(found, "/usr/local", "cuda*/lib64");
    try_below(found, "/usr/local", "cuda*/extras/CUPTI/lib64");
    try_toolkit(found, "/opt/cuda");
}

static void try_chosen(search *found, const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
        try_below(found, path, ".");
        try_toolkit(found, path);
    } else {
        try_file(found, path);
    }
}

/* False if the variable is unset or blank. */
static bool read_choice(char *path)
{
    static const char blanks[] = " \t\r\n";
    const char *begin = getenv("GPULAP_CUPTI");
    begin = begin ? begin + strspn(begin, blanks) : "";
    const char *end = begin + strlen(begin);
    while (end > begin && strchr(blanks, end[-1])) {
        end--;
    }
    copy_text(path, begin, end);
    return end > begin;
}

static void *open_library(search *found, int driver_major, char *problem, size_t problem_bytes)
{
    dl_iterate_phdr(inspect_loaded, found);
    /* Even before the user's choice: two copies cannot trace one process. */
    if (*found->cupti) {
        try_file(found, found->cupti);
    }
    char chosen[PATH_MAX];
    bool has_choice = read_choice(chosen);
    int latest = driver_major < LAST_MAJOR ? driver_major : LAST_MAJOR;
    int wanted = found->runtime_major >= FIRST_MAJOR && found->runtime_major < latest ? found->runtime_major : latest;
    const int majors[] = {wanted, FIRST_MAJOR + LAST_MAJOR - wanted};
    for (size_t i = 0; i < 2 && majors[i] <= latest; i++) {
        found->major = majors[i];
        if (has_choice) {
            try_chosen(found, chosen);
        } else {
            try_everywhere(found);
        }
    }
    if (has_choice) {
        snprintf(problem, problem_bytes,
                 "CUDA was not recorded: CUPTI was not found at GPULAP_CUPTI, \"%.300s\"%s. Set it to "
                 "libcupti.so.%d or its folder, or unset it to have gpulap search.",
                 chosen, found->load_error, wanted);
    } else {
        snprintf(problem, problem_bytes,
                 "CUDA was not recorded: CUPTI was not found%s. gpulap looked for libcupti.so.%d beside the CUDA "
                 "runtime, in the Python environment's nvidia packages, in CONDA_PREFIX, CUDA_HOME and CUDA_PATH, on "
                 "the library path, and in /usr/local/cuda* and /opt/cuda. Install the CUDA toolkit's CUPTI, or run "
                 "`pip install %s`, or set GPULAP_CUPTI to the library.",
                 found->load_error, wanted, wanted == FIRST_MAJOR ? "nvidia-cuda-cupti-cu12" : "nvidia-cuda-cupti");
    }
    return found->library;
}

/* Returns the name of a function that the library lacks, or NULL. */
static const char *bind_functions(void *library, gpulap_cupti *cupti)
{
    const struct {
        const char *name;
        void *pointer;
    } functions[] = {
        {"cuptiGetVersion", &cupti->get_version},
        {"cuptiGetResultString", &cupti->get_result_text},
        {"cuptiGetCallbackName", &cupti->get_function_name},
        {"cuptiGetTimestamp", &cupti->get_time},
        {"cuptiSubscribe", &cupti->subscribe},
        {"cuptiUnsubscribe", &cupti->unsubscribe},
        {"cuptiActivityRegisterTimestampCallback", &cupti->register_clock},
        {"cuptiActivityRegisterCallbacks", &cupti->register_buffers},
        {"cuptiActivityEnable", &cupti->enable},
        {"cuptiActivityDisable", &cupti->disable},
        {"cuptiActivityFlushAll", &cupti->flush},
        {"cuptiActivityGetNextRecord", &cupti->get_next_record},
        {"cuptiActivityGetNumDroppedRecords", &cupti->get_dropped_count},
    };
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
        if (!gpulap_os_find_function(library, functions[i].name, functions[i].pointer)) {
            return functions[i].name;
        }
    }
    gpulap_os_find_function(library, "cuptiActivityEnableDriverApi", &cupti->enable_driver_function);
    gpulap_os_find_function(library, "cuptiActivityEnableRuntimeApi", &cupti->enable_runtime_function);
    return NULL;
}

bool gpulap_cupti_find(int driver_major, gpulap_cupti *cupti, char *problem, size_t problem_bytes)
{
    if (driver_major < FIRST_MAJOR) {
        snprintf(problem, problem_bytes, "CUDA was not recorded: gpulap needs a driver for CUDA 12 or later.");
        return false;
    }
    search found = {0};
    void *library = open_library(&found, driver_major, problem, problem_bytes);
    if (!library) {
        return false;
    }
    struct link_map *object = NULL;
    const char *path = dlinfo(library, RTLD_DI_LINKMAP, &object) == 0 ? object->l_name : "the library";
    const char *missing = bind_functions(library, cupti);
    uint32_t version = 0;
    if (missing) {
        snprintf(problem, problem_bytes,
                 "CUDA was not recorded: %.300s is not the CUPTI of CUDA 12 or 13, since it lacks %s.", path, missing);
        return false;
    }
    cupti->get_version(&version);
    snprintf(problem, problem_bytes,
             "CUDA was not recorded: %.300s has CUPTI version %u, and gpulap reads only the records of CUDA 12 and 13.",
             path, version);
    return version >= GPULAP_CUPTI_FIRST_VERSION && version <= GPULAP_CUPTI_LAST_VERSION;
}
