/* Makes vectors, arrays and structs, and takes them apart. */
#include "reflect/wgsl_evaluator.h"

#include <string.h>

static bool is_struct(const wgsl_value *value)
{
    return value->type == WGSL_STRUCT && !value->is_array;
}

static bool is_whole_number(const wgsl_value *value)
{
    return wgsl_has_lanes(value) && value->count == 1 && wgsl_is_integer(value->type);
}

wgsl_value gpulap_wgsl_specialize(wgsl_value type, const wgsl_value *parameters, uint32_t count)
{
    bool fits = type.type == WGSL_UNKNOWN && count == (type.is_array ? 2 : 1) && parameters[0].is_type;
    if (fits && type.is_array) {
        int64_t length = parameters[1].lanes[0].integer;
        fits = is_whole_number(&parameters[1]) && length > 0 && length <= INT32_MAX;
        type.count = (uint32_t)length;
    } else if (fits) {
        fits = parameters[0].count == 1 && !parameters[0].is_array && !is_struct(&parameters[0]);
    }
    type.type = fits ? parameters[0].type : WGSL_UNKNOWN;
    return gpulap_wgsl_inherit(fits ? type : wgsl_problem(NULL, WGSL_MISMATCH), parameters, count);
}

wgsl_value gpulap_wgsl_make(wgsl_evaluator *evaluator, const wgsl_value *type, const wgsl_value *arguments,
                            uint32_t count)
{
    if (!type->is_type || type->problem) {
        return gpulap_wgsl_inherit(wgsl_problem(NULL, "calls what is not a function"), type, 1);
    }
    if (!type->is_array && !is_struct(type)) {
        return gpulap_wgsl_construct(type, arguments, count);
    }
    if (count == 0) {
        return wgsl_problem(NULL, "has an array or struct of zeros, which gpulap cannot evaluate");
    }
    wgsl_list *items = &evaluator->items;
    wgsl_value whole = {.type = type->type, .is_array = type->is_array, .count = count, .first_item = items->count};
    if (whole.type == WGSL_UNKNOWN) {
        whole.type = gpulap_wgsl_common_type(arguments, count);
    }
    if (whole.type == WGSL_UNKNOWN || (type->count && type->count != count)) {
        return gpulap_wgsl_inherit(wgsl_problem(NULL, WGSL_MISMATCH), arguments, count);
    }
    /* An item keeps its problem to itself, so that a matrix in a struct does not hide the size beside it. */
    for (uint32_t i = 0; i < count; i++) {
        wgsl_value item = arguments[i];
        if (is_struct(type)) {
            const wgsl_value *member_type = &items->values[type->first_item + i];
            item = gpulap_wgsl_assign(item, member_type);
            item.member = member_type->member;
        }
        gpulap_wgsl_push(evaluator, items, item);
    }
    return evaluator->stop ? wgsl_problem(NULL, evaluator->stop) : whole;
}

wgsl_value gpulap_wgsl_index(const wgsl_evaluator *evaluator, wgsl_value whole, wgsl_value index)
{
    const wgsl_value operands[] = {whole, index};
    bool is_vector = wgsl_has_lanes(&whole) && whole.count > 1;
    if (!(is_vector || (whole.is_array && !whole.is_type)) || !is_whole_number(&index)) {
        return gpulap_wgsl_inherit(wgsl_problem(NULL, WGSL_MISMATCH), operands, 2);
    }
    bool is_inside = index.lanes[0].integer >= 0 && index.lanes[0].integer < whole.count;
    uint32_t at = is_inside ? (uint32_t)index.lanes[0].integer : 0;
    wgsl_value part = is_vector ? (wgsl_value){.type = whole.type, .count = 1, .lanes = {whole.lanes[at]}}
                                : gpulap_wgsl_convert(evaluator->items.values[whole.first_item + at], whole.type);
    wgsl_note(&part, is_inside ? NULL : "has an index that is out of bounds");
    return gpulap_wgsl_inherit(part, operands, 2);
}

static bool swizzle(const wgsl_value *vector, const char *name, wgsl_value *part)
{
    const char *letters = strchr("xyzw", name[0]) ? "xyzw" : "rgba";
    *part = (wgsl_value){.type = vector->type};
    for (; *name; name++) {
        const char *letter = memchr(letters, *name, vector->count);
        if (!letter || part->count == 4) {
            return false;
        }
        part->lanes[part->count++] = vector->lanes[letter - letters];
    }
    return true;
}

wgsl_value gpulap_wgsl_member(const wgsl_evaluator *evaluator, wgsl_value whole, const char *name)
{
    wgsl_value part;
    if (wgsl_has_lanes(&whole) && whole.count > 1 && swizzle(&whole, name, &part)) {
        return gpulap_wgsl_inherit(part, &whole, 1);
    }
    for (uint32_t i = 0; is_struct(&whole) && !whole.is_type && i < whole.count; i++) {
        const wgsl_value *item = &evaluator->items.values[whole.first_item + i];
        if (strcmp(item->member, name) == 0) {
            return gpulap_wgsl_inherit(*item, &whole, 1);
        }
    }
    return gpulap_wgsl_inherit(wgsl_problem(name, "is not a member of the value before it"), &whole, 1);
}
