/* What diff and ab share: their options, the reading of a run, and the printing of the answer. */
#ifndef GPULAP_CLI_COMPARE_COMMON_H
#define GPULAP_CLI_COMPARE_COMMON_H

#include "analysis/compare/diff.h"
#include "cli/cli.h"

/* As typed; NULL where absent. */
typedef struct gpulap_compare_flags {
    const char *fail_above;
    const char *floor;
    const char *strict;
    const char *all;
    const char *json;
    const char *markdown;
} gpulap_compare_flags;

/* Entries for a command's table of options. */
#define GPULAP_COMPARE_OPTIONS(flags)                                                                                  \
    {"fail-above", 0, "PERCENT", "exit with 1 if a row or the total is certainly slower by more, or data was lost",    \
     &(flags).fail_above},                                                                                             \
        {"floor", 0, "PERCENT", "leave out of the gate the rows with less of the busy time; 1% by default",            \
         &(flags).floor},                                                                                              \
        {"strict", 0, NULL, "also fail where such a slowdown cannot be ruled out", &(flags).strict},                   \
        {"all", 0, NULL, "list every row", &(flags).all}, {"json", 0, NULL, "print JSON", &(flags).json},              \
    {                                                                                                                  \
        "markdown", 0, NULL, "print Markdown, as for a pull request", &(flags).markdown                                \
    }

/* These return an exit status, and have said what is wrong. */
int gpulap_compare_read_flags(const char *command, const gpulap_compare_flags *flags, gpulap_diff_desc *desc);
/* `source` is the run's name in messages. */
int gpulap_compare_read_run(const char *path, const char *source, gpulap_profiles *profiles);
/* Prints text or Markdown on stdout, under `title` unless that is NULL. */
int gpulap_compare_print(const gpulap_diff *diff, const gpulap_compare_flags *flags, const char *title);
int gpulap_compare_out_of_memory(void);

#endif
