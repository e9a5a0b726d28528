/* The inspector's page with captures inside it. */
#ifndef GPULAP_CLI_VIEW_PAGE_H
#define GPULAP_CLI_VIEW_PAGE_H

#include <stdbool.h>
#include <stdio.h>

/* The installed page, to be freed. NULL after a message. */
char *gpulap_page_find(void);
/* Writes that page, and then the captures at `paths`, which end with NULL. False after a message about a file that
 * could not be read. Failed writes are left in `out`. */
bool gpulap_page_write(FILE *out, const char *page_path, char *const *paths);

#endif
