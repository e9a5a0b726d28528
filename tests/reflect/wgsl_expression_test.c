/* Constant expressions, with the answers that the WGSL specification gives. */
#include "wgsl_checks.h"

#define MISMATCH "'v' mixes types that do not go together"
#define OVERFLOW "'v' has a value that does not fit its type"
#define NOT_FINITE "'v' has a value that is not a finite number of its type"
#define SYNTAX "'v' is not written in WGSL that gpulap can read"

static void gives(const char *expression, uint32_t expected)
{
    ASSERT_READS(test_format("%ux1x1", expected), test_format("const v = %s;" MAIN("v"), expression));
}

static void fails(const char *expression, const char *reason)
{
    ASSERT_READS(reason, test_format("const v = %s;" MAIN("v"), expression));
}

static void literals_of_each_form_are_read(void **state)
{
    (void)state;
    for (const char *const *text =
             TEST_LIST("30", "30i", "30u", "0x1e", "0X1Eu", "0x01ei", "30f", "30h", "30.", "30.f", "030.0", ".3e2",
                       "3e1", "3E+1h", "300e-1f", "0x1e.", "0x1.ep4", "0x.fP+5f", "0xfp1h", "0x3cp-1", "0x1d+1");
         *text; text++) {
        gives(test_format("u32(%s)", *text), 30);
    }
    gives("0x1f", 31);
    for (const char *const *text = TEST_LIST("010", "01f", "0x", "1e", "1.5u", "1U", "1uu", "0x1.0h", "1_000", "1e999",
                                             "1e39f", "65520h", "2147483648i", "4294967296u", "9223372036854775808");
         *text; text++) {
        fails(*text, "'v' has a number that is malformed or too large");
    }
}

static void operators_bind_as_specified(void **state)
{
    (void)state;
    gives("2 + 3 * 4 - 10 / 5 % 3", 12);
    gives("(2 + 3) * 4", 20);
    gives("20 - 5 - 3", 12);
    gives("64 / 4 / 2", 8);
    gives("-2 * - -3 + 7", 1);
    gives("1 | 2 | 8", 11);
    gives("(12 & 10) ^ 1", 9);
    gives("~-9", 8);
    gives("u32(1 << 3 == 2 * 4 && 1 + 1 < 3 && !false)", 1);
    for (const char *const *text = TEST_LIST("1 << 2 + 3", "1 + 2 << 3", "1 | 2 & 3", "1 + 2 | 4", "1 < < 2", "1 2",
                                             "1 +", "(1", "u32(true || false && true)", "u32(1 == 1 == true)");
         *text; text++) {
        fails(*text, SYNTAX);
    }
}

static void concrete_integers_wrap_and_abstract_ones_must_fit(void **state)
{
    (void)state;
    gives("4294967295u + 9", 8);
    gives("4294967295u * 4294967295u", 1);
    gives("(0u - 1) / 0x10000000", 15);
    gives("(2147483647i + 1) / -0x10000000", 8);
    gives("4000000000 * 4 / 1000000000", 16);
    gives("-7 / 2 + 10", 7);
    gives("-7 % 4 + 10", 7);
    gives("~0xfffffff0u", 15);
    fails("9223372036854775807 + 1", OVERFLOW);
    fails("4294967296 * 4294967296", OVERFLOW);
    fails("(-9223372036854775807 - 1) / -1", OVERFLOW);
    fails("i32(-2147483648) % -1", OVERFLOW);
    fails("9u + -1", OVERFLOW);
    fails("1 % 0", "'v' divides by zero");
    fails("1u + 1i", MISMATCH);
    fails("1u + 2.5", MISMATCH);
    fails("-1u", MISMATCH);
    fails("true + true", MISMATCH);
}

static void shifts_must_not_lose_high_bits(void **state)
{
    (void)state;
    gives("(1 << 40) >> 35", 32);
    gives("(1u << 31) >> 30u", 2);
    gives("-(-16i >> 2)", 4);
    gives("(5 >> 100) + (0 << 100) + 1", 1);
    fails("1i << 31", OVERFLOW);
    fails("2u << 31", OVERFLOW);
    fails("1 << 63", OVERFLOW);
    fails("-1 << 64", OVERFLOW);
    fails("1u >> 32", "'v' shifts by 32 bits or more");
    fails("1 << 2i", MISMATCH);
}

static void floats_are_rounded_to_their_type(void **state)
{
    (void)state;
    gives("u32(7 / 2.0 * 2)", 7);
    gives("u32(7.5 % 2 * 2)", 3);
    gives("u32(16777216.0 + 1 - 16777210)", 7);
    gives("u32(16777216f + 1 - 16777210)", 6);
    gives("u32(2048h + 1 - 2040)", 8);
    fails("u32(1e38f * 10)", NOT_FINITE);
    fails("u32(300h * 300h)", NOT_FINITE);
    fails("u32(1.0 / 0)", "'v' divides by zero");
}

static void conversions_truncate_clamp_and_reinterpret(void **state)
{
    (void)state;
    gives("u32(3.9f)", 3);
    gives("-i32(-3.9)", 3);
    gives("u32(-1f) + 1", 1);
    gives("u32(1e20f)", 4294967040);
    gives("i32(1e20f)", 2147483520);
    gives("u32(-1i)", 4294967295);
    gives("-i32(4294967294u)", 2);
    gives("u32(f32(true)) + u32(bool(0.5)) + u32()", 2);
    gives("bitcast<u32>(-2i) >> 28", 15);
    fails("u32(-1)", OVERFLOW);
}

static void comparisons_and_booleans_choose(void **state)
{
    (void)state;
    gives("select(1, 2, 3 >= 3) + select(10, 20, 3 > 3) + select(100, 200, 2.5 <= 2)", 112);
    gives("u32(1 != 2) + u32(true == false) + u32(true & false) + u32(true | false)", 2);
    gives("select(1, 2, false && 1 / 0 == 0) + select(10, 20, true || 1 / 0 == 0)", 21);
    fails("u32(true && 1 / 0 == 0)", "'v' divides by zero");
    fails("select(1, 1 / 0, false)", "'v' divides by zero");
}

static void built_in_functions_are_evaluated(void **state)
{
    (void)state;
    gives("min(64, 256u) + max(-1, 2)", 66);
    gives("clamp(300, 1, 256) + clamp(0, 1, 256) + clamp(5, 1, 256)", 262);
    gives("abs(-3) + abs(4u) + u32(abs(-1.5) * 2)", 10);
    gives("sign(-5) + sign(0) + 3 * sign(7i)", 2);
    gives("u32(ceil(2.1) * 100 + floor(2.9) * 10 + trunc(1.9))", 321);
    gives("u32(round(2.5) * 10 + round(3.5))", 24);
    gives("u32(sqrt(256)) + u32(pow(2, 5f)) + u32(exp2(3)) + u32(log2(1024))", 66);
    gives("u32(fract(1.25) * 8 + saturate(7) + 1 / inverseSqrt(16) + exp(0) + log(1))", 8);
    gives("countOneBits(0xf1u) + countLeadingZeros(1u) + countTrailingZeros(0u)", 68);
    gives("firstLeadingBit(40) + firstLeadingBit(-9) + firstTrailingBit(40) + firstLeadingBit(0)", 10);
    gives("dot(vec2(2, 3), vec2(4, 5)) + u32(all(vec2(true, false))) + 2 * u32(any(vec2(true, false)))", 25);
    gives("u32(pow(-3, 2))", 9);
    fails("u32(sqrt(-1))", NOT_FINITE);
    fails("u32(pow(-2, 0.5))", NOT_FINITE);
    fails("u32(sqrt(4u))", MISMATCH);
    fails("clamp(1, 3, 2)", "'v' clamps with a low bound above the high one");
    fails("min(1)", "'min' is given the wrong number of arguments");
    fails("u32(tanh(1))", "'tanh' is not a function that gpulap can evaluate");
}

static void vectors_are_taken_apart(void **state)
{
    (void)state;
    ASSERT_READS("8x4x2", "const s: vec3<u32>= vec3(8, 4, 2);" MAIN("s.x, s[1], s.b"));
    ASSERT_READS("6x6x1", "alias V = vec2<u32,>; const s = V(3) * 2;" MAIN("s.x, s.y"));
    gives("vec4u(vec2(1, 2), 3, 4).wzy[1]", 3);
    gives("vec2u(vec2f(1.5, 2.5)).y + vec3u().z", 2);
    gives("(vec2(1, 2) << vec2(3u)).y", 16);
    gives("select(vec2(1, 2), vec2(3, 4), vec2(1, 5) > vec2(2, 2)).y + min(vec2(1, 9), vec2(5, 5)).y", 9);
    fails("vec2(1, 2).z", "'z' is not a member of the value before it");
    fails("vec2(1, 2)[2]", "'v' has an index that is out of bounds");
    fails("vec3(1, 2).x", MISMATCH);
    fails("(vec2(1) + vec3(1)).x", MISMATCH);
}

static void arrays_and_structs_are_taken_apart(void **state)
{
    (void)state;
    gives("array(4, 8u, 16)[0] - 5", 4294967295);
    gives("array<vec2<u32>, (4 >> 1)>(vec2(1, 2), vec2(3, 4))[1].x", 3);
    gives("array<array<i32, 2>, 1>(array(5, 6))[0][1]", 6);
    fails("array(1, 2)[-1]", "'v' has an index that is out of bounds");
    ASSERT_READS("32x1x1", "const sizes = array(8, 16, 32); override level = 0;" MAIN("sizes[level]"), NULL,
                 {CONSTANT("level", 2)});
    const char *config = "struct C { m: mat2x2<f32>, @align(16) tile: vec2u, depth: u32, }"
                         "const c: C = C(mat2x2f(1, 0, 0, 1), vec2(8, 4), 2);";
    ASSERT_READS("8x4x2", test_format("%s" MAIN("c.tile.x, c.tile.y, c.depth"), config));
    ASSERT_READS("'mat2x2' is not a type that gpulap can evaluate", test_format("%s" MAIN("u32(c.m[0].x)"), config));
}

static void what_depends_on_an_override_is_not_abstract(void **state)
{
    (void)state;
    ASSERT_READS("'main' shifts by 32 bits or more", "override n = 40u;" MAIN("(1 << n) >> 35"));
    ASSERT_READS("6x1x1", "override on = true;" MAIN("u32(select(0.0, 16777216.0, on) + 1 - 16777210)"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(literals_of_each_form_are_read),
        cmocka_unit_test(operators_bind_as_specified),
        cmocka_unit_test(concrete_integers_wrap_and_abstract_ones_must_fit),
        cmocka_unit_test(shifts_must_not_lose_high_bits),
        cmocka_unit_test(floats_are_rounded_to_their_type),
        cmocka_unit_test(conversions_truncate_clamp_and_reinterpret),
        cmocka_unit_test(comparisons_and_booleans_choose),
        cmocka_unit_test(built_in_functions_are_evaluated),
        cmocka_unit_test(vectors_are_taken_apart),
        cmocka_unit_test(arrays_and_structs_are_taken_apart),
        cmocka_unit_test(what_depends_on_an_override_is_not_abstract),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
