#include "wgsl_checks.h"

#include <stdlib.h>
#include <string.h>

gpulap_wgsl *wgsl_parse_copy(const char *code, size_t size_bytes)
{
    char *copy = malloc(size_bytes ? size_bytes : 1);
    if (!copy) {
        TEST_FAIL("out of memory");
    }
    memcpy(copy, code, size_bytes);
    gpulap_wgsl *module = gpulap_wgsl_parse(copy, size_bytes);
    free(copy);
    assert_non_null(module);
    return module;
}

void wgsl_assert_pipeline(const char *expected, const wgsl_pipeline *pipeline)
{
    size_t count = 0;
    while (count < 4 && pipeline->constants[count].key) {
        count++;
    }
    gpulap_wgsl *module = wgsl_parse_copy(pipeline->code, strlen(pipeline->code));
    uint32_t size[3] = {9, 9, 9};
    gpulap_wgsl_details details;
    bool is_known = gpulap_wgsl_workgroup_size(module, pipeline->entry_point, GPULAP_WGSL_STRLEN, pipeline->constants,
                                               count, size, &details);
    gpulap_wgsl_destroy(module);
    assert_true(is_known ? !details.reason[0] : !(size[0] | size[1] | size[2]));
    const char *actual = is_known ? test_format("%ux%ux%u", size[0], size[1], size[2]) : details.reason;
    if (strcmp(actual, expected) != 0) {
        TEST_FAIL("%.400s\ngave \"%s\", not \"%s\"", pipeline->code, actual, expected);
    }
}
