#include "cli/export/draft.h"

#include "cli/cli.h"
#include "os/interrupts.h"
#include "os/os.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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
    int folder_length = (int)(gpulap_os_path_name(draft->final_path) - draft->final_path);
    char *path = gpulap_cli_format("%s%.*s.gpulap-XXXXXX", gpulap_os_path_is_absolute(draft->final_path) ? "" : "./",
                                   folder_length, draft->final_path);
    int descriptor = mkstemp(path);
    if (descriptor < 0) {
        free(path);
        return NULL;
    }
    draft->path = path;
    gpulap_os_interrupts_remove_file(path);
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
    gpulap_os_interrupts_remove_file(NULL);
    free(draft->path);
    free(draft->final_path);
    *draft = (gpulap_draft){0};
    return is_kept;
}
