#include "fuzz.h"

#include "analysis/text.h"
#include "capture/hash.h"

#include <jansson.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

/* stderr is another stream while a command runs. */
noreturn void fuzz_fail(const char *promise, const char *evidence)
{
    gpulap_text shown = {0};
    gpulap_text_add_escaped(&shown, evidence);
    dprintf(2, "Broken promise: %s\n%.2000s\n", promise, gpulap_text_string(&shown));
    abort();
}

uint32_t fuzz_below(uint64_t *state, size_t limit)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return limit ? (uint32_t)((*state >> 33) % limit) : 0;
}

uint64_t fuzz_choices(const uint8_t *bytes, size_t size_bytes)
{
    return gpulap_hash(bytes, size_bytes, 0);
}

ptrdiff_t fuzz_read(void *file, void *buffer, size_t capacity_bytes)
{
    fuzz_file *own = file;
    size_t left_bytes = own->size_bytes - own->position;
    size_t size_bytes = left_bytes < capacity_bytes ? left_bytes : capacity_bytes;
    memcpy(buffer, own->bytes + own->position, size_bytes);
    own->position += size_bytes;
    return (ptrdiff_t)size_bytes;
}

gpulap_reader *fuzz_open(fuzz_file *file)
{
    gpulap_reader *reader;
    file->position = 0;
    gpulap_reader_open(&GPULAP_READER_DESC(.read = fuzz_read, .user = file), &reader);
    return reader;
}

static bool steers_a_terminal(wchar_t character)
{
    return character < ' ' || (character >= 0x7f && character < 0xa0) || character == 0x200e || character == 0x200f ||
           (character >= 0x2028 && character <= 0x202e) || (character >= 0x2066 && character <= 0x2069);
}

/* Decodes with the C library, and so apart from the code under test. */
void fuzz_check_terminal(const char *text, int width)
{
    FUZZ_REQUIRE(setlocale(LC_CTYPE, "C.UTF-8"));
    const char *line = text;
    int columns = 0;
    for (const char *at = text; *at;) {
        wchar_t character = (unsigned char)*at;
        size_t length = character < 0x80 ? 1 : mbrtowc(&character, at, 4, &(mbstate_t){0});
        if (length > 4 || (character != '\n' && steers_a_terminal(character))) {
            fuzz_fail("text is safe for a terminal", line);
        }
        at += length;
        line = character == '\n' ? at : line;
        columns = character == '\n' ? 0 : columns + abs(wcwidth(character));
        if (width && columns > width) {
            fuzz_fail("a line fits its width", line);
        }
    }
}

void fuzz_check_json(const char *text)
{
    for (const char *at = text; *at; at++) {
        FUZZ_REQUIRE((unsigned char)*at < 0x80 && (*at >= ' ' || *at == '\n'));
    }
    json_error_t error;
    json_t *document = json_loads(text, JSON_REJECT_DUPLICATES, &error);
    if (!document) {
        fuzz_fail(error.text, text + (error.position > 200 ? error.position - 200 : 0));
    }
    json_decref(document);
}

fuzz_output fuzz_run(int (*command)(int count, char **arguments), char **arguments)
{
    int count = 0;
    while (arguments[count]) {
        count++;
    }
    fuzz_output output = {0};
    size_t sizes[2];
    FILE *own[] = {stdout, stderr};
    stdout = open_memstream(&output.out, &sizes[0]);
    stderr = open_memstream(&output.err, &sizes[1]);
    FUZZ_REQUIRE(stdout && stderr);
    output.status = command(count, arguments);
    FUZZ_REQUIRE(fclose(stdout) == 0 && fclose(stderr) == 0);
    stdout = own[0];
    stderr = own[1];
    fuzz_check_terminal(output.err, 0);
    return output;
}

void fuzz_output_free(fuzz_output *output)
{
    free(output->out);
    free(output->err);
}
