/* Evaluates a module's tokens, for one pipeline. */
#ifndef GPULAP_REFLECT_WGSL_EVALUATOR_H
#define GPULAP_REFLECT_WGSL_EVALUATOR_H

#include "reflect/wgsl_module.h"

typedef struct wgsl_list {
    wgsl_value *values;
    uint32_t count;
    uint32_t capacity;
} wgsl_list;

typedef struct wgsl_evaluator {
    const gpulap_wgsl *module;
    const gpulap_wgsl_constant *constants; /* in the order of their keys, whose lengths are explicit */
    size_t constant_count;
    wgsl_value *results; /* for each declaration */
    wgsl_list items;     /* of arrays and structs */
    wgsl_list arguments; /* of the calls that are open */

    /* Of the declaration being read */
    const wgsl_token *next;
    const char *stop; /* the problem that ended the reading */
    uint32_t depth;
    uint32_t override_uses;
    bool is_in_template; /* so '>' is no operator */
} wgsl_evaluator;

#define WGSL_SYNTAX "is not written in WGSL that gpulap can read"
#define WGSL_NO_MEMORY "cannot be evaluated: out of memory"

/* wgsl_expression.c */

/* From here on there are no more tokens. */
void gpulap_wgsl_stop(wgsl_evaluator *evaluator, const char *problem);
/* Takes the next token if it is this symbol. */
bool gpulap_wgsl_accept(wgsl_evaluator *evaluator, char symbol);
void gpulap_wgsl_expect(wgsl_evaluator *evaluator, char symbol);
void gpulap_wgsl_push(wgsl_evaluator *evaluator, wgsl_list *list, wgsl_value value);
wgsl_value gpulap_wgsl_expression(wgsl_evaluator *evaluator);
wgsl_value gpulap_wgsl_type(wgsl_evaluator *evaluator);
/* Reads expressions up to the closing symbol, and returns how many. They last until the next is read. */
uint32_t gpulap_wgsl_arguments(wgsl_evaluator *evaluator, char close, const wgsl_value **arguments);

/* wgsl_composites.c */

wgsl_value gpulap_wgsl_specialize(wgsl_value type, const wgsl_value *parameters, uint32_t count);
/* The constructor of any type. */
wgsl_value gpulap_wgsl_make(wgsl_evaluator *evaluator, const wgsl_value *type, const wgsl_value *arguments,
                            uint32_t count);
wgsl_value gpulap_wgsl_index(const wgsl_evaluator *evaluator, wgsl_value whole, wgsl_value index);
wgsl_value gpulap_wgsl_member(const wgsl_evaluator *evaluator, wgsl_value whole, const char *name);

/* wgsl_declarations.c */

/* The size as a vector of three. */
wgsl_value gpulap_wgsl_evaluate(const gpulap_wgsl *module, uint32_t entry_point, const gpulap_wgsl_constant *constants,
                                size_t constant_count);

/* wgsl_constants.c */

/* A copy for the evaluator, in which the last of equal keys stands for them all. NULL without memory. */
gpulap_wgsl_constant *gpulap_wgsl_constants_sort(const gpulap_wgsl_constant *constants, size_t *count);
const gpulap_wgsl_constant *gpulap_wgsl_constant_find(const wgsl_evaluator *evaluator, const char *key);
/* As WebGPU converts it for an override of this type. */
wgsl_value gpulap_wgsl_constant_convert(double value, wgsl_type type);

#endif
