#include "cli/compare/trial.h"

#include "cli/compare/common.h"
#include "os/child.h"
#include "os/os.h"
#include "os/system.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    SHOWN_LOG_BYTES = 2048
};

/* An earlier contest's captures would be displaced, or later be taken for runs of this one. */
static int check_kept_folder(const char *folder)
{
    DIR *entries = opendir(folder);
    if (!entries) {
        gpulap_cli_message("cannot keep the captures in '%s': %s", folder, strerror(errno));
        return GPULAP_EXIT_USAGE;
    }
    const struct dirent *entry = readdir(entries);
    while (entry && fnmatch("[A-Z]-[0-9]*.gpulap", entry->d_name, 0) != 0) {
        entry = readdir(entries);
    }
    if (entry) {
        gpulap_cli_message("'%s' has captures already, such as %s; give --keep another folder", folder, entry->d_name);
    }
    int status = entry ? GPULAP_EXIT_USAGE : GPULAP_EXIT_OK;
    closedir(entries);
    return status;
}

int gpulap_trials_open(gpulap_trials *trials, const char *kept_folder)
{
    gpulap_os_group_catch_interrupts();
    trials->keeps = kept_folder != NULL;
    trials->folder = kept_folder ? gpulap_cli_format("%s", kept_folder)
                                 : gpulap_cli_format("%s/gpulap-ab-XXXXXX", gpulap_os_temporary_folder());
    if (kept_folder ? mkdir(kept_folder, 0777) != 0 && errno != EEXIST : !mkdtemp(trials->folder)) {
        gpulap_cli_message("cannot make the folder '%s': %s", trials->folder, strerror(errno));
        trials->keeps = true;
        return GPULAP_EXIT_USAGE;
    }
    return kept_folder ? check_kept_folder(kept_folder) : GPULAP_EXIT_OK;
}

void gpulap_trials_close(gpulap_trials *trials)
{
    if (trials->folder && !trials->keeps) {
        rmdir(trials->folder);
    }
    free(trials->folder);
}

static int64_t record(const gpulap_trials *trials, const char *command, const char *path, FILE *log)
{
    char *detail = gpulap_cli_format("--detail=%s", trials->detail ? trials->detail : "");
    int64_t status =
        gpulap_os_group_run((const char *[]){gpulap_os_process_executable(), "record", "-o", path,
                                             trials->detail ? detail : "--", GPULAP_OS_SHELL, command, NULL},
                            log, trials->limit_s);
    int cause = errno;
    free(detail);
    errno = cause;
    return status;
}

static void show_end(FILE *log)
{
    if (fseek(log, -SHOWN_LOG_BYTES, SEEK_END) != 0) {
        rewind(log);
    }
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, log) > 0) {
        gpulap_cli_message("| %.*s", (int)strcspn(line, "\r\n"), line);
    }
    free(line);
}

static int take_run(const char *command, const char *path, const char *name, FILE *log, gpulap_profiles *profiles)
{
    uint32_t earlier_count = profiles->count;
    bool has_capture = access(path, F_OK) == 0;
    int status = has_capture ? gpulap_compare_read_run(path, name, profiles) : GPULAP_EXIT_OK;
    if (status == GPULAP_EXIT_OK && (!has_capture || profiles->items[earlier_count].row_count == 0)) {
        gpulap_cli_message("no GPU work was captured from '%s':", command);
        show_end(log);
        return GPULAP_EXIT_USAGE;
    }
    return status;
}

int gpulap_trials_run(gpulap_trials *trials, const char *command, const char *name, gpulap_profiles *profiles)
{
    FILE *log = tmpfile();
    char *path = gpulap_cli_format("%s/%s.gpulap", trials->folder, name);
    int64_t outcome = log && !gpulap_os_group_was_interrupted() ? record(trials, command, path, log) : -1;
    int status = GPULAP_EXIT_USAGE;
    gpulap_profiles warm_up = {0};
    if (gpulap_os_group_was_interrupted()) {
        trials->was_interrupted = true;
        status = GPULAP_EXIT_OK;
    } else if (outcome < 0 && errno == ETIMEDOUT) {
        gpulap_cli_message("'%s' seems to hang, and was ended after %u s; a higher --time-limit allows more:", command,
                           trials->limit_s);
        show_end(log);
    } else if (outcome < 0) {
        gpulap_cli_message("cannot run '%s': %s", command, strerror(errno));
    } else if (outcome > 0) {
        gpulap_cli_message("'%s' failed with exit status %" PRId64 ":", command, outcome);
        show_end(log);
    } else {
        status = take_run(command, path, name, log, profiles ? profiles : &warm_up);
    }
    if (!trials->keeps || !profiles || outcome < 0 || gpulap_os_group_was_interrupted()) {
        unlink(path);
    }
    gpulap_profiles_free(&warm_up);
    free(path);
    if (log) {
        fclose(log);
    }
    return status;
}
