/* What the commands share: exit statuses, messages and option parsing. */
#ifndef GPULAP_CLI_CLI_H
#define GPULAP_CLI_CLI_H

#include <stdbool.h>
#include <stddef.h>

enum {
    GPULAP_EXIT_OK = 0,
    GPULAP_EXIT_FAILED = 1, /* a gate or a check */
    GPULAP_EXIT_USAGE = 2   /* also unreadable input */
};

/* Prints "gpulap: MESSAGE" and a newline on stderr. Control characters are escaped, so users' text can go in as is. */
void gpulap_cli_message(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* The same, with a pointer to the command's --help (NULL: gpulap's own). Returns GPULAP_EXIT_USAGE. */
int gpulap_cli_usage_error(const char *command, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* A new string, to be freed. Without memory it exits. */
char *gpulap_cli_format(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

typedef struct gpulap_cli_option {
    const char *name;       /* without the dashes */
    char letter;            /* 0 if it has no short form */
    const char *value_name; /* "FILE"; NULL if it takes no value; "[N]" for a count that may be left out */
    const char *help;
    const char **value; /* gets the value, or the name if it takes none; untouched if the option is absent */
} gpulap_cli_option;

typedef struct gpulap_cli_command {
    const char *name;                 /* "record" */
    const char *operands;             /* "FILE", for the usage line */
    const char *description;          /* printed by --help, above the options */
    const gpulap_cli_option *options; /* ends with a zeroed one */
    bool stops_at_operand;            /* whatever follows the first operand is not ours */
} gpulap_cli_command;

/* Drops the CR that a script with CRLF line ends leaves on a line's last word, unless a file has that name. */
void gpulap_cli_drop_line_end(char *argument);

/* Reads `--name value`, `--name=value`, `-n value`, `-nvalue`, `--` and `--help`; arguments[0] is the command's name.
 * Returns the operands, which end with NULL. After --help or an error it has said all there is to say, and returns
 * NULL with the status to exit with. */
char **gpulap_cli_parse(const gpulap_cli_command *command, int count, char **arguments, int *exit_status);

#endif
