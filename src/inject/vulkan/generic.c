/* A hook for every command of the registry. Work is timed with its amounts unknown; the rest only feeds twins. */
#include "inject/vulkan/work.h"

#define UNKNOWN GPULAP_LAYER_UNKNOWN
#define UNKNOWN_GRID GPULAP_LAYER_UNKNOWN_GRID
#define UNKNOWN_GEOMETRY (UNKNOWN(VERTICES) | UNKNOWN(INSTANCES))

static const gpulap_workload one_draw = {.unknown = UNKNOWN_GEOMETRY, .amounts = {[GPULAP_AMOUNT_DRAWS] = 1}};
static const gpulap_workload some_draws = {.unknown = UNKNOWN_GEOMETRY | UNKNOWN(DRAWS)};
static const gpulap_workload one_dispatch = {.unknown = UNKNOWN_GRID | UNKNOWN(WORKGROUPS),
                                             .amounts = {[GPULAP_AMOUNT_DISPATCHES] = 1}};
static const gpulap_workload one_trace = {.unknown = UNKNOWN_GRID, .amounts = {[GPULAP_AMOUNT_DISPATCHES] = 1}};
static const gpulap_workload one_copy = {.unknown = UNKNOWN(BYTES), .amounts = {[GPULAP_AMOUNT_COPIES] = 1}};
static const gpulap_workload anything = {.unknown = UNKNOWN_GRID | UNKNOWN(WORKGROUPS) | UNKNOWN(DISPATCHES) |
                                                    UNKNOWN_GEOMETRY | UNKNOWN(DRAWS)};

#define HOOK_DRAW(name, parameters, arguments) GPULAP_LAYER_WORK_HOOK(name, DRAW, parameters, arguments, &one_draw)
#define HOOK_DRAWS(name, parameters, arguments) GPULAP_LAYER_WORK_HOOK(name, DRAW, parameters, arguments, &some_draws)
#define HOOK_DISPATCH(name, parameters, arguments)                                                                     \
    GPULAP_LAYER_WORK_HOOK(name, DISPATCH, parameters, arguments, &one_dispatch)
#define HOOK_TRACE(name, parameters, arguments) GPULAP_LAYER_WORK_HOOK(name, TRACE, parameters, arguments, &one_trace)
#define HOOK_COPY(name, parameters, arguments) GPULAP_LAYER_WORK_HOOK(name, COPY, parameters, arguments, &one_copy)
#define HOOK_OTHER(name, parameters, arguments)                                                                        \
    GPULAP_LAYER_WORK_HOOK(name, OTHER, parameters, arguments, &one_dispatch)
#define HOOK_GENERATED(name, parameters, arguments)                                                                    \
    GPULAP_LAYER_WORK_HOOK(name, OTHER, parameters, arguments, &anything)
#define HOOK_STATE(name, parameters, arguments)                                                                        \
    static VKAPI_ATTR void VKAPI_CALL hook_##name parameters                                                           \
    {                                                                                                                  \
        const gpulap_layer_buffer *state = gpulap_layer_buffer_of(buffer);                                             \
        GPULAP_LAYER_RECORD_AS(parameters, state, name, buffer, arguments);                                            \
    }

#define ALIAS(alias, name)
#define COMMAND(name, kind, parameters, arguments) HOOK_##kind(name, parameters, arguments)
#include "inject/vulkan/commands.inc"
#undef COMMAND

typedef enum command_kind {
    DRAW,
    DRAWS,
    DISPATCH,
    TRACE,
    COPY,
    OTHER,
    GENERATED,
    STATE
} command_kind;

static const struct {
    PFN_vkVoidFunction hook;
    command_kind kind;
} hooks[GPULAP_LAYER_FUNCTION_COUNT] = {
#define COMMAND(name, kind, parameters, arguments) [GPULAP_LAYER_##name] = {(PFN_vkVoidFunction)hook_##name, kind},
#include "inject/vulkan/commands.inc"
};

PFN_vkVoidFunction gpulap_layer_generic_hook(gpulap_layer_function function, bool needs_twins)
{
    return hooks[function].kind != STATE || needs_twins ? hooks[function].hook : NULL;
}
