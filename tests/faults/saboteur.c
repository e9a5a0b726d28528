/* Preloaded into a program. Fails the calls that gpulap's libraries and modules make, and no others.
 *
 * FAULT_SITES=FILE       lists each place that allocates memory or starts a thread, once
 * FAULT_SITE=ID          fails the first call from that place
 * FAULT_LASTS=1          and every call after it, from any place
 * FAULT_DISK=FOLDER      writes wait while it has a file `slow`, and fail once it has one named `full` */
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <inttypes.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))
#define CALLER ((uintptr_t)__builtin_return_address(0))
/* Calls the definition that this one hides. */
#define PASS_ON(name, ...)                                                                                             \
    __extension__({                                                                                                    \
        static __typeof__(name) *next;                                                                                 \
        next = next ? next : (__typeof__(name) *)dlsym(RTLD_NEXT, #name);                                              \
        next(__VA_ARGS__);                                                                                             \
    })

enum {
    /* A place is a call with its callers, so that each user of a growing array counts. */
    PLACE_FRAMES = 3,
    MAX_PLACES = 4096
};

static const char *list_path;
static const char *disk_folder;
static uint64_t failing_place;
static bool lasts;
static atomic_bool has_failed;

__attribute__((constructor)) static void read_variables(void)
{
    void *frame;
    backtrace(&frame, 1); /* the first call loads a library */
    const char *place = getenv("FAULT_SITE");
    failing_place = place ? strtoull(place, NULL, 16) : 0;
    lasts = getenv("FAULT_LASTS") != NULL;
    list_path = getenv("FAULT_SITES");
    disk_folder = getenv("FAULT_DISK");
}

typedef struct code {
    uintptr_t address;
    uintptr_t begin; /* of the segment of gpulap's that holds the address, or 0 */
    uintptr_t end;
} code;

static int find_segment(struct dl_phdr_info *object, size_t size_bytes, void *user)
{
    (void)size_bytes;
    code *found = user;
    for (int i = 0; i < object->dlpi_phnum && strstr(object->dlpi_name, "/libgpulap"); i++) {
        uintptr_t begin = object->dlpi_addr + object->dlpi_phdr[i].p_vaddr;
        if (object->dlpi_phdr[i].p_type == PT_LOAD && found->address - begin < object->dlpi_phdr[i].p_memsz) {
            found->begin = begin;
            found->end = begin + object->dlpi_phdr[i].p_memsz;
            return 1;
        }
    }
    return 0;
}

static code locate(uintptr_t address)
{
    code found = {.address = address};
    dl_iterate_phdr(find_segment, &found);
    return found;
}

/* The offsets of its frames, 20 bits each, so it is the same in every run. */
static uint64_t identify(const code *caller)
{
    void *frames[8];
    int count = backtrace(frames, 8);
    uint64_t place = 0;
    for (int i = 0, taken = 0; i < count && taken < PLACE_FRAMES; i++) {
        uintptr_t address = (uintptr_t)frames[i];
        if (address >= caller->begin && address < caller->end) {
            place = place << 20 ^ (address - caller->begin);
            taken++;
        }
    }
    return place;
}

static void list_once(uint64_t place)
{
    static _Atomic uint64_t listed[MAX_PLACES];
    for (size_t i = 0; i < MAX_PLACES && listed[i] != place; i++) {
        uint64_t other = 0;
        if (atomic_compare_exchange_strong(&listed[i], &other, place)) {
            int list = open(list_path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
            dprintf(list, "%" PRIx64 "\n", place);
            close(list);
            return;
        }
    }
}

static bool fails(uintptr_t address)
{
    code caller = list_path || failing_place ? locate(address) : (code){0};
    if (!caller.begin) {
        return false;
    }
    uint64_t place = identify(&caller);
    if (list_path) {
        list_once(place);
    }
    bool is_first = place == failing_place && !atomic_exchange(&has_failed, true);
    if (is_first) {
        dprintf(STDOUT_FILENO, "sabotaged\n");
    }
    if (is_first || (lasts && has_failed)) {
        errno = ENOMEM;
        return true;
    }
    return false;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved */
EXPORT void *malloc(size_t size_bytes)
{
    return fails(CALLER) ? NULL : PASS_ON(malloc, size_bytes);
}

EXPORT void *calloc(size_t count, size_t size_bytes)
{
    return fails(CALLER) ? NULL : PASS_ON(calloc, count, size_bytes);
}

EXPORT void *realloc(void *block, size_t size_bytes)
{
    return fails(CALLER) ? NULL : PASS_ON(realloc, block, size_bytes);
}

EXPORT void *aligned_alloc(size_t alignment, size_t size_bytes)
{
    return fails(CALLER) ? NULL : PASS_ON(aligned_alloc, alignment, size_bytes);
}

EXPORT char *strdup(const char *text)
{
    return fails(CALLER) ? NULL : PASS_ON(strdup, text);
}

EXPORT char *strndup(const char *text, size_t length)
{
    return fails(CALLER) ? NULL : PASS_ON(strndup, text, length);
}

EXPORT int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument)
{
    return fails(CALLER) ? EAGAIN : PASS_ON(pthread_create, thread, attributes, run, argument);
}

static bool disk_is(const char *state)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", disk_folder, state);
    return access(path, F_OK) == 0;
}

EXPORT ssize_t write(int descriptor, const void *bytes, size_t size_bytes)
{
    static atomic_bool has_filled;
    if (disk_folder && descriptor > STDERR_FILENO && locate(CALLER).begin) {
        while (disk_is("slow")) {
            usleep(1000);
        }
        if (disk_is("full")) {
            if (atomic_exchange(&has_filled, true)) {
                errno = ENOSPC;
                return -1;
            }
            size_bytes /= 2;
        }
    }
    return PASS_ON(write, descriptor, bytes, size_bytes);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
