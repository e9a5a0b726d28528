/* The layer's one export, and the look-up of functions by name. */
#include "inject/vulkan/layer.h"

#include <stdio.h>
#include <string.h>
#include <vulkan/vk_layer.h>

gpulap_handles gpulap_layer_instances;
gpulap_handles gpulap_layer_devices;

bool gpulap_layer_register(gpulap_handles *map, const void *dispatchable, void *value)
{
    static gpulap_handle_entry reserve[16];
    static atomic_uint taken_count;
    if (gpulap_handles_add(map, gpulap_layer_key(dispatchable), value)) {
        return true;
    }
    unsigned index = atomic_fetch_add(&taken_count, 1);
    if (index >= sizeof reserve / sizeof *reserve) {
        return false;
    }
    gpulap_handles_link(map, gpulap_layer_key(dispatchable), value, &reserve[index]);
    return true;
}

/* Aliases come last. */
static const struct {
    const char *name;
    gpulap_layer_function function;
} names[] = {
#define FUNCTION(name) {"vk" #name, GPULAP_LAYER_##name},
    GPULAP_LAYER_FUNCTIONS(FUNCTION)
#define COMMAND(name, kind, parameters, arguments) FUNCTION(name)
#define ALIAS(alias, name) {"vk" #alias, GPULAP_LAYER_##name},
#include "inject/vulkan/commands.inc"
        ALIAS(CreateRenderPass2KHR, CreateRenderPass2) ALIAS(QueueSubmit2KHR, QueueSubmit2)
            ALIAS(GetSemaphoreCounterValueKHR, GetSemaphoreCounterValue) ALIAS(WaitSemaphoresKHR, WaitSemaphores)};

enum {
    NAME_COUNT = sizeof names / sizeof *names
};

const char *gpulap_layer_function_name(gpulap_layer_function function)
{
    return names[function].name;
}

/* An alias wins where there is one: it is offered only if the program enabled its extension, while some drivers offer
 * core functions of a later version than the program asked for. */
void gpulap_layer_load_next(gpulap_layer_device *device, const gpulap_vk_instance *instance)
{
    for (size_t i = 0; i < NAME_COUNT; i++) {
        PFN_vkVoidFunction next = device->get_next(device->handle, names[i].name);
        if (!next && strstr(names[i].name, "DebugUtils")) {
            next = instance->get_function(instance->handle, names[i].name);
        }
        if (next) {
            device->next[names[i].function] = next;
        }
    }
}

static bool find_function(const char *name, gpulap_layer_function *function)
{
    for (size_t i = 0; i < NAME_COUNT; i++) {
        if (strcmp(names[i].name, name) == 0) {
            *function = names[i].function;
            return true;
        }
    }
    return false;
}

static PFN_vkVoidFunction find_hook(gpulap_layer_function function, bool needs_twins)
{
    const gpulap_layer_hook *const lists[] = {
        gpulap_layer_binding_hooks,
        gpulap_layer_buffer_hooks,
        gpulap_layer_device_hooks,
        gpulap_layer_flow_hooks,
        gpulap_layer_name_hooks,
        gpulap_layer_pass_hooks,
        gpulap_layer_pipeline_hooks,
        gpulap_layer_queue_hooks,
        gpulap_layer_work_hooks,
        gpulap_layer_loss_hooks,
        NULL,
    };
    for (size_t i = 0; lists[i]; i++) {
        for (const gpulap_layer_hook *entry = lists[i]; entry->hook; entry++) {
            if (entry->function == function) {
                return entry->hook;
            }
        }
    }
    return gpulap_layer_generic_hook(function, needs_twins);
}

static void meet_unknown_command(gpulap_layer_device *device, const char *name)
{
    if (!atomic_exchange(&device->has_unknown_commands, true) && device->has_choices) {
        char message[256];
        snprintf(message, sizeof message,
                 "The program may use %.100s, which this version of gpulap does not know. So it pays for its "
                 "timestamps outside the window, and over the budget, too.",
                 name);
        gpulap_core_note(device->timing->session, "stamps_always_on", message);
    }
    static const char *const work[] = {"Draw", "Dispatch", "Trace", "Copy", "Build", "Fill", "Update", "Barrier"};
    for (size_t i = 0; i < sizeof work / sizeof *work; i++) {
        if (strstr(name, work[i]) && !atomic_exchange(&device->has_unknown_work, true)) {
            char message[256];
            snprintf(message, sizeof message,
                     "The program may use %.100s, which this version of gpulap does not know. Its time would count "
                     "towards the work next to it.",
                     name);
            gpulap_core_note(device->timing->session, "unknown_command", message);
        }
    }
}

/* A program may take the presence of a function to mean that it enabled the extension. */
static bool is_hidden(const gpulap_layer_device *device, const char *name)
{
    for (size_t i = 0; i < sizeof device->hidden_functions / sizeof *device->hidden_functions; i++) {
        if (device->hidden_functions[i] && strcmp(device->hidden_functions[i], name) == 0) {
            return true;
        }
    }
    return false;
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_device_function(VkDevice handle, const char *name)
{
    if (strcmp(name, "vkGetDeviceProcAddr") == 0) {
        return (PFN_vkVoidFunction)get_device_function;
    }
    gpulap_layer_device *device = gpulap_layer_device_of(handle);
    PFN_vkVoidFunction next = device->get_next(handle, name);
    gpulap_layer_function function;
    if (!next || is_hidden(device, name)) {
        return NULL;
    }
    if (!find_function(name, &function)) {
        if (device->timing && strncmp(name, "vkCmd", 5) == 0) {
            meet_unknown_command(device, name);
        }
        return next;
    }
    bool is_hooked = device->timing || function == GPULAP_LAYER_DestroyDevice;
    PFN_vkVoidFunction hook = is_hooked ? find_hook(function, device->needs_twins) : NULL;
    return hook ? hook : next;
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_instance_function(VkInstance handle, const char *name)
{
    static const struct {
        const char *name;
        PFN_vkVoidFunction hook;
    } own[] = {
        {"vkCreateDevice", (PFN_vkVoidFunction)gpulap_layer_create_device},
        {"vkCreateInstance", (PFN_vkVoidFunction)gpulap_layer_create_instance},
        {"vkDestroyInstance", (PFN_vkVoidFunction)gpulap_layer_destroy_instance},
        {"vkGetDeviceProcAddr", (PFN_vkVoidFunction)get_device_function},
        {"vkGetInstanceProcAddr", (PFN_vkVoidFunction)get_instance_function},
    };
    for (size_t i = 0; i < sizeof own / sizeof *own; i++) {
        if (strcmp(own[i].name, name) == 0) {
            return own[i].hook;
        }
    }
    const gpulap_layer_instance *instance =
        handle ? gpulap_handles_find(&gpulap_layer_instances, gpulap_layer_key(handle)) : NULL;
    PFN_vkVoidFunction next = instance ? instance->vk.get_function(handle, name) : NULL;
    /* Debug utils is an instance extension, and some loaders look up even its device functions here. */
    gpulap_layer_function function;
    if (next && instance->recorder && strstr(name, "DebugUtils") && find_function(name, &function)) {
        return find_hook(function, true);
    }
    return next;
}

__attribute__((visibility("default"))) VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
    const uint32_t version = 2;
    if (pVersionStruct->loaderLayerInterfaceVersion < version) {
        return VK_ERROR_INITIALIZATION_FAILED;
    }
    pVersionStruct->loaderLayerInterfaceVersion = version;
    pVersionStruct->pfnGetInstanceProcAddr = get_instance_function;
    pVersionStruct->pfnGetDeviceProcAddr = get_device_function;
    pVersionStruct->pfnGetPhysicalDeviceProcAddr = NULL;
    return VK_SUCCESS;
}
