#include "cli/report/input.h"

#include <errno.h>
#include <string.h>

const char *gpulap_cli_parse_capture(const gpulap_cli_command *command, int argc, char **argv, int *exit_status)
{
    char **operands = gpulap_cli_parse(command, argc, argv, exit_status);
    if (!operands) {
        return NULL;
    }
    if (!operands[0]) {
        *exit_status = gpulap_cli_usage_error(command->name, "%s needs a capture FILE", command->name);
        return NULL;
    }
    if (operands[1]) {
        *exit_status = gpulap_cli_usage_error(command->name, "%s reads one FILE, but got '%s' and '%s'", command->name,
                                              operands[0], operands[1]);
        return NULL;
    }
    return operands[0];
}

int gpulap_cli_read_error(const char *path, gpulap_status status)
{
    gpulap_cli_message("cannot read '%s': %s", path,
                       status == GPULAP_ERROR_IO ? strerror(errno) : gpulap_status_message(status));
    return GPULAP_EXIT_USAGE;
}
