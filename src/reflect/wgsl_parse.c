/* Makes a module of the declarations that a workgroup size can lead to. */
#include "capture/array.h"
#include "capture/hash.h"
#include "reflect/wgsl_outline.h"

#include <stdlib.h>
#include <string.h>

typedef struct builder {
    gpulap_wgsl *module;
    wgsl_outline outline;
    uint32_t *heading_of; /* for each declaration */
    uint32_t declaration_capacity;
    uint32_t token_count;
    uint32_t token_capacity;
    uint32_t names_bytes;
    uint32_t names_capacity;
} builder;

static bool keep_name(builder *build, wgsl_text name, uint32_t *offset)
{
    size_t size_bytes = wgsl_text_bytes(name);
    if (!GPULAP_RESERVE(build->module->names, build->names_capacity, build->names_bytes + size_bytes + 1)) {
        return false;
    }
    *offset = build->names_bytes;
    memcpy(build->module->names + *offset, name.at, size_bytes);
    build->names_bytes += (uint32_t)size_bytes + 1;
    return true;
}

/* Its tokens are read later, so that a long chain needs no recursion. */
static bool keep_declaration(builder *build, wgsl_heading *heading)
{
    gpulap_wgsl *module = build->module;
    if (heading->declaration != WGSL_NONE) {
        return true;
    }
    if (!GPULAP_RESERVE(module->declarations, build->declaration_capacity, module->declaration_count + 1)) {
        return false;
    }
    heading->declaration = module->declaration_count++;
    build->heading_of[heading->declaration] = (uint32_t)(heading - build->outline.headings);
    wgsl_declaration *declaration = &module->declarations[heading->declaration];
    declaration->kind = heading->kind;
    declaration->is_repeated = heading->is_repeated;
    declaration->has_id = heading->kind == WGSL_DECLARES_OVERRIDE && wgsl_text_bytes(heading->id);
    return keep_name(build, heading->name, &declaration->name);
}

static bool keep_word(builder *build, wgsl_text word, bool may_refer, wgsl_token *token)
{
    wgsl_heading *heading = may_refer ? gpulap_wgsl_outline_find(&build->outline, word) : NULL;
    if (!heading) {
        token->declaration = WGSL_NONE;
        return keep_name(build, word, &token->name);
    }
    if (!keep_declaration(build, heading)) {
        return false;
    }
    token->declaration = heading->declaration;
    token->name = build->module->declarations[heading->declaration].name;
    return true;
}

static bool push_token(builder *build, wgsl_token token)
{
    if (!GPULAP_RESERVE(build->module->tokens, build->token_capacity, build->token_count + 1)) {
        return false;
    }
    build->module->tokens[build->token_count++] = token;
    return true;
}

static bool is_symbol(wgsl_lexeme lexeme, char symbol)
{
    return lexeme.kind == WGSL_SYMBOL && *lexeme.text.at == symbol;
}

static bool keep_tokens(builder *build, wgsl_text rest)
{
    wgsl_lexeme before = {WGSL_END, {rest.at, rest.at}};
    for (wgsl_lexeme lexeme = gpulap_wgsl_lex(&rest); lexeme.kind != WGSL_END;) {
        wgsl_lexeme after = gpulap_wgsl_lex(&rest);
        wgsl_token token = {.kind = (uint8_t)lexeme.kind,
                            .is_joined = before.kind != WGSL_END && before.text.end == lexeme.text.at};
        if (lexeme.kind == WGSL_SYMBOL) {
            token.symbol = *lexeme.text.at;
        } else if (lexeme.kind == WGSL_NUMBER) {
            wgsl_value literal = gpulap_wgsl_literal(lexeme.text);
            token.type = (uint8_t)literal.type;
            token.number = literal.lanes[0];
        } else {
            /* Members and attributes have names of their own, which hide nothing. */
            bool may_refer = !is_symbol(before, '.') && !is_symbol(before, '@') && !is_symbol(after, ':');
            if (!keep_word(build, lexeme.text, may_refer, &token)) {
                return false;
            }
        }
        if (!push_token(build, token)) {
            return false;
        }
        before = lexeme;
        lexeme = after;
    }
    return true;
}

static bool keep_what_sizes_need(builder *build)
{
    gpulap_wgsl *module = build->module;
    wgsl_heading *headings = build->outline.headings;
    for (uint32_t i = 0; i < build->outline.count; i++) {
        if (headings[i].kind == WGSL_DECLARES_ENTRY_POINT && !keep_declaration(build, &headings[i])) {
            return false;
        }
    }
    module->entry_point_count = module->declaration_count;
    for (uint32_t i = 0; i < module->declaration_count; i++) {
        const wgsl_heading *heading = &headings[build->heading_of[i]];
        module->declarations[i].first_token = build->token_count;
        if ((module->declarations[i].has_id && !keep_tokens(build, heading->id)) ||
            (heading->kind != WGSL_DECLARES_OTHER && !keep_tokens(build, heading->body)) ||
            !push_token(build, (wgsl_token){.kind = WGSL_END})) {
            return false;
        }
    }
    return true;
}

/* Without what an editor puts before the code, or `sizeof` after it. */
static wgsl_text trim(wgsl_text text)
{
    if (wgsl_text_bytes(text) >= 3 && memcmp(text.at, "\xEF\xBB\xBF", 3) == 0) {
        text.at += 3;
    }
    while (text.end > text.at && text.end[-1] == '\0') {
        text.end--;
    }
    return text;
}

gpulap_wgsl *gpulap_wgsl_parse(const char *text, size_t size_bytes)
{
    wgsl_text code = trim(gpulap_wgsl_text(text, size_bytes));
    builder build = {.module = calloc(1, sizeof(gpulap_wgsl))};
    if (build.module && gpulap_wgsl_outline_read(&build.outline, code)) {
        build.heading_of = calloc((size_t)build.outline.count + 1, sizeof *build.heading_of);
    }
    bool has_memory = build.heading_of && keep_what_sizes_need(&build);
    free(build.heading_of);
    free(build.outline.headings);
    if (!has_memory) {
        gpulap_wgsl_destroy(build.module);
        return NULL;
    }
    uint64_t hash = gpulap_hash(code.at, wgsl_text_bytes(code), 0);
    build.module->code_hash = hash ? hash : 1;
    build.module->broken_line = build.outline.broken_line;
    return build.module;
}

void gpulap_wgsl_destroy(gpulap_wgsl *module)
{
    if (module) {
        free(module->declarations);
        free(module->tokens);
        free(module->names);
        free(module);
    }
}

uint64_t gpulap_wgsl_code_hash(const gpulap_wgsl *module)
{
    return module ? module->code_hash : 0;
}
