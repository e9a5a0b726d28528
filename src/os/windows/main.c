/* Gives main() its arguments in UTF-8, and streams that leave bytes alone. */
#include "os/windows/console.h"
#include "os/windows/win32.h"

enum {
    BUFFER_BYTES = 1 << 16
};

int main(int count, char **arguments);
int wmain(int count, wchar_t **wide_arguments);

int wmain(int count, wchar_t **wide_arguments)
{
    static char **arguments;
    arguments = calloc((size_t)count + 1, sizeof *arguments);
    for (int i = 0; i < count; i++) {
        if (!arguments || !(arguments[i] = gpulap_win32_narrow(wide_arguments[i]))) {
            fputs("out of memory\n", stderr);
            return 2;
        }
    }
    for (int standard = STDIN_FILENO; standard <= STDERR_FILENO; standard++) {
        _setmode(standard, O_BINARY);
    }
    /* Unbuffered, as they are on a console, the streams write a byte at a time, and so split characters. */
    setvbuf(stdout, NULL, _IOFBF, BUFFER_BYTES);
    setvbuf(stderr, NULL, _IOFBF, BUFFER_BYTES);
    gpulap_win32_console_use_utf8(true);
    return main(count, arguments);
}
