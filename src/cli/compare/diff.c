/* gpulap diff */
#include "cli/compare/common.h"
#include "cli/compare/compare.h"
#include "cli/compare/diff_json.h"

#include <stdlib.h>
#include <string.h>

/* Stand for --old and --new among the operands, which getopt keeps in their order. */
static char old_marker[] = "old";
static char new_marker[] = "new";

typedef struct side {
    const char **paths;
    int count;
    gpulap_profiles profiles;
} side;

/* "--old=FILE" becomes two arguments. Returns the new count. */
static int mark_sides(int count, char **arguments, char **marked)
{
    int length = 0;
    bool has_options = true;
    for (int i = 0; i < count; i++) {
        char *argument = arguments[i];
        has_options &= strcmp(argument, "--") != 0;
        bool is_side = has_options && (strncmp(argument, "--old", 5) == 0 || strncmp(argument, "--new", 5) == 0) &&
                       (argument[5] == '\0' || argument[5] == '=');
        marked[length++] = !is_side ? argument : (argument[2] == 'o' ? old_marker : new_marker);
        if (is_side && argument[5]) {
            marked[length++] = argument + 6;
        }
    }
    return length;
}

static int sort_files(char **operands, bool compares_rows, side *old_side, side *new_side)
{
    side *current = NULL;
    int bare_count = 0;
    for (char **operand = operands; *operand; operand++) {
        if (*operand == old_marker || *operand == new_marker) {
            current = *operand == old_marker ? old_side : new_side;
        } else if (current) {
            current->paths[current->count++] = *operand;
        } else {
            bare_count++;
        }
    }
    if (current && (bare_count || !old_side->count || !new_side->count)) {
        return gpulap_cli_usage_error("diff", "give the old captures after --old, and the new ones after --new");
    }
    if (!current && (compares_rows ? bare_count == 0 : bare_count != 2)) {
        return gpulap_cli_usage_error(
            "diff", bare_count > 2 ? "for more than two captures, say which are which: --old FILE... --new FILE..."
                                   : "diff needs an OLD and a NEW capture");
    }
    for (int i = 0; i < bare_count; i++) {
        side *own = compares_rows || i == 0 ? old_side : new_side;
        own->paths[own->count++] = operands[i];
    }
    return GPULAP_EXIT_OK;
}

/* NULL unless one of the first `count` profiles is of the same run. */
static const gpulap_profile *find_run(const gpulap_profiles *profiles, uint32_t count, const gpulap_profile *run)
{
    for (uint32_t i = 0; i < count && run->run_id; i++) {
        if (profiles->items[i].run_id == run->run_id) {
            return &profiles->items[i];
        }
    }
    return NULL;
}

static int read_side(side *runs)
{
    for (int i = 0; i < runs->count; i++) {
        uint32_t earlier_count = runs->profiles.count;
        int status = gpulap_compare_read_run(runs->paths[i], runs->paths[i], &runs->profiles);
        if (status != GPULAP_EXIT_OK) {
            return status;
        }
        const gpulap_profile *copy = find_run(&runs->profiles, earlier_count, &runs->profiles.items[earlier_count]);
        if (copy) {
            return gpulap_cli_usage_error(
                "diff", "one run is given twice on one side, as '%s' and '%s', and would count as two", copy->source,
                runs->paths[i]);
        }
    }
    return GPULAP_EXIT_OK;
}

/* Runs against themselves are plainly the same. But one that a glob put on both sides hides a change in the others. */
static int check_sides(const gpulap_profiles *old_runs, const gpulap_profiles *new_runs)
{
    const gpulap_profile *shared = NULL;
    uint32_t shared_count = 0;
    for (uint32_t i = 0; i < new_runs->count; i++) {
        if (find_run(old_runs, old_runs->count, &new_runs->items[i])) {
            shared = &new_runs->items[i];
            shared_count++;
        }
    }
    return shared && (shared_count < old_runs->count || shared_count < new_runs->count)
               ? gpulap_cli_usage_error("diff", "the run in '%s' is among both the old and the new ones",
                                        shared->source)
               : GPULAP_EXIT_OK;
}

/* With one list of files, as in "diff OLD NEW --old-row blur --new-row blur", every run serves both sides. */
static bool compares_a_row_with_itself(const gpulap_diff *diff)
{
    const gpulap_change *change = diff->devices[0].change_count ? diff->devices[0].changes : NULL;
    return diff->old_profiles == diff->new_profiles && change && change->old_row && change->new_row &&
           change->old_row->first == change->new_row->first;
}

static int check_row(const side *runs, const char *flag, const char *pattern)
{
    const gpulap_profiles *profiles = &runs->profiles;
    const char *source = runs->paths[0];
    uint32_t most_candidates = 0;
    for (uint32_t i = 0; i < profiles->count && strcmp(profiles->items[i].source, source) == 0; i++) {
        uint32_t candidate_count;
        if (gpulap_profile_find(&profiles->items[i], pattern, &candidate_count) != GPULAP_NO_INDEX) {
            return GPULAP_EXIT_OK;
        }
        most_candidates = candidate_count > most_candidates ? candidate_count : most_candidates;
    }
    return most_candidates
               ? gpulap_cli_usage_error(
                     "diff", "%s: '%s' fits %u rows of '%s'; give the whole path, as in post/blur or 'blur #3fa2c1'",
                     flag, pattern, most_candidates, source)
               : gpulap_cli_usage_error("diff", "%s: '%s' has no row '%s'; gpulap report --all lists them", flag,
                                        source, pattern);
}

static int compare(side *old_side, side *new_side, const gpulap_diff_desc *desc, const gpulap_compare_flags *flags)
{
    int status = read_side(old_side);
    status = status ? status : read_side(new_side);
    const gpulap_profiles *new_profiles = new_side->count ? &new_side->profiles : &old_side->profiles;
    if (desc->old_row) {
        status = status ? status : check_row(old_side, "--old-row", desc->old_row);
        status = status ? status : check_row(new_side->count ? new_side : old_side, "--new-row", desc->new_row);
    } else {
        status = status ? status : check_sides(&old_side->profiles, new_profiles);
    }
    if (status != GPULAP_EXIT_OK) {
        return status;
    }
    gpulap_diff *diff = gpulap_diff_create(&old_side->profiles, new_profiles, desc);
    if (!diff) {
        return gpulap_compare_out_of_memory();
    }
    if (compares_a_row_with_itself(diff)) {
        status = gpulap_cli_usage_error("diff", "--old-row and --new-row name one row of the same runs; to compare it "
                                                "between captures, give --old FILE... --new FILE...");
    } else {
        status =
            flags->json ? gpulap_compare_print_json(gpulap_diff_json(diff)) : gpulap_compare_print(diff, flags, NULL);
    }
    status = status == GPULAP_EXIT_OK && gpulap_diff_fails(diff) ? GPULAP_EXIT_FAILED : status;
    gpulap_diff_destroy(diff);
    return status;
}

static int run(int count, char **arguments, side *old_side, side *new_side)
{
    gpulap_compare_flags flags = {0};
    const char *old_row = NULL;
    const char *new_row = NULL;
    const gpulap_cli_option options[] = {
        {"old-row", 0, "NAME", "compare this row...", &old_row},
        {"new-row", 0, "NAME", "...with this one; files without --old and --new then serve both", &new_row},
        GPULAP_COMPARE_OPTIONS(flags),
        {0},
    };
    const gpulap_cli_command command = {
        .name = "diff",
        .operands = "OLD NEW | --old FILE... --new FILE...",
        .description =
            "Says of each row whether it got faster, slower or stayed the same, or that it can't tell.\n"
            "Each capture is one run. Three or more a side show how much runs differ; with fewer that is assumed.",
        .options = options,
    };
    int status;
    char **operands = gpulap_cli_parse(&command, count, arguments, &status);
    if (!operands) {
        return status;
    }
    if (!old_row != !new_row) {
        return gpulap_cli_usage_error("diff", "--old-row and --new-row go together");
    }
    gpulap_diff_desc desc;
    status = gpulap_compare_read_flags("diff", &flags, &desc);
    desc.old_row = old_row;
    desc.new_row = new_row;
    status = status ? status : sort_files(operands, old_row != NULL, old_side, new_side);
    return status ? status : compare(old_side, new_side, &desc, &flags);
}

int gpulap_cli_diff(int count, char **arguments)
{
    char **marked = calloc(2 * (size_t)count + 1, sizeof *marked);
    side old_side = {.paths = calloc((size_t)count, sizeof *old_side.paths)};
    side new_side = {.paths = calloc((size_t)count, sizeof *new_side.paths)};
    int status = marked && old_side.paths && new_side.paths
                     ? run(mark_sides(count, arguments, marked), marked, &old_side, &new_side)
                     : gpulap_compare_out_of_memory();
    gpulap_profiles_free(&old_side.profiles);
    gpulap_profiles_free(&new_side.profiles);
    free(old_side.paths);
    free(new_side.paths);
    free(marked);
    return status;
}
