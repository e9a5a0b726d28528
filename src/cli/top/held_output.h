/* Holds what the program writes to the terminal while the table has it, in a file beside the capture. */
#ifndef GPULAP_CLI_TOP_HELD_OUTPUT_H
#define GPULAP_CLI_TOP_HELD_OUTPUT_H

#include <stdbool.h>

#define GPULAP_HELD_LINE_BYTES 512

typedef struct gpulap_held_output {
    char *path;
    int file;
} gpulap_held_output;

/* Takes the place of this process's standard descriptors that are terminals; stdin becomes empty. False, with the cause
 * in errno, if it cannot. */
bool gpulap_held_output_start(gpulap_held_output *held, const char *capture_path);
/* The last line that is not empty, in the program's own bytes. Any thread may call. */
void gpulap_held_output_last_line(const gpulap_held_output *held, char line[GPULAP_HELD_LINE_BYTES]);
/* Puts the descriptors back, prints all that was held, and removes the file. */
void gpulap_held_output_release(gpulap_held_output *held);

#endif
