/* Numeric literals. */
#include "reflect/wgsl_value.h"

#include <stdio.h>
#include <stdlib.h>

#define MAX_DIGITS 400
#define MAX_EXPONENT 100000

typedef struct number {
    int base;
    char digits[MAX_DIGITS + 1]; /* without the point */
    int digit_count;
    int fraction_count;
    int exponent;
    bool has_point;
    bool has_exponent;
    char suffix;
} number;

static int digit_value(char c)
{
    int letter = c | 0x20;
    return c >= '0' && c <= '9' ? c - '0' : letter >= 'a' && letter <= 'f' ? letter - 'a' + 10 : 16;
}

static bool read_exponent(wgsl_text *rest, number *parts)
{
    bool is_negative = rest->at < rest->end && *rest->at == '-';
    rest->at += is_negative || (rest->at < rest->end && *rest->at == '+');
    for (; rest->at < rest->end && digit_value(*rest->at) < 10; rest->at++) {
        parts->exponent = parts->exponent < MAX_EXPONENT ? parts->exponent * 10 + digit_value(*rest->at) : MAX_EXPONENT;
        parts->has_exponent = true;
    }
    parts->exponent *= is_negative ? -1 : 1;
    return parts->has_exponent;
}

static bool split(wgsl_text rest, number *parts)
{
    bool is_hex = wgsl_text_bytes(rest) > 2 && rest.at[0] == '0' && (rest.at[1] | 0x20) == 'x';
    parts->base = is_hex ? 16 : 10;
    for (rest.at += is_hex ? 2 : 0; rest.at < rest.end; rest.at++) {
        if (*rest.at == '.' && !parts->has_point) {
            parts->has_point = true;
        } else if (digit_value(*rest.at) >= parts->base) {
            break;
        } else if (parts->digit_count == MAX_DIGITS) {
            return false;
        } else {
            parts->digits[parts->digit_count++] = *rest.at;
            parts->fraction_count += parts->has_point;
        }
    }
    if (rest.at < rest.end && (*rest.at | 0x20) == (is_hex ? 'p' : 'e')) {
        rest.at++;
        if (!read_exponent(&rest, parts)) {
            return false;
        }
    }
    if (rest.at < rest.end) {
        parts->suffix = *rest.at++;
    }
    return rest.at == rest.end && parts->digit_count > 0;
}

static wgsl_value to_integer(const number *parts)
{
    int64_t integer = 0;
    for (int i = 0; i < parts->digit_count; i++) {
        int digit = digit_value(parts->digits[i]);
        if (integer > (INT64_MAX - digit) / parts->base) {
            return wgsl_problem(NULL, WGSL_OVERFLOW);
        }
        integer = integer * parts->base + digit;
    }
    wgsl_type type = parts->suffix == 'i' ? WGSL_I32 : parts->suffix == 'u' ? WGSL_U32 : WGSL_ABSTRACT_INT;
    return gpulap_wgsl_cast(wgsl_integer(WGSL_ABSTRACT_INT, integer), type);
}

static wgsl_value to_real(const number *parts)
{
    /* The point is folded into the exponent, as the program's locale may spell it as a comma. */
    char text[MAX_DIGITS + 32];
    if (parts->base == 16) {
        snprintf(text, sizeof text, "0x%sp%d", parts->digits, parts->exponent - 4 * parts->fraction_count);
    } else {
        snprintf(text, sizeof text, "%se%d", parts->digits, parts->exponent - parts->fraction_count);
    }
    wgsl_type type = parts->suffix == 'f' ? WGSL_F32 : parts->suffix == 'h' ? WGSL_F16 : WGSL_ABSTRACT_FLOAT;
    wgsl_value value = {.type = type, .count = 1};
    value.problem = gpulap_wgsl_round(type, strtod(text, NULL), &value.lanes[0]);
    return value;
}

wgsl_value gpulap_wgsl_literal(wgsl_text text)
{
    const wgsl_value malformed = {.type = WGSL_UNKNOWN};
    number parts = {0};
    if (!split(text, &parts)) {
        return malformed;
    }
    bool is_whole = !parts.has_point && !parts.has_exponent;
    if (is_whole && parts.base == 10 && parts.digit_count > 1 && parts.digits[0] == '0') {
        return malformed;
    }
    bool has_real_suffix = (parts.suffix == 'f' || parts.suffix == 'h') && (parts.base == 10 || parts.has_exponent);
    bool has_integer_suffix = (parts.suffix == 'i' || parts.suffix == 'u') && is_whole;
    if (parts.suffix && !has_real_suffix && !has_integer_suffix) {
        return malformed;
    }
    wgsl_value value = is_whole && !has_real_suffix ? to_integer(&parts) : to_real(&parts);
    return value.problem ? malformed : value;
}
