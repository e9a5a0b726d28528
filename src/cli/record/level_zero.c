#include "cli/record/level_zero.h"

#include "capture/array.h"
#include "cli/cli.h"
#include "os/poller.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    /* A driver stays mapped from zeInit until its process exits. */
    SHORTEST_PAUSE_NS = 10 * 1000 * 1000,
    /* After a look that was costly the pause is longer, so that watching takes about 1% of a core. */
    PAUSE_PER_WORK = 100,
    LONGEST_PAUSE_NS = 250 * 1000 * 1000,
    NAME_BYTES = 64
};

typedef struct process {
    int id;
    bool is_ours;
    long library_kb; /* when its maps were last read */
} process;

typedef struct process_table {
    process *items; /* by id, as /proc lists them */
    uint32_t count;
    uint32_t capacity;
} process_table;

static struct {
    gpulap_poller poller;

    /* The thread's, until it is joined. */
    char *extra_drivers; /* ZE_ENABLE_ALT_DRIVERS, with its links resolved, as in maps */
    long newest_id;
    bool had_new_processes;
    process_table processes;
    char user[NAME_BYTES]; /* the name of the process that has a driver, or "" */
} watch;

/* Calls `visit` for each line of /proc/ID/FILE until it returns true. */
static bool find_line(int id, const char *file, bool (*visit)(char *line, void *state), void *state)
{
    char path[NAME_BYTES];
    snprintf(path, sizeof path, "/proc/%d/%s", id, file);
    FILE *stream = fopen(path, "re");
    if (!stream) {
        return false;
    }
    char *line = NULL;
    size_t capacity_bytes = 0;
    bool is_found = false;
    while (!is_found && getline(&line, &capacity_bytes, stream) > 0) {
        line[strcspn(line, "\n")] = '\0';
        is_found = visit(line, state);
    }
    free(line);
    fclose(stream);
    return is_found;
}

typedef struct status {
    char name[NAME_BYTES];
    int parent_id;
    long library_kb;
} status;

static bool read_status_line(char *line, void *state)
{
    status *read = state;
    const char *name = strsep(&line, "\t");
    if (line && strcmp(name, "Name:") == 0) {
        snprintf(read->name, sizeof read->name, "%s", line);
    } else if (line && strcmp(name, "PPid:") == 0) {
        read->parent_id = (int)strtol(line, NULL, 10);
    } else if (line && strcmp(name, "VmLib:") == 0) {
        read->library_kb = strtol(line, NULL, 10);
        return true;
    }
    return false;
}

static status read_status(int id)
{
    status read = {0};
    find_line(id, "status", read_status_line, &read);
    return read;
}

/* Orphans are adopted by this process, so their line of parents leads here too. */
static bool is_descendant(int id)
{
    int ancestor = 0;
    /* The line breaks off if a parent exits on the way, and is whole again once its child has been adopted. */
    for (int attempt = 0; attempt < 2 && ancestor == 0; attempt++) {
        ancestor = id;
        do {
            ancestor = read_status(ancestor).parent_id;
        } while (ancestor > 1 && ancestor != getpid());
    }
    return ancestor == getpid();
}

/* Threads and processes take their ids from one counter, whose last value ends this file. */
static bool has_new_processes(void)
{
    char text[128] = "";
    FILE *stream = fopen("/proc/loadavg", "re");
    const char *last = stream && fgets(text, sizeof text, stream) ? strrchr(text, ' ') : NULL;
    long earlier_id = watch.newest_id;
    watch.newest_id = last ? strtol(last, NULL, 10) : 0;
    if (stream) {
        fclose(stream);
    }
    return watch.newest_id == 0 || watch.newest_id != earlier_id;
}

static void list_processes(bool may_be_ours)
{
    DIR *folder = opendir("/proc");
    if (!folder) {
        return;
    }
    process_table earlier = watch.processes;
    process_table *table = &watch.processes;
    *table = (process_table){0};
    uint32_t known = 0;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        int id = (int)strtol(entry->d_name, NULL, 10);
        while (known < earlier.count && earlier.items[known].id < id) {
            known++;
        }
        if (id > 0 && GPULAP_RESERVE(table->items, table->capacity, table->count + 1)) {
            bool is_known = known < earlier.count && earlier.items[known].id == id;
            table->items[table->count++] =
                is_known ? earlier.items[known] : (process){id, may_be_ours && is_descendant(id), 0};
        }
    }
    free(earlier.items);
    closedir(folder);
}

static bool is_driver(char *line, void *state)
{
    (void)state;
    const char *path = strchr(line, '/');
    const char *listed = path ? strstr(watch.extra_drivers, path) : NULL;
    return path && (fnmatch("libze_intel_*", basename(path), 0) == 0 || (listed && listed[strlen(path)] == ','));
}

/* Reading maps takes a lock that the program needs, so it is done only after its libraries have changed. */
static void look(void)
{
    /* Twice, since a process has its id a moment before it is listed. */
    bool has_new = has_new_processes();
    if (has_new || watch.had_new_processes) {
        list_processes(true);
    }
    watch.had_new_processes = has_new;
    for (uint32_t i = 0; i < watch.processes.count && !*watch.user; i++) {
        process *each = &watch.processes.items[i];
        status now = each->is_ours ? read_status(each->id) : (status){0};
        if (now.library_kb != each->library_kb && find_line(each->id, "maps", is_driver, NULL)) {
            snprintf(watch.user, sizeof watch.user, "%s", *now.name ? now.name : "the program");
        }
        each->library_kb = now.library_kb;
    }
}

static int64_t thread_cpu_ns(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (int64_t)used.tv_sec * 1000 * 1000 * 1000 + used.tv_nsec;
}

static int64_t poll_processes(void)
{
    int64_t before_ns = thread_cpu_ns();
    look();
    int64_t pause_ns = (thread_cpu_ns() - before_ns) * PAUSE_PER_WORK;
    pause_ns = pause_ns > SHORTEST_PAUSE_NS ? pause_ns : SHORTEST_PAUSE_NS;
    pause_ns = pause_ns < LONGEST_PAUSE_NS ? pause_ns : LONGEST_PAUSE_NS;
    return *watch.user ? GPULAP_POLLER_DONE : pause_ns;
}

/* Each is followed by a comma. */
static char *resolve_extra_drivers(void)
{
    const char *variable = getenv("ZE_ENABLE_ALT_DRIVERS");
    char *names = gpulap_cli_format("%s", variable ? variable : "");
    char *paths = gpulap_cli_format("%s", "");
    for (char *rest = names, *name; (name = strsep(&rest, ","));) {
        char *path = realpath(name, NULL);
        char *longer = gpulap_cli_format("%s%s,", paths, path ? path : "");
        free(path);
        free(paths);
        paths = longer;
    }
    free(names);
    return paths;
}

void gpulap_level_zero_watch(void)
{
    watch.extra_drivers = resolve_extra_drivers();
    list_processes(false);
    gpulap_poller_start(&watch.poller, SHORTEST_PAUSE_NS, poll_processes);
}

void gpulap_level_zero_stop(void)
{
    gpulap_poller_stop(&watch.poller);
    free(watch.processes.items);
    free(watch.extra_drivers);
    watch.processes = (process_table){0};
    watch.extra_drivers = NULL;
}

bool gpulap_level_zero_explain(void)
{
    gpulap_level_zero_stop();
    if (*watch.user) {
        gpulap_cli_message("nothing was captured: %s loaded a Level Zero driver, and gpulap record cannot see work "
                           "that runs on Level Zero",
                           watch.user);
        gpulap_cli_message("to record a SYCL program, select OpenCL: ONEAPI_DEVICE_SELECTOR=opencl:gpu gpulap record "
                           "...; to time Level Zero itself, use <gpulap/level_zero.h>");
    }
    return *watch.user != '\0';
}
