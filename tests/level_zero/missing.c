/* Stands in for the Level Zero tests where they cannot be built. */
#include "support/support.h"

static void level_zero_is_tested(void **state)
{
    (void)state;
    test_missing("the Level Zero headers and loader (package libze-dev)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(level_zero_is_tested)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
