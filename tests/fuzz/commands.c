/* A capture, through the commands that write another file from it: export and merge. */
#include "fuzz.h"

#include "cli/cli.h"
#include "cli/export/export.h"
#include "cli/merge/merge.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char *folder;
static char *input_path;
static char *output_path;

static void remove_files(void)
{
    unlink(input_path);
    unlink(output_path);
    rmdir(folder);
}

static void write_input(const uint8_t *bytes, size_t size_bytes)
{
    if (!folder) {
        folder = gpulap_cli_format("%s/gpulap-fuzz-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : P_tmpdir);
        FUZZ_REQUIRE(mkdtemp(folder) && atexit(remove_files) == 0);
        input_path = gpulap_cli_format("%s/input", folder);
        output_path = gpulap_cli_format("%s/output", folder);
    }
    unlink(output_path);
    FILE *file = fopen(input_path, "wb");
    FUZZ_REQUIRE(file && fwrite(bytes, 1, size_bytes, file) == size_bytes && fclose(file) == 0);
}

/* Every line has the heading's cells, and no text starts like a formula. */
static void check_csv(char *text)
{
    size_t heading_commas = 0;
    for (char *line = text, *end; (end = strstr(line, "\r\n")); line = end + 2) {
        *end = '\0';
        fuzz_check_terminal(line, 0);
        size_t commas = 0;
        bool is_quoted = false;
        for (const char *at = line; *at; at++) {
            FUZZ_REQUIRE(*at != '\n' &&
                         (is_quoted || *at != '"' || at == line || at[-1] == '"' || !strchr("=+-@", at[1])));
            is_quoted ^= *at == '"';
            commas += *at == ',' && !is_quoted;
        }
        heading_commas = line == text ? commas : heading_commas;
        FUZZ_REQUIRE(!is_quoted && commas == heading_commas);
    }
}

typedef struct contents {
    gpulap_status status; /* GPULAP_END if it can be read */
    uint64_t spans;
    bool is_complete;
    bool is_damaged;
} contents;

static contents read_capture(const char *path)
{
    gpulap_reader *reader;
    contents found = {.status = gpulap_reader_open_file(path, &reader)};
    for (const gpulap_event *event; reader && (found.status = gpulap_reader_next(reader, &event)) == GPULAP_OK;) {
        found.spans += event->span != NULL;
    }
    found.is_complete = gpulap_reader_capture(reader)->complete;
    found.is_damaged = gpulap_reader_capture(reader)->damaged_chunks > 0;
    gpulap_reader_close(reader);
    return found;
}

static fuzz_output merge(const contents *input, bool as_json)
{
    fuzz_output output =
        fuzz_run(gpulap_cli_merge, (char *[]){"merge", input_path, "-o", output_path, as_json ? "--json" : NULL, NULL});
    fuzz_check_terminal(output.out, 0);
    if (output.status == 0 && as_json) {
        fuzz_check_json(output.out);
    }
    FUZZ_REQUIRE(output.status != 0 || input->is_damaged || read_capture(output_path).spans == input->spans);
    return output;
}

static fuzz_output export(char *format, char *path)
{
    fuzz_output output = fuzz_run(gpulap_cli_export, (char *[]){"export", input_path, "-f", format, "-o", path, NULL});
    if (output.status == 0 && strcmp(format, "chrome") == 0) {
        fuzz_check_json(output.out);
    } else if (output.status == 0) {
        check_csv(output.out);
    }
    return output;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size_bytes)
{
    static char *const formats[] = {"csv", "chrome", "perfetto", "sqlite"};
    write_input(bytes, size_bytes);
    contents input = read_capture(input_path);
    uint64_t choices = fuzz_choices(bytes, size_bytes);
    uint32_t way = fuzz_below(&choices, 6);
    fuzz_output output = way < 4 ? export(formats[way], way < 2 ? "-" : output_path) : merge(&input, way == 5);
    if ((output.status == 0) != (input.status == GPULAP_END)) {
        fuzz_fail("a command works on whatever the reader can read", output.err);
    }
    FUZZ_REQUIRE(output.status != 0 || input.is_complete || strstr(output.err, "warning"));
    FUZZ_REQUIRE(output.status == 0 || (*output.err && access(output_path, F_OK) != 0));
    fuzz_output_free(&output);
    return 0;
}
