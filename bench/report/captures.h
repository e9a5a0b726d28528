/* Long captures of made-up programs, through the real writer. */
#ifndef GPULAP_BENCH_REPORT_CAPTURES_H
#define GPULAP_BENCH_REPORT_CAPTURES_H

#include <stdint.h>

typedef struct report_program {
    const char *name;
    uint32_t labels;       /* in a frame, each with its own name */
    uint32_t label_spans;  /* inside each */
    uint32_t batch_labels; /* in one submit; 0 submits each command by itself, with a gap before it, as CUDA does */
    uint32_t queues;       /* that take the labels in turn */
} report_program;

/* A game, a training loop, and a program with very many labels. */
extern const report_program report_programs[3];
/* NULL if none has that name. */
const report_program *report_find_program(const char *name);

/* Writes whole frames until there are at least `spans`, and returns how many there are. */
uint64_t report_write_capture(const report_program *program, uint64_t spans, const char *path);

#endif
