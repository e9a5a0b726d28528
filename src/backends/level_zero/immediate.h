/* Immediate lists: each stamp and kernel goes to the core as a command, as soon as it is appended. */
#ifndef GPULAP_BACKENDS_LEVEL_ZERO_IMMEDIATE_H
#define GPULAP_BACKENDS_LEVEL_ZERO_IMMEDIATE_H

#include "backends/level_zero/append.h"

gpulap_scope gpulap_ze_immediate_begin(gpulap_ze_list *list, const gpulap_scope_desc *desc);
gpulap_status gpulap_ze_immediate_end(gpulap_ze_list *list, gpulap_scope scope);
void gpulap_ze_immediate_tag(gpulap_ze_list *list, const gpulap_scope_desc *desc);
ze_result_t gpulap_ze_immediate_launch(gpulap_ze_list *list, const gpulap_ze_launch_request *launch);

/* Waits a little for gpulap's commands, which the program cannot know to wait for. */
void gpulap_ze_immediate_await(gpulap_ze_list *list);

#endif
