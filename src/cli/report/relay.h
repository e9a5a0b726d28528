/* Reads a capture on one thread while another analyses it. */
#ifndef GPULAP_CLI_REPORT_RELAY_H
#define GPULAP_CLI_REPORT_RELAY_H

#include "analysis/analysis.h"

/* Does what gpulap_analysis_read does. A long capture gets a second thread, which has ended when this returns. */
gpulap_status gpulap_cli_relay(gpulap_analysis *analysis, gpulap_reader *reader);

#endif
