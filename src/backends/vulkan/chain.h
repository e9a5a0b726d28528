/* Reads and edits pNext chains without writing to the program's own structures, which may be constant. */
#ifndef GPULAP_BACKENDS_VULKAN_CHAIN_H
#define GPULAP_BACKENDS_VULKAN_CHAIN_H

#include <stdbool.h>
#include <vulkan/vulkan_core.h>

/* The copies that an edit made. Start it at zero. */
typedef struct gpulap_vk_chain_copies {
    struct gpulap_vk_chain_copy *newest;
} gpulap_vk_chain_copies;

const void *gpulap_vk_chain_find(const void *chain, VkStructureType type);

/* Replaces the start of `*chain`, up to and including `target`, by copies, and returns the copy of `target`. Returns
 * NULL, with the chain as it was, if the size of one of them is not known. */
void *gpulap_vk_chain_edit(const void **chain, const void *target, gpulap_vk_chain_copies *copies);
/* Takes `target` out of `*chain` in the same way. */
bool gpulap_vk_chain_remove(const void **chain, const void *target, gpulap_vk_chain_copies *copies);
void gpulap_vk_chain_free(gpulap_vk_chain_copies *copies);

#endif
