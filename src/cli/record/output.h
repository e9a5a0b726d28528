/* The capture file of one `gpulap record`, and the earlier ones that it displaces.
 *
 * Earlier files are only renamed until the run's outcome is known, so not even kill -9 can lose one. */
#ifndef GPULAP_CLI_RECORD_OUTPUT_H
#define GPULAP_CLI_RECORD_OUTPUT_H

#include "capture/writer.h"
#include "os/os.h"

typedef struct gpulap_output {
    const char *name;    /* as the user gave it */
    char *path;          /* absolute, with links followed */
    char *previous_path; /* where the earlier file is now; NULL if there was none worth keeping */
    char *retired_path;  /* where the file is now that a good run deletes; NULL if there is none */
    bool is_device;      /* such as /dev/null: never renamed, removed or read back */
    bool was_created;
    int lock;
    gpulap_os_file *file;
    int write_error; /* the errno of the first write that failed */
    gpulap_stream_info stream;
    gpulap_writer *writer;
} gpulap_output;

typedef enum gpulap_output_state {
    GPULAP_OUTPUT_OPEN,
    GPULAP_OUTPUT_FULL,    /* there is no room to record, but the program can run */
    GPULAP_OUTPUT_UNUSABLE /* the user must choose another path */
} gpulap_output_state;

/* Moves earlier captures aside and starts record's own stream. Unless it opens, it has said why and undone all that.
 * `output` must stay where it is, and be freed in any case. */
gpulap_output_state gpulap_output_open(gpulap_output *output, const char *name, const char *program,
                                       gpulap_detail detail);
/* Ends record's own stream. False, after a message, if that cannot be written. */
bool gpulap_output_end(gpulap_output *output);
/* Keeps the new capture. After a run that was not good, the one that this displaces from .prev stays too. */
void gpulap_output_keep(gpulap_output *output, bool was_good);
/* Removes the new capture, and puts the earlier ones back. */
void gpulap_output_undo(gpulap_output *output);
void gpulap_output_free(gpulap_output *output);

#endif
