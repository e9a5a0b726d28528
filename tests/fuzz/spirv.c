/* SPIR-V. Its last bytes are also the pipeline's specialization. */
#include "fuzz.h"

#include "reflect/spirv.h"

#include <spirv/unified1/spirv.h>
#include <string.h>

enum {
    CONSTANTS = 4,
    DATA_BYTES = 16,
    MAX_ENTRY_POINTS = 12,
    NAME_OFFSET = 12 /* in OpEntryPoint */
};

static void check_entry_point(const gpulap_spirv *module, const char *name, const gpulap_spirv_specialization *given)
{
    for (unsigned i = 0; i < 2 * (GPULAP_SPIRV_MESH + 1); i++) {
        uint32_t size[3];
        bool is_known =
            gpulap_spirv_workgroup_size(module, name, (gpulap_spirv_stage)(i / 2), i % 2 ? given : NULL, size);
        FUZZ_REQUIRE(is_known ? size[0] && size[1] && size[2] : !(size[0] | size[1] | size[2]));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size_bytes)
{
    uint64_t choices = fuzz_choices(bytes, size_bytes);
    gpulap_spirv_constant constants[CONSTANTS];
    for (int i = 0; i < CONSTANTS; i++) {
        constants[i].id = fuzz_below(&choices, 12);
        constants[i].offset_bytes = fuzz_below(&choices, 8) ? fuzz_below(&choices, DATA_BYTES + 2) : UINT32_MAX;
        constants[i].size_bytes = fuzz_below(&choices, 8) ? (size_t)1 << fuzz_below(&choices, 5) : SIZE_MAX;
    }
    size_t data_bytes = size_bytes < DATA_BYTES ? size_bytes : DATA_BYTES;
    const gpulap_spirv_specialization given = {CONSTANTS, constants, data_bytes, bytes + size_bytes - data_bytes};
    gpulap_spirv_specialization_hash(&given);

    gpulap_spirv *module = gpulap_spirv_parse(bytes, size_bytes);
    FUZZ_REQUIRE(module && gpulap_spirv_code_hash(module));
    check_entry_point(module, "main", &given);
    for (size_t at = 0, found = 0; at + NAME_OFFSET < size_bytes && found < MAX_ENTRY_POINTS; at += 4) {
        const char *name = (const char *)bytes + at + NAME_OFFSET;
        if (bytes[at] == SpvOpEntryPoint && memchr(name, 0, size_bytes - at - NAME_OFFSET)) {
            check_entry_point(module, name, &given);
            found++;
        }
    }
    gpulap_spirv_destroy(module);
    return 0;
}
