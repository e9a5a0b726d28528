/* The life and the names of objects. */
#include "inject/vulkan/objects.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* VK_OBJECT_TYPE_SHADER_EXT, which older headers lack. */
static const uint32_t shader_object_type = 1000482000;

static void free_object(void *value)
{
    gpulap_layer_object *object = value;
    if (object) {
        gpulap_spirv_destroy(object->spirv);
        free(object->name);
        free(object);
    }
}

gpulap_layer_object *gpulap_layer_object_add(gpulap_layer_device *device, gpulap_layer_object_type type,
                                             uint64_t handle, uint32_t item_count)
{
    gpulap_layer_object *object = handle ? calloc(1, sizeof *object + item_count * sizeof *object->items) : NULL;
    if (!object) {
        return NULL;
    }
    atomic_flag_clear(&object->is_renaming);
    object->item_count = item_count;
    if (!gpulap_handles_add(&device->objects[type], handle, object)) {
        free(object);
        return NULL;
    }
    return object;
}

void gpulap_layer_forget_objects(gpulap_layer_device *device)
{
    for (size_t type = 0; type < GPULAP_LAYER_OBJECT_TYPE_COUNT; type++) {
        gpulap_handles_clear(&device->objects[type], free_object);
    }
}

bool gpulap_layer_object_name(gpulap_layer_object *object, char *name, size_t capacity_bytes)
{
    if (!object) {
        return false;
    }
    while (atomic_flag_test_and_set(&object->is_renaming)) {
    }
    bool has_name = object->name != NULL;
    if (has_name) {
        snprintf(name, capacity_bytes, "%s", object->name);
    }
    atomic_flag_clear(&object->is_renaming);
    return has_name;
}

static void rename_object(gpulap_layer_device *device, gpulap_layer_object_type type, uint64_t handle, const char *name)
{
    if (!device->timing || type == GPULAP_LAYER_OBJECT_TYPE_COUNT) {
        return;
    }
    /* Images are remembered only for their names, and a deferred pipeline's handle was not there to see. */
    gpulap_layer_object *object = gpulap_layer_object_find(device, type, handle);
    if (!object) {
        object = gpulap_layer_object_add(device, type, handle, 0);
    }
    if (!object) {
        return;
    }
    char *copy = name && *name ? strdup(name) : NULL;
    while (atomic_flag_test_and_set(&object->is_renaming)) {
    }
    char *old = object->name;
    object->name = copy;
    atomic_store(&object->site, NULL);
    atomic_flag_clear(&object->is_renaming);
    free(old);
}

/* The debug-marker extension numbers these types as debug utils does. */
static gpulap_layer_object_type type_of(uint32_t type)
{
    switch (type) {
    case VK_OBJECT_TYPE_SHADER_MODULE:
        return GPULAP_LAYER_MODULES;
    case VK_OBJECT_TYPE_PIPELINE:
        return GPULAP_LAYER_PIPELINES;
    case VK_OBJECT_TYPE_RENDER_PASS:
        return GPULAP_LAYER_RENDER_PASSES;
    case VK_OBJECT_TYPE_FRAMEBUFFER:
        return GPULAP_LAYER_FRAMEBUFFERS;
    case VK_OBJECT_TYPE_IMAGE_VIEW:
        return GPULAP_LAYER_VIEWS;
    case VK_OBJECT_TYPE_IMAGE:
        return GPULAP_LAYER_IMAGES;
    default:
        return type == shader_object_type ? GPULAP_LAYER_SHADERS : GPULAP_LAYER_OBJECT_TYPE_COUNT;
    }
}

static VKAPI_ATTR VkResult VKAPI_CALL set_name(VkDevice handle, const VkDebugUtilsObjectNameInfoEXT *info)
{
    gpulap_layer_device *device = gpulap_layer_device_of(handle);
    rename_object(device, type_of(info->objectType), info->objectHandle, info->pObjectName);
    return GPULAP_LAYER_NEXT(device, SetDebugUtilsObjectNameEXT)(handle, info);
}

static VKAPI_ATTR VkResult VKAPI_CALL set_marker_name(VkDevice handle, const VkDebugMarkerObjectNameInfoEXT *info)
{
    gpulap_layer_device *device = gpulap_layer_device_of(handle);
    rename_object(device, type_of(info->objectType), info->object, info->pObjectName);
    return GPULAP_LAYER_NEXT(device, DebugMarkerSetObjectNameEXT)(handle, info);
}

/* The object is forgotten first: once the driver has it back, another thread may be given the same handle. */
#define DESTROY_HOOK(name, type)                                                                                       \
    static VKAPI_ATTR void VKAPI_CALL hook_##name(VkDevice handle, uint64_t object,                                    \
                                                  const VkAllocationCallbacks *allocator)                              \
    {                                                                                                                  \
        gpulap_layer_device *device = gpulap_layer_device_of(handle);                                                  \
        free_object(gpulap_handles_remove(&device->objects[type], object));                                            \
        ((destroy_function)device->next[GPULAP_LAYER_##name])(handle, object, allocator);                              \
    }

typedef void(VKAPI_PTR *destroy_function)(VkDevice, uint64_t, const VkAllocationCallbacks *);

DESTROY_HOOK(DestroyFramebuffer, GPULAP_LAYER_FRAMEBUFFERS)
DESTROY_HOOK(DestroyImage, GPULAP_LAYER_IMAGES)
DESTROY_HOOK(DestroyImageView, GPULAP_LAYER_VIEWS)
DESTROY_HOOK(DestroyPipeline, GPULAP_LAYER_PIPELINES)
DESTROY_HOOK(DestroyRenderPass, GPULAP_LAYER_RENDER_PASSES)
DESTROY_HOOK(DestroyShaderEXT, GPULAP_LAYER_SHADERS)
DESTROY_HOOK(DestroyShaderModule, GPULAP_LAYER_MODULES)

const gpulap_layer_hook gpulap_layer_name_hooks[] = {
    GPULAP_LAYER_HOOK(SetDebugUtilsObjectNameEXT, set_name),
    GPULAP_LAYER_HOOK(DebugMarkerSetObjectNameEXT, set_marker_name),
    GPULAP_LAYER_HOOK(DestroyFramebuffer, hook_DestroyFramebuffer),
    GPULAP_LAYER_HOOK(DestroyImage, hook_DestroyImage),
    GPULAP_LAYER_HOOK(DestroyImageView, hook_DestroyImageView),
    GPULAP_LAYER_HOOK(DestroyPipeline, hook_DestroyPipeline),
    GPULAP_LAYER_HOOK(DestroyRenderPass, hook_DestroyRenderPass),
    GPULAP_LAYER_HOOK(DestroyShaderEXT, hook_DestroyShaderEXT),
    GPULAP_LAYER_HOOK(DestroyShaderModule, hook_DestroyShaderModule),
    {0},
};
