/* Which drivers get a workaround. */
#include "backends/vulkan/quirks.h"
#include "support/support.h"

static void gpu_with_lavapipes_vendor_id_gets_none_of_its_workarounds(void **state)
{
    (void)state;
    VkPhysicalDeviceProperties properties = {.vendorID = VK_VENDOR_ID_MESA,
                                             .driverVersion = VK_MAKE_API_VERSION(0, 25, 0, 0),
                                             .deviceType = VK_PHYSICAL_DEVICE_TYPE_CPU};
    assert_true(gpulap_vk_quirks_of(&properties).needs_barrier_after_stamp);

    properties.deviceType = VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU;
    gpulap_vk_quirks quirks = gpulap_vk_quirks_of(&properties);
    assert_false(quirks.needs_barrier_after_stamp || quirks.has_wrong_stamps_in_passes || quirks.waits_in_host_reads);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(gpu_with_lavapipes_vendor_id_gets_none_of_its_workarounds)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
