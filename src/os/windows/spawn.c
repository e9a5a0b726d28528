#include "os/windows/spawn.h"

#include "os/os.h"

enum {
    DYING_MS = 1000
};

static bool is_named(const char *program, const char *name)
{
    const char *file = gpulap_os_path_name(program);
    size_t length = strlen(name);
    return strnicmp(file, name, length) == 0 && (!file[length] || stricmp(file + length, ".exe") == 0);
}

/* As the C library will split it again: backslashes are doubled only before a quote. */
static char *add_quoted(char *end, const char *argument)
{
    *end++ = '"';
    for (size_t backslashes = 0;; argument++) {
        if (!*argument || *argument == '"') {
            size_t count = backslashes + (*argument == '"');
            end = (char *)memset(end, '\\', count) + count;
        }
        if (!*argument) {
            return stpcpy(end, "\"");
        }
        backslashes = *argument == '\\' ? backslashes + 1 : 0;
        *end++ = *argument;
    }
}

static wchar_t *join_arguments(const char *const *arguments)
{
    size_t size_bytes = 1;
    for (size_t i = 0; arguments[i]; i++) {
        size_bytes += 2 * strlen(arguments[i]) + sizeof " \"\"";
    }
    char *line = calloc(size_bytes, 1);
    char *end = line;
    for (size_t i = 0; line && arguments[i]; i++) {
        const char *argument = arguments[i];
        end = stpcpy(end, i ? " " : "");
        if (i && !arguments[i + 1] && is_named(arguments[0], "cmd") && stricmp(arguments[i - 1], "/c") == 0) {
            /* cmd takes the outer quotes off its command, and knows no escapes. */
            end += sprintf(end, "\"%s\"", argument);
        } else if (!*argument || strpbrk(argument, " \t\n\v\"&|<>^")) { /* the last five matter to a batch file */
            end = add_quoted(end, argument);
        } else {
            end = stpcpy(end, argument);
        }
    }
    wchar_t *wide = line ? gpulap_win32_widen(line) : NULL;
    free(line);
    return wide;
}

/* How Microsoft's C libraries pass descriptors on, in STARTUPINFO. They find the first three by themselves. */
typedef struct __attribute__((packed)) descriptor_block {
    int count;
    unsigned char is_open[GPULAP_WIN32_PASSED_DESCRIPTORS];
    HANDLE files[GPULAP_WIN32_PASSED_DESCRIPTORS];
} descriptor_block;

static int create_suspended(const gpulap_win32_spawn_desc *desc, PROCESS_INFORMATION *created)
{
    static const DWORD standards[] = {STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, STD_ERROR_HANDLE};
    HANDLE self = GetCurrentProcess();
    HANDLE copies[GPULAP_WIN32_PASSED_DESCRIPTORS] = {0};
    descriptor_block block = {.count = GPULAP_WIN32_PASSED_DESCRIPTORS};
    for (int i = 0; i < GPULAP_WIN32_PASSED_DESCRIPTORS; i++) {
        HANDLE file = desc->files[i] || i > STDERR_FILENO ? desc->files[i] : GetStdHandle(standards[i]);
        if (file && file != INVALID_HANDLE_VALUE) {
            DuplicateHandle(self, file, self, &copies[i], 0, TRUE, DUPLICATE_SAME_ACCESS);
        }
        block.is_open[i] = copies[i] && i > STDERR_FILENO;
        block.files[i] = block.is_open[i] ? copies[i] : INVALID_HANDLE_VALUE;
    }
    STARTUPINFOW startup = {.cb = sizeof startup,
                            .dwFlags = STARTF_USESTDHANDLES,
                            .cbReserved2 = sizeof block,
                            .lpReserved2 = (BYTE *)&block,
                            .hStdInput = copies[STDIN_FILENO],
                            .hStdOutput = copies[STDOUT_FILENO],
                            .hStdError = copies[STDERR_FILENO]};
    wchar_t *line = join_arguments(desc->arguments);
    int cause = line ? 0 : ENOMEM;
    if (line && !CreateProcessW(NULL, line, NULL, NULL, TRUE, CREATE_SUSPENDED, NULL, NULL, &startup, created)) {
        gpulap_win32_fail();
        cause = errno;
    }
    free(line);
    for (int i = 0; i < GPULAP_WIN32_PASSED_DESCRIPTORS; i++) {
        if (copies[i]) {
            CloseHandle(copies[i]);
        }
    }
    return cause;
}

int gpulap_win32_spawn(const gpulap_win32_spawn_desc *desc, gpulap_win32_job *started)
{
    PROCESS_INFORMATION created = {0};
    int cause = create_suspended(desc, &created);
    if (cause) {
        return cause;
    }
    /* Without a job, the program still runs. */
    *started = (gpulap_win32_job){CreateJobObjectW(NULL, NULL), created.hProcess};
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags =
                                                       JOB_OBJECT_LIMIT_BREAKAWAY_OK |
                                                       (desc->is_tied ? JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE : 0U)};
    SetInformationJobObject(started->job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
    AssignProcessToJobObject(started->job, created.hProcess);
    ResumeThread(created.hThread);
    CloseHandle(created.hThread);
    return 0;
}

bool gpulap_win32_job_wait(const gpulap_win32_job *job, DWORD limit_ms)
{
    return WaitForSingleObject(job->process, limit_ms) != WAIT_TIMEOUT;
}

void gpulap_win32_job_kill(const gpulap_win32_job *job)
{
    TerminateProcess(job->process, CONTROL_C_EXIT);
    TerminateJobObject(job->job, CONTROL_C_EXIT);
    gpulap_win32_job_wait(job, DYING_MS);
}

bool gpulap_win32_job_is_empty(const gpulap_win32_job *job)
{
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION counts = {0};
    QueryInformationJobObject(job->job, JobObjectBasicAccountingInformation, &counts, sizeof counts, NULL);
    return counts.ActiveProcesses == 0;
}

DWORD gpulap_win32_job_close(gpulap_win32_job *job)
{
    DWORD code = 0;
    GetExitCodeProcess(job->process, &code);
    CloseHandle(job->process);
    if (job->job) {
        CloseHandle(job->job);
    }
    *job = (gpulap_win32_job){0};
    return code;
}
