/* What keeps modules out of a program. */
#include "os/process.h"
#include "os/windows/win32.h"

const char *gpulap_os_program_find_barrier(const char *name)
{
    wchar_t *wide = gpulap_win32_widen(name);
    wchar_t path[MAX_PATH];
    DWORD length = wide ? SearchPathW(NULL, wide, L".exe", MAX_PATH, path, NULL) : 0;
    free(wide);
    DWORD type = 0;
    bool is_32_bit = length && length < MAX_PATH && GetBinaryTypeW(path, &type) && type == SCS_32BIT_BINARY;
    return is_32_bit ? GPULAP_OS_BARRIER_32_BIT : NULL;
}

/* By the Vulkan loader's own test. */
static bool is_elevated(void)
{
    union {
        TOKEN_MANDATORY_LABEL first;
        char bytes[sizeof(TOKEN_MANDATORY_LABEL) + SECURITY_MAX_SID_SIZE];
    } label;
    HANDLE token = NULL;
    if (!OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token)) {
        return false;
    }
    DWORD size_bytes = 0;
    bool is_known = GetTokenInformation(token, TokenIntegrityLevel, &label, sizeof label, &size_bytes);
    CloseHandle(token);
    return is_known && *GetSidSubAuthority(label.first.Label.Sid, 0) >= SECURITY_MANDATORY_HIGH_RID;
}

const char *gpulap_os_program_suspect_barrier(void)
{
    return is_elevated() ? "this terminal runs as administrator, where the Vulkan loader ignores the variable that "
                           "leads to gpulap's layer; record from an ordinary one"
                         : NULL;
}

bool gpulap_os_program_is_data(const char *path)
{
    static const char *const suffixes[] = {".exe", ".com", ".bat", ".cmd"};
    const char *suffix = strrchr(path, '.');
    for (size_t i = 0; suffix && i < sizeof suffixes / sizeof *suffixes; i++) {
        if (stricmp(suffix, suffixes[i]) == 0) {
            return false;
        }
    }
    struct stat file;
    return stat(path, &file) == 0 && S_ISREG(file.st_mode);
}
