/* gpulap export. Returns the exit status; argv[0] is the command's name. */
#ifndef GPULAP_CLI_EXPORT_EXPORT_H
#define GPULAP_CLI_EXPORT_EXPORT_H

int gpulap_cli_export(int argc, char **argv);

#endif
