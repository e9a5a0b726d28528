/* The commands that put timestamps into a list of either kind. */
#ifndef GPULAP_BACKENDS_LEVEL_ZERO_APPEND_H
#define GPULAP_BACKENDS_LEVEL_ZERO_APPEND_H

#include "backends/level_zero/recorder.h"

/* The program's arguments to zeCommandListAppendLaunchKernel. */
typedef struct gpulap_ze_launch_request {
    ze_kernel_handle_t kernel;
    const ze_group_count_t *group_count;
    ze_event_handle_t signal;
    uint32_t wait_count;
    ze_event_handle_t *waits;
} gpulap_ze_launch_request;

/* What a kernel's span is made of, besides its name. */
typedef struct gpulap_ze_shape {
    uint32_t group_size[3];
    ze_group_count_t group_count;
} gpulap_ze_shape;

enum {
    GPULAP_ZE_BRACKETED_FLAGS = GPULAP_FLAG_ISOLATED | GPULAP_FLAG_INCLUDES_BARRIER
};

bool gpulap_ze_append_barrier(const gpulap_ze_list *list, ze_event_handle_t signal);
/* Has a global timestamp written after all earlier commands and before all later ones. `signal` may be NULL. With a
 * `launch`, the stamp also waits for what that waits for. False if it will not be written. */
bool gpulap_ze_append_stamp(gpulap_ze_list *list, uint64_t *word, ze_event_handle_t signal,
                            const gpulap_ze_launch_request *launch);

/* The launch as the program asked for it. */
ze_result_t gpulap_ze_append_launch(const gpulap_ze_list *list, const gpulap_ze_launch_request *launch);
/* A kernel signals one event. The program's own may hold timestamps that it reads, and may be reset or destroyed as
 * soon as it is signalled, so gpulap neither replaces nor reads it: such a kernel goes between two global stamps. */
bool gpulap_ze_needs_bracket(const gpulap_ze_list *list, const gpulap_ze_launch_request *launch);
/* The launch with gpulap's event, or without it if the driver refuses that. Returns whether the event is used. */
bool gpulap_ze_append_timed_launch(const gpulap_ze_list *list, const gpulap_ze_launch_request *launch,
                                   ze_event_handle_t event, ze_result_t *result);

/* The name lasts until the next call for this list. */
const char *gpulap_ze_describe_launch(gpulap_ze_list *list, const gpulap_ze_launch_request *launch,
                                      gpulap_ze_shape *shape);
const gpulap_site *gpulap_ze_kernel_site(gpulap_ze *recorder, const char *name, const gpulap_ze_shape *shape);
gpulap_workload gpulap_ze_kernel_workload(const gpulap_ze_shape *shape);

#endif
