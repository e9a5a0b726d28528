/* A command line, one argument to a line, through the parsers alone: no program runs, and no file is opened. A line
 * NAME=VALUE is also a variable. */
#include "fuzz.h"

#include "analysis/text.h"
#include "cli/compare/common.h"
#include "cli/record/request.h"
#include "cli/report/options.h"
#include "core/text.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_ARGUMENTS = 32
};

static char *lines[MAX_ARGUMENTS + 1];

static char *read_variable(const char *name)
{
    for (char **line = lines; *line; line++) {
        if (strncmp(*line, name, strlen(name)) == 0 && (*line)[strlen(name)] == '=') {
            return *line + strlen(name) + 1;
        }
    }
    return NULL;
}

static void check_rules(const gpulap_rules *rules)
{
    FUZZ_REQUIRE(rules->delay_ns >= 0 && rules->duration_ns >= 0 && rules->ring_ns >= 0 && rules->trigger_ns >= 0);
    FUZZ_REQUIRE(rules->budget >= 0 && rules->budget < 1);
}

static int parse_record(int count, char **arguments)
{
    gpulap_record_request request;
    int status = GPULAP_EXIT_USAGE;
    if (gpulap_record_request_parse(count, arguments, &request, &status)) {
        check_rules(&request.rules);
        FUZZ_REQUIRE(*request.output_name);
        free(request.output_name);
    }
    return status;
}

static int parse_report(int count, char **arguments)
{
    gpulap_report_options options;
    int status = GPULAP_EXIT_OK;
    if (gpulap_report_parse_options(count, arguments, &options, &status)) {
        FUZZ_REQUIRE(!options.analysis.last_frame || options.analysis.first_frame <= options.analysis.last_frame);
        FUZZ_REQUIRE(options.sort < GPULAP_SORT_END);
    }
    return status;
}

static int parse_diff(int count, char **arguments)
{
    gpulap_compare_flags flags = {0};
    const gpulap_cli_option options[] = {GPULAP_COMPARE_OPTIONS(flags), {0}};
    int status;
    gpulap_diff_desc desc;
    if (gpulap_cli_parse(&(gpulap_cli_command){"diff", "", "", options, false}, count, arguments, &status) &&
        (status = gpulap_compare_read_flags("diff", &flags, &desc)) == GPULAP_EXIT_OK) {
        FUZZ_REQUIRE(desc.margin >= 0 && desc.floor >= 0 && desc.floor <= 1);
    }
    return status;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size_bytes)
{
    /* Each in a block of its own, so that a read past its end is seen. */
    int count = 0;
    for (const char *at = (const char *)bytes, *end = at + size_bytes; at < end && count < MAX_ARGUMENTS; at++) {
        const char *line_end = memchr(at, '\n', (size_t)(end - at));
        line_end = line_end ? line_end : end - 1;
        lines[count] = strndup(at, (size_t)(line_end - at) + (*line_end != '\n'));
        FUZZ_REQUIRE(lines[count++]);
        at = line_end;
    }
    lines[count] = NULL;

    gpulap_rules rules;
    char problem[GPULAP_RULE_PROBLEM_BYTES];
    if (gpulap_options_read(&rules, NULL, read_variable, problem)) {
        check_rules(&rules);
    }
    if (count >= 2) {
        gpulap_text_matches(lines[count - 1], lines[count - 2]);
        gpulap_text_matches_glob(lines[count - 1], lines[count - 2]);
        bool is_record = strcmp(lines[0], "record") == 0;
        fuzz_output output =
            fuzz_run(is_record ? parse_record : (strcmp(lines[0], "diff") == 0 ? parse_diff : parse_report), lines);
        FUZZ_REQUIRE(output.status == GPULAP_EXIT_OK || (output.status == GPULAP_EXIT_USAGE && *output.err));
        fuzz_output_free(&output);
    }
    for (int i = 0; i < count; i++) {
        free(lines[i]);
    }
    return 0;
}
