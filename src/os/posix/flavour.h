/* What the files of this folder need and POSIX does not give. linux/ and macos/ each have their own. */
#ifndef GPULAP_OS_POSIX_FLAVOUR_H
#define GPULAP_OS_POSIX_FLAVOUR_H

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>

void gpulap_flavour_name_thread(pthread_t thread, const char *name);
/* Registers a destructor of the calling thread, as C++ compilers do for a thread_local object. Not every C library can.
 */
void gpulap_flavour_at_thread_exit(void (*destructor)(void *));

/* Lets SIGCHLD be awaited. Where that is possible, orphans among this process's descendants become its children. */
void gpulap_flavour_expect_children(void);

typedef enum gpulap_sender {
    GPULAP_SENDER_OTHER,
    GPULAP_SENDER_CHILD,
    GPULAP_SENDER_TERMINAL
} gpulap_sender;

/* Takes one of these blocked signals, and returns its number. Not positive if it was interrupted. */
int gpulap_flavour_await_signal(const sigset_t *awaited, pid_t child, gpulap_sender *sender);

#endif
