/* An explicit Vulkan layer that makes a real driver misbehave, or look like another. TEST_VULKAN_FAULT names the fault.
 * It serves one instance and one device at a time. */
#ifndef GPULAP_TESTS_VULKAN_FAULT_LAYER_H
#define GPULAP_TESTS_VULKAN_FAULT_LAYER_H

#include <stdbool.h>
#include <vulkan/vulkan.h>

typedef struct fault_hook {
    const char *fault; /* NULL for every fault */
    const char *command;
    PFN_vkVoidFunction function;
} fault_hook;
#define FAULT_HOOK(fault, command, function)                                                                           \
    {                                                                                                                  \
        fault, #command, (PFN_vkVoidFunction)(function),                                                               \
    }

/* Each table ends with an empty entry. */
extern const fault_hook clock_hooks[];
extern const fault_hook failure_hooks[];
extern const fault_hook queue_hooks[];
extern const fault_hook spy_hooks[];

bool fault_is(const char *name);

PFN_vkVoidFunction next_instance_command(const char *name);
PFN_vkVoidFunction next_device_command(const char *name);
#define NEXT_INSTANCE(command) ((PFN_##command)next_instance_command(#command))
#define NEXT_DEVICE(command) ((PFN_##command)next_device_command(#command))

#endif
