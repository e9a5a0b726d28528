/* A Windows program for `gpulap record` to run. It does what its arguments say, in order:
 *
 *   echo ...       print the other arguments, each in brackets
 *   work           open Vulkan if need be, and fill a buffer
 *   close          destroy the device and the instance
 *   dll            time a scope with libgpulap.dll, and free that with the session still running
 *   console ...    run the other arguments in a new console, print what that then shows, and exit as they did
 *   await FILE     print "ready", and wait for that file
 *   rest           give gpulap's thread a second
 *   orphan         start a copy that outlives this one
 *   ctrl-c         press it, and wait to be ended
 *   ucrt-exit      call the exit() that MSVC's programs use
 *   quit, crash    call ExitProcess(7); die of an access violation */
#include "vulkan_kit.h"

#include "os/process.h"
#include "os/windows/spawn.h"

#include <gpulap/gpulap.h>

#include <dlfcn.h>

static vulkan_kit kit;
static kit_buffer buffer;

static void work(void)
{
    if (!kit.instance) {
        kit = kit_create_instance(NULL);
        kit_create_device(&kit, NULL);
        buffer = kit_create_device_buffer(&kit, 1 << 20);
    }
    VkCommandBuffer commands = kit_begin_new(&kit, 0);
    kit_begin_label(&kit, commands, "work");
    vkCmdFillBuffer(commands, buffer.buffer, 0, VK_WHOLE_SIZE, 1);
    kit_barrier(commands);
    kit_end_label(&kit, commands);
    kit_end(commands);
    kit_submit_and_wait(&kit, commands);
}

static void use_dll(void)
{
    void *library = dlopen("libgpulap.dll", RTLD_NOW);
#define CALL(name) ((__typeof__(name) *)(uintptr_t)dlsym(library, #name))
    gpulap_session *session = NULL;
    CALL(gpulap_session_start_from_environment_call)(&session);
    CALL(gpulap_cpu_end_call)(session, CALL(gpulap_cpu_begin_call)(session, GPULAP_NAMED("in the DLL")));
    dlclose(library);
}

static BOOL WINAPI survive(DWORD event)
{
    (void)event;
    return TRUE;
}

static int run_in_console(char **arguments)
{
    FILE *out = fdopen(dup(STDOUT_FILENO), "wb");
    FreeConsole();
    AllocConsole();
    SetConsoleCtrlHandler(survive, TRUE);
    SetConsoleOutputCP(437);
    HANDLE screen = gpulap_win32_open("CONOUT$", GENERIC_READ | GENERIC_WRITE, OPEN_EXISTING, 0);
    gpulap_win32_job job;
    if (gpulap_win32_spawn(&(gpulap_win32_spawn_desc){(const char **)arguments, {NULL, screen, screen}, true}, &job)) {
        return 127;
    }
    gpulap_win32_job_wait(&job, INFINITE);
    static wchar_t shown[1 << 14];
    DWORD count = 0;
    ReadConsoleOutputCharacterW(screen, shown, sizeof shown / sizeof *shown - 1, (COORD){0}, &count);
    char *text = gpulap_win32_narrow(shown);
    fprintf(out, "code page %u\n%s", GetConsoleOutputCP(), text);
    free(text);
    fclose(out);
    return (int)gpulap_win32_job_close(&job);
}

static void take_step(const char *step)
{
    if (strcmp(step, "work") == 0) {
        work();
    } else if (strcmp(step, "close") == 0) {
        kit_destroy_buffer(&kit, &buffer);
        kit_destroy(&kit);
    } else if (strcmp(step, "dll") == 0) {
        use_dll();
    } else if (strcmp(step, "rest") == 0) {
        Sleep(1000);
    } else if (strcmp(step, "orphan") == 0) {
        const char *const arguments[] = {gpulap_os_process_executable(), "await", "nothing", NULL};
        gpulap_win32_spawn(&(gpulap_win32_spawn_desc){.arguments = arguments}, &(gpulap_win32_job){0});
    } else if (strcmp(step, "ctrl-c") == 0) {
        GenerateConsoleCtrlEvent(CTRL_C_EVENT, 0);
        Sleep(INFINITE);
    } else if (strcmp(step, "ucrt-exit") == 0) {
        ((void (*)(int))(uintptr_t)dlsym(dlopen("ucrtbase.dll", RTLD_NOW), "exit"))(0);
    } else if (strcmp(step, "quit") == 0) {
        ExitProcess(7);
    } else if (strcmp(step, "crash") == 0) {
        TerminateProcess(GetCurrentProcess(), EXCEPTION_ACCESS_VIOLATION);
    }
}

int main(int count, char **arguments)
{
    for (int i = 1; i < count; i++) {
        if (strcmp(arguments[i], "echo") == 0) {
            while (++i < count) {
                printf("[%s]", arguments[i]);
            }
        } else if (strcmp(arguments[i], "console") == 0) {
            return run_in_console(arguments + i + 1);
        } else if (strcmp(arguments[i], "await") == 0) {
            puts("ready");
            fflush(stdout);
            for (i++; access(arguments[i], F_OK) != 0;) {
                Sleep(5);
            }
        } else {
            take_step(arguments[i]);
        }
    }
    return 0;
}
