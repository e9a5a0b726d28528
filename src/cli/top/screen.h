/* The terminal on stdout, while the table has it. There is one for the process, and one thread uses it. */
#ifndef GPULAP_CLI_TOP_SCREEN_H
#define GPULAP_CLI_TOP_SCREEN_H

#include <stdbool.h>

/* False if stdout is no terminal that can show a page. Otherwise, until it is closed, any signal that ends or stops the
 * process first puts the terminal back. */
bool gpulap_screen_open(void);
void gpulap_screen_close(void);

typedef struct gpulap_screen_size {
    int columns;
    int rows;
} gpulap_screen_size;

gpulap_screen_size gpulap_screen_measure(void);
/* Replaces the page with these lines, which must fit. In a background job it does nothing. */
void gpulap_screen_draw(const char *lines);
/* The next key, or 0 if none came in that time. */
char gpulap_screen_read_key(int wait_ms);

#endif
