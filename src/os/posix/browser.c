#include "os/browser.h"

#include "os/os.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __APPLE__
#define OPENER "open"
#else
#define OPENER "xdg-open"
#endif

enum {
    POLL_NS = 5000000,
    /* xdg-open lasts as long as the browser if it had to start one, but it fails at once. */
    FAILING_NS = 2000000000
};

/* The browser must outlive the terminal, and not write in it. */
static void become_opener(const char *path)
{
    setsid();
    int nowhere = open("/dev/null", O_RDWR);
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++) {
        dup2(nowhere, descriptor);
    }
    execlp(OPENER, OPENER, path, (char *)NULL);
    _exit(127);
}

bool gpulap_os_browser_open(const char *absolute_path)
{
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    pid_t id = fork();
    if (id == 0) {
        become_opener(absolute_path);
    }
    int status = 0;
    int64_t start_ns = gpulap_os_now_ns();
    while (id > 0 && waitpid(id, &status, WNOHANG) == 0 && gpulap_os_now_ns() - start_ns < FAILING_NS) {
        gpulap_os_sleep_ns(POLL_NS);
    }
    return id > 0 && status == 0;
}
