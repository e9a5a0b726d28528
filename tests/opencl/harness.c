#include "harness.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const *select_library(const char *library)
{
    const char *folder = test_scratch_folder();
    test_write_file(test_format("%s/test.icd", folder), test_format("%s\n", library), strlen(library) + 1);
    /* The toolkit's loader needs the last '/'. */
    return test_join(TEST_LIST(test_format("OCL_ICD_VENDORS=%s/", folder), "OCL_ICD_FILENAMES", "OPENCL_LAYERS"), NULL);
}

static const char *const *pocl(void)
{
    static const char icd_path[] = "/etc/OpenCL/vendors/pocl.icd";
    if (!test_file_exists(icd_path)) {
        test_missing("PoCL (package pocl-opencl-icd)");
    }
    char *library = test_read_file(icd_path, NULL);
    library[strcspn(library, "\n")] = '\0';
    return test_join(select_library(library),
                     TEST_LIST(test_format("POCL_CACHE_DIR=%s", test_build_path("pocl-cache"))));
}

static const char *const *mock_driver(void)
{
    /* A module's threads end with the process, unjoined. */
    return test_join(select_library(test_build_path("lib/libgpulap_opencl_mock.so")),
                     TEST_LIST("TSAN_OPTIONS=report_thread_leaks=0"));
}

static const char *const *nvidia(void)
{
    return select_library("libnvidia-opencl.so.1");
}

static const char *conda_loader(const char *variable, const char *folder, const char *dependency)
{
    const char *prefix = getenv(variable);
    const char *path = test_format("%s/%s/libOpenCL.so.1", prefix ? prefix : "", folder);
    if (!prefix || !*prefix || !test_file_exists(path)) {
        test_missing(test_format("conda-forge's %s (scripts/test installs it if micromamba is on PATH)", dependency));
    }
    return path;
}

const char *toolkit_loader(void)
{
    /* The one in lib/ is ocl-icd. */
    return conda_loader("GPULAP_TEST_OPENCL_TOOLKIT_PREFIX", "targets/x86_64-linux/lib", "cuda-opencl");
}

const char *old_loader(void)
{
    return conda_loader("GPULAP_TEST_OPENCL_OLD_PREFIX", "lib", "ocl-icd 2.2");
}

/* Only the loader, and none of the libraries beside it. */
static const char *const *select_loader(const char *path)
{
    const char *folder = test_scratch_folder();
    assert_int_equal(symlink(path, test_format("%s/libOpenCL.so.1", folder)), 0);
    return test_join(TEST_LIST(test_format("LD_LIBRARY_PATH=%s", folder)), NULL);
}

static const char *const *pocl_without_layers(void)
{
    return test_join(pocl(), select_loader(toolkit_loader()));
}

static const char *const *mock_without_layers(void)
{
    return test_join(mock_driver(), select_loader(toolkit_loader()));
}

static const char *const *pocl_under_old_loader(void)
{
    return test_join(pocl(), select_loader(old_loader()));
}

const test_driver test_pocl = {"pocl", pocl};
const test_driver test_mock = {"mock", mock_driver};
const test_driver test_pocl_without_layers = {"pocl without layers", pocl_without_layers};
const test_driver test_mock_without_layers = {"mock without layers", mock_without_layers};
const test_driver test_pocl_under_old_loader = {"pocl under an old loader", pocl_under_old_loader};
const test_driver test_nvidia = {"nvidia", nvidia};

test_command scenario(const test_driver *driver, const char *const *words)
{
    return (test_command){.arguments = test_join(TEST_LIST(test_build_path("bin/gpulap-opencl-scenarios")), words),
                          .driver = driver,
                          .ignores_leaks = driver != &test_mock};
}

void assert_checks(const char *path)
{
    test_result check = test_run(TEST_COMMAND(.arguments = TEST_LIST(test_build_path("bin/gpulap"), "check", path)));
    test_assert_status(&check, 0);
}

test_capture record_checked(const test_command *command)
{
    test_capture capture = test_record(command, NULL);
    assert_checks(capture.path);
    test_assert_accounted(capture.report);
    return capture;
}

test_capture record_with(const test_command *command, const char *const *options)
{
    test_capture capture = {.path = test_scratch_path("window.gpulap")};
    test_command recorded = *command;
    recorded.arguments =
        test_join(test_join(TEST_LIST(test_build_path("bin/gpulap"), "record", "-o", capture.path), options),
                  test_join(TEST_LIST("--"), command->arguments));
    capture.run = test_run(&recorded);
    test_assert_status(&capture.run, 0);
    assert_checks(capture.path);
    capture.report = test_report(capture.path, NULL);
    return capture;
}

test_capture record_unchanged(const test_command *command)
{
    test_result alone = test_run(command);
    if (alone.signal || alone.status == EXIT_FAILURE) {
        test_assert_status(&alone, 0);
    }
    test_capture capture = record_checked(command);
    test_assert_status(&capture.run, alone.status);
    if (strcmp(capture.run.out, alone.out) != 0) {
        TEST_FAIL("alone it printed:\n%s\nand under gpulap:\n%s", alone.out, capture.run.out);
    }
    return capture;
}

static void assert_row(const json_t *row, bool holds)
{
    if (!holds) {
        TEST_FAIL("this row is not as it should be:\n%s", (char *)test_keep(json_dumps(row, 0)));
    }
}

void assert_timed(const json_t *report, const char *name, int64_t count)
{
    const json_t *row = test_row(report, name);
    assert_row(row, test_json_integer(row, "count") == count && test_json_integer(row, "timed") == count &&
                        test_json_integer(row, "excluded") == 0);
}

void assert_untimed(const json_t *report, const char *name, const char *reason, int64_t count)
{
    const json_t *row = test_row(report, name);
    assert_row(row, test_json_integer(row, "count") == count &&
                        json_integer_value(test_json_find(row, test_format("untimed.%s", reason))) == count);
}

const gpulap_span *read_spans(const char *path, const char *name, size_t count)
{
    gpulap_span *spans = test_keep(calloc(count, sizeof *spans));
    gpulap_reader *reader = NULL;
    assert_int_equal(gpulap_reader_open_file(path, &reader), GPULAP_OK);
    size_t found = 0;
    for (const gpulap_event *event; gpulap_reader_next(reader, &event) == GPULAP_OK;) {
        if (event->span && strcmp(event->span->path->site->name, name) == 0 && found++ < count) {
            spans[found - 1] = *event->span;
        }
    }
    gpulap_reader_close(reader);
    assert_int_equal(found, count);
    return spans;
}
