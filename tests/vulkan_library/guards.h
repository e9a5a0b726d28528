#ifndef GPULAP_TESTS_VULKAN_LIBRARY_GUARDS_H
#define GPULAP_TESTS_VULKAN_LIBRARY_GUARDS_H

#include <gpulap/vulkan.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Records "outer", with "light 0" and "light 1" in it, and in each an "upload" of 1,000 bytes. */
void record_with_guards(gpulap_vk *recorder, VkCommandBuffer commands);

#ifdef __cplusplus
}
#endif

#endif
