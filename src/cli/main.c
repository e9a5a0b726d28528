/* The gpulap command: finds the subcommand, and runs it. */
#include "cli/cli.h"
#include "cli/compare/compare.h"
#include "cli/control.h"
#include "cli/doctor/doctor.h"
#include "cli/export/export.h"
#include "cli/merge/merge.h"
#include "cli/record/clocks.h"
#include "cli/record/record.h"
#include "cli/report/report.h"
#include "cli/top/top.h"
#include "cli/view/view.h"
#include "os/system.h"

#include <gpulap/gpulap.h>

#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct subcommand {
    const char *name;
    int (*run)(int count, char **arguments);
    const char *summary;
} subcommand;

static const subcommand subcommands[] = {
    {"record", gpulap_cli_record, "run a program, time its GPU work and print the report"},
    {"report", gpulap_cli_report, "print the report of a capture"},
    {"view", gpulap_cli_view, "open a capture in the inspector, in your browser"},
    {"top", gpulap_cli_top, "show a live table of a program, or of a capture being written"},
    {"diff", gpulap_cli_diff, "compare captures: did it get faster?"},
    {"ab", gpulap_cli_ab, "run commands in turn until it can tell which is faster"},
    {"export", gpulap_cli_export, "write a capture for Perfetto, Chrome DevTools, a spreadsheet or SQLite"},
    {"merge", gpulap_cli_merge, "join captures from several processes or hosts, and show the slowest"},
    {"check", gpulap_cli_check, "check that a capture is whole and its counts add up"},
    {"doctor", gpulap_cli_doctor, "check the drivers: which numbers can be trusted here?"},
    {"pause", gpulap_cli_pause, "pause a recording that is under way"},
    {"resume", gpulap_cli_resume, "resume a paused recording"},
    {"save", gpulap_cli_save, "have a recording write its ring"},
    {0},
};

static void print_help(FILE *out)
{
    fputs("Usage: gpulap COMMAND [OPTIONS] ...\n\n"
          "Shows where a program's GPU time goes. Start with: gpulap record -- PROGRAM ARGS...\n\n"
          "Commands:\n",
          out);
    for (const subcommand *command = subcommands; command->name; command++) {
        fprintf(out, "  %-8s %s\n", command->name, command->summary);
    }
    fputs("\n'gpulap COMMAND --help' lists a command's options. 'gpulap --version' prints the version.\n", out);
}

static int run_subcommand(int count, char **arguments)
{
    const char *name = arguments[0];
    for (const subcommand *command = subcommands; command->name; command++) {
        if (strcasecmp(name, command->name) == 0) {
            return command->run(count, arguments);
        }
    }
    if (name[0] == '-') {
        return gpulap_cli_usage_error(NULL, "unknown option '%s'; options go after the command", name);
    }
    if (strstr(name, ".gpulap")) {
        return gpulap_cli_usage_error(NULL, "unknown command '%s'; to read that capture: gpulap report %s", name, name);
    }
    return gpulap_cli_usage_error(NULL, "unknown command '%s'; to profile a program: gpulap record -- PROGRAM", name);
}

static int run(int count, char **arguments)
{
    if (count < 2) {
        print_help(stderr);
        return GPULAP_EXIT_USAGE;
    }
    gpulap_cli_drop_line_end(arguments[1]);
    const char *word = arguments[1];
    if (strcmp(word, "--version") == 0 || strcmp(word, "-V") == 0 || strcasecmp(word, "version") == 0) {
        puts("gpulap " GPULAP_VERSION);
        return GPULAP_EXIT_OK;
    }
    if (strcmp(word, "--help") != 0 && strcmp(word, "-h") != 0 && strcasecmp(word, "help") != 0) {
        return run_subcommand(count - 1, arguments + 1);
    }
    if (count > 2) {
        return run_subcommand(2, (char *[]){arguments[2], "--help", NULL});
    }
    print_help(stdout);
    return GPULAP_EXIT_OK;
}

int main(int count, char **arguments)
{
    /* Names are UTF-8 whatever the user's locale, and their widths and letter case need a locale that knows it. */
    setlocale(LC_CTYPE, GPULAP_OS_UTF8_LOCALE);
    int status = run(count, arguments);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == GPULAP_EXIT_OK) {
        gpulap_cli_message("cannot write to stdout: %s", strerror(errno));
        status = GPULAP_EXIT_USAGE;
    }
    if (gpulap_clocks_are_still_watched()) {
        _Exit(status);
    }
    return status;
}
