#include "cli/view/view.h"

#include "cli/export/draft.h"
#include "cli/report/input.h"
#include "cli/view/page.h"
#include "os/browser.h"
#include "os/os.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A browser holds a page's text several times over. It reads a dropped file straight from the disk. */
#define MAX_INSIDE_MB 256

/* Adds up their sizes. False after a message. */
static bool check_captures(char *const *paths, double *size_mb)
{
    for (; *paths; paths++) {
        struct stat file = {0};
        if (stat(*paths, &file) == 0 && !S_ISREG(file.st_mode) && !S_ISDIR(file.st_mode)) {
            gpulap_cli_usage_error("view", "'%s' is read twice, so it must be a file and not a pipe", *paths);
            return false;
        }
        gpulap_reader *reader = NULL;
        gpulap_status status = gpulap_reader_open_file(*paths, &reader);
        if (status != GPULAP_OK) {
            gpulap_cli_read_error(*paths, status);
            return false;
        }
        gpulap_reader_close(reader);
        *size_mb += (double)file.st_size / 1e6;
    }
    return true;
}

static int write_page(const char *output, const char *page_path, char *const *paths)
{
    if (gpulap_cli_is_capture(output)) {
        return gpulap_cli_usage_error("view", "'%s' is a capture, which a page never replaces", output);
    }
    gpulap_draft draft;
    bool is_written = gpulap_draft_open(&draft, output) &&
                      gpulap_draft_close(&draft, gpulap_page_write(draft.file, page_path, paths));
    return is_written ? GPULAP_EXIT_OK : GPULAP_EXIT_USAGE;
}

static int open_page(const char *path)
{
    char *absolute_path = realpath(path, NULL);
    bool is_open = absolute_path && gpulap_os_browser_open(absolute_path);
    gpulap_cli_message(is_open ? "opened '%s'" : "no browser could be started; open '%s' in one",
                       absolute_path ? absolute_path : path);
    free(absolute_path);
    return is_open ? GPULAP_EXIT_OK : GPULAP_EXIT_FAILED;
}

/* Beside the capture if that can be, because a browser from a snap or Flatpak has a temporary folder of its own.
 * To be freed; NULL after a message. */
static char *choose_output(const char *capture)
{
    const char *name = gpulap_os_path_name(capture);
    char *folder = gpulap_cli_format("%.*s.", (int)(name - capture), capture);
    bool is_writable = access(folder, W_OK) == 0;
    free(folder);
    if (is_writable) {
        return gpulap_cli_format("%s.view.html", capture);
    }
    folder = gpulap_cli_format("%s/gpulap-view-XXXXXX", gpulap_os_temporary_folder());
    char *output = mkdtemp(folder) ? gpulap_cli_format("%s/%s.view.html", folder, name) : NULL;
    if (!output) {
        gpulap_cli_message("cannot write '%s': %s; give -o PAGE", folder, strerror(errno));
    }
    free(folder);
    return output;
}

static int view(const char *page_path, char *const *paths, const char *output, double size_mb)
{
    if (size_mb > MAX_INSIDE_MB) {
        gpulap_cli_message("%.0f MB of captures is more than the %d MB that a page can hold; drop the file on %s",
                           size_mb, MAX_INSIDE_MB, output ? "the page that 'gpulap view' opens" : "the empty page");
        return output ? GPULAP_EXIT_USAGE : open_page(page_path);
    }
    if (output) {
        return write_page(output, page_path, paths);
    }
    if (!paths[0]) {
        return open_page(page_path);
    }
    char *chosen = choose_output(paths[paths[1] != NULL]);
    int exit_status = chosen ? write_page(chosen, page_path, paths) : GPULAP_EXIT_USAGE;
    exit_status = exit_status == GPULAP_EXIT_OK ? open_page(chosen) : exit_status;
    free(chosen);
    return exit_status;
}

int gpulap_cli_view(int argc, char **argv)
{
    const char *output = NULL;
    const gpulap_cli_option options[] = {
        {"output", 'o', "PAGE", "write one self-contained HTML file, and open nothing; - is stdout", &output},
        {0},
    };
    const gpulap_cli_command command = {
        .name = "view",
        .operands = "[FILE | OLD NEW]",
        .description = "Opens a capture in the inspector, a page that works offline in your browser. The page is\n"
                       "written as FILE.view.html. Two captures are compared. With none, you get the empty page,\n"
                       "which takes dropped captures.",
        .options = options,
    };
    int exit_status = GPULAP_EXIT_OK;
    char **paths = gpulap_cli_parse(&command, argc, argv, &exit_status);
    if (!paths) {
        return exit_status;
    }
    if (paths[0] && paths[1] && paths[2]) {
        return gpulap_cli_usage_error("view", "view takes one capture or two, but '%s' is a third", paths[2]);
    }
    if (output && !*output) {
        return gpulap_cli_usage_error("view", "-o needs the name of a file, such as page.html");
    }
    double size_mb = 0;
    char *page_path = check_captures(paths, &size_mb) ? gpulap_page_find() : NULL;
    exit_status = page_path ? view(page_path, paths, output, size_mb) : GPULAP_EXIT_USAGE;
    free(page_path);
    return exit_status;
}
