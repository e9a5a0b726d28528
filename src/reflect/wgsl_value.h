/* The values and types of WGSL's constant expressions, and the operations on them.
 *
 * No operation fails outright. Its result carries a problem, and keeps its type where that is still known: a problem
 * does not count on the far side of && or ||, nor in the default of an override that the pipeline sets. */
#ifndef GPULAP_REFLECT_WGSL_VALUE_H
#define GPULAP_REFLECT_WGSL_VALUE_H

#include "reflect/wgsl_lexer.h"

#include <stdint.h>

typedef enum wgsl_type {
    WGSL_UNKNOWN, /* in a type such as a bare vec3: taken from the arguments */
    WGSL_BOOL,
    WGSL_ABSTRACT_INT,
    WGSL_I32,
    WGSL_U32,
    WGSL_ABSTRACT_FLOAT,
    WGSL_F32,
    WGSL_F16,
    WGSL_STRUCT
} wgsl_type;

typedef union wgsl_lane {
    int64_t integer; /* also 0 or 1 for a bool */
    double real;     /* finite */
} wgsl_lane;

typedef struct wgsl_value {
    wgsl_type type; /* of a vector's lanes, or of an array's innermost elements */
    bool is_type;
    bool is_array;
    uint32_t count;      /* of lanes (1 for a scalar), elements or members */
    uint32_t first_item; /* of an array or struct, among the evaluator's items */
    wgsl_lane lanes[4];
    const char *member;  /* its name, as an item of a struct */
    const char *problem; /* NULL, or the rest of a sentence that starts with the subject */
    const char *subject; /* NULL until the end of the declaration that has the problem */
} wgsl_value;

static inline bool wgsl_is_integer(wgsl_type type)
{
    return type >= WGSL_ABSTRACT_INT && type <= WGSL_U32;
}

static inline bool wgsl_is_real(wgsl_type type)
{
    return type >= WGSL_ABSTRACT_FLOAT && type <= WGSL_F16;
}

/* Whether it is a scalar or a vector. */
static inline bool wgsl_has_lanes(const wgsl_value *value)
{
    return !value->is_type && !value->is_array && value->type != WGSL_UNKNOWN && value->type != WGSL_STRUCT;
}

/* A scalar stands for a vector of any length. */
static inline wgsl_lane wgsl_lane_at(const wgsl_value *value, uint32_t index)
{
    return value->lanes[value->count == 1 ? 0 : index];
}

static inline wgsl_value wgsl_integer(wgsl_type type, int64_t integer)
{
    return (wgsl_value){.type = type, .count = 1, .lanes = {{.integer = integer}}};
}

static inline wgsl_value wgsl_real(double real)
{
    return (wgsl_value){.type = WGSL_ABSTRACT_FLOAT, .count = 1, .lanes = {{.real = real}}};
}

static inline wgsl_value wgsl_problem(const char *subject, const char *problem)
{
    return (wgsl_value){.subject = subject, .problem = problem};
}

/* Keeps an earlier problem. `problem` may be NULL. */
static inline void wgsl_note(wgsl_value *value, const char *problem)
{
    value->problem = value->problem ? value->problem : problem;
}

#define WGSL_MISMATCH "mixes types that do not go together"
#define WGSL_OVERFLOW "has a value that does not fit its type"

/* wgsl_literal.c */

/* Of type WGSL_UNKNOWN if it is malformed or out of range. */
wgsl_value gpulap_wgsl_literal(wgsl_text text);

/* wgsl_convert.c */

/* `result`, with the first problem of its operands in place of its own. */
wgsl_value gpulap_wgsl_inherit(wgsl_value result, const wgsl_value *operands, size_t count);
/* Keeps the low 32 bits of a concrete integer. */
int64_t gpulap_wgsl_wrap(wgsl_type type, uint64_t bits);
/* Rounds to the type. Returns NULL, or the problem. */
const char *gpulap_wgsl_round(wgsl_type type, double real, wgsl_lane *lane);
/* As u32() and its like do. */
wgsl_value gpulap_wgsl_cast(wgsl_value value, wgsl_type type);
/* Only as WGSL does unasked, from an abstract type. */
wgsl_value gpulap_wgsl_convert(wgsl_value value, wgsl_type type);
/* To a declared type, whose shape the value must have. */
wgsl_value gpulap_wgsl_assign(wgsl_value value, const wgsl_value *type);
wgsl_value gpulap_wgsl_concretize(wgsl_value value);
/* The type that all convert to, or WGSL_UNKNOWN. */
wgsl_type gpulap_wgsl_common_type(const wgsl_value *values, size_t count);
/* Converts scalars and vectors to their common type. Returns the number of lanes, or 0 if they do not go together. */
uint32_t gpulap_wgsl_unify(wgsl_value *values, size_t count);
/* A scalar's or vector's constructor. */
wgsl_value gpulap_wgsl_construct(const wgsl_value *type, const wgsl_value *arguments, size_t count);

/* wgsl_operators.c */

#define WGSL_PAIR(first, second) ((first) << 8 | (second))

/* An operator is its character, or the WGSL_PAIR of its two. */
wgsl_value gpulap_wgsl_unary(int symbol, wgsl_value operand);
wgsl_value gpulap_wgsl_binary(int symbol, wgsl_value left, wgsl_value right);

/* wgsl_builtins.c */

/* Returns false if no predeclared scalar, vector or array type has this name. */
bool gpulap_wgsl_builtin_type(const char *name, wgsl_value *type);
wgsl_value gpulap_wgsl_builtin_call(const char *name, const wgsl_value *arguments, size_t count);
wgsl_value gpulap_wgsl_bitcast(const wgsl_value *type, wgsl_value value);

#endif
