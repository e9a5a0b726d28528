/* The grammar of expressions, which are evaluated as they are read. */
#include "capture/array.h"
#include "reflect/wgsl_evaluator.h"

#include <string.h>

/* A level takes up to 3 KiB of stack, of which WebAssembly has 64 KiB by default. */
#define MAX_DEPTH 16

void gpulap_wgsl_stop(wgsl_evaluator *evaluator, const char *problem)
{
    static const wgsl_token end = {.kind = WGSL_END};
    evaluator->stop = evaluator->stop ? evaluator->stop : problem;
    evaluator->next = &end;
}

bool gpulap_wgsl_accept(wgsl_evaluator *evaluator, char symbol)
{
    bool matches = evaluator->next->symbol == symbol;
    evaluator->next += matches;
    return matches;
}

void gpulap_wgsl_expect(wgsl_evaluator *evaluator, char symbol)
{
    if (!gpulap_wgsl_accept(evaluator, symbol)) {
        gpulap_wgsl_stop(evaluator, WGSL_SYNTAX);
    }
}

void gpulap_wgsl_push(wgsl_evaluator *evaluator, wgsl_list *list, wgsl_value value)
{
    if (GPULAP_RESERVE(list->values, list->capacity, list->count + 1)) {
        list->values[list->count++] = value;
    } else {
        gpulap_wgsl_stop(evaluator, WGSL_NO_MEMORY);
    }
}

static wgsl_value give_up(wgsl_evaluator *evaluator, const char *problem)
{
    gpulap_wgsl_stop(evaluator, problem);
    return wgsl_problem(NULL, problem);
}

static wgsl_value read_enclosed(wgsl_evaluator *evaluator, char close)
{
    bool was_in_template = evaluator->is_in_template;
    evaluator->is_in_template = close == '>';
    wgsl_value value = gpulap_wgsl_expression(evaluator);
    evaluator->is_in_template = was_in_template;
    return value;
}

uint32_t gpulap_wgsl_arguments(wgsl_evaluator *evaluator, char close, const wgsl_value **arguments)
{
    wgsl_list *list = &evaluator->arguments;
    uint32_t first = list->count;
    while (evaluator->next->symbol != close) {
        gpulap_wgsl_push(evaluator, list, read_enclosed(evaluator, close));
        if (!gpulap_wgsl_accept(evaluator, ',')) {
            break;
        }
    }
    gpulap_wgsl_expect(evaluator, close);
    uint32_t count = list->count - first;
    *arguments = count ? list->values + first : NULL;
    list->count = first;
    return count;
}

static wgsl_value read_bitcast(wgsl_evaluator *evaluator)
{
    const wgsl_value *arguments;
    if (gpulap_wgsl_arguments(evaluator, '>', &arguments) != 1) {
        return give_up(evaluator, WGSL_SYNTAX);
    }
    wgsl_value type = arguments[0];
    gpulap_wgsl_expect(evaluator, '(');
    if (gpulap_wgsl_arguments(evaluator, ')', &arguments) != 1) {
        return give_up(evaluator, WGSL_SYNTAX);
    }
    return gpulap_wgsl_bitcast(&type, arguments[0]);
}

static wgsl_value read_declared(wgsl_evaluator *evaluator, uint32_t index)
{
    const wgsl_declaration *declaration = &evaluator->module->declarations[index];
    evaluator->override_uses += declaration->kind == WGSL_DECLARES_OVERRIDE;
    return evaluator->results[index];
}

/* Only predeclared types take a template list, so '<' after any other name compares or shifts. */
static wgsl_value read_predeclared(wgsl_evaluator *evaluator, const char *name)
{
    if (strcmp(name, "true") == 0 || strcmp(name, "false") == 0) {
        return wgsl_integer(WGSL_BOOL, name[0] == 't');
    }
    if (strcmp(name, "bitcast") == 0 && gpulap_wgsl_accept(evaluator, '<')) {
        return read_bitcast(evaluator);
    }
    const wgsl_value *arguments;
    wgsl_value type;
    bool is_matrix = strncmp(name, "mat", 3) == 0 && name[3] >= '2' && name[3] <= '4' && name[4] == 'x';
    if (is_matrix) {
        type = wgsl_problem(name, "is not a type that gpulap can evaluate");
    } else if (!gpulap_wgsl_builtin_type(name, &type)) {
        if (!gpulap_wgsl_accept(evaluator, '(')) {
            return wgsl_problem(name, "is not declared");
        }
        uint32_t count = gpulap_wgsl_arguments(evaluator, ')', &arguments);
        return gpulap_wgsl_builtin_call(name, arguments, count);
    }
    if (gpulap_wgsl_accept(evaluator, '<')) {
        uint32_t count = gpulap_wgsl_arguments(evaluator, '>', &arguments);
        return is_matrix ? type : gpulap_wgsl_specialize(type, arguments, count);
    }
    return type;
}

static wgsl_value read_name(wgsl_evaluator *evaluator)
{
    if (evaluator->next->kind != WGSL_WORD) {
        return give_up(evaluator, WGSL_SYNTAX);
    }
    const wgsl_token *word = evaluator->next++;
    return word->declaration != WGSL_NONE ? read_declared(evaluator, word->declaration)
                                          : read_predeclared(evaluator, evaluator->module->names + word->name);
}

wgsl_value gpulap_wgsl_type(wgsl_evaluator *evaluator)
{
    wgsl_value type = read_name(evaluator);
    return type.is_type ? type : gpulap_wgsl_inherit(wgsl_problem(NULL, "has a value in place of a type"), &type, 1);
}

static wgsl_value read_primary(wgsl_evaluator *evaluator)
{
    if (evaluator->next->kind == WGSL_NUMBER) {
        const wgsl_token *token = evaluator->next++;
        wgsl_value number = {.type = (wgsl_type)token->type, .count = 1, .lanes = {token->number}};
        return token->type ? number : wgsl_problem(NULL, "has a number that is malformed or too large");
    }
    if (gpulap_wgsl_accept(evaluator, '(')) {
        wgsl_value value = read_enclosed(evaluator, ')');
        gpulap_wgsl_expect(evaluator, ')');
        return value;
    }
    wgsl_value named = read_name(evaluator);
    if (!gpulap_wgsl_accept(evaluator, '(')) {
        return named;
    }
    const wgsl_value *arguments;
    uint32_t count = gpulap_wgsl_arguments(evaluator, ')', &arguments);
    return gpulap_wgsl_make(evaluator, &named, arguments, count);
}

static wgsl_value read_singular(wgsl_evaluator *evaluator)
{
    uint32_t override_uses = evaluator->override_uses;
    wgsl_value value = read_primary(evaluator);
    for (;;) {
        if (gpulap_wgsl_accept(evaluator, '[')) {
            value = gpulap_wgsl_index(evaluator, value, read_enclosed(evaluator, ']'));
            gpulap_wgsl_expect(evaluator, ']');
        } else if (!gpulap_wgsl_accept(evaluator, '.')) {
            break;
        } else if (evaluator->next->kind == WGSL_WORD) {
            value = gpulap_wgsl_member(evaluator, value, evaluator->module->names + evaluator->next++->name);
        } else {
            return give_up(evaluator, WGSL_SYNTAX);
        }
    }
    /* What depends on an override, such as select(1, 2, flag), is never abstract. */
    return evaluator->override_uses != override_uses ? gpulap_wgsl_concretize(value) : value;
}

static wgsl_value read_unary(wgsl_evaluator *evaluator)
{
    const wgsl_token *first = evaluator->next;
    while (evaluator->next->symbol == '-' || evaluator->next->symbol == '!' || evaluator->next->symbol == '~') {
        evaluator->next++;
    }
    const wgsl_token *last = evaluator->next;
    wgsl_value value = read_singular(evaluator);
    while (last > first) {
        value = gpulap_wgsl_unary((--last)->symbol, value);
    }
    return value;
}

/* The binary operator that comes next, or some other symbol, or 0. */
static int peek_operator(const wgsl_evaluator *evaluator)
{
    const wgsl_token *next = evaluator->next;
    int symbol = (uint8_t)next->symbol;
    if (!symbol || (symbol == '>' && evaluator->is_in_template)) {
        return 0;
    }
    int second = next[1].is_joined ? (uint8_t)next[1].symbol : 0;
    bool is_pair = (second == symbol && strchr("<>&|", symbol)) || (second == '=' && strchr("<>=!", symbol));
    return is_pair ? WGSL_PAIR(symbol, second) : symbol;
}

/* Takes the next operator if it is among these, which end with 0. */
static int accept_operator(wgsl_evaluator *evaluator, const int *symbols)
{
    int symbol = peek_operator(evaluator);
    while (*symbols && *symbols != symbol) {
        symbols++;
    }
    evaluator->next += *symbols > 0xFF ? 2 : *symbols != 0;
    return *symbols;
}

/* Each of these continues from its first unary expression. */

static void continue_product(wgsl_evaluator *evaluator, wgsl_value *left)
{
    static const int symbols[] = {'*', '/', '%', 0};
    for (int symbol; (symbol = accept_operator(evaluator, symbols));) {
        *left = gpulap_wgsl_binary(symbol, *left, read_unary(evaluator));
    }
}

static void continue_shift_or_sum(wgsl_evaluator *evaluator, wgsl_value *left)
{
    static const int shifts[] = {WGSL_PAIR('<', '<'), WGSL_PAIR('>', '>'), 0};
    static const int sums[] = {'+', '-', 0};
    int symbol = accept_operator(evaluator, shifts);
    if (symbol) {
        uint32_t override_uses = evaluator->override_uses;
        wgsl_value distance = read_unary(evaluator);
        bool is_constant = evaluator->override_uses == override_uses;
        *left = gpulap_wgsl_binary(symbol, is_constant ? *left : gpulap_wgsl_concretize(*left), distance);
        return;
    }
    continue_product(evaluator, left);
    while ((symbol = accept_operator(evaluator, sums))) {
        wgsl_value right = read_unary(evaluator);
        continue_product(evaluator, &right);
        *left = gpulap_wgsl_binary(symbol, *left, right);
    }
}

static void continue_comparison(wgsl_evaluator *evaluator, wgsl_value *left)
{
    static const int symbols[] = {
        '<', '>', WGSL_PAIR('<', '='), WGSL_PAIR('>', '='), WGSL_PAIR('=', '='), WGSL_PAIR('!', '='), 0};
    continue_shift_or_sum(evaluator, left);
    int symbol = accept_operator(evaluator, symbols);
    if (symbol) {
        wgsl_value right = read_unary(evaluator);
        continue_shift_or_sum(evaluator, &right);
        *left = gpulap_wgsl_binary(symbol, *left, right);
    }
}

/* WGSL gives & | ^ && || no precedence over each other: a run has one of them, and a mix needs parentheses. */
wgsl_value gpulap_wgsl_expression(wgsl_evaluator *evaluator)
{
    if (evaluator->depth == MAX_DEPTH) {
        return give_up(evaluator, "is nested too deeply");
    }
    evaluator->depth++;
    wgsl_value left = read_unary(evaluator);
    int symbol = peek_operator(evaluator);
    bool is_bitwise = symbol == '&' || symbol == '|' || symbol == '^';
    if (!is_bitwise) {
        continue_comparison(evaluator, &left);
        symbol = peek_operator(evaluator);
    }
    bool is_run = is_bitwise || symbol == WGSL_PAIR('&', '&') || symbol == WGSL_PAIR('|', '|');
    while (is_run && accept_operator(evaluator, (const int[]){symbol, 0})) {
        wgsl_value right = read_unary(evaluator);
        if (!is_bitwise) {
            continue_comparison(evaluator, &right);
        }
        left = gpulap_wgsl_binary(symbol, left, right);
    }
    evaluator->depth--;
    return left;
}
