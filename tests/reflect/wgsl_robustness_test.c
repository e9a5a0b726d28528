/* Damaged, deep and huge modules. Work that grew faster than the text would not finish. */
#include "wgsl_checks.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MANY 100000

static const char sample[] = "enable f16; /* a /* b */ */ alias V = vec3<u32>; // é\n"
                             "struct S { @align(16) v: V, a: array<i32, 2> }\n"
                             "const s = S(V(8, 0x4u, 2), array(1, -3)); const f = 1.5e1f * 0x1p-2;\n"
                             "@id(7) override n: u32 = max(s.v.x >> 1, u32(ceil(f))) | 1;\n"
                             "override on = !(n < 3 || f == 2.0) && bitcast<i32>(n) != s.a[1] % 2;\n"
                             "@compute @workgroup_size(n * 10, select(1, 2u, on), s.v.zy[0],) fn main() { { } }";

/* `link` is a format that is given i, then i + 1 twice. */
static const char *repeat(const char *first, const char *link, int count, const char *last)
{
    size_t capacity = strlen(first) + (strlen(link) + 32) * (size_t)count + strlen(last) + 1;
    char *code = test_keep(malloc(capacity));
    int length = sprintf(code, "%s", first);
    for (int i = 0; i < count; i++) {
        length += sprintf(code + length, link, i, i + 1, i + 1);
    }
    sprintf(code + length, "%s", last);
    return code;
}

static void long_chain_is_read(void **state)
{
    (void)state;
    ASSERT_READS("100001x1x1", repeat(MAIN("c0"), "const c%d = c%d + 1;", MANY, "const c100000 = 1;"));
    ASSERT_READS("'c0' depends on itself", repeat(MAIN("c0"), "const c%d = c%d + 1;", MANY, "const c100000 = c0;"));
    ASSERT_READS("100001x1x1", repeat(MAIN("c") "const c = 1", " + 1", MANY, ";"));
    ASSERT_READS("1x1x1", repeat(MAIN("c") "const c = ", "- ", MANY, "1;"));
}

static void chain_that_doubles_is_read_once(void **state)
{
    (void)state;
    ASSERT_READS("3x1x1", repeat(MAIN("c0"), "override c%d = c%d | c%d;", 200, "override c200 = 3;"));
    const char *use = repeat("const c200 = 3;" MAIN("v") "const v = array(c0, c0)[1u]", "[1]", 200, ";");
    ASSERT_READS("3x1x1", repeat("", "const c%d = array(c%d, c%d);", 200, use));
}

static void deep_nesting_is_refused_only_where_it_matters(void **state)
{
    (void)state;
    for (const char *const *open = TEST_LIST("(", "abs(", "array<", "c[", "bitcast<"); *open; open++) {
        ASSERT_READS("'v' is nested too deeply", repeat(MAIN("v") "const c = 1; const v = ", *open, MANY, "1;"));
    }
    ASSERT_READS("2x1x1", repeat(MAIN("v") "const v = ", "(", 15, repeat("2", ")", 15, ";")));
    ASSERT_READS("2x1x1", repeat(MAIN("2") "fn f() ", "{", MANY, repeat("", "}", MANY, "")));
    ASSERT_READS("2x1x1", repeat(MAIN("2"), "/* ", MANY, repeat("", "*/ ", MANY, "")));
}

/* Returns whether it is known, after checking that it is either whole or explained. */
static bool read_any(const char *code, size_t size_bytes, uint32_t size[3])
{
    gpulap_wgsl *module = wgsl_parse_copy(code, size_bytes);
    gpulap_wgsl_details details;
    bool is_known = gpulap_wgsl_workgroup_size(module, NULL, 0, NULL, 0, size, &details);
    assert_int_not_equal(gpulap_wgsl_code_hash(module), 0);
    gpulap_wgsl_destroy(module);
    assert_true(is_known ? size[0] && size[1] && size[2] : !(size[0] | size[1] | size[2]));
    assert_int_equal(is_known, details.reason[0] == '\0');
    json_t *utf8 = json_string(details.reason);
    assert_non_null(utf8);
    json_decref(utf8);
    for (const char *c = details.reason; *c; c++) {
        assert_true((uint8_t)*c >= ' ' && *c != 0x7F);
    }
    return is_known;
}

static void code_cut_short_has_no_size(void **state)
{
    (void)state;
    ASSERT_READS("50x2x2", sample);
    for (size_t size_bytes = 0; size_bytes < strlen(sample); size_bytes++) {
        uint32_t size[3];
        assert_false(read_any(sample, size_bytes, size));
    }
}

static size_t random_below(uint64_t *seed, size_t limit)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(*seed >> 33) % limit;
}

static void mutated_code_gives_a_whole_size_or_a_printable_reason(void **state)
{
    (void)state;
    const size_t size_bytes = sizeof sample - 1;
    uint64_t seed = 1;
    int known_count = 0;
    for (int round = 0; round < 20000; round++) {
        char code[sizeof sample];
        memcpy(code, sample, sizeof code);
        for (size_t edits = 1 + random_below(&seed, 3); edits; edits--) {
            size_t length = 1 + random_below(&seed, round % 2 ? 8 : 1);
            char *at = code + random_below(&seed, size_bytes - length);
            memcpy(at, sample + random_below(&seed, size_bytes - length), length);
            if (round % 5 == 0) {
                *at = (char)random_below(&seed, 256);
            }
        }
        uint32_t size[3];
        known_count += read_any(code, size_bytes, size);
    }
    assert_in_range(known_count, 100, 19000); /* both outcomes were reached */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(long_chain_is_read),
        cmocka_unit_test(chain_that_doubles_is_read_once),
        cmocka_unit_test(deep_nesting_is_refused_only_where_it_matters),
        cmocka_unit_test(code_cut_short_has_no_size),
        cmocka_unit_test(mutated_code_gives_a_whole_size_or_a_printable_reason),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
