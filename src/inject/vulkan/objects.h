/* What the layer remembers of the objects that spans are named after. */
#ifndef GPULAP_INJECT_VULKAN_OBJECTS_H
#define GPULAP_INJECT_VULKAN_OBJECTS_H

#include "inject/vulkan/identity.h"
#include "inject/vulkan/layer.h"

typedef struct gpulap_layer_object {
    atomic_flag is_renaming; /* a program may name an object while another thread records with it */
    char *name;
    _Atomic(const gpulap_site *) site; /* of a pipeline, once it has been used under this name */

    gpulap_spirv *spirv; /* of a module */
    union {
        gpulap_layer_identity identity; /* pipeline, shader */
        struct {
            uint64_t image;
            VkFormat format;
        } view;
        VkExtent2D size; /* framebuffer */
    };
    /* A render pass's view masks, or a framebuffer's views. */
    uint32_t item_count;
    uint64_t items[];
} gpulap_layer_object;

static inline gpulap_layer_object *gpulap_layer_object_find(gpulap_layer_device *device, gpulap_layer_object_type type,
                                                            uint64_t handle)
{
    return gpulap_handles_find(&device->objects[type], handle);
}

/* Returns NULL without memory, and for a null handle. */
gpulap_layer_object *gpulap_layer_object_add(gpulap_layer_device *device, gpulap_layer_object_type type,
                                             uint64_t handle, uint32_t item_count);
void gpulap_layer_forget_objects(gpulap_layer_device *device);

/* Copies the object's name, and says whether it has one. The object may be NULL. */
bool gpulap_layer_object_name(gpulap_layer_object *object, char *name, size_t capacity_bytes);

#endif
