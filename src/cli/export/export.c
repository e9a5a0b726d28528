#include "cli/export/export.h"

#include "cli/export/draft.h"
#include "cli/report/input.h"
#include "export/export.h"
#include "export/first_bytes.h"
#include "os/process.h"

#include <strings.h>
#include <sys/stat.h>

typedef struct format {
    const char *words[5]; /* its name, and the extensions that stand for it */
    bool is_text;
    bool (*write)(gpulap_source *source, FILE *out); /* NULL for the one that needs a path */
} format;

static const format formats[] = {
    {{"perfetto", "pftrace", "perfetto-trace", "pb"}, false, gpulap_export_perfetto},
    {{"chrome", "json"}, true, gpulap_export_chrome},
    {{"csv"}, true, gpulap_export_csv},
    {{"sqlite", "sqlite3", "db"}, false, NULL},
};

static const format *find_format(const char *word)
{
    word += strspn(word, " \t.");
    size_t length = strcspn(word, " \t\r\n");
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        for (const char *const *known = formats[i].words; *known; known++) {
            if (strlen(*known) == length && strncasecmp(*known, word, length) == 0) {
                return &formats[i];
            }
        }
    }
    return NULL;
}

static bool write_draft(const char *path, const gpulap_summary *summary, const format *chosen,
                        const gpulap_draft *draft)
{
    gpulap_source source = {.summary = summary};
    gpulap_first_bytes part = {fopen(path, "rb"), summary->capture.bytes};
    gpulap_status status =
        part.file
            ? gpulap_reader_open(&GPULAP_READER_DESC(.read = gpulap_first_bytes_read, .user = &part), &source.reader)
            : GPULAP_ERROR_IO;
    bool is_done = false;
    if (status != GPULAP_OK) {
        gpulap_cli_read_error(path, status);
    } else {
        gpulap_os_stream_forgo_locks(draft->file);
        is_done = chosen->write ? chosen->write(&source, draft->file) : gpulap_export_sqlite(&source, draft->path);
    }
    if (*source.failure) {
        gpulap_cli_message("cannot export to '%s': %s", draft->name, source.failure);
    }
    gpulap_reader_close(source.reader);
    if (part.file) {
        (void)fclose(part.file);
    }
    return is_done;
}

static bool export_to(const char *path, const format *chosen, const gpulap_draft *draft)
{
    gpulap_reader *reader = NULL;
    gpulap_analysis *analysis = NULL;
    gpulap_summary *summary = NULL;
    gpulap_status status = gpulap_cli_analyse(path, &(gpulap_analysis_desc){0}, &analysis, &reader);
    if (status == GPULAP_OK) {
        summary = gpulap_summary_create(analysis, gpulap_reader_capture(reader), false);
    }
    if (!summary) {
        gpulap_cli_read_error(path, status == GPULAP_OK ? GPULAP_ERROR_OUT_OF_MEMORY : status);
    }
    bool is_done = summary && write_draft(path, summary, chosen, draft);
    if (is_done && summary->has_unknown_losses) {
        gpulap_cli_message("warning: '%s' is incomplete, and so is its export; 'gpulap check' says how", path);
    }
    gpulap_summary_destroy(summary);
    gpulap_analysis_destroy(analysis);
    gpulap_reader_close(reader);
    return is_done;
}

static int export(const char *path, const format *chosen, const char *output)
{
    struct stat file;
    if (stat(path, &file) == 0 && !S_ISREG(file.st_mode) && !S_ISDIR(file.st_mode)) {
        return gpulap_cli_usage_error("export", "'%s' is read twice, so it must be a file and not a pipe", path);
    }
    if (gpulap_cli_is_capture(output)) {
        return gpulap_cli_usage_error("export", "'%s' is a capture, which an export never replaces", output);
    }
    gpulap_draft draft;
    if (!gpulap_draft_open(&draft, output)) {
        return GPULAP_EXIT_USAGE;
    }
    bool can_write = chosen->is_text || (chosen->write ? draft.file != stdout : draft.path != NULL);
    if (!can_write) {
        gpulap_cli_usage_error("export", "%s is not text, so -o must name a file", chosen->words[0]);
    }
    return gpulap_draft_close(&draft, can_write && export_to(path, chosen, &draft)) ? GPULAP_EXIT_OK
                                                                                    : GPULAP_EXIT_USAGE;
}

int gpulap_cli_export(int argc, char **argv)
{
    const char *word = NULL;
    const char *output = NULL;
    const gpulap_cli_option options[] = {
        {"output", 'o', "OUT", "the file to write; - is stdout, for chrome and csv", &output},
        {"format", 'f', "FORMAT", "perfetto, chrome, csv or sqlite; by default, what OUT's extension says", &word},
        {0},
    };
    const gpulap_cli_command command = {
        .name = "export",
        .operands = "FILE -o OUT",
        .description = "Writes every span of a capture for another tool: Perfetto (.pftrace), Chrome DevTools\n"
                       "(.json), a spreadsheet (.csv) or SQLite (.sqlite).",
        .options = options,
    };
    int exit_status = GPULAP_EXIT_OK;
    const char *path = gpulap_cli_parse_capture(&command, argc, argv, &exit_status);
    if (!path) {
        return exit_status;
    }
    if (!output || !*output) {
        return gpulap_cli_usage_error("export", "export needs -o OUT, such as -o run.pftrace");
    }
    const char *extension = strrchr(output, '.');
    const format *chosen = find_format(word ? word : extension ? extension : "");
    if (chosen) {
        return export(path, chosen, output);
    }
    return gpulap_cli_usage_error("export", "'%s' names no format: give --format perfetto, chrome, csv or sqlite",
                                  word ? word : output);
}
