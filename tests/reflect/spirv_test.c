/* Workgroup sizes and identities of compiled shaders. */
#include "capture/hash.h"
#include "reflect/spirv_module.h"
#include "support/support.h"

#include <stdlib.h>
#include <string.h>

static char *read_shader(const char *name, size_t *size_bytes)
{
    return test_read_file(test_build_path(test_format("share/tests/reflect/%s.spv", name)), size_bytes);
}

/* Such as "8x4x2", and "0x0x0" for unknown. Reads from an unaligned copy with nothing after it. */
static const char *size_in(const char *code, size_t size_bytes, const char *entry_point, gpulap_spirv_stage stage,
                           const gpulap_spirv_specialization *specialization)
{
    char *copy = malloc(size_bytes + 1);
    if (!copy) {
        test_stop("out of memory");
    }
    gpulap_spirv *module = gpulap_spirv_parse(memcpy(copy + 1, code, size_bytes), size_bytes);
    free(copy);
    assert_non_null(module);
    assert_int_not_equal(gpulap_spirv_code_hash(module), 0);
    uint32_t size[3] = {9, 9, 9};
    bool is_known = gpulap_spirv_workgroup_size(module, entry_point, stage, specialization, size);
    gpulap_spirv_destroy(module);
    assert_true(is_known ? size[0] && size[1] && size[2] : !(size[0] | size[1] | size[2]));
    return test_format("%ux%ux%u", size[0], size[1], size[2]);
}

static const char *size_of(const char *shader, const char *entry_point, gpulap_spirv_stage stage,
                           const gpulap_spirv_specialization *specialization)
{
    size_t size_bytes;
    const char *code = read_shader(shader, &size_bytes);
    return size_in(code, size_bytes, entry_point, stage, specialization);
}

static const char *size_with(const char *shader, const char *entry_point, uint32_t id, uint32_t value)
{
    gpulap_spirv_constant constant = {id, 0, sizeof value};
    gpulap_spirv_specialization specialization = {1, &constant, sizeof value, &value};
    return size_of(shader, entry_point, GPULAP_SPIRV_COMPUTE, &specialization);
}

static const char *default_size(const char *shader, const char *entry_point)
{
    return size_of(shader, entry_point, GPULAP_SPIRV_COMPUTE, NULL);
}

static void fixed_size_is_read(void **state)
{
    (void)state;
    assert_string_equal(default_size("fixed.comp.vulkan1.0", "main"), "8x4x2");
    assert_string_equal(default_size("fixed.comp.vulkan1.3", "main"), "8x4x2");
}

static void specialized_size_has_the_pipelines_values_or_the_defaults(void **state)
{
    (void)state;
    for (const char *const *name = TEST_LIST("specialized.comp.vulkan1.0", "specialized.comp.vulkan1.3"); *name;
         name++) {
        assert_string_equal(default_size(*name, "main"), "16x3x1");
        assert_string_equal(size_with(*name, "main", 7, 256), "256x3x1");
        assert_string_equal(size_with(*name, "main", 9, 4), "16x3x4");
        assert_string_equal(size_with(*name, "main", 1, 4), "16x3x1");
    }
}

static void built_in_overrides_local_size(void **state)
{
    (void)state;
    assert_string_equal(default_size("built_in.spvasm", "main"), "32x2x2");
    assert_string_equal(size_with("built_in.spvasm", "main", 7, 64), "64x2x2");
}

static void each_entry_point_has_its_own_arithmetic(void **state)
{
    (void)state;
    const char *shader = "arithmetic.spvasm";
    assert_string_equal(default_size(shader, "literal"), "5x6x7");
    assert_string_equal(default_size(shader, "sums"), "28x18x140");
    assert_string_equal(size_with(shader, "sums", 1, 2), "25x21x50");
    assert_string_equal(default_size(shader, "quotients"), "4x3x4");
    assert_string_equal(default_size(shader, "signed_remainders"), "2x3x5");
    assert_string_equal(default_size(shader, "bits"), "32x11x5");
    assert_string_equal(default_size(shader, "choices"), "23x1x2");
    assert_string_equal(size_with(shader, "choices", 2, 0), "5x1x1");
    assert_string_equal(size_with(shader, "choices", 2, 2), "23x1x2");
    assert_string_equal(default_size(shader, "widths"), "253x3x9");
    assert_string_equal(default_size(shader, "vectors"), "6x2x23");

    uint64_t wide = 0x4000000fe;
    gpulap_spirv_specialization specialization = {1, &(gpulap_spirv_constant){3, 0, sizeof wide}, sizeof wide, &wide};
    assert_string_equal(size_of(shader, "widths", GPULAP_SPIRV_COMPUTE, &specialization), "254x2x4");
}

static void task_and_mesh_shaders_have_sizes(void **state)
{
    (void)state;
    assert_string_equal(size_of("ext.task.vulkan1.3", "main", GPULAP_SPIRV_TASK, NULL), "12x1x1");
    assert_string_equal(size_of("ext.mesh.vulkan1.3", "main", GPULAP_SPIRV_MESH, NULL), "4x5x1");
    assert_string_equal(size_of("nv.task.vulkan1.0", "main", GPULAP_SPIRV_TASK, NULL), "13x1x1");
    assert_string_equal(size_of("nv.mesh.vulkan1.0", "main", GPULAP_SPIRV_MESH, NULL), "14x1x1");
}

static void size_that_cannot_be_read_is_unknown(void **state)
{
    (void)state;
    assert_string_equal(default_size("fixed.comp.vulkan1.0", "mai"), "0x0x0");
    assert_string_equal(default_size("ext.mesh.vulkan1.3", "main"), "0x0x0");
    assert_string_equal(default_size("plain.frag.vulkan1.0", "main"), "0x0x0");
    assert_string_equal(size_with("arithmetic.spvasm", "quotients", 1, 0), "0x0x0");
    assert_string_equal(size_with("arithmetic.spvasm", "bits", 1, 32), "0x0x0");
    assert_string_equal(size_with("arithmetic.spvasm", "sums", 1, 23), "0x0x0");
    assert_string_equal(size_with("arithmetic.spvasm", "sums", 1, 24), "0x0x0");

    uint32_t value = 8;
    gpulap_spirv_specialization outside = {1, &(gpulap_spirv_constant){7, 1, sizeof value}, sizeof value, &value};
    assert_string_equal(size_of("built_in.spvasm", "main", GPULAP_SPIRV_COMPUTE, &outside), "0x0x0");
    assert_int_not_equal(gpulap_spirv_specialization_hash(&outside), 0);
}

static void code_cut_short_never_gives_a_wrong_size(void **state)
{
    (void)state;
    size_t size_bytes;
    const char *code = read_shader("built_in.spvasm", &size_bytes);
    for (size_t cut = 0; cut < size_bytes; cut++) {
        const char *size = size_in(code, cut, "main", GPULAP_SPIRV_COMPUTE, NULL);
        if (strcmp(size, "0x0x0") != 0) {
            assert_string_equal(size, "32x2x2");
        }
    }
}

static void corrupt_code_gives_a_whole_size_or_none(void **state)
{
    (void)state;
    const char *const *names = TEST_LIST("sums", "quotients", "signed_remainders", "bits", "choices", "vectors");
    size_t size_bytes;
    char *code = read_shader("arithmetic.spvasm", &size_bytes);
    uint32_t unknown_count = 0;
    for (uint64_t round = 0; round < 20000; round++) {
        uint64_t random = gpulap_hash(&round, sizeof round, 0);
        char *byte = &code[random % size_bytes];
        char original = *byte;
        *byte = (char)(random >> 56);
        unknown_count += size_in(code, size_bytes, names[round % 6], GPULAP_SPIRV_COMPUTE, NULL)[0] == '0';
        *byte = original;
    }
    assert_in_range(unknown_count, 1, 19999);
}

static void module_keeps_only_what_its_sizes_need(void **state)
{
    (void)state;
    size_t size_bytes;
    const char *code = read_shader("specialized.comp.vulkan1.0", &size_bytes);
    gpulap_spirv *module = gpulap_spirv_parse(code, size_bytes);
    assert_int_equal(module->node_count, 1 + 3);
    gpulap_spirv_destroy(module);
}

static void code_hash_is_the_same_on_every_run(void **state)
{
    (void)state;
    gpulap_spirv *empty = gpulap_spirv_parse(NULL, 0);
    gpulap_spirv *other = gpulap_spirv_parse("text", 4);
    assert_int_equal(gpulap_spirv_code_hash(empty), 0x2d06800538d394c2); /* XXH3 of nothing */
    assert_int_not_equal(gpulap_spirv_code_hash(empty), gpulap_spirv_code_hash(other));
    gpulap_spirv_destroy(empty);
    gpulap_spirv_destroy(other);
}

static uint64_t hash_of_two(gpulap_spirv_constant first, gpulap_spirv_constant second)
{
    static const uint32_t data[] = {64, 1, 64};
    gpulap_spirv_constant constants[] = {first, second};
    return gpulap_spirv_specialization_hash(&(gpulap_spirv_specialization){2, constants, sizeof data, data});
}

static void specialization_hash_follows_values_and_not_layout(void **state)
{
    (void)state;
    typedef gpulap_spirv_constant entry;
    uint64_t hash = hash_of_two((entry){0, 0, 4}, (entry){1, 4, 4});
    assert_int_equal(hash, hash_of_two((entry){1, 4, 4}, (entry){0, 8, 4}));
    assert_int_not_equal(hash, hash_of_two((entry){1, 0, 4}, (entry){0, 4, 4}));
    assert_int_not_equal(hash, hash_of_two((entry){0, 0, 4}, (entry){1, 8, 4}));
    assert_int_equal(gpulap_spirv_specialization_hash(NULL), 0);
    assert_int_equal(gpulap_spirv_specialization_hash(&(gpulap_spirv_specialization){0}), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fixed_size_is_read),
        cmocka_unit_test(specialized_size_has_the_pipelines_values_or_the_defaults),
        cmocka_unit_test(built_in_overrides_local_size),
        cmocka_unit_test(each_entry_point_has_its_own_arithmetic),
        cmocka_unit_test(task_and_mesh_shaders_have_sizes),
        cmocka_unit_test(size_that_cannot_be_read_is_unknown),
        cmocka_unit_test(code_cut_short_never_gives_a_wrong_size),
        cmocka_unit_test(corrupt_code_gives_a_whole_size_or_none),
        cmocka_unit_test(module_keeps_only_what_its_sizes_need),
        cmocka_unit_test(code_hash_is_the_same_on_every_run),
        cmocka_unit_test(specialization_hash_follows_values_and_not_layout),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
