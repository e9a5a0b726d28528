/* The dispatches, draws and copies whose arguments say how much work they are. */
#include "inject/vulkan/work.h"

static const gpulap_site *command_site(gpulap_layer_device *device, gpulap_layer_function function, gpulap_kind kind)
{
    const gpulap_site *site = atomic_load(&device->command_sites[function]);
    if (!site) {
        site = gpulap_site_intern(device->timing->session,
                                  &GPULAP_SITE_DESC(.kind = kind, .name = gpulap_layer_function_name(function),
                                                    .api = GPULAP_VK_API, .is_unnamed = true));
        atomic_store(&device->command_sites[function], site);
    }
    return site;
}

const gpulap_site *gpulap_layer_before_work(gpulap_layer_buffer *buffer, gpulap_layer_function function,
                                            gpulap_layer_work work)
{
    const VkPipelineStageFlags2 any = ~(VK_PIPELINE_STAGE_2_TOP_OF_PIPE_BIT | VK_PIPELINE_STAGE_2_HOST_BIT);
    const VkPipelineStageFlags2 transfers = VK_PIPELINE_STAGE_2_ALL_TRANSFER_BIT | VK_PIPELINE_STAGE_2_COPY_BIT |
                                            VK_PIPELINE_STAGE_2_BLIT_BIT | VK_PIPELINE_STAGE_2_RESOLVE_BIT |
                                            VK_PIPELINE_STAGE_2_CLEAR_BIT |
                                            VK_PIPELINE_STAGE_2_ACCELERATION_STRUCTURE_BUILD_BIT_KHR;
    gpulap_layer_bind_point point = GPULAP_LAYER_UNBOUND;
    gpulap_kind kind = GPULAP_KIND_DISPATCH;
    VkPipelineStageFlags2 stages = any;
    switch (work) {
    case GPULAP_LAYER_WORK_DRAW:
        point = GPULAP_LAYER_GRAPHICS;
        kind = GPULAP_KIND_DRAW;
        break;
    case GPULAP_LAYER_WORK_DISPATCH:
        point = GPULAP_LAYER_COMPUTE;
        stages = VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT;
        break;
    case GPULAP_LAYER_WORK_TRACE:
        point = GPULAP_LAYER_RAY_TRACING;
        stages = VK_PIPELINE_STAGE_2_RAY_TRACING_SHADER_BIT_KHR;
        break;
    case GPULAP_LAYER_WORK_COPY:
        kind = GPULAP_KIND_COPY;
        stages = transfers;
        break;
    case GPULAP_LAYER_WORK_OTHER:
        break;
    }
    const gpulap_site *site = NULL;
    if (gpulap_vk_commands_need_site(&buffer->commands)) {
        site = point == GPULAP_LAYER_UNBOUND ? NULL : gpulap_layer_bound_site(buffer, point);
        site = site ? site : command_site(buffer->device, function, kind);
    }
    gpulap_vk_commands_before_work(&buffer->commands, stages);
    return site;
}

static inline const gpulap_workload *grid(gpulap_layer_buffer *state, gpulap_amount counted, uint32_t x, uint32_t y,
                                          uint32_t z, bool is_in_workgroups)
{
    uint64_t *amounts = state->grid.amounts;
    amounts[GPULAP_AMOUNT_DISPATCHES] = counted == GPULAP_AMOUNT_DISPATCHES;
    amounts[GPULAP_AMOUNT_DRAWS] = counted == GPULAP_AMOUNT_DRAWS;
    amounts[GPULAP_AMOUNT_GRID_X] = x;
    amounts[GPULAP_AMOUNT_GRID_Y] = y;
    amounts[GPULAP_AMOUNT_GRID_Z] = z;
    amounts[GPULAP_AMOUNT_WORKGROUPS] = is_in_workgroups ? (uint64_t)x * y * z : 0;
    /* A mesh shader decides for itself how many vertices it makes. */
    state->grid.unknown = counted == GPULAP_AMOUNT_DRAWS ? GPULAP_LAYER_UNKNOWN(VERTICES) : 0;
    return &state->grid;
}

static inline const gpulap_workload *draws(gpulap_layer_buffer *state, uint32_t count, uint64_t vertices,
                                           uint32_t instances)
{
    uint64_t *amounts = state->draws.amounts;
    amounts[GPULAP_AMOUNT_DRAWS] = count;
    amounts[GPULAP_AMOUNT_VERTICES] = vertices * instances;
    amounts[GPULAP_AMOUNT_INSTANCES] = (uint64_t)count * instances;
    return &state->draws;
}

static const gpulap_workload *indirect_draws(gpulap_layer_buffer *state, uint32_t count)
{
    state->other = (gpulap_workload){
        .unknown = GPULAP_LAYER_UNKNOWN(VERTICES) | GPULAP_LAYER_UNKNOWN(INSTANCES),
        .amounts = {[GPULAP_AMOUNT_DRAWS] = count},
    };
    return &state->other;
}

/* The count may be in a buffer as well. */
static const gpulap_workload *indirect_mesh_draws(gpulap_layer_buffer *state, uint32_t count, bool is_count_known)
{
    state->other = (gpulap_workload){
        .unknown = GPULAP_LAYER_UNKNOWN_GRID | GPULAP_LAYER_UNKNOWN(WORKGROUPS) | GPULAP_LAYER_UNKNOWN(VERTICES) |
                   (is_count_known ? 0 : GPULAP_LAYER_UNKNOWN(DRAWS)),
        .amounts = {[GPULAP_AMOUNT_DRAWS] = count},
    };
    return &state->other;
}

/* Both kinds of multi-draw record have their count second. */
static const gpulap_workload *multi_draws(gpulap_layer_buffer *state, uint32_t count, const void *records,
                                          uint32_t stride_bytes, uint32_t instances)
{
    uint64_t vertices = 0;
    for (uint32_t i = 0; i < count; i++) {
        vertices += ((const uint32_t *)((const char *)records + (size_t)i * stride_bytes))[1];
    }
    return draws(state, count, vertices, instances);
}

static const gpulap_workload *copy(gpulap_layer_buffer *state, VkDeviceSize size_bytes)
{
    bool is_known = size_bytes != VK_WHOLE_SIZE;
    state->other = (gpulap_workload){
        .unknown = is_known ? 0 : GPULAP_LAYER_UNKNOWN(BYTES),
        .amounts = {[GPULAP_AMOUNT_COPIES] = 1, [GPULAP_AMOUNT_BYTES] = is_known ? size_bytes : 0},
    };
    return &state->other;
}

static const gpulap_workload *copy_regions(gpulap_layer_buffer *state, uint32_t count, const VkBufferCopy *regions)
{
    VkDeviceSize size_bytes = 0;
    for (uint32_t i = 0; i < count; i++) {
        size_bytes += regions[i].size;
    }
    return copy(state, size_bytes);
}

static const gpulap_workload *copy_regions2(gpulap_layer_buffer *state, const VkCopyBufferInfo2 *info)
{
    VkDeviceSize size_bytes = 0;
    for (uint32_t i = 0; i < info->regionCount; i++) {
        size_bytes += info->pRegions[i].size;
    }
    return copy(state, size_bytes);
}

#define HOOK GPULAP_LAYER_WORK_HOOK

HOOK(CmdDispatch, DISPATCH, (VkCommandBuffer buffer, uint32_t x, uint32_t y, uint32_t z), (buffer, x, y, z),
     grid(state, GPULAP_AMOUNT_DISPATCHES, x, y, z, true))
HOOK(CmdDispatchBase, DISPATCH,
     (VkCommandBuffer buffer, uint32_t base_x, uint32_t base_y, uint32_t base_z, uint32_t x, uint32_t y, uint32_t z),
     (buffer, base_x, base_y, base_z, x, y, z), grid(state, GPULAP_AMOUNT_DISPATCHES, x, y, z, true))
HOOK(CmdTraceRaysKHR, TRACE,
     (VkCommandBuffer buffer, const void *generation, const void *miss, const void *hit, const void *callable,
      uint32_t x, uint32_t y, uint32_t z),
     (buffer, generation, miss, hit, callable, x, y, z), grid(state, GPULAP_AMOUNT_DISPATCHES, x, y, z, false))
HOOK(CmdDraw, DRAW,
     (VkCommandBuffer buffer, uint32_t vertices, uint32_t instances, uint32_t first_vertex, uint32_t first_instance),
     (buffer, vertices, instances, first_vertex, first_instance), draws(state, 1, vertices, instances))
HOOK(CmdDrawIndexed, DRAW,
     (VkCommandBuffer buffer, uint32_t indices, uint32_t instances, uint32_t first_index, int32_t vertex_offset,
      uint32_t first_instance),
     (buffer, indices, instances, first_index, vertex_offset, first_instance), draws(state, 1, indices, instances))
HOOK(CmdDrawIndirect, DRAW,
     (VkCommandBuffer buffer, VkBuffer source, VkDeviceSize offset, uint32_t count, uint32_t stride),
     (buffer, source, offset, count, stride), indirect_draws(state, count))
HOOK(CmdDrawIndexedIndirect, DRAW,
     (VkCommandBuffer buffer, VkBuffer source, VkDeviceSize offset, uint32_t count, uint32_t stride),
     (buffer, source, offset, count, stride), indirect_draws(state, count))
HOOK(CmdDrawMultiEXT, DRAW,
     (VkCommandBuffer buffer, uint32_t count, const void *records, uint32_t instances, uint32_t first_instance,
      uint32_t stride),
     (buffer, count, records, instances, first_instance, stride), multi_draws(state, count, records, stride, instances))
HOOK(CmdDrawMultiIndexedEXT, DRAW,
     (VkCommandBuffer buffer, uint32_t count, const void *records, uint32_t instances, uint32_t first_instance,
      uint32_t stride, const int32_t *vertex_offset),
     (buffer, count, records, instances, first_instance, stride, vertex_offset),
     multi_draws(state, count, records, stride, instances))
HOOK(CmdDrawMeshTasksEXT, DRAW, (VkCommandBuffer buffer, uint32_t x, uint32_t y, uint32_t z), (buffer, x, y, z),
     grid(state, GPULAP_AMOUNT_DRAWS, x, y, z, true))
HOOK(CmdDrawMeshTasksNV, DRAW, (VkCommandBuffer buffer, uint32_t count, uint32_t first), (buffer, count, first),
     grid(state, GPULAP_AMOUNT_DRAWS, count, 1, 1, true))
HOOK(CmdDrawMeshTasksIndirectEXT, DRAW,
     (VkCommandBuffer buffer, VkBuffer source, VkDeviceSize offset, uint32_t count, uint32_t stride),
     (buffer, source, offset, count, stride), indirect_mesh_draws(state, count, true))
HOOK(CmdDrawMeshTasksIndirectCountEXT, DRAW,
     (VkCommandBuffer buffer, VkBuffer source, VkDeviceSize offset, VkBuffer counter, VkDeviceSize counter_offset,
      uint32_t max_count, uint32_t stride),
     (buffer, source, offset, counter, counter_offset, max_count, stride), indirect_mesh_draws(state, 0, false))
HOOK(CmdDrawMeshTasksIndirectNV, DRAW,
     (VkCommandBuffer buffer, VkBuffer source, VkDeviceSize offset, uint32_t count, uint32_t stride),
     (buffer, source, offset, count, stride), indirect_mesh_draws(state, count, true))
HOOK(CmdDrawMeshTasksIndirectCountNV, DRAW,
     (VkCommandBuffer buffer, VkBuffer source, VkDeviceSize offset, VkBuffer counter, VkDeviceSize counter_offset,
      uint32_t max_count, uint32_t stride),
     (buffer, source, offset, counter, counter_offset, max_count, stride), indirect_mesh_draws(state, 0, false))
HOOK(CmdCopyBuffer, COPY,
     (VkCommandBuffer buffer, VkBuffer from, VkBuffer to, uint32_t count, const VkBufferCopy *regions),
     (buffer, from, to, count, regions), copy_regions(state, count, regions))
HOOK(CmdCopyBuffer2, COPY, (VkCommandBuffer buffer, const VkCopyBufferInfo2 *info), (buffer, info),
     copy_regions2(state, info))
HOOK(CmdFillBuffer, COPY, (VkCommandBuffer buffer, VkBuffer to, VkDeviceSize offset, VkDeviceSize size, uint32_t value),
     (buffer, to, offset, size, value), copy(state, size))
HOOK(CmdUpdateBuffer, COPY,
     (VkCommandBuffer buffer, VkBuffer to, VkDeviceSize offset, VkDeviceSize size, const void *data),
     (buffer, to, offset, size, data), copy(state, size))

#define ENTRY(name) GPULAP_LAYER_HOOK(name, hook_##name)

const gpulap_layer_hook gpulap_layer_work_hooks[] = {
    ENTRY(CmdDispatch),
    ENTRY(CmdDispatchBase),
    ENTRY(CmdTraceRaysKHR),
    ENTRY(CmdDraw),
    ENTRY(CmdDrawIndexed),
    ENTRY(CmdDrawIndirect),
    ENTRY(CmdDrawIndexedIndirect),
    ENTRY(CmdDrawMultiEXT),
    ENTRY(CmdDrawMultiIndexedEXT),
    ENTRY(CmdDrawMeshTasksEXT),
    ENTRY(CmdDrawMeshTasksNV),
    ENTRY(CmdDrawMeshTasksIndirectEXT),
    ENTRY(CmdDrawMeshTasksIndirectCountEXT),
    ENTRY(CmdDrawMeshTasksIndirectNV),
    ENTRY(CmdDrawMeshTasksIndirectCountNV),
    ENTRY(CmdCopyBuffer),
    ENTRY(CmdCopyBuffer2),
    ENTRY(CmdFillBuffer),
    ENTRY(CmdUpdateBuffer),
    {0},
};
