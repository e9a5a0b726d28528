/* Text for a terminal, built in memory. Widths and letter case come from the C library: give the calling thread a
 * UTF-8 locale, or each character counts as one column. */
#ifndef GPULAP_ANALYSIS_TEXT_H
#define GPULAP_ANALYSIS_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* All zero is empty. Once memory has run out, `failed` stays set and nothing more is added. */
typedef struct gpulap_text {
    char *bytes;
    uint32_t length;
    uint32_t capacity;
    bool failed;
} gpulap_text;

/* Never NULL, and valid until the text changes. */
const char *gpulap_text_string(const gpulap_text *text);
void gpulap_text_clear(gpulap_text *text);
void gpulap_text_free(gpulap_text *text);

void gpulap_text_add(gpulap_text *text, const char *string);
void gpulap_text_printf(gpulap_text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
void gpulap_text_vprintf(gpulap_text *text, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));
void gpulap_text_repeat(gpulap_text *text, char character, int count);
/* Adds `separator`, unless the text is empty. */
void gpulap_text_separate(gpulap_text *text, const char *separator);
/* Drops the spaces before it. */
void gpulap_text_end_line(gpulap_text *text);

/* Adds anyone's bytes, with escapes such as \x1b for invalid UTF-8 and for whatever would steer a terminal. */
void gpulap_text_add_escaped(gpulap_text *text, const char *string);
/* Adds anyone's bytes as UTF-8, with U+FFFD for each byte that is not. */
void gpulap_text_add_valid(gpulap_text *text, const char *string);
/* Adds what was typed, without the white space around it. */
void gpulap_text_add_trimmed(gpulap_text *text, const char *string);
/* Adds joined names to be kept for each row. Of more than GPULAP_MAX_STRING_BYTES, ".." replaces the start. */
void gpulap_text_add_path_end(gpulap_text *text, const char *path);

/* The next three take strings that are escaped already. */
int gpulap_text_width(const char *string);
/* Adds at most `width` columns, leaving out the middle if need be. Returns the columns added. */
int gpulap_text_add_fitted(gpulap_text *text, const char *string, int width);
/* Adds whole lines. The first goes on from column `column`, and the others start with `indent` spaces. */
void gpulap_text_add_wrapped(gpulap_text *text, const char *string, int column, int indent, int width);

/* Whether `string` contains `pattern`, or matches it as a whole with * and ? as wildcards. Letter case is ignored. */
bool gpulap_text_matches(const char *string, const char *pattern);

#endif
