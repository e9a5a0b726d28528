#include "support/support.h"

static void opencl_was_built(void **state)
{
    (void)state;
    test_missing("OpenCL's headers and loader (package ocl-icd-opencl-dev)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(opencl_was_built)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
