/* gpulap check */
#include "cli/report/report.h"

#include "analysis/verify.h"
#include "cli/report/input.h"

int gpulap_cli_check(int argc, char **argv)
{
    static const gpulap_cli_command command = {
        .name = "check",
        .operands = "FILE",
        .description = "Checks that a capture is whole, that every requested span is accounted for, and that its\n"
                       "times are in order. Exits with 0 if so, 1 if not, and 2 if it cannot be read.",
    };
    int exit_status = GPULAP_EXIT_OK;
    const char *path = gpulap_cli_parse_capture(&command, argc, argv, &exit_status);
    if (!path) {
        return exit_status;
    }
    gpulap_reader *reader = NULL;
    gpulap_text text = {0};
    bool is_sound = false;
    gpulap_status status = gpulap_reader_open_file(path, &reader);
    if (status == GPULAP_OK) {
        status = gpulap_verify(reader, &text, &is_sound);
    }
    if (status == GPULAP_OK) {
        printf("%s%s\n", gpulap_text_string(&text),
               is_sound ? "The capture is sound." : "The capture failed the check.");
        exit_status = is_sound ? GPULAP_EXIT_OK : GPULAP_EXIT_FAILED;
    } else {
        exit_status = gpulap_cli_read_error(path, status);
    }
    gpulap_text_free(&text);
    gpulap_reader_close(reader);
    return exit_status;
}
