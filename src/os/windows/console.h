/* The console's code page and its Ctrl-C, which the files for programs share. */
#ifndef GPULAP_OS_WINDOWS_CONSOLE_H
#define GPULAP_OS_WINDOWS_CONSOLE_H

/* The code page outlives the process, so it is put back at the end, and for as long as the user's program runs. */
void gpulap_win32_console_use_utf8(bool uses_it);

/* Has Ctrl-C and Ctrl-Break call `catcher`, on a thread of their own, instead of ending the process. NULL undoes it. */
void gpulap_win32_console_catch(void (*catcher)(void));
/* Has `clean_up` called when the process exits, or an interrupt ends it. NULL undoes it. */
void gpulap_win32_console_on_end(void (*clean_up)(void));

#endif
