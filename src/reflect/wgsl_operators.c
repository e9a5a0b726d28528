/* WGSL's operators. Concrete integers wrap around; abstract integers, shifts and floats must not overflow. */
#include "reflect/wgsl_value.h"

#include <math.h>

#define DIVISION_BY_ZERO "divides by zero"

static const char *divide(int symbol, wgsl_type type, int64_t a, int64_t b, int64_t *result)
{
    if (b == 0) {
        return DIVISION_BY_ZERO;
    }
    if (b == -1 && a == (type == WGSL_I32 ? INT32_MIN : INT64_MIN)) {
        return WGSL_OVERFLOW;
    }
    *result = symbol == '/' ? a / b : a % b;
    return NULL;
}

static const char *on_integers(int symbol, wgsl_type type, int64_t a, int64_t b, int64_t *result)
{
    if (symbol == '&' || symbol == '|' || (symbol == '^' && type != WGSL_BOOL)) {
        *result = symbol == '&' ? a & b : symbol == '|' ? a | b : a ^ b;
        return NULL;
    }
    if (type == WGSL_BOOL) {
        return WGSL_MISMATCH;
    }
    if (symbol == '/' || symbol == '%') {
        return divide(symbol, type, a, b, result);
    }
    bool overflows = symbol == '+'   ? __builtin_add_overflow(a, b, result)
                     : symbol == '-' ? __builtin_sub_overflow(a, b, result)
                                     : __builtin_mul_overflow(a, b, result);
    *result = gpulap_wgsl_wrap(type, (uint64_t)*result);
    return overflows && type == WGSL_ABSTRACT_INT ? WGSL_OVERFLOW : NULL;
}

static const char *on_reals(int symbol, wgsl_type type, double a, double b, wgsl_lane *result)
{
    switch (symbol) {
    case '+':
        return gpulap_wgsl_round(type, a + b, result);
    case '-':
        return gpulap_wgsl_round(type, a - b, result);
    case '*':
        return gpulap_wgsl_round(type, a * b, result);
    case '/':
    case '%':
        return b == 0 ? DIVISION_BY_ZERO : gpulap_wgsl_round(type, symbol == '/' ? a / b : fmod(a, b), result);
    default:
        return WGSL_MISMATCH;
    }
}

static bool compare(int symbol, wgsl_type type, wgsl_lane a, wgsl_lane b)
{
    bool is_less = wgsl_is_real(type) ? a.real < b.real : a.integer < b.integer;
    bool is_more = wgsl_is_real(type) ? a.real > b.real : a.integer > b.integer;
    switch (symbol) {
    case '<':
        return is_less;
    case '>':
        return is_more;
    case WGSL_PAIR('<', '='):
        return !is_more;
    case WGSL_PAIR('>', '='):
        return !is_less;
    case WGSL_PAIR('!', '='):
        return is_less || is_more;
    default:
        return !is_less && !is_more;
    }
}

static const char *shift_lane(bool is_left, wgsl_type type, int64_t distance, int64_t *lane)
{
    if (type != WGSL_ABSTRACT_INT && distance >= 32) {
        return "shifts by 32 bits or more";
    }
    int bits = distance > 63 ? 63 : (int)distance;
    int64_t before = *lane;
    if (!is_left) {
        *lane = before >> bits;
        return NULL;
    }
    *lane = distance > 63 ? 0 : gpulap_wgsl_wrap(type, (uint64_t)before << bits);
    return *lane >> bits == before ? NULL : WGSL_OVERFLOW;
}

static wgsl_value shift(bool is_left, wgsl_value value, wgsl_value distance)
{
    const wgsl_value operands[] = {value, gpulap_wgsl_convert(distance, WGSL_U32)};
    if (!wgsl_has_lanes(&value) || !wgsl_is_integer(value.type) || !wgsl_has_lanes(&operands[1]) ||
        value.count != distance.count) {
        return gpulap_wgsl_inherit(wgsl_problem(NULL, WGSL_MISMATCH), operands, 2);
    }
    for (uint32_t i = 0; i < value.count; i++) {
        wgsl_note(&value, shift_lane(is_left, value.type, operands[1].lanes[i].integer, &value.lanes[i].integer));
    }
    return gpulap_wgsl_inherit(value, operands, 2);
}

static wgsl_value short_circuit(bool deciding_value, wgsl_value left, wgsl_value right)
{
    const wgsl_value boolean = {.is_type = true, .type = WGSL_BOOL, .count = 1};
    left = gpulap_wgsl_assign(left, &boolean);
    bool is_decided = left.problem || left.lanes[0].integer == deciding_value;
    return gpulap_wgsl_cast(is_decided ? left : gpulap_wgsl_assign(right, &boolean), WGSL_BOOL);
}

wgsl_value gpulap_wgsl_binary(int symbol, wgsl_value left, wgsl_value right)
{
    if (symbol == WGSL_PAIR('<', '<') || symbol == WGSL_PAIR('>', '>')) {
        return shift(symbol == WGSL_PAIR('<', '<'), left, right);
    }
    if (symbol == WGSL_PAIR('&', '&') || symbol == WGSL_PAIR('|', '|')) {
        return short_circuit(symbol == WGSL_PAIR('|', '|'), left, right);
    }
    wgsl_value operands[] = {left, right};
    uint32_t lane_count = gpulap_wgsl_unify(operands, 2);
    if (!lane_count) {
        return gpulap_wgsl_inherit(wgsl_problem(NULL, WGSL_MISMATCH), operands, 2);
    }
    wgsl_type type = operands[0].type;
    bool compares = symbol == '<' || symbol == '>' || (symbol & 0xFF) == '=';
    wgsl_value result = {.type = compares ? WGSL_BOOL : type, .count = lane_count};
    for (uint32_t i = 0; i < lane_count; i++) {
        wgsl_lane a = wgsl_lane_at(&operands[0], i);
        wgsl_lane b = wgsl_lane_at(&operands[1], i);
        if (compares) {
            result.lanes[i].integer = compare(symbol, type, a, b);
        } else if (wgsl_is_real(type)) {
            wgsl_note(&result, on_reals(symbol, type, a.real, b.real, &result.lanes[i]));
        } else {
            wgsl_note(&result, on_integers(symbol, type, a.integer, b.integer, &result.lanes[i].integer));
        }
    }
    return gpulap_wgsl_inherit(result, operands, 2);
}

wgsl_value gpulap_wgsl_unary(int symbol, wgsl_value operand)
{
    wgsl_type type = operand.type;
    bool applies = symbol == '!'   ? type == WGSL_BOOL
                   : symbol == '~' ? wgsl_is_integer(type)
                                   : type != WGSL_BOOL && type != WGSL_U32;
    if (!applies || !wgsl_has_lanes(&operand)) {
        return gpulap_wgsl_inherit(wgsl_problem(NULL, WGSL_MISMATCH), &operand, 1);
    }
    for (uint32_t i = 0; i < operand.count; i++) {
        wgsl_lane *lane = &operand.lanes[i];
        if (wgsl_is_real(type)) {
            lane->real = -lane->real;
        } else {
            uint64_t bits = (uint64_t)lane->integer;
            lane->integer = symbol == '!' ? !bits : gpulap_wgsl_wrap(type, symbol == '~' ? ~bits : 0 - bits);
        }
    }
    return operand;
}
