/* A moment for last work before Ctrl-C or its like ends someone else's program. One thread at a time may call these. */
#ifndef GPULAP_OS_REPRIEVE_H
#define GPULAP_OS_REPRIEVE_H

/* The next interrupt calls `wait`, and then has the effect that it would have had. One that the program ignores, or
 * sets a handler for later, is left alone. `wait` may only read the clock, sleep and use atomics. The program may keep
 * our handler for good, so call gpulap_thread_keep_code_loaded first. */
void gpulap_os_reprieve_begin(void (*wait)(void));
/* Safe in a forked child, and without a begin. */
void gpulap_os_reprieve_end(void);

#endif
