/* The page has no closing tags, so captures are simply appended. web/inspector/src/engine/embedded.ts reads them.
 * Names and bytes are both base64, which has no character that means anything in HTML. */
#include "cli/view/page.h"

#include "cli/report/input.h"
#include "os/os.h"
#include "os/process.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Each piece is a string of its own, because a browser limits their length. */
#define PIECE_BYTES (3 << 18)

char *gpulap_page_find(void)
{
    char *prefix = gpulap_os_process_prefix();
    if (!prefix) {
        gpulap_cli_message("cannot view: gpulap cannot find its own folder: %s", strerror(errno));
        return NULL;
    }
    char *path = gpulap_cli_format("%s/share/gpulap/inspector.html", prefix);
    free(prefix);
    if (access(path, F_OK) == 0) {
        return path;
    }
    gpulap_cli_message("this gpulap was built without the inspector: '%s' is missing. Building it takes Node.js, and "
                       "clang for wasm32; scripts/demo installs them",
                       path);
    free(path);
    return NULL;
}

static void put_as_is(FILE *out, const unsigned char *bytes, size_t size_bytes)
{
    (void)fwrite(bytes, 1, size_bytes, out);
}

static void put_base64(FILE *out, const unsigned char *bytes, size_t size_bytes)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=";
    for (size_t at = 0; at < size_bytes; at += 3) {
        size_t left = size_bytes - at;
        unsigned group =
            (unsigned)(bytes[at] << 16 | (left > 1 ? bytes[at + 1] << 8 : 0) | (left > 2 ? bytes[at + 2] : 0));
        for (size_t i = 0; i < 4; i++) {
            fputc(digits[i <= left ? group >> (18 - 6 * i) & 63 : 64], out);
        }
    }
}

static void put_piece(FILE *out, const unsigned char *bytes, size_t size_bytes)
{
    fputs("<script type=\"application/octet-stream\">", out);
    put_base64(out, bytes, size_bytes);
    fputs("</script>\n", out);
}

static bool copy(FILE *out, const char *path, void (*put)(FILE *out, const unsigned char *bytes, size_t size_bytes))
{
    static unsigned char piece[PIECE_BYTES];
    FILE *file = fopen(path, "rb");
    while (file && !feof(file) && !ferror(file) && !ferror(out)) {
        put(out, piece, fread(piece, 1, sizeof piece, file));
    }
    bool is_read = file && !ferror(file);
    if (!is_read) {
        gpulap_cli_read_error(path, GPULAP_ERROR_IO);
    }
    if (file) {
        (void)fclose(file);
    }
    return is_read;
}

bool gpulap_page_write(FILE *out, const char *page_path, char *const *paths)
{
    gpulap_os_stream_forgo_locks(out);
    /* The page may be passed on, so it names folders only to tell two captures apart. */
    bool needs_folders =
        paths[0] && paths[1] && strcmp(gpulap_os_path_name(paths[0]), gpulap_os_path_name(paths[1])) == 0;
    bool is_read = copy(out, page_path, put_as_is);
    for (; *paths && is_read; paths++) {
        const char *name = needs_folders ? *paths : gpulap_os_path_name(*paths);
        fputs("<div hidden data-capture=\"", out);
        put_base64(out, (const unsigned char *)name, strlen(name));
        fputs("\">\n", out);
        is_read = copy(out, *paths, put_piece);
        fputs("</div>\n", out);
    }
    return is_read;
}
