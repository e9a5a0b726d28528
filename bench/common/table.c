#include "bench.h"

#include <stdarg.h>
#include <string.h>

#define MAX_ROWS 64
#define MAX_COLUMNS 12
#define MAX_ROW_BYTES 256

static char rows[MAX_ROWS][MAX_ROW_BYTES];
static size_t row_count;

void bench_row(const char *format, ...)
{
    if (row_count == MAX_ROWS) {
        bench_fail("more than %d rows in one table", MAX_ROWS);
    }
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(rows[row_count++], MAX_ROW_BYTES, format, arguments);
    va_end(arguments);
}

/* Returns the cell's length, and moves on to the next cell. */
static int take_cell(const char **cursor)
{
    size_t length = strcspn(*cursor, "\t");
    *cursor += length + ((*cursor)[length] == '\t');
    return (int)length;
}

/* Figures are aligned on the right, and words on the left. */
static bool is_figure(const char *cell)
{
    return *cell && strchr("+-0123456789", *cell);
}

void bench_print_table(void)
{
    int widths[MAX_COLUMNS] = {0};
    bool has_figures[MAX_COLUMNS] = {false};
    for (size_t row = 0; row < row_count; row++) {
        const char *cursor = rows[row];
        for (size_t column = 0; column < MAX_COLUMNS && *cursor; column++) {
            has_figures[column] |= row > 0 && is_figure(cursor);
            int length = take_cell(&cursor);
            widths[column] = length > widths[column] ? length : widths[column];
        }
    }
    putchar('\n');
    for (size_t row = 0; row < row_count; row++) {
        const char *cursor = rows[row];
        for (size_t column = 0; column < MAX_COLUMNS && cursor[strspn(cursor, "\t")]; column++) {
            const char *cell = cursor;
            int length = take_cell(&cursor);
            int left_aligned_width = cursor[strspn(cursor, "\t")] ? -widths[column] : 0;
            printf("  %*.*s", has_figures[column] ? widths[column] : left_aligned_width, length, cell);
        }
        putchar('\n');
    }
    row_count = 0;
}
