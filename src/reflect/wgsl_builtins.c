/* The predeclared types, and the built-in functions that a size may sensibly be made of. */
#include "reflect/wgsl_value.h"

#include <math.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

bool gpulap_wgsl_builtin_type(const char *name, wgsl_value *type)
{
    static const struct {
        const char *name;
        const char *vector_suffix;
        wgsl_type type;
    } scalars[] = {{"bool", NULL, WGSL_BOOL}, {"i32", "i", WGSL_I32}, {"u32", "u", WGSL_U32},
                   {"f32", "f", WGSL_F32},    {"f16", "h", WGSL_F16}, {"array", "", WGSL_UNKNOWN}};
    bool is_vector = strncmp(name, "vec", 3) == 0 && name[3] >= '2' && name[3] <= '4';
    for (size_t i = 0; i < COUNT_OF(scalars); i++) {
        const char *spelling = is_vector ? scalars[i].vector_suffix : scalars[i].name;
        if (spelling && strcmp(is_vector ? name + 4 : name, spelling) == 0) {
            bool is_array = !is_vector && scalars[i].type == WGSL_UNKNOWN;
            uint32_t count = is_vector ? (uint32_t)(name[3] - '0') : !is_array;
            *type = (wgsl_value){.is_type = true, .type = scalars[i].type, .is_array = is_array, .count = count};
            return true;
        }
    }
    return false;
}

static wgsl_value mismatch(void)
{
    return wgsl_problem(NULL, WGSL_MISMATCH);
}

static wgsl_value constant(int64_t integer)
{
    return wgsl_integer(WGSL_ABSTRACT_INT, integer);
}

static wgsl_value as_real(wgsl_value value)
{
    return gpulap_wgsl_convert(value, wgsl_is_real(value.type) ? value.type : WGSL_ABSTRACT_FLOAT);
}

static wgsl_value choose(wgsl_value if_false, wgsl_value if_true, wgsl_value condition)
{
    wgsl_value operands[] = {if_false, if_true, condition};
    uint32_t lane_count = gpulap_wgsl_unify(operands, 2);
    if (!lane_count || !wgsl_has_lanes(&condition) || condition.type != WGSL_BOOL ||
        (condition.count != 1 && lane_count != 1 && condition.count != lane_count)) {
        return mismatch();
    }
    wgsl_value result = {.type = operands[0].type, .count = lane_count == 1 ? condition.count : lane_count};
    for (uint32_t i = 0; i < result.count; i++) {
        result.lanes[i] = wgsl_lane_at(&operands[wgsl_lane_at(&condition, i).integer != 0], i);
    }
    return gpulap_wgsl_inherit(result, operands, 3);
}

static wgsl_value fold(int symbol, wgsl_value vector)
{
    if (!wgsl_has_lanes(&vector)) {
        return mismatch();
    }
    wgsl_value total = vector;
    total.count = 1;
    for (uint32_t i = 1; i < vector.count; i++) {
        wgsl_value lane = {.type = vector.type, .count = 1, .lanes = {vector.lanes[i]}};
        total = gpulap_wgsl_binary(symbol, total, lane);
    }
    return total;
}

static wgsl_value call_select(const wgsl_value *a)
{
    return choose(a[0], a[1], a[2]);
}

static wgsl_value call_min(const wgsl_value *a)
{
    return choose(a[0], a[1], gpulap_wgsl_binary('<', a[1], a[0]));
}

static wgsl_value call_max(const wgsl_value *a)
{
    return choose(a[0], a[1], gpulap_wgsl_binary('<', a[0], a[1]));
}

static wgsl_value call_clamp(const wgsl_value *a)
{
    wgsl_value result = call_min((const wgsl_value[]){call_max(a), a[2]});
    if (fold('|', gpulap_wgsl_binary('>', a[1], a[2])).lanes[0].integer) {
        wgsl_note(&result, "clamps with a low bound above the high one");
    }
    return result;
}

static wgsl_value call_abs(const wgsl_value *a)
{
    return a->type == WGSL_U32 ? *a : call_max((const wgsl_value[]){*a, gpulap_wgsl_unary('-', *a)});
}

static wgsl_value call_sign(const wgsl_value *a)
{
    wgsl_value at_most_1 = choose(*a, constant(1), gpulap_wgsl_binary('>', *a, constant(0)));
    return choose(at_most_1, constant(-1), gpulap_wgsl_binary('<', *a, constant(0)));
}

static wgsl_value call_all(const wgsl_value *a)
{
    return fold('&', gpulap_wgsl_convert(*a, WGSL_BOOL));
}

static wgsl_value call_any(const wgsl_value *a)
{
    return fold('|', gpulap_wgsl_convert(*a, WGSL_BOOL));
}

static wgsl_value call_dot(const wgsl_value *a)
{
    return fold('+', gpulap_wgsl_binary('*', a[0], a[1]));
}

static wgsl_value call_pow(const wgsl_value *a)
{
    wgsl_value operands[] = {as_real(a[0]), as_real(a[1])};
    uint32_t lane_count = gpulap_wgsl_unify(operands, 2);
    if (!lane_count) {
        return mismatch();
    }
    wgsl_value result = {.type = operands[0].type, .count = lane_count};
    for (uint32_t i = 0; i < lane_count; i++) {
        double base = wgsl_lane_at(&operands[0], i).real;
        double exponent = wgsl_lane_at(&operands[1], i).real;
        /* WGSL forbids a negative base, but wgpu makes a pipeline with C's answer. */
        wgsl_note(&result, gpulap_wgsl_round(result.type, pow(base, exponent), &result.lanes[i]));
    }
    return gpulap_wgsl_inherit(result, operands, 2);
}

static double fraction(double x)
{
    return x - floor(x);
}

static double saturate(double x)
{
    return fmin(fmax(x, 0), 1);
}

static double inverse_sqrt(double x)
{
    return x > 0 ? 1 / sqrt(x) : NAN;
}

static wgsl_value map_reals(double (*function)(double), wgsl_value value)
{
    value = as_real(value);
    if (!wgsl_has_lanes(&value)) {
        return mismatch();
    }
    for (uint32_t i = 0; i < value.count; i++) {
        wgsl_note(&value, gpulap_wgsl_round(value.type, function(value.lanes[i].real), &value.lanes[i]));
    }
    return value;
}

/* These take the value of an i32 or a u32. */

static int count_ones(int64_t x)
{
    return __builtin_popcount((uint32_t)x);
}

static int count_leading_zeros(int64_t x)
{
    return x ? __builtin_clz((uint32_t)x) : 32;
}

static int count_trailing_zeros(int64_t x)
{
    return x ? __builtin_ctz((uint32_t)x) : 32;
}

static int first_leading_bit(int64_t x)
{
    return 31 - count_leading_zeros(x < 0 ? ~x : x);
}

static int first_trailing_bit(int64_t x)
{
    return x ? count_trailing_zeros(x) : -1;
}

static wgsl_value map_bits(int (*function)(int64_t), wgsl_value value)
{
    value = gpulap_wgsl_concretize(value);
    if (!wgsl_has_lanes(&value) || !wgsl_is_integer(value.type)) {
        return mismatch();
    }
    for (uint32_t i = 0; i < value.count; i++) {
        value.lanes[i].integer = gpulap_wgsl_wrap(value.type, (uint64_t)function(value.lanes[i].integer));
    }
    return value;
}

/* Each has one of the three functions. */
static const struct builtin {
    const char *name;
    size_t argument_count;
    wgsl_value (*call)(const wgsl_value *arguments);
    double (*on_real)(double);
    int (*on_bits)(int64_t);
} builtins[] = {
    {"abs", 1, .call = call_abs},
    {"all", 1, .call = call_all},
    {"any", 1, .call = call_any},
    {"ceil", 1, .on_real = ceil},
    {"clamp", 3, .call = call_clamp},
    {"countLeadingZeros", 1, .on_bits = count_leading_zeros},
    {"countOneBits", 1, .on_bits = count_ones},
    {"countTrailingZeros", 1, .on_bits = count_trailing_zeros},
    {"dot", 2, .call = call_dot},
    {"exp", 1, .on_real = exp},
    {"exp2", 1, .on_real = exp2},
    {"firstLeadingBit", 1, .on_bits = first_leading_bit},
    {"firstTrailingBit", 1, .on_bits = first_trailing_bit},
    {"floor", 1, .on_real = floor},
    {"fract", 1, .on_real = fraction},
    {"inverseSqrt", 1, .on_real = inverse_sqrt},
    {"log", 1, .on_real = log},
    {"log2", 1, .on_real = log2},
    {"max", 2, .call = call_max},
    {"min", 2, .call = call_min},
    {"pow", 2, .call = call_pow},
    {"round", 1, .on_real = rint},
    {"saturate", 1, .on_real = saturate},
    {"select", 3, .call = call_select},
    {"sign", 1, .call = call_sign},
    {"sqrt", 1, .on_real = sqrt},
    {"trunc", 1, .on_real = trunc},
};

wgsl_value gpulap_wgsl_builtin_call(const char *name, const wgsl_value *arguments, size_t count)
{
    for (const struct builtin *builtin = builtins; builtin < builtins + COUNT_OF(builtins); builtin++) {
        if (strcmp(name, builtin->name) != 0) {
            continue;
        }
        if (count != builtin->argument_count) {
            return wgsl_problem(name, "is given the wrong number of arguments");
        }
        wgsl_value result = builtin->call      ? builtin->call(arguments)
                            : builtin->on_real ? map_reals(builtin->on_real, arguments[0])
                                               : map_bits(builtin->on_bits, arguments[0]);
        return gpulap_wgsl_inherit(result, arguments, count);
    }
    return wgsl_problem(name, "is not a function that gpulap can evaluate");
}

wgsl_value gpulap_wgsl_bitcast(const wgsl_value *type, wgsl_value value)
{
    if (value.type == WGSL_ABSTRACT_INT && type->type == WGSL_U32 && wgsl_has_lanes(&value) &&
        !gpulap_wgsl_cast(value, WGSL_U32).problem) {
        value = gpulap_wgsl_cast(value, WGSL_U32);
    }
    value = gpulap_wgsl_concretize(value);
    if (!wgsl_is_integer(type->type) || !wgsl_is_integer(value.type)) {
        return gpulap_wgsl_inherit(wgsl_problem("bitcast", "is evaluated only between integers"), &value, 1);
    }
    return gpulap_wgsl_assign(gpulap_wgsl_cast(value, type->type), type);
}
