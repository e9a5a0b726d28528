/* gpulap ab */
#include "analysis/compare/remarks.h"
#include "analysis/numbers.h"
#include "cli/compare/common.h"
#include "cli/compare/compare.h"
#include "cli/compare/diff_json.h"
#include "cli/compare/trial.h"
#include "core/typed.h"
#include "os/os.h"
#include "json/values.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_COMMANDS = 26,
    MIN_ROUNDS = 3,
    MAX_ROUNDS = 1000,
    HANG_FACTOR = 10,
    LEAST_HANG_S = 10
};

static const int64_t second_ns = 1000000000;

typedef struct contest {
    char **commands;
    int command_count;
    gpulap_compare_flags flags;
    gpulap_diff_desc desc;
    int64_t start_ns;
    int64_t time_limit_ns;
    int64_t given_limit_ns;           /* 0 without --time-limit */
    int64_t longest_ns[MAX_COMMANDS]; /* of each command's runs so far */
    uint64_t fixed_rounds;            /* 0 to go on until it is firm */
    gpulap_trials trials;
    gpulap_profiles profiles[MAX_COMMANDS];
    gpulap_diff *diffs[MAX_COMMANDS]; /* of each but the first, against the first */
    uint32_t rounds;
    int64_t next_progress_ns;
    const char *ending;
} contest;

static void drop_diffs(contest *ab)
{
    for (int i = 1; i < ab->command_count; i++) {
        gpulap_diff_destroy(ab->diffs[i]);
        ab->diffs[i] = NULL;
    }
}

static int compare(contest *ab, bool *is_firm)
{
    *is_firm = true;
    for (int i = 1; i < ab->command_count; i++) {
        ab->diffs[i] = gpulap_diff_create(&ab->profiles[0], &ab->profiles[i], &ab->desc);
        if (!ab->diffs[i]) {
            return gpulap_compare_out_of_memory();
        }
        *is_firm &= ab->diffs[i]->is_firm;
    }
    return GPULAP_EXIT_OK;
}

/* A line a round, but after the first few no more than one a second. */
static void show_progress(contest *ab, int64_t elapsed_ns)
{
    if (ab->rounds > MIN_ROUNDS && elapsed_ns < ab->next_progress_ns) {
        return;
    }
    ab->next_progress_ns = elapsed_ns + second_ns;
    gpulap_text line = {0};
    gpulap_text_printf(&line, "round %u, %s:", ab->rounds, gpulap_word_time(elapsed_ns).text);
    for (int i = 1; i < ab->command_count; i++) {
        const gpulap_change *total = &ab->diffs[i]->devices[0].total;
        if (total->has_ratio) {
            gpulap_text_printf(&line, " %c/A %s (%s to %s)", 'A' + i, gpulap_word_ratio(total->interval.ratio).text,
                               gpulap_word_ratio(total->interval.low).text,
                               gpulap_word_ratio(total->interval.high).text);
        }
    }
    gpulap_cli_message("%s", gpulap_text_string(&line));
    gpulap_text_free(&line);
}

/* A slow command must get its warm-up and its round, however short the limit, so only a far longer run is a hang. */
static uint32_t seconds_until_hang(const contest *ab, int index, int64_t now_ns)
{
    int64_t usual_ns = ab->longest_ns[index] ? ab->longest_ns[index] : ab->given_limit_ns;
    if (!ab->time_limit_ns || !usual_ns) {
        return 0;
    }
    int64_t left_ns = ab->time_limit_ns - (now_ns - ab->start_ns);
    int64_t limit_s = gpulap_max(usual_ns / (second_ns / HANG_FACTOR), left_ns / second_ns + 1);
    return (uint32_t)gpulap_min(gpulap_max(limit_s, LEAST_HANG_S), INT32_MAX);
}

/* Every other round is backwards, so that neither drift nor the command before favours one. Round 0 warms up. */
static int run_round(contest *ab, uint32_t round)
{
    int status = GPULAP_EXIT_OK;
    for (int i = 0; i < ab->command_count && status == GPULAP_EXIT_OK && !ab->trials.was_interrupted; i++) {
        int index = round % 2 ? ab->command_count - 1 - i : i;
        int64_t start_ns = gpulap_os_now_ns();
        ab->trials.limit_s = seconds_until_hang(ab, index, start_ns);
        status =
            gpulap_trials_run(&ab->trials, ab->commands[index], gpulap_word_printf("%c-%u", 'A' + index, round).text,
                              round ? &ab->profiles[index] : NULL);
        ab->longest_ns[index] = gpulap_max(ab->longest_ns[index], gpulap_os_now_ns() - start_ns);
    }
    return status;
}

/* NULL to go on. */
static const char *reason_to_end(const contest *ab, bool is_firm, int64_t elapsed_ns)
{
    if (ab->trials.was_interrupted) {
        return "interrupted";
    }
    if (ab->rounds == (ab->fixed_rounds ? ab->fixed_rounds : MAX_ROUNDS)) {
        return "rounds";
    }
    if (!ab->fixed_rounds && is_firm && ab->rounds >= MIN_ROUNDS) {
        return "firm";
    }
    return ab->time_limit_ns && elapsed_ns + elapsed_ns / (ab->rounds + 1) > ab->time_limit_ns ? "time_limit" : NULL;
}

static int run_rounds(contest *ab)
{
    ab->start_ns = gpulap_os_now_ns();
    gpulap_cli_message("warming up");
    int status = run_round(ab, 0);
    while (status == GPULAP_EXIT_OK && !ab->ending) {
        drop_diffs(ab);
        status = run_round(ab, ab->rounds + 1);
        ab->rounds += !ab->trials.was_interrupted;
        if (status == GPULAP_EXIT_OK && ab->rounds == 0) {
            gpulap_cli_message("interrupted before the first round was done");
            return GPULAP_EXIT_USAGE;
        }
        bool is_firm = false;
        status = status ? status : compare(ab, &is_firm);
        if (status == GPULAP_EXIT_OK) {
            int64_t elapsed_ns = gpulap_os_now_ns() - ab->start_ns;
            show_progress(ab, elapsed_ns);
            ab->ending = reason_to_end(ab, is_firm, elapsed_ns);
        }
    }
    return status;
}

static int print_json(const contest *ab, bool fails)
{
    json_t *comparisons = json_array();
    for (int i = 1; i < ab->command_count; i++) {
        comparisons = appended(comparisons,
                               with(with(gpulap_diff_json(ab->diffs[i]), "old_command", string_json(ab->commands[0])),
                                    "new_command", string_json(ab->commands[i])));
    }
    return gpulap_compare_print_json(OBJECT({"failed", json_boolean(fails)}, {"rounds", json_integer(ab->rounds)},
                                            {"ended_by", json_string(ab->ending)}, {"comparisons", comparisons}));
}

static int print_answer(const contest *ab)
{
    bool fails = false;
    bool is_firm = true;
    int status = GPULAP_EXIT_OK;
    for (int i = 1; i < ab->command_count && status == GPULAP_EXIT_OK; i++) {
        fails |= gpulap_diff_fails(ab->diffs[i]);
        is_firm &= ab->diffs[i]->is_firm;
        if (!ab->flags.json) {
            char *title =
                gpulap_cli_format("Old is A, '%s'; new is %c, '%s'", ab->commands[0], 'A' + i, ab->commands[i]);
            fputs(i > 1 ? "\n" : "", stdout);
            status = gpulap_compare_print(ab->diffs[i], &ab->flags, title);
            free(title);
        }
    }
    status = ab->flags.json ? print_json(ab, fails) : status;
    if (!is_firm && strcmp(ab->ending, "time_limit") == 0) {
        fflush(stdout);
        gpulap_cli_message("not every verdict was firm after %s; --time-limit allows more",
                           gpulap_word_counted(ab->rounds, "round").text);
    }
    return status == GPULAP_EXIT_OK && fails ? GPULAP_EXIT_FAILED : status;
}

static int read_limits(contest *ab, const char *time_limit, const char *rounds)
{
    gpulap_detail detail;
    if (ab->command_count < 2 || ab->command_count > MAX_COMMANDS) {
        return gpulap_cli_usage_error("ab", "give 2 to %d commands, each in quotes", MAX_COMMANDS);
    }
    for (int i = 0; i < ab->command_count; i++) {
        if (ab->commands[i][strspn(ab->commands[i], GPULAP_BLANKS)] == '\0') {
            return gpulap_cli_usage_error("ab", "command %c is empty", 'A' + i);
        }
    }
    if (ab->trials.detail && !gpulap_detail_parse(ab->trials.detail, &detail)) {
        return gpulap_cli_usage_error("ab", "--detail must be submit, pass or dispatch, not '%s'", ab->trials.detail);
    }
    if (rounds &&
        !(gpulap_typed_count(rounds, &ab->fixed_rounds) && ab->fixed_rounds >= 1 && ab->fixed_rounds <= MAX_ROUNDS)) {
        return gpulap_cli_usage_error("ab", "--rounds must be a whole number from 1 to %d, not '%s'", MAX_ROUNDS,
                                      rounds);
    }
    ab->time_limit_ns = rounds ? 0 : 60 * second_ns;
    if (time_limit && !(gpulap_typed_duration(time_limit, second_ns, &ab->time_limit_ns) && ab->time_limit_ns > 0)) {
        return gpulap_cli_usage_error("ab", "--time-limit must be a time, such as 30s or 5min, not '%s'", time_limit);
    }
    ab->given_limit_ns = time_limit ? ab->time_limit_ns : 0;
    ab->desc.is_interleaved = true;
    ab->desc.looks = (uint32_t)(ab->command_count - 1) * (rounds ? 1 : GPULAP_DIFF_LOOKS);
    return GPULAP_EXIT_OK;
}

int gpulap_cli_ab(int count, char **arguments)
{
    contest ab = {0};
    const char *time_limit = NULL;
    const char *rounds = NULL;
    const char *kept_folder = NULL;
    const gpulap_cli_option options[] = {
        {"time-limit", 0, "TIME", "start no round that would end later; 60s by default", &time_limit},
        {"rounds", 0, "N", "run exactly so many rounds", &rounds},
        {"detail", 0, "LEVEL", "as for record, whose GPULAP_* variables apply too", &ab.trials.detail},
        {"keep", 0, "FOLDER", "keep the captures there", &kept_folder},
        GPULAP_COMPARE_OPTIONS(ab.flags),
        {0},
    };
    const gpulap_cli_command command = {
        .name = "ab",
        .operands = "'COMMAND A' 'COMMAND B' ...",
        .description =
            "Runs the shell commands in turn, after one run of each to warm up, until it can tell for every row\n"
            "how each compares with the first. Ctrl-C ends it early, with the answer so far.",
        .options = options,
    };
    int status;
    ab.commands = gpulap_cli_parse(&command, count, arguments, &status);
    if (!ab.commands) {
        return status;
    }
    while (ab.commands[ab.command_count]) {
        ab.command_count++;
    }
    status = gpulap_compare_read_flags("ab", &ab.flags, &ab.desc);
    status = status ? status : read_limits(&ab, time_limit, rounds);
    if (status != GPULAP_EXIT_OK) {
        return status;
    }
    status = gpulap_trials_open(&ab.trials, kept_folder);
    status = status ? status : run_rounds(&ab);
    gpulap_trials_close(&ab.trials);
    status = status ? status : print_answer(&ab);
    drop_diffs(&ab);
    for (int i = 0; i < ab.command_count; i++) {
        gpulap_profiles_free(&ab.profiles[i]);
    }
    return status;
}
