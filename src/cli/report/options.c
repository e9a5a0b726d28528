#include "cli/report/options.h"

#include "cli/report/input.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define BLANKS " \t\r\n"

/* Steps over `word`, in any letter case, and the blanks after it. */
static bool take(const char **text, const char *word)
{
    if (strncasecmp(*text, word, strlen(word)) != 0) {
        return false;
    }
    *text += strlen(word);
    *text += strspn(*text, BLANKS);
    return true;
}

static bool take_number(const char **text, uint64_t *number)
{
    if (!isdigit((unsigned char)**text)) {
        return false;
    }
    char *end = NULL;
    errno = 0;
    *number = strtoull(*text, &end, 10);
    if (errno) {
        return false;
    }
    *text = end + strspn(end, BLANKS);
    return true;
}

static bool take_dash(const char **text)
{
    return take(text, "-") || take(text, "...") || take(text, "..") || take(text, ":") || take(text, "to") ||
           take(text, "\xe2\x80\x93"); /* the en dash of a word processor */
}

/* Returns what is wrong, or NULL. */
static const char *parse_frames(const char *text, gpulap_analysis_desc *desc)
{
    uint64_t first = 1;
    uint64_t last = 0;
    take(&text, "");
    bool has_first = take_number(&text, &first);
    bool has_dash = take_dash(&text);
    bool has_last = has_dash && (take_number(&text, &last));
    if (*text || (!has_first && !has_last)) {
        return "write 100-200, 100- (to the end), -200 or 100 (one frame)";
    }
    last = has_dash ? last : first;
    if (!last && (has_last || !has_dash)) {
        return "frames are counted from 1";
    }
    if (last && last < first) {
        return "the range ends before it begins";
    }
    desc->first_frame = first ? first : 1;
    desc->last_frame = last;
    return NULL;
}

static bool is_word(const char *text, const char *word)
{
    take(&text, "");
    return take(&text, word) && !*text;
}

static bool parse_sort(const char *text, gpulap_sort *sort)
{
    for (int i = 0; i < GPULAP_SORT_END; i++) {
        if (is_word(text, gpulap_sort_name((gpulap_sort)i))) {
            *sort = (gpulap_sort)i;
            return true;
        }
    }
    /* The headings of the figures for a frame, which rank as their totals do. */
    bool is_calls = is_word(text, "calls") || is_word(text, "calls/frame");
    *sort = is_calls ? GPULAP_SORT_COUNT : GPULAP_SORT_TOTAL;
    return is_calls || is_word(text, "ms") || is_word(text, "ms/frame");
}

int gpulap_report_read_sort(const char *command, const char *text, gpulap_sort *sort)
{
    return !text || parse_sort(text, sort)
               ? GPULAP_EXIT_OK
               : gpulap_cli_usage_error(command, "--sort '%s': choose " GPULAP_SORT_NAMES, text);
}

bool gpulap_report_parse_options(int argc, char **argv, gpulap_report_options *options, int *exit_status)
{
    struct {
        const char *json, *sort, *filter, *frames, *flat, *by_workload, *all, *full_names, *source;
    } given = {0};
    const gpulap_cli_option table[] = {
        {"json", 0, NULL, "print JSON, with every row", &given.json},
        {"sort", 's', "COLUMN", GPULAP_SORT_NAMES, &given.sort},
        {"filter", 0, "PATTERN", "rows whose name or path has this text, or fits * and ?", &given.filter},
        {"frames", 0, "A-B", "only frames A to B, counted from 1; also A-, -B and A", &given.frames},
        {"flat", 0, NULL, "one row for each name, wherever it ran", &given.flat},
        {"by-workload", 0, NULL, "split rows by grid, vertices and bytes", &given.by_workload},
        {"full-names", 0, NULL, "show whole kernel names, with templates and parameters", &given.full_names},
        {"source", 0, NULL, "show the file and line of the program's own scopes", &given.source},
        {"all", 'a', NULL, "fold no small rows and no members", &given.all},
        {0},
    };
    const gpulap_cli_command command = {
        .name = "report",
        .operands = "FILE",
        .description = "Shows where the GPU time of a capture went, and how far to trust it.",
        .options = table,
    };
    *options = (gpulap_report_options){.path = gpulap_cli_parse_capture(&command, argc, argv, exit_status)};
    if (!options->path) {
        return false;
    }
    options->analysis.by_workload = given.by_workload != NULL;
    options->filter = given.filter;
    options->flat = given.flat != NULL;
    options->all = given.all != NULL;
    options->full_names = given.full_names != NULL;
    options->source = given.source != NULL;
    options->json = given.json != NULL;
    *exit_status = gpulap_report_read_sort(command.name, given.sort, &options->sort);
    if (*exit_status != GPULAP_EXIT_OK) {
        return false;
    }
    const char *problem = given.frames ? parse_frames(given.frames, &options->analysis) : NULL;
    if (problem) {
        *exit_status = gpulap_cli_usage_error(command.name, "--frames '%s': %s", given.frames, problem);
    }
    return !problem;
}
