/* Built in place of the WebGPU tests, so that their absence shows. */
#include "support/support.h"

static void webgpu_is_tested(void **state)
{
    (void)state;
    test_missing("wgpu-native and webgpu.h (set GPULAP_TEST_WGPU_PREFIX and GPULAP_TEST_WEBGPU_2024_PREFIX for CMake)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(webgpu_is_tested)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
