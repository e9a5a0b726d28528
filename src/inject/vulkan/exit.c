/* The last drain must come before the exit handlers of the driver and of the layers below, which destroy what it
 * calls. Handlers run newest first, and C++ registers one whenever a local static is first used, which may be at any
 * time. So ours is registered again and again. */
#include "inject/vulkan/layer.h"

/* What C++ compilers call for a thread_local object. Not every C library has it. */
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *module) __attribute__((weak));

static void register_again(void *unused)
{
    (void)unused;
    gpulap_recorder_drain_at_exit();
}

void gpulap_layer_watch_exit(void)
{
    static char in_this_module;
    static _Thread_local bool is_watched;
    gpulap_recorder_drain_at_exit();
    /* exit() runs its own thread's destructors before any handler, so from there ours is the newest. */
    if (!is_watched && __cxa_thread_atexit_impl) {
        is_watched = true;
        __cxa_thread_atexit_impl(register_again, NULL, &in_this_module);
    }
}

/* For when a thread that never used Vulkan exits. Each time costs memory, so it gets ever rarer. */
void gpulap_layer_count_submit(gpulap_layer_device *device)
{
    uint64_t count = atomic_fetch_add_explicit(&device->submit_count, 1, memory_order_relaxed) + 1;
    if ((count & (count - 1)) == 0) {
        gpulap_layer_watch_exit();
    }
}
