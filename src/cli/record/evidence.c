#include "cli/record/evidence.h"

#include "capture/array.h"
#include "cli/cli.h"
#include "cli/record/inject.h"
#include "cli/record/level_zero.h"
#include "os/os.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_NOTES = 32
};

static void add_note(gpulap_evidence *evidence, const char *message)
{
    for (uint32_t i = 0; i < evidence->note_count; i++) {
        if (strcmp(evidence->notes[i], message) == 0) {
            return;
        }
    }
    if (evidence->note_count < MAX_NOTES &&
        GPULAP_RESERVE(evidence->notes, evidence->note_capacity, evidence->note_count + 1)) {
        evidence->notes[evidence->note_count++] = gpulap_cli_format("%s", message);
    }
}

gpulap_evidence gpulap_evidence_read(const char *path)
{
    gpulap_reader *reader = NULL;
    gpulap_evidence evidence = {.status = gpulap_reader_open_file(path, &reader)};
    if (evidence.status != GPULAP_OK) {
        return evidence;
    }
    const gpulap_event *event = NULL;
    while (!evidence.has_work && (evidence.status = gpulap_reader_next(reader, &event)) == GPULAP_OK) {
        evidence.has_work = event->span != NULL;
        evidence.has_window |= event->mark && event->mark->site && strcmp(event->mark->site->api, GPULAP_OWN_API) == 0;
        if (event->note) {
            add_note(&evidence, event->note->message);
            evidence.has_empty_window |= strcmp(event->note->id, "empty_window") == 0;
        }
    }

    const gpulap_capture_info *capture = gpulap_reader_capture(reader);
    evidence.is_damaged = capture->truncated || capture->damaged_chunks > 0;
    evidence.has_device = capture->device_count > 0;
    for (uint32_t i = 0; i < capture->stream_count; i++) {
        const gpulap_stream_info *stream = capture->streams[i];
        if (strcmp(stream->producer, GPULAP_RECORD_PRODUCER) != 0) {
            evidence.has_module = true;
            evidence.has_vulkan |= strcmp(stream->producer, "vulkan layer") == 0;
            evidence.was_cut_off |= !stream->ended;
            evidence.has_work |= stream->requested > 0;
        }
    }
    gpulap_reader_close(reader);
    return evidence;
}

void gpulap_evidence_free(gpulap_evidence *evidence)
{
    for (uint32_t i = 0; i < evidence->note_count; i++) {
        free(evidence->notes[i]);
    }
    free(evidence->notes);
}

static bool is_one_of(const char *word, const char *const *words)
{
    while (*words && strcmp(word, *words) != 0) {
        words++;
    }
    return *words != NULL;
}

static bool drops_environment(char *const *arguments)
{
    static const char *const launchers[] = {"sudo", "doas",   "su",     "pkexec", "ssh",         "flatpak",
                                            "snap", "docker", "podman", "bwrap",  "systemd-run", NULL};
    static const char *const clearing_options[] = {"-i", "-", "--ignore-environment", NULL};
    const char *name = gpulap_os_path_name(arguments[0]);
    return is_one_of(name, launchers) ||
           (strcmp(name, "env") == 0 && arguments[1] && is_one_of(arguments[1], clearing_options));
}

/* What is known to have kept the layer out of the program, or NULL. */
static const char *find_barrier(char *const *arguments)
{
    return drops_environment(arguments) ? GPULAP_OS_BARRIER_SANDBOX : gpulap_os_program_find_barrier(arguments[0]);
}

static void explain_missing_module(char *const *arguments, const gpulap_os_exit *outcome)
{
    const char *veto = gpulap_inject_vulkan_veto();
    const char *barrier = find_barrier(arguments);
    if (veto) {
        gpulap_cli_message("nothing was captured: %s switches gpulap's Vulkan layer off; unset it", veto);
    } else if (barrier) {
        gpulap_cli_message("nothing was captured: %s %s", arguments[0], barrier);
    } else {
        gpulap_cli_message("nothing was captured: %s %s", arguments[0], gpulap_inject_missed);
        const char *suspect = gpulap_os_program_suspect_barrier();
        if (suspect) {
            gpulap_cli_message("%s", suspect);
        }
        if (outcome->status == 0 && !outcome->left_processes) {
            gpulap_cli_message("if it does use one, that work was out of reach: in a process that was already "
                               "running, a sandbox, a 32-bit process or one with a cleared environment");
        } else if (outcome->status != 0 && !outcome->signal) {
            /* Loaders that find no driver give up before they load any module. */
            gpulap_cli_message("if it tried to, it may have found no driver; gpulap doctor lists those that work");
        }
    }
}

void gpulap_evidence_explain(const gpulap_evidence *evidence, char *const *arguments, const gpulap_os_exit *outcome)
{
    const char *program = arguments[0];
    if (evidence->is_damaged) {
        gpulap_cli_message("nothing was captured: the file was cut short before any GPU work was written");
    } else if (!evidence->was_cut_off && !evidence->has_empty_window && gpulap_level_zero_explain()) {
        /* It has said why. */
    } else if (!evidence->has_module) {
        explain_missing_module(arguments, outcome);
    } else if (evidence->was_cut_off) {
        gpulap_cli_message(
            "nothing was captured: %s started a GPU API, but the recording stopped before any GPU work was "
            "written",
            program);
    } else if (evidence->has_empty_window) {
        gpulap_cli_message("nothing was captured: none of %s's work was in the window", program);
    } else if (!evidence->has_vulkan) {
        gpulap_cli_message("nothing was captured: %s started a GPU API, but %s", program,
                           evidence->note_count ? "none of its work was recorded" : "gave it no work");
    } else if (!evidence->has_device) {
        gpulap_cli_message("nothing was captured: %s created a Vulkan instance, but no device; if it found none that "
                           "suits it, see what vulkaninfo lists",
                           program);
    } else {
        gpulap_cli_message("nothing was captured: %s created a Vulkan device, but submitted no work to it%s", program,
                           evidence->has_window ? " in the window" : "");
    }

    if (outcome->signal) {
        gpulap_cli_message("it was ended by signal %d (%s), perhaps before its GPU work began", outcome->signal,
                           strsignal(outcome->signal));
    } else if (outcome->status < 0) {
        gpulap_cli_message("it was ended by exception 0x%08X, perhaps before its GPU work began",
                           (unsigned)outcome->status);
    } else if (outcome->status) {
        gpulap_cli_message("it failed with exit status %d, perhaps before its GPU work began", outcome->status);
    }
    for (uint32_t i = 0; i < evidence->note_count; i++) {
        gpulap_cli_message("note: %s", evidence->notes[i]);
    }
}
