/* A program for `gpulap record` to run. It does what its arguments say, in order:
 *
 *   instance, device, work   get that far with Vulkan, and clean up; PROBE_LABEL names the work
 *   daemon                   work, with the capture's descriptor reused for the file "mine" half-way
 *   state                    print the signal mask, the ignored signals and the open descriptors
 *   signals                  print "ready", then each signal that arrives, up to SIGTERM
 *   pause                    print "ready", and wait to be killed
 *   crash, fail              die of SIGKILL; exit with status 3 */
#include "vulkan_kit.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void reuse_descriptor_of_capture(void)
{
    struct stat capture;
    stat(getenv("GPULAP_OUTPUT"), &capture); /* NOLINT(clang-analyzer-core.NonNullParamChecker) */
    for (int descriptor = 0;; descriptor = (descriptor + 1) % 256) {
        struct stat status;
        if (fstat(descriptor, &status) == 0 && status.st_dev == capture.st_dev && status.st_ino == capture.st_ino) {
            dup2(open("mine", O_WRONLY | O_CREAT, 0600), descriptor);
            return;
        }
        usleep(100);
    }
}

static void use_vulkan(const char *stage)
{
    vulkan_kit kit = kit_create_instance(NULL);
    if (strcmp(stage, "instance") != 0) {
        kit_create_device(&kit, NULL);
    }
    if (strcmp(stage, "daemon") == 0) {
        reuse_descriptor_of_capture();
    }
    if (strcmp(stage, "work") == 0 || strcmp(stage, "daemon") == 0) {
        kit_buffer buffer = kit_create_device_buffer(&kit, 1 << 20);
        VkCommandBuffer commands = kit_begin_new(&kit, 0);
        kit_begin_label(&kit, commands, getenv("PROBE_LABEL") ? getenv("PROBE_LABEL") : "probe's work");
        vkCmdFillBuffer(commands, buffer.buffer, 0, VK_WHOLE_SIZE, 1);
        kit_barrier(commands);
        kit_end_label(&kit, commands);
        kit_end(commands);
        kit_submit_and_wait(&kit, commands);
        kit_destroy_buffer(&kit, &buffer);
    }
    kit_destroy(&kit);
}

static void print_state(void)
{
    sigset_t blocked;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    for (int number = 1; number < SIGRTMIN; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN) {
            printf("ignores %d\n", number);
        }
        if (sigismember(&blocked, number) == 1) {
            printf("blocks %d\n", number);
        }
    }
    for (int descriptor = 0; descriptor < 256; descriptor++) {
        if (fcntl(descriptor, F_GETFD) >= 0) {
            printf("has descriptor %d\n", descriptor);
        }
    }
}

static void print_signals(void)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    puts("ready");
    for (int number = 0; number != SIGTERM && sigwait(&all, &number) == 0;) {
        printf("signal %d\n", number);
    }
}

int main(int count, char **arguments)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (int i = 1; i < count; i++) {
        const char *step = arguments[i];
        if (strcmp(step, "state") == 0) {
            print_state();
        } else if (strcmp(step, "signals") == 0) {
            print_signals();
        } else if (strcmp(step, "pause") == 0) {
            puts("ready");
            pause();
        } else if (strcmp(step, "crash") == 0) {
            raise(SIGKILL);
        } else if (strcmp(step, "fail") == 0) {
            return 3;
        } else {
            use_vulkan(step);
        }
    }
    puts("probe done");
    return 0;
}
