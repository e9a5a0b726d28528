/* Debug labels that gpulap's own library pushes around its scopes, for other tools to see. */
#ifndef GPULAP_BACKENDS_VULKAN_LABELS_H
#define GPULAP_BACKENDS_VULKAN_LABELS_H

#include <stdbool.h>
#include <stdint.h>

/* The alpha of such a label's colour. The library times the scope itself, so the layer only passes the label on.
 * In a command buffer, it must end in the buffer where it began. */
#define GPULAP_VK_OWN_LABEL_ALPHA (-1.0F)

/* Which of the 64 innermost open labels are the library's, from the lowest bit. Start it at zero. */
typedef uint64_t gpulap_vk_own_labels;

/* Both say whether the label is the library's. */
static inline bool gpulap_vk_own_labels_begin(gpulap_vk_own_labels *labels, const float color[4])
{
    bool is_own = color[3] == GPULAP_VK_OWN_LABEL_ALPHA;
    *labels = *labels << 1 | is_own;
    return is_own;
}

static inline bool gpulap_vk_own_labels_end(gpulap_vk_own_labels *labels)
{
    bool is_own = *labels & 1;
    *labels >>= 1;
    return is_own;
}

#endif
