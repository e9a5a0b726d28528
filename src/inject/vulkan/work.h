/* What the hooks of dispatches, draws and copies share. */
#ifndef GPULAP_INJECT_VULKAN_WORK_H
#define GPULAP_INJECT_VULKAN_WORK_H

#include "inject/vulkan/buffers.h"

typedef enum gpulap_layer_work {
    GPULAP_LAYER_WORK_DRAW,
    GPULAP_LAYER_WORK_DISPATCH,
    GPULAP_LAYER_WORK_TRACE,
    GPULAP_LAYER_WORK_COPY,
    GPULAP_LAYER_WORK_OTHER /* builds, video, generated commands */
} gpulap_layer_work;

#define GPULAP_LAYER_UNKNOWN(amount) ((uint64_t)1 << GPULAP_AMOUNT_##amount)
#define GPULAP_LAYER_UNKNOWN_GRID                                                                                      \
    (GPULAP_LAYER_UNKNOWN(GRID_X) | GPULAP_LAYER_UNKNOWN(GRID_Y) | GPULAP_LAYER_UNKNOWN(GRID_Z))

/* Returns the work's site, or NULL if it needs none. */
const gpulap_site *gpulap_layer_before_work(gpulap_layer_buffer *buffer, gpulap_layer_function function,
                                            gpulap_layer_work work);

/* Defines a command's hook. Its first parameter is `buffer`. `workload` is an expression of the others and of `state`
 * that points to the amounts. They are read only after the driver's call: a wide read of fresh narrow writes stalls. */
#define GPULAP_LAYER_WORK_HOOK(name, work, parameters, arguments, workload)                                            \
    static VKAPI_ATTR void VKAPI_CALL hook_##name parameters                                                           \
    {                                                                                                                  \
        gpulap_layer_buffer *state = gpulap_layer_buffer_of(buffer);                                                   \
        const gpulap_workload *amounts = NULL;                                                                         \
        const gpulap_site *site = NULL;                                                                                \
        if (state->commands.recording) {                                                                               \
            amounts = (workload);                                                                                      \
            site = gpulap_layer_before_work(state, GPULAP_LAYER_##name, GPULAP_LAYER_WORK_##work);                     \
        }                                                                                                              \
        GPULAP_LAYER_RECORD_AS(parameters, state, name, buffer, arguments);                                            \
        if (amounts) {                                                                                                 \
            gpulap_vk_commands_after_work(&state->commands, site, amounts);                                            \
        }                                                                                                              \
    }

#endif
