/* CSV as in RFC 4180, with names that stay text in a spreadsheet. */
#include "export/export.h"
#include "export/fields.h"

#include <inttypes.h>

typedef struct table {
    gpulap_source *source;
    FILE *out;
    gpulap_fields fields;
    gpulap_text cell;
} table;

static size_t count_letters(const char *text)
{
    size_t count = 0;
    while ((text[count] | 0x20) >= 'a' && (text[count] | 0x20) <= 'z') {
        count++;
    }
    return count;
}

/* "TRUE", "MARCH1", "Sep-2", "Dec 1 10:00 pm" */
static bool is_date_or_truth(const char *text)
{
    static const char *const words[] = {"january", "february",  "march",   "april",    "may",      "june", "july",
                                        "august",  "september", "october", "november", "december", "true", "false"};
    size_t length = count_letters(text);
    if (length < 3 || text[length + strspn(text + length, "0123456789 -/.,:apmAPM")]) {
        return false;
    }
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        size_t same = 0;
        while (same < length && (text[same] | 0x20) == words[i][same]) {
            same++;
        }
        if (same == length) {
            return true;
        }
    }
    return false;
}

/* Quotes do not stop a spreadsheet from reading a cell as a formula, number or date. Only a word is safe. */
static bool needs_apostrophe(const char *text)
{
    unsigned char first = (unsigned char)*text;
    /* These lead the currency signs, the minus sign, and the full-width = + - @ and digits. */
    bool is_wide_letter = first >= 0x80 && first != 0xc2 && first != 0xe2 && first != 0xef;
    return first && first != '_' && !is_wide_letter && (!count_letters(text) || is_date_or_truth(text));
}

static void put_text(table *csv, const char *bytes)
{
    gpulap_text_clear(&csv->cell);
    gpulap_text_add_escaped(&csv->cell, bytes);
    const char *text = gpulap_text_string(&csv->cell);
    fputs(needs_apostrophe(text) ? "\"'" : "\"", csv->out);
    for (const char *quote; (quote = strchr(text, '"')); text = quote + 1) {
        fprintf(csv->out, "%.*s\"\"", (int)(quote - text), text);
    }
    fputs(text, csv->out);
    fputc('"', csv->out);
}

static bool put_line(void *user, const gpulap_item *item)
{
    table *csv = user;
    if (!gpulap_fields_fill(&csv->fields, item)) {
        return gpulap_source_out_of_memory(csv->source);
    }
    for (unsigned field = 0; field < GPULAP_FIELD_COUNT; field++) {
        const gpulap_value *value = &csv->fields.values[field];
        if (value->type == GPULAP_VALUE_TEXT) {
            put_text(csv, value->text);
        } else if (value->type != GPULAP_VALUE_NONE) {
            fprintf(csv->out, value->type == GPULAP_VALUE_SIGNED ? "%" PRId64 : "%" PRIu64, value->number);
        }
        fputs(field + 1 < GPULAP_FIELD_COUNT ? "," : "\r\n", csv->out);
    }
    return csv->cell.failed ? gpulap_source_out_of_memory(csv->source) : gpulap_export_check(csv->source, csv->out);
}

bool gpulap_export_csv(gpulap_source *source, FILE *out)
{
    /* Without a byte order mark, Excel reads a file in the system's code page. */
    fputs(out == stdout ? "" : "\xef\xbb\xbf", out);
    for (unsigned field = 0; field < GPULAP_FIELD_COUNT; field++) {
        fprintf(out, "%s%s", gpulap_field_name(field), field + 1 < GPULAP_FIELD_COUNT ? "," : "\r\n");
    }
    table csv = {.source = source, .out = out};
    bool is_done = gpulap_source_walk(source, put_line, &csv);
    gpulap_fields_free(&csv.fields);
    gpulap_text_free(&csv.cell);
    return is_done;
}
