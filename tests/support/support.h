/* What tests share. Include it as "support/support.h"; it brings cmocka and jansson with it.
 *
 * A helper that cannot do its job fails the running test. Strings and JSON that helpers return last until the test
 * program exits, so tests free nothing. Call them from the test's own thread only. */
#ifndef GPULAP_TESTS_SUPPORT_H
#define GPULAP_TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdnoreturn.h>

#include <cmocka.h>
#include <jansson.h>

#define TEST_LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Text and files */

const char *test_format(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Takes over a heap block, and fails if it is NULL. */
void *test_keep(void *block);
/* Joins two lists that end with NULL. Either may be NULL. */
const char *const *test_join(const char *const *first, const char *const *second);

/* Unlike cmocka's fail_msg, the compiler and the static analyser know that it does not return. */
noreturn void test_stop(const char *message);
#define TEST_FAIL(...) test_stop(test_format(__VA_ARGS__))
/* Skips the test, visibly; where CI is set it fails instead. */
noreturn void test_missing(const char *dependency);
/* The path of a program on PATH, or test_missing. */
const char *test_require_program(const char *name);

void test_assert_contains(const char *text, const char *part);
void test_assert_lacks(const char *text, const char *part);
size_t test_count_matches(const char *text, const char *part);

/* A path in the build folder, wherever that is now: test_build_path("bin/gpulap"). */
const char *test_build_path(const char *relative_path);
/* A new, empty folder, removed at exit. */
const char *test_scratch_folder(void);
/* A path in a new, empty folder. */
const char *test_scratch_path(const char *name);
bool test_file_exists(const char *path);
/* The bytes, with a 0 after them. `size_bytes` may be NULL. */
char *test_read_file(const char *path, size_t *size_bytes);
void test_write_file(const char *path, const void *bytes, size_t size_bytes);

/* Vulkan drivers */

typedef struct test_driver {
    const char *name;
    /* The variables that select it, and the validation layer of its age; test_missing if it is not installed. */
    const char *const *(*environment)(void);
} test_driver;

extern const test_driver test_system_lavapipe; /* the distribution's */
extern const test_driver test_conda_lavapipe;  /* a recent one, with its own loader and validation layer */
extern const test_driver test_swiftshader;
extern const test_driver test_real_gpu; /* hides the software drivers */

/* Entries for a cmocka table. The test finds its `const test_driver *` in *state. */
#define TEST_ON(test, driver)                                                                                          \
    {                                                                                                                  \
#test " on " #driver, test, NULL, NULL, (void *)&test_##driver                                                 \
    }
#ifdef GPULAP_TEST_GPU /* defined for a test with the label gpu, so that one source can be built both ways */
#define TEST_ON_EACH_DRIVER(test) TEST_ON(test, real_gpu)
#elif defined(_WIN32)
#define TEST_ON_EACH_DRIVER(test) TEST_ON(test, system_lavapipe)
#else
#define TEST_ON_EACH_DRIVER(test)                                                                                      \
    TEST_ON(test, system_lavapipe), TEST_ON(test, conda_lavapipe), TEST_ON(test, swiftshader)
#endif

/* An entry for a test that needs a shell, Python, /proc or links. cmocka passes over one without a name. */
#ifdef _WIN32
#define TEST_ON_LINUX(test)                                                                                            \
    {                                                                                                                  \
        .test_func = (test)                                                                                            \
    }
#else
#define TEST_ON_LINUX(test) cmocka_unit_test(test)
#endif

/* Running programs */

typedef struct test_command {
    const char *const *arguments;   /* TEST_LIST("vkcube", "--c", "300"); looked up on PATH */
    const char *const *environment; /* "NAME=value" sets, "NAME" unsets; applied last */
    const test_driver *driver;
    bool validates;     /* load the validation layer, with synchronization validation; it prints on stdout */
    const char *input;  /* stdin; empty by default */
    const char *folder; /* the working folder; a scratch one by default */
    int limit_s;        /* 300 by default; past it the process group is killed and the test fails */
    /* In sanitizer builds, leaks are looked for if the program is in the build folder, unless this is set. */
    bool ignores_leaks;
} test_command;
#define TEST_COMMAND(...) (&(test_command){__VA_ARGS__})

typedef struct test_process {
    int id; /* also of its process group */
    const char *name;
    const char *out_path;
    const char *err_path;
    int limit_s;
} test_process;

typedef struct test_result {
    int status; /* 128+N after signal N */
    int signal; /* that killed it, or 0 */
    const char *out;
    const char *err;
} test_result;

test_result test_run(const test_command *command);
test_process test_start(const test_command *command);
/* Returns once the process has printed `text` on stdout. */
void test_wait_for_output(const test_process *process, const char *text);
/* Also ends what is left of the process group. A sanitizer's report fails the test. */
test_result test_wait(const test_process *process);
/* On Linux, the path of ASan's runtime, or NULL in a build without it. */
const char *test_sanitizer_runtime(void);
/* Shows the output if the status is another. */
void test_assert_status(const test_result *result, int status);

/* Captures */

typedef struct test_capture {
    test_result run; /* of `gpulap record`; its status is the caller's to check */
    const char *path;
    json_t *report; /* of `gpulap report --json` */
} test_capture;

/* The command under `gpulap record -o PATH [--detail DETAIL]`, for test_run or test_start. `detail` may be NULL. */
test_command test_under_record(const test_command *command, const char *path, const char *detail);
/* Runs that, and reads the report. Fails if there is no capture. */
test_capture test_record(const test_command *command, const char *detail);
/* `gpulap report --json PATH OPTIONS...`; `options` may be NULL. */
json_t *test_report(const char *path, const char *const *options);

/* The value at a dotted path such as "spans.timed" or "workgroup_size.0", or NULL. */
json_t *test_json_find(const json_t *value, const char *path);
/* These fail if the value is absent or of another type, null included. */
int64_t test_json_integer(const json_t *value, const char *path);
double test_json_number(const json_t *value, const char *path);
const char *test_json_string(const json_t *value, const char *path);
bool test_json_boolean(const json_t *value, const char *path);
bool test_json_has_string(const json_t *array, const char *text);

/* The first row with this name, or with this whole path if it is written as "post/blur". NULL if there is none. */
json_t *test_find_row(const json_t *report, const char *name);
/* The same, but fails if there is none. */
json_t *test_row(const json_t *report, const char *name);
/* Adds up an integer field over the rows of one kind. */
int64_t test_sum_rows(const json_t *report, const char *kind, const char *field);
/* The first finding with this id, or NULL. */
json_t *test_find_finding(const json_t *report, const char *id);
/* Spans untimed for this reason, or for any if it is NULL. */
int64_t test_untimed(const json_t *report, const char *reason);
/* Fails unless requested = timed + untimed. */
void test_assert_accounted(const json_t *report);

#endif
