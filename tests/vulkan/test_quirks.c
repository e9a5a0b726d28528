/* Which drivers get a workaround. */
#include "backends/webgpu/quirks.h"
#include "support/support.h"

#include <vulkan/vulkan_core.h>

static void gpu_with_lavapipes_vendor_id_gets_none_of_its_workarounds(void **state)
{
    (void)state;
    assert_true(gpulap_quirks_of(VK_VENDOR_ID_MESA, true, 25).needs_barrier_after_stamp);

    gpulap_quirks quirks = gpulap_quirks_of(VK_VENDOR_ID_MESA, false, 25);
    assert_false(quirks.needs_barrier_after_stamp || quirks.has_wrong_stamps_in_passes || quirks.waits_in_host_reads);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(gpu_with_lavapipes_vendor_id_gets_none_of_its_workarounds)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
