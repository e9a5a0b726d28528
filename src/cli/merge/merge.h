/* gpulap merge. Returns the exit status; argv[0] is the command's name. */
#ifndef GPULAP_CLI_MERGE_MERGE_H
#define GPULAP_CLI_MERGE_MERGE_H

int gpulap_cli_merge(int argc, char **argv);

#endif
