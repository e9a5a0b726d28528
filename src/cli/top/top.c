/* gpulap top: a live table of a program that it records, or of a capture that another process is writing. */
#include "cli/top/top.h"

#include "cli/record/record.h"
#include "cli/record/request.h"
#include "cli/report/input.h"
#include "cli/report/options.h"
#include "cli/report/report.h"
#include "cli/top/live.h"
#include "os/process.h"
#include "os/screen.h"
#include "os/thread.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    OWN_OPTION_COUNT = 4
};

static const char description[] =
    "Shows a live table of the last few seconds of GPU work, and the report at the end. It records PROGRAM as gpulap\n"
    "record does, with the same options, and exits as PROGRAM did; or it follows a capture FILE that is being "
    "written.\n"
    "In a terminal, PROGRAM's output is held until the table closes.\n\n"
    "Keys: s and S change the order, a switches between recent and all, f between tree and flat.\n"
    "q quits, and sends PROGRAM SIGTERM.";

typedef struct watcher {
    gpulap_top_live live;
    gpulap_held_output held;
    gpulap_thread thread;
    bool is_running;
    const char *path;
} watcher;

static void *watch(void *user)
{
    watcher *top = user;
    gpulap_screen_take_suspension(true);
    gpulap_status status = gpulap_top_live_run(&top->live);
    if (status != GPULAP_OK) {
        gpulap_cli_read_error(top->path, status);
    }
    return NULL;
}

static void stop_watching(void *user)
{
    watcher *top = user;
    top->live.is_stopping = true;
    if (top->is_running) {
        gpulap_thread_join(top->thread);
    }
    if (top->live.has_screen) {
        gpulap_screen_close();
    }
    gpulap_screen_take_suspension(true);
    if (top->live.held) {
        gpulap_held_output_release(&top->held);
    }
    close(top->live.descriptor);
}

static void start_watching(void *user, const char *path)
{
    watcher *top = user;
    gpulap_top_live *live = &top->live;
    top->path = path;
    live->has_program = true;
    live->descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (live->descriptor < 0) {
        gpulap_cli_read_error(path, GPULAP_ERROR_IO);
        return;
    }
    live->has_screen = gpulap_screen_open();
    if (live->has_screen && !gpulap_held_output_start(&top->held, path)) {
        gpulap_cli_message("cannot hold the program's output: %s; tables follow each other instead", strerror(errno));
        gpulap_screen_close();
        live->has_screen = false;
    }
    live->held = live->has_screen ? &top->held : NULL;
    gpulap_screen_take_suspension(false);
    top->is_running = gpulap_thread_start(&top->thread, watch, top);
    if (!top->is_running) {
        gpulap_cli_message("there is no table, because its thread cannot start");
    }
}

static int watch_program(watcher *top, const gpulap_cli_option *record_options, char **program)
{
    int program_count = 0;
    while (program[program_count]) {
        program_count++;
    }
    char **arguments = calloc((size_t)program_count + GPULAP_RECORD_OPTION_COUNT + 3, sizeof *arguments);
    if (!arguments) {
        gpulap_cli_message("out of memory");
        return GPULAP_EXIT_USAGE;
    }
    int count = 0;
    arguments[count++] = gpulap_cli_format("top");
    for (const gpulap_cli_option *option = record_options; option->name; option++) {
        if (*option->value) {
            arguments[count++] = *option->value == option->name
                                     ? gpulap_cli_format("--%s", option->name)
                                     : gpulap_cli_format("--%s=%s", option->name, *option->value);
        }
    }
    arguments[count++] = gpulap_cli_format("--");
    memcpy(arguments + count, program, (size_t)program_count * sizeof *arguments);
    int status = gpulap_cli_record_watched(count + program_count, arguments,
                                           &(gpulap_record_watcher){start_watching, stop_watching, top});
    for (int i = 0; i < count; i++) {
        free(arguments[i]);
    }
    free(arguments);
    return status;
}

static int watch_file(gpulap_top_live *live, const char *path)
{
    struct stat file;
    if (stat(path, &file) == 0 && !S_ISREG(file.st_mode)) {
        return gpulap_cli_usage_error("top", "cannot follow '%s': it is not a file", path);
    }
    live->descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (live->descriptor < 0) {
        return gpulap_cli_read_error(path, GPULAP_ERROR_IO);
    }
    live->has_screen = gpulap_screen_open();
    gpulap_status status = gpulap_top_live_run(live);
    int cause = errno;
    if (live->has_screen) {
        gpulap_screen_close();
    }
    /* By now the name may belong to the next run's capture. */
    char *same_file = gpulap_os_process_path_of(live->descriptor);
    errno = cause;
    int exit_status = status != GPULAP_OK ? gpulap_cli_read_error(path, status)
                      : live->is_stopping ? GPULAP_EXIT_OK
                                          : gpulap_cli_report_file(same_file ? same_file : path, stdout);
    free(same_file);
    close(live->descriptor);
    return exit_status;
}

static bool is_capture_name(const char *name)
{
    return strstr(name, ".gpulap") || gpulap_os_program_is_data(name);
}

int gpulap_cli_top(int count, char **arguments)
{
    watcher top = {0};
    gpulap_top_choices *choices = &top.live.choices;
    struct {
        const char *sort, *since_start, *flat, *record[GPULAP_RECORD_OPTION_COUNT];
    } given = {0};
    gpulap_cli_option options[OWN_OPTION_COUNT + GPULAP_RECORD_OPTION_COUNT + 1] = {
        {"sort", 's', "COLUMN", GPULAP_SORT_NAMES, &given.sort},
        {"filter", 0, "PATTERN", "rows whose name or path has this text, or fits * and ?", &choices->filter},
        {"all", 0, NULL, "everything since the start, not the last few seconds", &given.since_start},
        {"flat", 0, NULL, "one row for each kernel or scope, wherever it ran", &given.flat},
    };
    gpulap_record_list_options(options + OWN_OPTION_COUNT, given.record);
    gpulap_cli_command command = {"top", "[--] PROGRAM [ARGS...] | FILE", description, options, true};
    int exit_status = GPULAP_EXIT_USAGE;
    char **operands = gpulap_cli_parse(&command, count, arguments, &exit_status);
    if (operands && !operands[0]) {
        return gpulap_cli_usage_error("top", "top needs a PROGRAM to run, or a capture FILE to follow");
    }
    const char *path = NULL;
    if (operands && is_capture_name(operands[0]) &&
        (strcmp(operands[-1], "--") != 0 || strstr(operands[0], ".gpulap"))) {
        command.stops_at_operand = false;
        path = gpulap_cli_parse_capture(&command, count, arguments, &exit_status);
        operands = path ? operands : NULL;
    }
    if (!operands) {
        return exit_status;
    }
    if (gpulap_report_read_sort("top", given.sort, &choices->sort) != GPULAP_EXIT_OK) {
        return GPULAP_EXIT_USAGE;
    }
    for (size_t i = 0; path && i < GPULAP_RECORD_OPTION_COUNT; i++) {
        if (given.record[i]) {
            return gpulap_cli_usage_error("top", "--%s is for recording a PROGRAM, and '%s' is a capture",
                                          options[OWN_OPTION_COUNT + i].name, path);
        }
    }
    choices->is_since_start = given.since_start;
    choices->is_flat = given.flat;
    return path ? watch_file(&top.live, path) : watch_program(&top, options + OWN_OPTION_COUNT, operands);
}
