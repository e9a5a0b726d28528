/* The terminal on stdout, while the table has it. There is one for the process, and one thread uses it. */
#ifndef GPULAP_OS_SCREEN_H
#define GPULAP_OS_SCREEN_H

#include <stdbool.h>
#include <stdio.h>

/* The alternate page, no cursor, and no wrapping. */
#define GPULAP_SCREEN_ENTER "\033[?1049h\033[?25l\033[?7l"
#define GPULAP_SCREEN_LEAVE "\033[?7h\033[?25h\033[?1049l"

/* The width of the terminal that `out` is, or 0. It needs no open screen. */
int gpulap_screen_columns_of(FILE *out);

/* False if stdout is no terminal that can show a page. Otherwise, until it is closed, any signal that ends or stops the
 * process first puts the terminal back. */
bool gpulap_screen_open(void);
void gpulap_screen_close(void);

typedef struct gpulap_screen_size {
    int columns;
    int rows;
} gpulap_screen_size;

gpulap_screen_size gpulap_screen_measure(void);
/* Writes text and escape sequences to the alternate page. In a background job it does nothing. */
void gpulap_screen_write(const char *text);
/* The next key, or 0 if none came in that time. */
char gpulap_screen_read_key(int wait_ms);
/* Says whether Ctrl-Z may go to the calling thread. If only the one that draws takes it, no page is half drawn when
 * the terminal is put back. */
void gpulap_screen_take_suspension(bool takes_it);

/* Takes the place of this process's standard descriptors that are terminals: stdin becomes empty, and what is written
 * to the others goes to `file`. False, with the cause in errno, if it cannot. */
bool gpulap_screen_divert_output(int file);
/* Puts the descriptors back. Returns 0, or the errno of a write to the file that failed. */
int gpulap_screen_restore_output(void);

#endif
