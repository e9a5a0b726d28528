#include "cli/doctor/child.h"

#include "analysis/units.h"
#include "core/options.h"
#include "os/os.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    POLL_NS = 5000000,
    DYING_NS = 1000000000 /* a process that hangs in the kernel may never be gone */
};

static void become_child(const char *const *arguments, FILE *results, FILE *log)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* A window or a budget of the user's would leave the known work out. */
    for (size_t i = 0; i < GPULAP_OPTION_COUNT; i++) {
        unsetenv(gpulap_options[i].variable);
    }
    int results_copy = dup(fileno(results));
    dup2(fileno(log), STDOUT_FILENO);
    dup2(STDOUT_FILENO, STDERR_FILENO);
    dup2(results_copy, GPULAP_PROBE_RESULTS);
    execv(arguments[0], (char *const *)arguments);
    fprintf(stderr, "cannot run %s: %s\n", arguments[0], strerror(errno));
    _exit(127);
}

static bool wait_for(pid_t child, int64_t limit_ns, int *status)
{
    int64_t start_ns = gpulap_os_now_ns();
    while (waitpid(child, status, WNOHANG) == 0) {
        sigset_t pending;
        sigpending(&pending);
        if (gpulap_os_now_ns() - start_ns > limit_ns || sigismember(&pending, SIGINT) ||
            sigismember(&pending, SIGTERM)) {
            return false;
        }
        gpulap_os_sleep_ns(POLL_NS);
    }
    return true;
}

static void read_results(FILE *results, json_t *all)
{
    rewind(results);
    for (json_t *part; (part = json_loadf(results, JSON_DISABLE_EOF_CHECK, NULL)); json_decref(part)) {
        json_object_update(all, part);
    }
}

static void read_log(FILE *log, json_t *all, gpulap_text *last_line)
{
    static const char prefix[] = "gpulap: ";
    json_t *messages = json_array();
    char line[1024];
    rewind(log);
    while (fgets(line, sizeof line, log)) {
        line[strcspn(line, "\n")] = '\0';
        if (strncmp(line, prefix, strlen(prefix)) == 0) {
            json_array_append_new(messages, string_json(line + strlen(prefix)));
        } else if (*line) {
            gpulap_text_clear(last_line);
            gpulap_text_add(last_line, line);
        }
    }
    json_object_set_new(all, "messages", messages);
}

static void explain_end(json_t *all, const gpulap_doctor_target *target, bool has_ended, int status,
                        const char *last_line)
{
    /* gpulap record exits as a shell would. */
    int number = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status) - 128;
    gpulap_text text = {0};
    if (json_object_get(all, "error")) {
        gpulap_text_add(&text, gpulap_doctor_string(all, "error"));
    } else if (!has_ended) {
        gpulap_text_printf(&text, "no answer within %s (--timeout)", gpulap_word_time(target->limit_ns).text);
    } else if (number > 0) {
        gpulap_text_printf(&text, "crashed with signal %d (%s)", number, strsignal(number));
    } else {
        gpulap_text_printf(&text, "exited with status %d", WEXITSTATUS(status));
    }
    if (json_object_get(all, "stage")) {
        gpulap_text_printf(&text, " while %s", gpulap_doctor_string(all, "stage"));
    }
    if (*last_line && !json_array_size(json_object_get(all, "messages"))) {
        gpulap_text_printf(&text, "; it last printed: %s", last_line);
    }
    json_object_set_new(all, "error", string_json(gpulap_text_string(&text)));
    gpulap_text_free(&text);
}

static void watch_child(pid_t child, const gpulap_doctor_target *target, FILE *results, FILE *log, json_t *all)
{
    int status = 0;
    bool has_ended = wait_for(child, target->limit_ns, &status);
    if (!has_ended) {
        kill(child, SIGKILL);
        wait_for(child, DYING_NS, &status);
    }
    gpulap_text last_line = {0};
    read_results(results, all);
    read_log(log, all, &last_line);
    if (!has_ended || status != 0) {
        explain_end(all, target, has_ended, status, gpulap_text_string(&last_line));
    }
    json_object_del(all, "stage");
    gpulap_text_free(&last_line);
}

json_t *gpulap_doctor_run(const gpulap_doctor_target *target, const char *const *arguments)
{
    json_t *all = json_object();
    FILE *results = tmpfile();
    FILE *log = results ? tmpfile() : NULL;
    pid_t child = log ? fork() : -1;
    if (child == 0) {
        become_child(arguments, results, log);
    } else if (child < 0) {
        json_object_set_new(all, "error", json_sprintf("cannot start the probe: %s", strerror(errno)));
    } else {
        watch_child(child, target, results, log, all);
    }
    if (log) {
        fclose(log);
    }
    if (results) {
        fclose(results);
    }
    return all;
}
