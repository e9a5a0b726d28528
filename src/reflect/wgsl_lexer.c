#include "reflect/wgsl_lexer.h"

#include <gpulap/wgsl.h>

#include <string.h>

#define NOT_UTF8 UINT32_MAX

wgsl_text gpulap_wgsl_text(const char *text, size_t size_bytes)
{
    if (!text) {
        text = "";
        size_bytes = 0;
    }
    return (wgsl_text){text, text + (size_bytes == GPULAP_WGSL_STRLEN ? strlen(text) : size_bytes)};
}

int gpulap_wgsl_text_compare(wgsl_text a, wgsl_text b)
{
    size_t a_bytes = wgsl_text_bytes(a);
    size_t b_bytes = wgsl_text_bytes(b);
    int order = memcmp(a.at, b.at, a_bytes < b_bytes ? a_bytes : b_bytes);
    return order ? order : (a_bytes > b_bytes) - (a_bytes < b_bytes);
}

/* `rest` is not empty. Of bytes that are not UTF-8 it takes one. */
static uint32_t take_character(wgsl_text *rest)
{
    static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
    uint32_t first = (uint8_t)*rest->at++;
    if (first < 0x80) {
        return first;
    }
    size_t more = first >= 0xF0 ? 3 : first >= 0xE0 ? 2 : 1;
    if (first < 0xC0 || first > 0xF4 || wgsl_text_bytes(*rest) < more) {
        return NOT_UTF8;
    }
    uint32_t character = first & (0x3FU >> more);
    for (size_t i = 0; i < more; i++) {
        uint8_t byte = (uint8_t)rest->at[i];
        if ((byte & 0xC0) != 0x80) {
            return NOT_UTF8;
        }
        character = character << 6 | (byte & 0x3FU);
    }
    if (character < least[more] || character > 0x10FFFF || (character >= 0xD800 && character <= 0xDFFF)) {
        return NOT_UTF8;
    }
    rest->at += more;
    return character;
}

static bool is_line_break(uint32_t c)
{
    return (c >= '\n' && c <= '\r') || c == 0x85 || c == 0x2028 || c == 0x2029;
}

static bool is_in_line(uint32_t c)
{
    return !is_line_break(c);
}

static bool is_blank(uint32_t c)
{
    return c == ' ' || c == '\t' || is_line_break(c) || c == 0x200E || c == 0x200F;
}

static bool is_digit(uint32_t c)
{
    return c >= '0' && c <= '9';
}

/* Valid WGSL has nothing but identifiers and blankspace beyond ASCII, so Unicode's tables are not needed. Controls
 * and general punctuation are still kept out, because names are printed. */
static bool is_in_word(uint32_t c)
{
    if (c < 0x80) {
        return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || is_digit(c) || c == '_';
    }
    if (c >= 0x2000 && c <= 0x206F) {
        return c == 0x200C || c == 0x200D || c == 0x203F || c == 0x2040 || c == 0x2054;
    }
    return c > 0xA0 && c != 0xFEFF && c != NOT_UTF8;
}

static inline void skip_while(wgsl_text *rest, bool (*matches)(uint32_t))
{
    for (wgsl_text ahead = *rest; ahead.at < ahead.end && matches(take_character(&ahead));) {
        rest->at = ahead.at;
    }
}

static bool take_pair(wgsl_text *rest, const char pair[2])
{
    bool matches = wgsl_text_bytes(*rest) >= 2 && rest->at[0] == pair[0] && rest->at[1] == pair[1];
    rest->at += matches ? 2 : 0;
    return matches;
}

/* Returns false if the comment never ends. */
static bool skip_block_comment(wgsl_text *rest)
{
    size_t depth = 1;
    while (depth && rest->at < rest->end) {
        if (take_pair(rest, "/*")) {
            depth++;
        } else if (take_pair(rest, "*/")) {
            depth--;
        } else {
            rest->at++;
        }
    }
    return depth == 0;
}

static void skip_number(wgsl_text *rest)
{
    char exponent = take_pair(rest, "0x") || take_pair(rest, "0X") ? 'p' : 'e';
    for (bool allows_sign = false; rest->at < rest->end; rest->at++) {
        uint8_t c = (uint8_t)*rest->at;
        if (c >= 0x80 || !(is_in_word(c) || c == '.' || (allows_sign && (c == '+' || c == '-')))) {
            return;
        }
        allows_sign = (c | 0x20) == exponent;
    }
}

static wgsl_token_kind take_lexeme(wgsl_text *rest)
{
    if (rest->at == rest->end) {
        return WGSL_END;
    }
    wgsl_text ahead = *rest;
    uint32_t c = take_character(&ahead);
    if (is_digit(c) || (c == '.' && ahead.at < ahead.end && is_digit((uint8_t)*ahead.at))) {
        skip_number(rest);
        return WGSL_NUMBER;
    }
    *rest = ahead;
    if (is_in_word(c)) {
        skip_while(rest, is_in_word);
        return WGSL_WORD;
    }
    return c > ' ' && c < 0x7F ? WGSL_SYMBOL : WGSL_INVALID;
}

wgsl_lexeme gpulap_wgsl_lex(wgsl_text *rest)
{
    for (;;) {
        skip_while(rest, is_blank);
        const char *start = rest->at;
        if (take_pair(rest, "//")) {
            skip_while(rest, is_in_line);
        } else if (!take_pair(rest, "/*")) {
            wgsl_token_kind kind = take_lexeme(rest);
            return (wgsl_lexeme){kind, {start, rest->at}};
        } else if (!skip_block_comment(rest)) {
            return (wgsl_lexeme){WGSL_INVALID, {start, rest->at}};
        }
    }
}

size_t gpulap_wgsl_count_line_breaks(wgsl_text text)
{
    size_t count = 0;
    while (text.at < text.end) {
        count += take_pair(&text, "\r\n") || is_line_break(take_character(&text));
    }
    return count;
}
