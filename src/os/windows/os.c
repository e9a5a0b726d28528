#include "os/os.h"

#include "os/thread.h"
#include "os/windows/win32.h"

#ifndef CREATE_WAITABLE_TIMER_HIGH_RESOLUTION
#define CREATE_WAITABLE_TIMER_HIGH_RESOLUTION 2
#endif

int64_t gpulap_os_clock_to_ns(uint64_t ticks)
{
    const uint64_t ns_per_s = 1000000000;
    LARGE_INTEGER frequency;
    QueryPerformanceFrequency(&frequency);
    uint64_t per_s = (uint64_t)frequency.QuadPart;
    return (int64_t)(ticks / per_s * ns_per_s + ticks % per_s * ns_per_s / per_s);
}

int64_t gpulap_os_now_ns(void)
{
    LARGE_INTEGER now;
    QueryPerformanceCounter(&now);
    return gpulap_os_clock_to_ns((uint64_t)now.QuadPart);
}

/* Sleep() rounds up to the scheduler's tick, which may be 16 ms. */
void gpulap_os_sleep_ns(int64_t duration_ns)
{
    HANDLE timer = CreateWaitableTimerExW(NULL, NULL, CREATE_WAITABLE_TIMER_HIGH_RESOLUTION, TIMER_ALL_ACCESS);
    if (timer && SetWaitableTimer(timer, &(LARGE_INTEGER){.QuadPart = -(duration_ns + 99) / 100}, 0, NULL, NULL, 0)) {
        WaitForSingleObject(timer, INFINITE);
    } else {
        Sleep(gpulap_win32_milliseconds(duration_ns));
    }
    if (timer) {
        CloseHandle(timer);
    }
}

uint32_t gpulap_os_process_id(void)
{
    return GetCurrentProcessId();
}

static const char *program_name = "";

static void find_program_name(void)
{
    char *path = gpulap_win32_executable();
    if (path) {
        char *suffix = strrchr(path, '.');
        if (suffix && stricmp(suffix, ".exe") == 0) {
            *suffix = '\0';
        }
        program_name = gpulap_os_path_name(path);
    }
}

const char *gpulap_os_program_name(void)
{
    static gpulap_once once = GPULAP_ONCE_INITIALIZER;
    gpulap_thread_once(&once, find_program_name);
    return program_name;
}

BOOLEAN NTAPI SystemFunction036(void *bytes, ULONG size_bytes); /* RtlGenRandom */

uint64_t gpulap_os_unique_id(void)
{
    uint64_t random = 0;
    SystemFunction036(&random, sizeof random);
    return random ^ (uint64_t)gpulap_os_now_ns() ^ (uint64_t)GetCurrentProcessId() << 40;
}

/* \x and C:x depend on the working folder as well, but cannot be put after it. */
bool gpulap_os_path_is_absolute(const char *path)
{
    return path[0] == '\\' || path[0] == '/' || (path[0] && path[1] == ':') || stricmp(path, "NUL") == 0;
}

const char *gpulap_os_home_folder(void)
{
    return getenv("USERPROFILE");
}

const char *gpulap_os_temporary_folder(void)
{
    const char *folder = getenv("TMP");
    folder = folder && *folder ? folder : getenv("TEMP");
    return folder && *folder ? folder : ".";
}
