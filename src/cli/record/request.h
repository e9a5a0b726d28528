/* What `gpulap record` is asked to do, from its flags and variables. */
#ifndef GPULAP_CLI_RECORD_REQUEST_H
#define GPULAP_CLI_RECORD_REQUEST_H

#include "cli/cli.h"
#include "core/options.h"

/* Record's options, in the order of its help. The rules are those of gpulap_options. */
enum {
    GPULAP_RECORD_OPTION_OUTPUT,
    GPULAP_RECORD_OPTION_DETAIL,
    GPULAP_RECORD_OPTION_FRAME_MARK,
    GPULAP_RECORD_OPTION_FIRST_RULE,
    GPULAP_RECORD_OPTION_COUNT = GPULAP_RECORD_OPTION_FIRST_RULE + GPULAP_OPTION_COUNT
};

/* Fills in that many `options`, each of which parses into the same place of `given`. */
void gpulap_record_list_options(gpulap_cli_option *options, const char **given);

typedef struct gpulap_record_request {
    char **arguments; /* of the program */
    const char *program_name;
    char *output_name; /* to be freed */
    gpulap_detail detail;
    const char *frame_mark; /* NULL if there is none */
    gpulap_rules rules;
    const char *rule_flags[GPULAP_OPTION_COUNT];
} gpulap_record_request;

/* Returns false, with the status to exit with, if there is nothing to run. */
bool gpulap_record_request_parse(int count, char **arguments, gpulap_record_request *request, int *exit_status);
/* Puts the options in this process's environment, where the program's modules read them. */
void gpulap_record_request_export(const gpulap_record_request *request);

#endif
