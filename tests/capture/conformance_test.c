/* The C reader, a reader written from docs/format.md, and the files in tests/data all agree.
 * With a folder as its argument, this writes new conformance files there instead. */
#include "sample.h"

#include <string.h>

static const char *const file_names[] = {"whole", "damaged"};

static sample_file two_streams(uint64_t seed, int rounds, uint32_t steps)
{
    sample_file file = {0};
    sample_stream streams[2];
    for (uint64_t i = 0; i < 2; i++) {
        sample_stream_start(&streams[i], &file, seed + i);
    }
    for (int round = 0; round < rounds; round++) {
        sample_stream_chunk(&streams[0], steps / 6 + 1, false);
        sample_stream_chunk(&streams[1], steps, true);
    }
    sample_stream_future(&streams[0], &file);
    for (int i = 0; i < 2; i++) {
        sample_stream_end(&streams[i]);
        sample_stream_free(&streams[i]);
    }
    return file;
}

static void damage(sample_file *file, uint32_t write)
{
    file->bytes[file->write_ends[write] - 3] ^= 0x10;
    file->size_bytes -= 20;
}

static void write_conformance_files(const char *folder)
{
    sample_file file = two_streams(1, 3, 11);
    for (size_t i = 0; i < 2; i++) {
        const char *listing = sample_listing(file.bytes, file.size_bytes);
        test_write_file(test_format("%s/%s.gpulap", folder, file_names[i]), file.bytes, file.size_bytes);
        test_write_file(test_format("%s/%s.txt", folder, file_names[i]), listing, strlen(listing));
        damage(&file, 2);
    }
    sample_file_free(&file);
}

static const char *data_path(const char *name, const char *extension)
{
    return test_build_path(test_format("share/tests/capture/%s.%s", name, extension));
}

static void assert_same_lines(const char *actual, const char *expected)
{
    while (*actual || *expected) {
        size_t length = strcspn(actual, "\n");
        if (strncmp(actual, expected, length + 1) != 0) {
            TEST_FAIL("got      %.*s\nexpected %.*s", (int)length, actual, (int)strcspn(expected, "\n"), expected);
        }
        length += actual[length] != 0;
        actual += length;
        expected += length;
    }
}

static const char *python_listing(const char *path)
{
    test_result result = test_run(
        TEST_COMMAND(.arguments = TEST_LIST(test_require_program("python3"), data_path("list_capture", "py"), path)));
    test_assert_status(&result, 0);
    return result.out;
}

static void both_readers_find_what_the_conformance_listings_say(void **state)
{
    (void)state;
    for (size_t i = 0; i < 2; i++) {
        size_t size_bytes;
        const char *bytes = test_read_file(data_path(file_names[i], "gpulap"), &size_bytes);
        const char *expected = test_read_file(data_path(file_names[i], "txt"), NULL);
        test_assert_contains(expected, i ? "complete=0 truncated=1" : "complete=1");
        assert_same_lines(sample_listing(bytes, size_bytes), expected);
        assert_same_lines(python_listing(data_path(file_names[i], "gpulap")), expected);
    }
}

static void reader_from_the_document_agrees_on_what_the_writer_writes_today(void **state)
{
    (void)state;
    const char *path = test_scratch_path("new.gpulap");
    for (uint32_t seed = 0; seed < 8; seed++) {
        /* The first is long enough for several segments. */
        sample_file file = seed ? two_streams(2 * (uint64_t)seed, 6, 60) : two_streams(100, 1500, 1);
        if (seed % 2) {
            damage(&file, seed);
        }
        test_write_file(path, file.bytes, file.size_bytes);
        assert_same_lines(python_listing(path), sample_listing(file.bytes, file.size_bytes));
        sample_file_free(&file);
    }
}

static void example_lists_the_spans_of_a_capture(void **state)
{
    (void)state;
    const char *example = test_build_path("bin/gpulap-example-read-capture");
    test_result result = test_run(TEST_COMMAND(.arguments = TEST_LIST(example, data_path("whole", "gpulap"))));
    test_assert_status(&result, 0);
    assert_int_equal(test_count_matches(result.out, "\n") - 1,
                     test_count_matches(test_read_file(data_path("whole", "txt"), NULL), "span stream="));
    test_assert_contains(result.out, "post/tone map");

    result = test_run(TEST_COMMAND(.arguments = TEST_LIST(example, data_path("damaged", "gpulap"))));
    test_assert_contains(result.err, "incomplete");
    result = test_run(TEST_COMMAND(.arguments = TEST_LIST(example, data_path("whole", "txt"))));
    test_assert_status(&result, 2);
    test_assert_contains(result.err, "not a gpulap capture");
}

int main(int argc, char **argv)
{
    if (argc == 2) {
        write_conformance_files(argv[1]);
        return 0;
    }
    const struct CMUnitTest tests[] = {
        TEST_ON_LINUX(both_readers_find_what_the_conformance_listings_say),
        TEST_ON_LINUX(reader_from_the_document_agrees_on_what_the_writer_writes_today),
        cmocka_unit_test(example_lists_the_spans_of_a_capture),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
