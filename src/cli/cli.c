#include "cli/cli.h"

#include "capture/escape.h"
#include "core/typed.h"

#include <assert.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_OPTIONS = 62,
    FIRST_LONG_CODE = 256, /* above every letter */
    MAX_MESSAGE_BYTES = 8192
};

__attribute__((format(printf, 1, 0))) static void print_message(const char *format, va_list values)
{
    char text[MAX_MESSAGE_BYTES];
    vsnprintf(text, sizeof text, format, values);
#ifdef _WIN32 /* where both streams are buffered even on a console */
    fflush(stdout);
#endif
    fputs("gpulap: ", stderr);
    for (const char *rest = text; *rest;) {
        char part[256];
        rest = gpulap_escape(part, sizeof part, rest);
        fputs(part, stderr);
    }
    fputc('\n', stderr);
    fflush(stderr);
}

void gpulap_cli_message(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    print_message(format, values);
    va_end(values);
}

int gpulap_cli_usage_error(const char *command, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    print_message(format, values);
    va_end(values);
    fprintf(stderr, "Try 'gpulap %s%s--help'.\n", command ? command : "", command ? " " : "");
    return GPULAP_EXIT_USAGE;
}

char *gpulap_cli_format(const char *format, ...)
{
    char *text = NULL;
    va_list values;
    va_start(values, format);
    int length = vasprintf(&text, format, values);
    va_end(values);
    if (length < 0) {
        gpulap_cli_message("out of memory");
        exit(GPULAP_EXIT_USAGE);
    }
    return text;
}

static void print_option(const gpulap_cli_option *option)
{
    char form[64];
    snprintf(form, sizeof form, "--%s %s", option->name, option->value_name ? option->value_name : "");
    if (option->letter) {
        printf("  -%c, %-22s %s\n", option->letter, form, option->help);
    } else {
        printf("      %-22s %s\n", form, option->help);
    }
}

static void print_help(const gpulap_cli_command *command)
{
    printf("Usage: gpulap %s [OPTIONS] %s\n\n%s\n\nOptions:\n", command->name, command->operands, command->description);
    for (const gpulap_cli_option *option = command->options; option && option->name; option++) {
        print_option(option);
    }
    print_option(&(gpulap_cli_option){.name = "help", .letter = 'h', .help = "show this help"});
}

/* The options as getopt_long wants them, with --help last. */
typedef struct getopt_tables {
    char letters[2 * MAX_OPTIONS + 4];
    struct option names[MAX_OPTIONS + 2];
} getopt_tables;

static void fill_tables(const gpulap_cli_command *command, getopt_tables *tables)
{
    char *letter = stpcpy(tables->letters, command->stops_at_operand ? "+:h" : ":h");
    int count = 0;
    for (const gpulap_cli_option *option = command->options; option && option->name; option++, count++) {
        assert(count < MAX_OPTIONS);
        tables->names[count] = (struct option){
            .name = option->name,
            .has_arg = !option->value_name ? no_argument
                                           : (*option->value_name == '[' ? optional_argument : required_argument),
            .val = option->letter ? option->letter : FIRST_LONG_CODE + count,
        };
        if (option->letter) {
            *letter++ = option->letter;
            letter = stpcpy(letter, option->value_name ? ":" : "");
        }
    }
    tables->names[count] = (struct option){.name = "help", .val = 'h'};
}

static int explain_bad_option(const char *command, int code, const char *argument)
{
    if (code == ':') {
        return gpulap_cli_usage_error(command, "option '%s' needs a value", argument);
    }
    if (optopt >= FIRST_LONG_CODE) {
        return gpulap_cli_usage_error(command, "option '%.*s' takes no value", (int)strcspn(argument, "="), argument);
    }
    if (optopt) {
        return gpulap_cli_usage_error(command, "unknown option '-%c'", optopt);
    }
    return gpulap_cli_usage_error(command, "unknown option '%s'", argument);
}

/* getopt takes an optional value only after "=". */
static const char *take_optional_value(const gpulap_cli_option *option, int count, char **arguments)
{
    const char *next = option->value_name && optind < count ? arguments[optind] : "";
    bool is_value = (*next && !next[strspn(next, "0123456789,_")]) || strcasecmp(next, "forever") == 0;
    return is_value ? arguments[optind++] : option->name;
}

void gpulap_cli_drop_line_end(char *argument)
{
    char *end = strrchr(argument, '\r');
    if (end && !end[1] && access(argument, F_OK) != 0) {
        *end = '\0';
    }
}

char **gpulap_cli_parse(const gpulap_cli_command *command, int count, char **arguments, int *exit_status)
{
    getopt_tables tables = {0};
    fill_tables(command, &tables);
    *exit_status = GPULAP_EXIT_OK;
    if (!command->stops_at_operand) {
        gpulap_cli_drop_line_end(arguments[count - 1]);
    }
    optind = 0;
    for (int code; (code = getopt_long(count, arguments, tables.letters, tables.names, NULL)) != -1;) {
        if (code == 'h') {
            print_help(command);
            return NULL;
        }
        if (code == '?' || code == ':') {
            *exit_status = explain_bad_option(command->name, code, arguments[optind - 1]);
            return NULL;
        }
        /* getopt reads -o=FILE as the value "=FILE". */
        bool has_equals = optarg && optarg[0] == '=' && optarg != arguments[optind - 1] && optarg[-1] == code;
        for (int i = 0; command->options && command->options[i].name; i++) {
            const gpulap_cli_option *option = &command->options[i];
            if (tables.names[i].val == code) {
                *option->value =
                    optarg ? gpulap_typed_skip_bom(optarg + has_equals) : take_optional_value(option, count, arguments);
            }
        }
    }
    /* A program's own arguments reach it as they are. */
    if (optind == count - 1) {
        gpulap_cli_drop_line_end(arguments[optind]);
    }
    return arguments + optind;
}
