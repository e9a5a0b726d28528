#include "cli/export/draft.h"

#include "cli/cli.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *volatile unfinished_path;

static void remove_and_stop(int number)
{
    if (unfinished_path) {
        unlink(unfinished_path);
    }
    signal(number, SIG_DFL);
    raise(number);
}

static void remove_on_signals(const char *path)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    unfinished_path = path;
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        if (signal(numbers[i], remove_and_stop) == SIG_IGN) {
            signal(numbers[i], SIG_IGN);
        }
    }
    /* A limit on file size is then a failed write like any other. */
    signal(SIGXFSZ, SIG_IGN);
}

static FILE *open_beside(gpulap_draft *draft, const struct stat *earlier)
{
    if (earlier && access(draft->name, W_OK) != 0) {
        return NULL;
    }
    draft->final_path = earlier ? realpath(draft->name, NULL) : strdup(draft->name);
    if (!draft->final_path) {
        return NULL;
    }
    /* With a folder in front, SQLite cannot take it for a URI. */
    const char *slash = strrchr(draft->final_path, '/');
    char *path = gpulap_cli_format("%s%.*s.gpulap-XXXXXX", *draft->final_path == '/' ? "" : "./",
                                   slash ? (int)(slash + 1 - draft->final_path) : 0, draft->final_path);
    int descriptor = mkstemp(path);
    if (descriptor < 0) {
        free(path);
        return NULL;
    }
    draft->path = path;
    remove_on_signals(path);
    mode_t mask = umask(0);
    umask(mask);
    (void)fchmod(descriptor, earlier ? earlier->st_mode & 0777 : 0666 & ~mask);
    return fdopen(descriptor, "wb");
}

static bool complain(const gpulap_draft *draft)
{
    gpulap_cli_message("cannot write '%s': %s", draft->name, strerror(errno));
    return false;
}

bool gpulap_draft_open(gpulap_draft *draft, const char *name)
{
    *draft = (gpulap_draft){.name = name};
    struct stat earlier;
    bool exists = stat(name, &earlier) == 0;
    if (strcmp(name, "-") == 0) {
        draft->file = stdout;
    } else if (exists && !S_ISREG(earlier.st_mode)) {
        draft->file = fopen(name, "wb");
    } else {
        draft->file = open_beside(draft, exists ? &earlier : NULL);
    }
    return draft->file || gpulap_draft_close(draft, complain(draft));
}

bool gpulap_draft_close(gpulap_draft *draft, bool is_whole)
{
    FILE *file = draft->file;
    bool is_kept = is_whole && file &&
                   ((fflush(file) == 0 && !ferror(file) &&
                     (!draft->path || (fsync(fileno(file)) == 0 && rename(draft->path, draft->final_path) == 0))) ||
                    complain(draft));
    if (file && file != stdout) {
        (void)fclose(file);
    }
    if (!is_kept && draft->path) {
        unlink(draft->path);
    }
    unfinished_path = NULL;
    free(draft->path);
    free(draft->final_path);
    *draft = (gpulap_draft){0};
    return is_kept;
}
