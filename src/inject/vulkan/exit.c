/* The last drain must come before the exit handlers of the driver and of the layers below, which destroy what it
 * calls. Handlers run newest first, and C++ registers one whenever a local static is first used, which may be at any
 * time. So ours is registered again and again. */
#include "inject/vulkan/layer.h"

/* For when a thread that never used Vulkan exits. Each time costs memory, so it gets ever rarer. */
void gpulap_layer_count_submit(gpulap_layer_device *device)
{
    uint64_t count = atomic_fetch_add_explicit(&device->submit_count, 1, memory_order_relaxed) + 1;
    if ((count & (count - 1)) == 0) {
        gpulap_recorder_drain_at_exit();
    }
}
