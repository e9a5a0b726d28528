/* The layout of CUPTI's records: against those that a real GPU gave, and against the real headers. */
#include "inject/cuda/cupti_abi.h"
#include "inject/cuda/records.h"
#include "support/support.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_RECORDS = 64
};

typedef struct decoded {
    gpulap_cuda_record work[MAX_RECORDS];
    gpulap_cuda_record calls[MAX_RECORDS];
    size_t work_count;
    size_t call_count;
} decoded;

static void decode_file(const char *path, decoded *all)
{
    size_t size_bytes;
    const char *bytes = test_read_file(path, &size_bytes);
    uint32_t version;
    memcpy(&version, bytes, sizeof version);
    assert_in_range(version, GPULAP_CUPTI_FIRST_VERSION, GPULAP_CUPTI_LAST_VERSION);
    for (size_t at = sizeof version; at < size_bytes;) {
        uint32_t sizes[2];
        memcpy(sizes, bytes + at, sizeof sizes);
        at += sizeof sizes;
        void *raw = test_keep(malloc(sizes[0]));
        memcpy(raw, bytes + at, sizes[0]);
        if (*(uint32_t *)raw == GPULAP_CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
            ((gpulap_cupti_kernel *)raw)->name = bytes + at + sizes[0];
        }
        at += (size_t)sizes[0] + sizes[1];
        gpulap_cuda_record record;
        if (gpulap_cuda_record_decode(raw, false, &record)) {
            assert_true(all->work_count < MAX_RECORDS && all->call_count < MAX_RECORDS);
            *(record.type == GPULAP_CUDA_CALL ? &all->calls[all->call_count++] : &all->work[all->work_count++]) =
                record;
        }
    }
}

static void assert_follows_its_call(const decoded *all, const gpulap_cuda_record *work)
{
    size_t matches = 0;
    for (const gpulap_cuda_record *call = all->calls; call < all->calls + all->call_count; call++) {
        if (call->correlation == work->correlation) {
            matches++;
            assert_in_range(work->start_ns, call->start_ns, call->start_ns + 100000000);
            assert_true(call->thread != 0 && call->thread == all->calls[0].thread);
        }
    }
    assert_int_equal(matches, 1);
    assert_int_equal(work->timing, GPULAP_TIMED);
    assert_in_range(work->end_ns, work->start_ns + 1, work->start_ns + 1000000);
}

static void assert_is_mix(const decoded *all)
{
    const char *count = "_ZN4demo5countIfEEvPT_i";
    const char *names[] = {"memset",
                           "copy host to device",
                           "spin",
                           count,
                           "spin",
                           count,
                           "spin",
                           "spin",
                           count,
                           "spin",
                           "copy device to device",
                           "copy device to host"};
    const uint64_t bytes[] = {4096, 1024, [10] = 2048, 4};
    const gpulap_cuda_record *work = all->work;
    assert_int_equal(all->work_count, 12);
    for (size_t i = 0; i < 12; i++) {
        assert_string_equal(work[i].name, names[i]);
        assert_int_equal(work[i].bytes, bytes[i]);
        assert_int_equal(work[i].type, bytes[i] ? GPULAP_CUDA_COPY : GPULAP_CUDA_KERNEL);
        assert_int_equal(work[i].device, 0);
        assert_int_equal(work[i].stream == work[0].stream, bytes[i] != 0);
        assert_follows_its_call(all, &work[i]);
    }
    assert_in_range(work[2].end_ns - work[2].start_ns, 99000, 101000);
    assert_memory_equal(work[3].grid, ((uint32_t[]){2, 3, 1}), sizeof work[3].grid);
    assert_memory_equal(work[3].block, ((uint32_t[]){32, 2, 1}), sizeof work[3].block);
    assert_int_equal(work[3].shared_bytes, 256);
    assert_in_range(work[3].registers, 1, 32);
    assert_int_not_equal(work[2].stream, work[3].stream);
    assert_int_equal(work[4].correlation, work[6].correlation);
    assert_int_not_equal(work[6].correlation, work[7].correlation);
}

static void records_of_a_real_gpu_decode_to_what_the_program_did(void **state)
{
    (void)state;
    glob_t files;
    assert_int_equal(glob(SOURCE_FOLDER "/tests/cuda/data/*.records", 0, NULL, &files), 0);
    assert_true(files.gl_pathc >= 2);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        decoded all = {0};
        decode_file(files.gl_pathv[i], &all);
        assert_is_mix(&all);
    }
    globfree(&files);
}

static void peer_copy_has_its_own_correlation(void **state)
{
    (void)state;
    gpulap_cupti_peer_copy raw = {{GPULAP_CUPTI_ACTIVITY_KIND_MEMCPY2, 10, 64, 1, 2, 0, 1, 7, 1}, {0}, 42};
    gpulap_cuda_record record;
    assert_true(gpulap_cuda_record_decode(&raw, false, &record));
    assert_string_equal(record.name, "copy peer to peer");
    assert_int_equal(record.correlation, 42);
    raw.copy.direction = 200;
    assert_true(gpulap_cuda_record_decode(&raw, false, &record));
    assert_string_equal(record.name, "copy");
}

static void assert_agrees_with_headers(int major)
{
    const char *variable = test_format("GPULAP_TEST_CUDA%d_PREFIX", major);
    const char *prefix = getenv(variable);
    if (!prefix || !*prefix) {
        test_missing(test_format("the headers of CUDA %d, in %s", major, variable));
    }
    const char *source = SOURCE_FOLDER;
    test_result result = test_run(
        TEST_COMMAND(.arguments = TEST_LIST(
                         "cc", "-fsyntax-only", test_format("-DEXPECTED_MAJOR=%d", major),
                         test_format("-I%s/include", prefix), test_format("-I%s/targets/x86_64-linux/include", prefix),
                         test_format("-I%s/targets/sbsa-linux/include", prefix), test_format("-I%s/include", source),
                         test_format("-I%s/src", source), test_format("%s/tests/cuda/abi.c", source))));
    test_assert_status(&result, 0);
}

static void declarations_agree_with_the_headers_of_cuda_12(void **state)
{
    (void)state;
    assert_agrees_with_headers(12);
}

static void declarations_agree_with_the_headers_of_cuda_13(void **state)
{
    (void)state;
    assert_agrees_with_headers(13);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(records_of_a_real_gpu_decode_to_what_the_program_did),
        cmocka_unit_test(peer_copy_has_its_own_correlation),
        cmocka_unit_test(declarations_agree_with_the_headers_of_cuda_12),
        cmocka_unit_test(declarations_agree_with_the_headers_of_cuda_13),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
