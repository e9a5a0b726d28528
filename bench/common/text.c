#include "bench.h"

#include <errno.h>
#include <ftw.h>
#include <libgen.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "capture/array.h"

/* Holding on to every string keeps leak checkers quiet. */
static char **texts;
static uint32_t text_count;
static uint32_t text_capacity;

static char *scratch_folder;
static uint32_t scratch_count;
static bool keeps_scratch;

void bench_fail(const char *format, ...)
{
    fflush(stdout);
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s: ", program_invocation_short_name);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    exit(EXIT_FAILURE);
}

const char *bench_text(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    bool is_made =
        GPULAP_RESERVE(texts, text_capacity, text_count + 1) && vasprintf(&texts[text_count], format, arguments) >= 0;
    va_end(arguments);
    if (!is_made) {
        bench_fail("out of memory");
    }
    return texts[text_count++];
}

const char *bench_program_path(const char *name)
{
    char own_path[PATH_MAX];
    if (!realpath("/proc/self/exe", own_path)) {
        bench_fail("cannot find my own executable: %s", strerror(errno));
    }
    return bench_text("%s/%s", dirname(own_path), name);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *position)
{
    (void)status, (void)type, (void)position;
    return remove(path);
}

static void remove_scratch(void)
{
    if (!keeps_scratch) {
        nftw(scratch_folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    }
}

static const char *make_scratch_folder(void)
{
    if (!scratch_folder) {
        const char *parent = getenv("TMPDIR");
        scratch_folder = (char *)bench_text("%s/gpulap-bench-XXXXXX", parent && *parent ? parent : "/tmp");
        if (!mkdtemp(scratch_folder) || atexit(remove_scratch) != 0) {
            bench_fail("cannot make %s: %s", scratch_folder, strerror(errno));
        }
    }
    return scratch_folder;
}

const char *bench_scratch_path(const char *name)
{
    return bench_text("%s/%03u-%s", make_scratch_folder(), ++scratch_count, name);
}

const char *bench_keep_scratch(void)
{
    keeps_scratch = true;
    return make_scratch_folder();
}
