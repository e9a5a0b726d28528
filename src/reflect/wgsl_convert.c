/* Conversions between WGSL's types. */
#include "reflect/wgsl_value.h"

#include <float.h>
#include <math.h>

wgsl_value gpulap_wgsl_inherit(wgsl_value result, const wgsl_value *operands, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (operands[i].problem) {
            result.problem = operands[i].problem;
            result.subject = operands[i].subject;
            break;
        }
    }
    return result;
}

static wgsl_value mismatch(const wgsl_value *operands, size_t count)
{
    return gpulap_wgsl_inherit(wgsl_problem(NULL, WGSL_MISMATCH), operands, count);
}

int64_t gpulap_wgsl_wrap(wgsl_type type, uint64_t bits)
{
    return type == WGSL_I32 ? (int32_t)(uint32_t)bits : type == WGSL_U32 ? (uint32_t)bits : (int64_t)bits;
}

static double round_to_half(double real)
{
    int exponent;
    frexp(real, &exponent);
    int last_bit = exponent - 11 < -24 ? -24 : exponent - 11;
    return ldexp(rint(ldexp(real, -last_bit)), last_bit);
}

const char *gpulap_wgsl_round(wgsl_type type, double real, wgsl_lane *lane)
{
    /* Halfway from the largest f32 and f16 to the next power of two: anything less rounds to a finite value. */
    double limit = type == WGSL_F32 ? 0x1.ffffffp127 : type == WGSL_F16 ? 65520 : (double)INFINITY;
    lane->real = 0;
    if (!(fabs(real) < limit)) {
        return "has a value that is not a finite number of its type";
    }
    lane->real = type == WGSL_F32   ? (float)fmax(-FLT_MAX, fmin(real, FLT_MAX))
                 : type == WGSL_F16 ? round_to_half(real)
                                    : real;
    return NULL;
}

/* Clamps to the integers that the source type can also hold. */
static int64_t real_to_integer(double real, wgsl_type from, wgsl_type to)
{
    double least = to == WGSL_I32 ? INT32_MIN : 0;
    double most = to == WGSL_I32 ? INT32_MAX : (double)UINT32_MAX;
    if (from == WGSL_F32) {
        most = to == WGSL_I32 ? 2147483520.0 : 4294967040.0;
    }
    return (int64_t)fmax(least, fmin(real, most));
}

static const char *cast_lane(wgsl_lane *lane, wgsl_type from, wgsl_type to)
{
    double real = wgsl_is_real(from) ? lane->real : (double)lane->integer;
    if (wgsl_is_real(to)) {
        return gpulap_wgsl_round(to, real, lane);
    }
    if (to == WGSL_BOOL) {
        lane->integer = real != 0;
    } else if (wgsl_is_real(from)) {
        lane->integer = real_to_integer(real, from, to);
    } else {
        int64_t exact = lane->integer;
        lane->integer = gpulap_wgsl_wrap(to, (uint64_t)exact);
        return from == WGSL_ABSTRACT_INT && lane->integer != exact ? WGSL_OVERFLOW : NULL;
    }
    return NULL;
}

wgsl_value gpulap_wgsl_cast(wgsl_value value, wgsl_type type)
{
    if (!wgsl_has_lanes(&value)) {
        wgsl_value unknown = mismatch(&value, 1);
        unknown.type = type;
        unknown.count = 1;
        return unknown;
    }
    for (uint32_t i = 0; i < value.count; i++) {
        wgsl_note(&value, cast_lane(&value.lanes[i], value.type, type));
    }
    value.type = type;
    return value;
}

static bool converts(wgsl_type from, wgsl_type to)
{
    return from == to || (from == WGSL_ABSTRACT_INT && wgsl_is_integer(to)) ||
           ((from == WGSL_ABSTRACT_INT || from == WGSL_ABSTRACT_FLOAT) && wgsl_is_real(to));
}

wgsl_value gpulap_wgsl_convert(wgsl_value value, wgsl_type type)
{
    if (value.is_type || type == WGSL_UNKNOWN || !converts(value.type, type)) {
        return mismatch(&value, 1);
    }
    if (wgsl_has_lanes(&value)) {
        return gpulap_wgsl_cast(value, type);
    }
    /* An element is converted when it is read, since arrays of arrays share elements and may have very many. */
    value.type = type;
    return value;
}

wgsl_value gpulap_wgsl_assign(wgsl_value value, const wgsl_value *type)
{
    if (!type->is_type || type->problem || type->is_array != value.is_array || type->count != value.count) {
        return mismatch(type->problem ? type : &value, 1);
    }
    return gpulap_wgsl_convert(value, type->type);
}

wgsl_value gpulap_wgsl_concretize(wgsl_value value)
{
    wgsl_type type = value.type;
    return gpulap_wgsl_convert(value, type == WGSL_ABSTRACT_INT     ? WGSL_I32
                                      : type == WGSL_ABSTRACT_FLOAT ? WGSL_F32
                                                                    : type);
}

wgsl_type gpulap_wgsl_common_type(const wgsl_value *values, size_t count)
{
    wgsl_type type = count ? values[0].type : WGSL_UNKNOWN;
    for (size_t i = 0; i < count; i++) {
        if (converts(type, values[i].type)) {
            type = values[i].type;
        }
        if (values[i].is_type || !converts(values[i].type, type)) {
            return WGSL_UNKNOWN;
        }
    }
    return type;
}

uint32_t gpulap_wgsl_unify(wgsl_value *values, size_t count)
{
    wgsl_type type = gpulap_wgsl_common_type(values, count);
    uint32_t lane_count = 1;
    for (size_t i = 0; i < count; i++) {
        lane_count = lane_count == 1 ? values[i].count : lane_count;
        if (type == WGSL_UNKNOWN || !wgsl_has_lanes(&values[i]) ||
            (values[i].count != 1 && values[i].count != lane_count)) {
            return 0;
        }
        values[i] = gpulap_wgsl_cast(values[i], type);
    }
    return lane_count;
}

wgsl_value gpulap_wgsl_construct(const wgsl_value *type, const wgsl_value *arguments, size_t count)
{
    wgsl_value result = {.type = type->type, .count = type->count};
    if (result.type == WGSL_UNKNOWN) {
        result.type = count ? gpulap_wgsl_common_type(arguments, count) : WGSL_ABSTRACT_INT;
    }
    if (count == 0) {
        return result;
    }
    if (count == 1 && type->count == 1 && arguments[0].count <= 1) {
        return gpulap_wgsl_cast(arguments[0], result.type);
    }
    uint32_t filled = 0;
    for (size_t i = 0; i < count; i++) {
        bool is_whole = arguments[i].count == result.count && wgsl_has_lanes(&arguments[i]);
        wgsl_value part = is_whole && result.type != WGSL_UNKNOWN ? gpulap_wgsl_cast(arguments[i], result.type)
                                                                  : gpulap_wgsl_convert(arguments[i], result.type);
        uint32_t part_count = count == 1 && part.count == 1 ? result.count : part.count;
        if (!wgsl_has_lanes(&part) || filled + part_count > result.count) {
            return mismatch(arguments, count);
        }
        for (uint32_t lane = 0; lane < part_count; lane++) {
            result.lanes[filled++] = wgsl_lane_at(&part, lane);
        }
        wgsl_note(&result, part.problem);
    }
    return filled == result.count ? gpulap_wgsl_inherit(result, arguments, count) : mismatch(arguments, count);
}
