/* The header from C++17. */
#include "guards.h"

#include <string>

void record_with_guards(gpulap_vk *recorder, VkCommandBuffer commands)
{
    GPULAP_VK_SCOPE(recorder, commands, "outer");
    for (int i = 0; i < 2; i++) {
        GPULAP_VK_SCOPE(recorder, commands, ("light " + std::to_string(i)).c_str());
        gpulap_scope_desc desc = *GPULAP_NAMED("upload");
        desc.bytes = 1000;
        const gpulap_vk_guard upload(recorder, commands, gpulap_vk_begin_with(recorder, commands, &desc));
    }
}
