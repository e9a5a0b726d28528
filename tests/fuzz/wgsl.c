/* WGSL, with and without pipeline constants. */
#include "fuzz.h"

#include <gpulap/wgsl.h>

#include <math.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size_bytes)
{
    static const double values[] = {0, 1, -1, 0.5, 64, 70000, 0x1p31, 0x1p32, -0x1p63, 1e300, INFINITY, NAN};
    uint64_t choices = fuzz_choices(bytes, size_bytes);
    gpulap_wgsl_constant constants[] = {{"tile", 4, 0}, {"7", GPULAP_WGSL_STRLEN, 0}, {"scale", 5, 0}, {NULL, 0, 0}};
    for (size_t i = 0; i < 3; i++) {
        constants[i].value = values[fuzz_below(&choices, sizeof values / sizeof *values)];
    }
    gpulap_wgsl *module = gpulap_wgsl_parse((const char *)bytes, size_bytes);
    FUZZ_REQUIRE(module && gpulap_wgsl_code_hash(module));
    for (unsigned i = 0; i < 4; i++) {
        uint32_t size[3];
        gpulap_wgsl_details details;
        bool is_known = gpulap_wgsl_workgroup_size(module, i % 2 ? "main" : NULL, GPULAP_WGSL_STRLEN, constants,
                                                   i / 2 ? 4 : 0, size, &details);
        FUZZ_REQUIRE(is_known ? size[0] && size[1] && size[2] : !(size[0] | size[1] | size[2]));
        FUZZ_REQUIRE(is_known == !*details.reason && !strchr(details.reason, '\n'));
        fuzz_check_terminal(details.reason, 0);
    }
    gpulap_wgsl_destroy(module);
    return 0;
}
