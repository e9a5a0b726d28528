/* Comments, declarations, entry points and pipeline constants. */
#include "wgsl_checks.h"

#include <math.h>
#include <string.h>

static void missing_dimensions_are_one(void **state)
{
    (void)state;
    ASSERT_READS("64x1x1", MAIN("64"));
    ASSERT_READS("64x1x1", MAIN("64,"));
    ASSERT_READS("8x4x1", MAIN("8, 4u"));
    ASSERT_READS("8x4x2", MAIN("8, 4, 2,"));
    ASSERT_READS("2x3x1", "@ workgroup_size (2,3) @diagnostic(off, a.b) @ compute() fn main() {}");
}

static void comments_hide_what_they_hold(void **state)
{
    (void)state;
    ASSERT_READS("4x2x1", "// " MAIN("1") "/* /* */ " MAIN("2") "// */" MAIN("4 /* ) , 9 */, // 7)\n 2") "// end");
    ASSERT_READS("4x1x1", "/*/ */ /**/ // /* \xFF\n fn f() { /* } */ // }\n }" MAIN("8/ /**/2"));
}

static void every_line_break_ends_a_comment_and_other_blankspace_does_not(void **state)
{
    (void)state;
    for (const char *const *end = TEST_LIST("\n", "\v", "\f", "\r", "\r\n", "\xC2\x85", "\u2028", "\u2029"); *end;
         end++) {
        ASSERT_READS("3x1x1", test_format("// a%sconst%sn%s= 3;" MAIN("n"), *end, *end, *end));
        ASSERT_READS("line 3 is not written in WGSL that gpulap can read", test_format("%s%s#if", *end, *end));
    }
    for (const char *const *blank = TEST_LIST(" ", "\t", "\u200E", "\u200F"); *blank; blank++) {
        ASSERT_READS("3x1x1", test_format("// a%sconst n = 2;\nconst%sn%s= 3;" MAIN("n"), *blank, *blank, *blank));
    }
}

static uint64_t hash_of(const char *code, size_t size_bytes)
{
    gpulap_wgsl *module = gpulap_wgsl_parse(code, size_bytes);
    uint64_t hash = gpulap_wgsl_code_hash(module);
    gpulap_wgsl_destroy(module);
    return hash;
}

static void byte_order_mark_and_final_zero_change_nothing(void **state)
{
    (void)state;
    const char code[] = "\uFEFF" MAIN("5");
    ASSERT_READS("5x1x1", code);
    assert_int_equal(hash_of(code, sizeof code), hash_of(MAIN("5"), GPULAP_WGSL_STRLEN));
}

static void code_hash_is_the_same_on_every_run(void **state)
{
    (void)state;
    assert_int_equal(hash_of(NULL, 0), 0x2D06800538D394C2); /* XXH3 of nothing */
    assert_int_equal(hash_of("abc and more", 3), 0x78AF5F94892F3950);
    assert_int_not_equal(hash_of(MAIN("1") "// a", GPULAP_WGSL_STRLEN), hash_of(MAIN("1") "// b", GPULAP_WGSL_STRLEN));
    assert_int_equal(gpulap_wgsl_code_hash(NULL), 0);
}

static const char several[] = "@compute @workgroup_size(1) fn blur() {}"
                              "@vertex fn draw(@location(0) p: vec4f) -> @builtin(position) vec4f { return p; }"
                              "@workgroup_size(2) @compute fn blur_x(@builtin(local_invocation_index) i: u32) {}"
                              "@compute @workgroup_size(missing) fn add() {}";

static void each_entry_point_has_its_own_size(void **state)
{
    (void)state;
    ASSERT_READS("1x1x1", several, "blur");
    ASSERT_READS("2x1x1", several, "blur_x");
    ASSERT_READS("'missing' is not declared", several, "add");
    ASSERT_READS("'draw' is not a compute entry point of the module", several, "draw");
    ASSERT_READS("the name of the entry point is not an identifier", several, "blur\x1B[2J");
    ASSERT_READS("the module has several compute entry points, and none is named", several);
    ASSERT_READS("the module has no compute entry point", "@fragment fn f() {}");
    ASSERT_READS("7x1x1", "@fragment fn f() {} @task @workgroup_size(3) fn t() {}" MAIN("7"));
}

static void entry_point_is_named_also_when_its_size_is_unknown(void **state)
{
    (void)state;
    gpulap_wgsl *module = gpulap_wgsl_parse(MAIN("n"), GPULAP_WGSL_STRLEN);
    uint32_t size[3];
    gpulap_wgsl_details details;
    assert_false(gpulap_wgsl_workgroup_size(module, NULL, 0, NULL, 0, size, &details));
    assert_string_equal(details.entry_point, "main");
    assert_false(gpulap_wgsl_workgroup_size(module, "other", 5, NULL, 0, size, &details));
    assert_null(details.entry_point);
    gpulap_wgsl_destroy(module);
    assert_false(gpulap_wgsl_workgroup_size(NULL, NULL, 0, NULL, 0, size, &details));
    assert_string_equal(details.reason, "the shader's WGSL was not seen");
}

static void strings_end_at_their_length(void **state)
{
    (void)state;
    gpulap_wgsl *module = gpulap_wgsl_parse("override n = 1;" MAIN("n"), GPULAP_WGSL_STRLEN);
    uint32_t size[3];
    assert_true(gpulap_wgsl_workgroup_size(module, "mainland", 4, &(gpulap_wgsl_constant){"no", 1, 6}, 1, size, NULL));
    assert_int_equal(size[0], 6);
    gpulap_wgsl_destroy(module);
}

static void declarations_come_in_any_order_among_directives(void **state)
{
    (void)state;
    ASSERT_READS("16x8x1", "enable f16, subgroups; requires a; diagnostic(off, derivative_uniformity);;" MAIN(
                               "w, h") "const w: Count = h * 2; const_assert w > h; alias Count = Word;"
                                       "@group(0) @binding(0) var<storage, read_write> data: array<vec4<u32>>;"
                                       "var<workgroup> tile: array<f32, (w >> 1)>; alias Word = u32; const h = 8;");
}

static void names_inside_functions_and_structs_hide_nothing(void **state)
{
    (void)state;
    ASSERT_READS("8x1x1", "fn f(n: u32) { const n = 1; { let n = 2; } } const n = 8; struct S { n: u32 }"
                          "@compute @workgroup_size(n) fn main() { const n = 3; }");
    ASSERT_READS("'n' is not declared", "@compute @workgroup_size(n) fn main() { const n = 3; }");
    ASSERT_READS("4x1x1", "struct S { size: u32 } const size = S(4).size;" MAIN("size"));
}

static void declaration_hides_a_built_in(void **state)
{
    (void)state;
    ASSERT_READS("2x1x1", "const min = 3; const vec2 = 4;" MAIN("select(1, 2, vec2 < min + 2)"));
    ASSERT_READS("'max' is not a const or an override",
                 "fn max(a: u32, b: u32) -> u32 { return 1; }" MAIN("max(2, 3)"));
    ASSERT_READS("3x1x1", "alias f32 = u32;" MAIN("f32(3.5)"));
}

static void unicode_names_are_compared_as_written(void **state)
{
    (void)state;
    ASSERT_READS("6x5x1", "const 幅 = 6; override Δé = 1; @compute @workgroup_size(幅, Δé) fn 𐰓𐰏() {}", "𐰓𐰏",
                 {CONSTANT("Δé", 5)});
    ASSERT_READS("'e\u0301' is not declared", "const \u00E9 = 2;" MAIN("e\u0301"));
    ASSERT_READS("'幅幅幅幅幅幅幅幅幅幅幅幅幅幅幅幅幅幅幅幅幅...' is not declared",
                 MAIN("幅幅幅幅幅幅幅幅幅幅幅幅幅幅幅幅幅幅幅幅幅幅幅"));
}

static void override_has_the_pipelines_value_or_its_default(void **state)
{
    (void)state;
    const char *code =
        "override w = 8u; const base = 1200; @id(base + 0x10,) override h: u32 = w / 2;" MAIN("w, h, w - h");
    ASSERT_READS("8x4x4", code);
    ASSERT_READS("32x16x16", code, NULL, {CONSTANT("w", 32), CONSTANT("unused", 1)});
    ASSERT_READS("8x3x5", code, NULL, {CONSTANT("1216", 3)});
    ASSERT_READS("8x4x4", code, NULL, {CONSTANT("h", 3), CONSTANT("base", 3)}); /* only the id sets it */
    ASSERT_READS("6x3x3", code, NULL, {CONSTANT("w", 2), CONSTANT("w", 4), CONSTANT("w", 6)});
}

static void override_without_a_default_needs_a_constant(void **state)
{
    (void)state;
    const char *code = "override tile: u32; override unused: f32; override n = tile * 2;" MAIN("n");
    ASSERT_READS("'tile' is an override with no default and no pipeline constant", code);
    ASSERT_READS("10x1x1", code, NULL, {CONSTANT("tile", 5)});
    ASSERT_READS("7x1x1", code, NULL, {CONSTANT("n", 7)});
}

static void default_that_is_replaced_may_be_faulty(void **state)
{
    (void)state;
    const char *code = "override parts = 0; override n = 64 / parts;" MAIN("n");
    ASSERT_READS("'n' divides by zero", code);
    ASSERT_READS("9x1x1", code, NULL, {CONSTANT("n", 9)});
}

static void constants_are_converted_to_the_overrides_type(void **state)
{
    (void)state;
    const char *misfit = "'v' is given a pipeline constant that does not fit its type";
    ASSERT_READS("7x1x1", "override v: u32;" MAIN("v"), NULL, {CONSTANT("v", 7.9)});
    ASSERT_READS("7x1x1", "override v = 1;" MAIN("-v"), NULL, {CONSTANT("v", -7.9)});
    ASSERT_READS("2x1x1", "override v = false;" MAIN("select(1, 2, v)"), NULL, {CONSTANT("v", 0.5)});
    ASSERT_READS("1x1x1", "override v = true;" MAIN("select(1, 2, v)"), NULL, {CONSTANT("v", 0)});
    ASSERT_READS("16777216x1x1", "override v = 1.0;" MAIN("u32(v)"), NULL, {CONSTANT("v", 16777217)});
    ASSERT_READS("2048x1x1", "override v: f16;" MAIN("u32(v)"), NULL, {CONSTANT("v", 2049)});
    ASSERT_READS(misfit, "override v: u32;" MAIN("v"), NULL, {CONSTANT("v", -1)});
    ASSERT_READS(misfit, "override v: i32;" MAIN("v"), NULL, {CONSTANT("v", 2147483648.0)});
    ASSERT_READS(misfit, "override v: u32;" MAIN("v"), NULL, {CONSTANT("v", NAN)});
    ASSERT_READS(misfit, "override v: f32;" MAIN("u32(v)"), NULL, {CONSTANT("v", 1e39)});
}

static uint64_t hash_of_pair(gpulap_wgsl_constant a, gpulap_wgsl_constant b)
{
    return gpulap_wgsl_constants_hash((const gpulap_wgsl_constant[]){a, b}, 2);
}

static void constants_hash_follows_keys_and_values_and_not_order(void **state)
{
    (void)state;
    uint64_t hash = hash_of_pair(CONSTANT("a", 1), CONSTANT("b", 2));
    assert_int_equal(hash, hash_of_pair(CONSTANT("b", 2), (gpulap_wgsl_constant){"ab", 1, 1}));
    assert_int_not_equal(hash, hash_of_pair(CONSTANT("a", 2), CONSTANT("b", 1)));
    assert_int_not_equal(hash, hash_of_pair(CONSTANT("a", 1), CONSTANT("c", 2)));
    assert_int_not_equal(gpulap_wgsl_constants_hash(&CONSTANT(NULL, 0), 1), 0);
    assert_int_equal(gpulap_wgsl_constants_hash(NULL, 0), 0);
}

static void reason_names_what_is_at_fault(void **state)
{
    (void)state;
    ASSERT_READS("'main' has no @workgroup_size", "@compute fn main() {}");
    ASSERT_READS("'main' needs one to three arguments in its @workgroup_size", MAIN(""));
    ASSERT_READS("'main' needs one to three arguments in its @workgroup_size", MAIN("1, 2, 3, 4"));
    ASSERT_READS("'main' has a workgroup size below 1", MAIN("4, 0"));
    ASSERT_READS("'main' has a workgroup size that is not an integer", MAIN("4.0"));
    ASSERT_READS("'main' has a value that does not fit its type", MAIN("4294967297"));
    ASSERT_READS("'c' divides by zero", "const a = b + 1; const b = c; const c = 1 / 0;" MAIN("a"));
    ASSERT_READS("'a' depends on itself", "const a = b; const b = a;" MAIN("a"));
    ASSERT_READS("'A' depends on itself", "alias A = A;" MAIN("A(1)"));
    ASSERT_READS("'a' is declared more than once", "const a = 1; const a = 2;" MAIN("a"));
    ASSERT_READS("'main' is declared more than once", MAIN("1") MAIN("2"));
    ASSERT_READS("'a' is not a const or an override", "var<private> a = 1;" MAIN("a"));
    ASSERT_READS("'a' is a const that depends on an override", "override b = 1; const a = b;" MAIN("a"));
    ASSERT_READS("'a' has an @id that is not an integer from 0 to 65535", "@id(65536) override a = 1;" MAIN("a"));
    ASSERT_READS("'a' is not written in WGSL that gpulap can read", "const a = $n;" MAIN("a"));
    ASSERT_READS("line 2 is not written in WGSL that gpulap can read", MAIN("1") "/* /* */");
    ASSERT_READS("line 2 is not written in WGSL that gpulap can read", MAIN("1") "fn f() {\n\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(missing_dimensions_are_one),
        cmocka_unit_test(comments_hide_what_they_hold),
        cmocka_unit_test(every_line_break_ends_a_comment_and_other_blankspace_does_not),
        cmocka_unit_test(byte_order_mark_and_final_zero_change_nothing),
        cmocka_unit_test(code_hash_is_the_same_on_every_run),
        cmocka_unit_test(each_entry_point_has_its_own_size),
        cmocka_unit_test(entry_point_is_named_also_when_its_size_is_unknown),
        cmocka_unit_test(strings_end_at_their_length),
        cmocka_unit_test(declarations_come_in_any_order_among_directives),
        cmocka_unit_test(names_inside_functions_and_structs_hide_nothing),
        cmocka_unit_test(declaration_hides_a_built_in),
        cmocka_unit_test(unicode_names_are_compared_as_written),
        cmocka_unit_test(override_has_the_pipelines_value_or_its_default),
        cmocka_unit_test(override_without_a_default_needs_a_constant),
        cmocka_unit_test(default_that_is_replaced_may_be_faulty),
        cmocka_unit_test(constants_are_converted_to_the_overrides_type),
        cmocka_unit_test(constants_hash_follows_keys_and_values_and_not_order),
        cmocka_unit_test(reason_names_what_is_at_fault),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
