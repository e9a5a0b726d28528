/* A Vulkan driver that runs nothing and finishes at once, so that only gpulap's own time and races are seen.
 * Its timestamps count up from the host's clock. Any pointer serves as a command buffer. */
#ifndef GPULAP_TESTS_VULKAN_LIBRARY_NULL_DRIVER_H
#define GPULAP_TESTS_VULKAN_LIBRARY_NULL_DRIVER_H

#define GPULAP_VK_CALL(name) ((PFN_##name)null_driver_function(#name))
#include <gpulap/vulkan.h>

enum {
    NULL_DRIVER_QUEUES = 8
};

PFN_vkVoidFunction null_driver_function(const char *name);
VkQueue null_driver_queue(uint32_t index);
/* A descriptor for a device with all of the queues. */
gpulap_vk_desc null_driver_desc(gpulap_session *session);

#endif
