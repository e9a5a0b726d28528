/* What the fuzz targets share. A target is one LLVMFuzzerTestOneInput, which aborts if a promise does not hold. It is
 * driven by libFuzzer in the preset `fuzz`, and by replay.c in the others. */
#ifndef GPULAP_TESTS_FUZZ_H
#define GPULAP_TESTS_FUZZ_H

#include <gpulap/reader.h>

#include <stdnoreturn.h>

/* libFuzzer's interface */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size_bytes);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size_bytes, size_t capacity_bytes, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size_bytes, size_t capacity_bytes);

noreturn void fuzz_fail(const char *promise, const char *evidence);
#define FUZZ_REQUIRE(promise) ((promise) ? (void)0 : fuzz_fail(#promise, __FILE__))

/* A number below `limit`. Moves the state on. */
uint32_t fuzz_below(uint64_t *state, size_t limit);
/* A state that follows from an input, to choose options by. */
uint64_t fuzz_choices(const uint8_t *bytes, size_t size_bytes);

typedef struct fuzz_file {
    const uint8_t *bytes;
    size_t size_bytes;
    size_t position;
} fuzz_file;

/* For a gpulap_reader_desc whose user is a fuzz_file. */
ptrdiff_t fuzz_read(void *file, void *buffer, size_t capacity_bytes);
/* Reads from the start. NULL if it is no capture. */
gpulap_reader *fuzz_open(fuzz_file *file);

/* UTF-8 with nothing that steers a terminal, in lines of at most `width` columns unless that is 0. */
void fuzz_check_terminal(const char *text, int width);
/* One JSON document, in ASCII. */
void fuzz_check_json(const char *text);

/* What a function printed. */
typedef struct fuzz_output {
    int status;
    char *out;
    char *err;
} fuzz_output;

/* Calls a command's function with a list of arguments that ends with NULL. */
fuzz_output fuzz_run(int (*command)(int count, char **arguments), char **arguments);
void fuzz_output_free(fuzz_output *output);

#endif
