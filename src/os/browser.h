/* The user's web browser. */
#ifndef GPULAP_OS_BROWSER_H
#define GPULAP_OS_BROWSER_H

#include <stdbool.h>

/* Opens a local HTML file, and does not wait for the browser to close. False if none could be started. */
bool gpulap_os_browser_open(const char *absolute_path);

#endif
