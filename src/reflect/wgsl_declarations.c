/* Evaluates each declaration that an entry point's size leads to: once, and after those that it names. */
#include "reflect/wgsl_evaluator.h"

#include <stdio.h>
#include <stdlib.h>

/* The number that WGSL promises. It bounds the search for a member. */
#define MAX_MEMBERS 1023

static const char *name_of(const gpulap_wgsl *module, uint32_t index)
{
    return module->names + module->declarations[index].name;
}

static wgsl_value read_size(wgsl_evaluator *evaluator)
{
    if (!gpulap_wgsl_accept(evaluator, '(')) {
        return wgsl_problem(NULL, "has no @workgroup_size");
    }
    const wgsl_value *arguments;
    uint32_t count = gpulap_wgsl_arguments(evaluator, ')', &arguments);
    if (count < 1 || count > 3) {
        return wgsl_problem(NULL, "needs one to three arguments in its @workgroup_size");
    }
    /* WGSL wants one type for all three, but wgpu also takes a mix of i32 and u32. */
    wgsl_value size = {.type = WGSL_U32, .count = 3, .lanes = {{1}, {1}, {1}}};
    for (uint32_t i = 0; i < count; i++) {
        int64_t length = arguments[i].lanes[0].integer;
        if (!wgsl_has_lanes(&arguments[i]) || arguments[i].count != 1 || !wgsl_is_integer(arguments[i].type)) {
            wgsl_note(&size, "has a workgroup size that is not an integer");
        } else if (length < 1 || length > UINT32_MAX) {
            wgsl_note(&size, length < 1 ? "has a workgroup size below 1" : WGSL_OVERFLOW);
        }
        size.lanes[i].integer = length;
    }
    return gpulap_wgsl_inherit(size, arguments, count);
}

static wgsl_value read_const(wgsl_evaluator *evaluator)
{
    bool has_type = gpulap_wgsl_accept(evaluator, ':');
    wgsl_value type = has_type ? gpulap_wgsl_type(evaluator) : (wgsl_value){0};
    gpulap_wgsl_expect(evaluator, '=');
    wgsl_value value = gpulap_wgsl_expression(evaluator);
    if (evaluator->override_uses) {
        return wgsl_problem(NULL, "is a const that depends on an override");
    }
    return has_type ? gpulap_wgsl_assign(value, &type) : gpulap_wgsl_convert(value, value.type);
}

/* Returns the pipeline constant with that id, or NULL. A problem with the id is left in `id`. */
static const gpulap_wgsl_constant *read_id(wgsl_evaluator *evaluator, wgsl_value *id)
{
    const wgsl_value *arguments;
    gpulap_wgsl_expect(evaluator, '(');
    uint32_t count = gpulap_wgsl_arguments(evaluator, ')', &arguments);
    *id =
        gpulap_wgsl_inherit(wgsl_problem(NULL, "has an @id that is not an integer from 0 to 65535"), arguments, count);
    if (count != 1 || arguments->problem || !wgsl_has_lanes(arguments) || !wgsl_is_integer(arguments->type) ||
        arguments->count != 1 || (uint64_t)arguments->lanes[0].integer > UINT16_MAX) {
        return NULL;
    }
    *id = *arguments;
    char key[8];
    snprintf(key, sizeof key, "%u", (unsigned)(uint16_t)id->lanes[0].integer);
    return gpulap_wgsl_constant_find(evaluator, key);
}

static wgsl_value read_override(wgsl_evaluator *evaluator, uint32_t index)
{
    wgsl_value id = {0};
    const gpulap_wgsl_constant *given = evaluator->module->declarations[index].has_id
                                            ? read_id(evaluator, &id)
                                            : gpulap_wgsl_constant_find(evaluator, name_of(evaluator->module, index));
    bool has_type = gpulap_wgsl_accept(evaluator, ':');
    wgsl_value type = has_type ? gpulap_wgsl_type(evaluator) : (wgsl_value){0};
    wgsl_value value = wgsl_problem(NULL, "is an override with no default and no pipeline constant");
    if (gpulap_wgsl_accept(evaluator, '=')) {
        value = gpulap_wgsl_expression(evaluator);
        value = has_type ? gpulap_wgsl_assign(value, &type) : gpulap_wgsl_concretize(value);
    }
    if (!has_type) {
        type = value;
    }
    if (type.type == WGSL_UNKNOWN || type.type == WGSL_STRUCT || type.is_array || type.count != 1) {
        return gpulap_wgsl_inherit(wgsl_problem(NULL, "is an override that is not a scalar"), &type, 1);
    }
    value = given ? gpulap_wgsl_constant_convert(given->value, type.type) : gpulap_wgsl_cast(value, type.type);
    return gpulap_wgsl_inherit(value, &id, 1);
}

static void skip_attributes(wgsl_evaluator *evaluator)
{
    while (gpulap_wgsl_accept(evaluator, '@') && evaluator->next->kind == WGSL_WORD) {
        evaluator->next++;
        if (gpulap_wgsl_accept(evaluator, '(')) {
            const wgsl_value *unused;
            gpulap_wgsl_arguments(evaluator, ')', &unused);
        }
    }
}

/* The type's items are the types of its members. */
static wgsl_value read_struct(wgsl_evaluator *evaluator)
{
    wgsl_list members = {0};
    gpulap_wgsl_expect(evaluator, '{');
    do {
        skip_attributes(evaluator);
        if (evaluator->next->kind != WGSL_WORD) {
            break;
        }
        const char *name = evaluator->module->names + evaluator->next++->name;
        gpulap_wgsl_expect(evaluator, ':');
        wgsl_value member = gpulap_wgsl_type(evaluator);
        member.member = name;
        gpulap_wgsl_push(evaluator, &members, member);
    } while (gpulap_wgsl_accept(evaluator, ','));
    gpulap_wgsl_expect(evaluator, '}');

    wgsl_value type = {.is_type = true, .type = WGSL_STRUCT, .count = members.count};
    type.first_item = evaluator->items.count;
    for (uint32_t i = 0; i < members.count; i++) {
        gpulap_wgsl_push(evaluator, &evaluator->items, members.values[i]);
    }
    free(members.values);
    return type.count && type.count <= MAX_MEMBERS ? type : wgsl_problem(NULL, "has no members, or too many");
}

static wgsl_value read_by_kind(wgsl_evaluator *evaluator, uint32_t index)
{
    switch (evaluator->module->declarations[index].kind) {
    case WGSL_DECLARES_ENTRY_POINT:
        return read_size(evaluator);
    case WGSL_DECLARES_CONST:
        return read_const(evaluator);
    case WGSL_DECLARES_OVERRIDE:
        return read_override(evaluator, index);
    case WGSL_DECLARES_ALIAS:
        gpulap_wgsl_expect(evaluator, '=');
        return gpulap_wgsl_type(evaluator);
    case WGSL_DECLARES_STRUCT:
        return read_struct(evaluator);
    default:
        return wgsl_problem(NULL, "is not a const or an override");
    }
}

static wgsl_value read_declaration(wgsl_evaluator *evaluator, uint32_t index)
{
    const wgsl_declaration *declaration = &evaluator->module->declarations[index];
    evaluator->next = &evaluator->module->tokens[declaration->first_token];
    evaluator->stop = NULL;
    evaluator->override_uses = 0;
    wgsl_value value = read_by_kind(evaluator, index);
    if (evaluator->next->kind != WGSL_END) {
        gpulap_wgsl_stop(evaluator, WGSL_SYNTAX);
    }
    if (declaration->is_repeated || evaluator->stop) {
        value = wgsl_problem(NULL, declaration->is_repeated ? "is declared more than once" : evaluator->stop);
    }
    if (value.problem && !value.subject) {
        value.subject = name_of(evaluator->module, index);
    }
    return value;
}

/* A place on the path of the search, which is on the heap since a chain may have any length. */
typedef struct visit {
    const wgsl_token *next; /* NULL until the declaration is reached */
    uint32_t parent;
} visit;

static void evaluate_in_order(wgsl_evaluator *evaluator, uint32_t entry_point, visit *visits)
{
    const gpulap_wgsl *module = evaluator->module;
    visits[entry_point].parent = WGSL_NONE;
    for (uint32_t index = entry_point; index != WGSL_NONE;) {
        visit *current = &visits[index];
        if (!current->next) {
            current->next = &module->tokens[module->declarations[index].first_token];
            /* Only a cycle reads this before it is replaced. */
            evaluator->results[index] = wgsl_problem(name_of(module, index), "depends on itself");
        }
        const wgsl_token *token = current->next++;
        if (token->kind == WGSL_END) {
            evaluator->results[index] = read_declaration(evaluator, index);
            index = current->parent;
        } else if (token->kind != WGSL_WORD || token->declaration == WGSL_NONE || visits[token->declaration].next) {
            continue;
        } else if (token->declaration < module->entry_point_count) {
            evaluator->results[token->declaration] =
                wgsl_problem(name_of(module, token->declaration), "is not a const or an override");
        } else {
            visits[token->declaration].parent = index;
            index = token->declaration;
        }
    }
}

wgsl_value gpulap_wgsl_evaluate(const gpulap_wgsl *module, uint32_t entry_point, const gpulap_wgsl_constant *constants,
                                size_t constant_count)
{
    gpulap_wgsl_constant *sorted = gpulap_wgsl_constants_sort(constants, &constant_count);
    wgsl_value *results = calloc(module->declaration_count, sizeof *results);
    visit *visits = calloc(module->declaration_count, sizeof *visits);
    wgsl_evaluator evaluator = {
        .module = module, .constants = sorted, .constant_count = constant_count, .results = results};
    wgsl_value size = wgsl_problem(name_of(module, entry_point), WGSL_NO_MEMORY);
    if (sorted && results && visits) {
        evaluate_in_order(&evaluator, entry_point, visits);
        size = results[entry_point];
    }
    free(evaluator.arguments.values);
    free(evaluator.items.values);
    free(visits);
    free(results);
    free(sorted);
    return size;
}
