/* gpulap view */
#ifndef GPULAP_CLI_VIEW_VIEW_H
#define GPULAP_CLI_VIEW_VIEW_H

int gpulap_cli_view(int argc, char **argv);

#endif
