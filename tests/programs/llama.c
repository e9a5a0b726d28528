/* llama.cpp: hundreds of small dispatches, no frames, and pipelines compiled on several threads. */
#include "compare.h"

#include <stdlib.h>
#include <string.h>

static test_command llama(const char *program, const char *const *options)
{
    const char *prefix = getenv("GPULAP_TEST_LLAMA_PREFIX");
    if (!prefix || !*prefix) {
        test_missing("conda-forge's llama.cpp (scripts/test installs it if micromamba is on PATH)");
    }
    const char *model = test_scratch_path("tiny.gguf");
    test_result made = test_run(TEST_COMMAND(.arguments = TEST_LIST(test_build_path("bin/gpulap-make-gguf"), model)));
    test_assert_status(&made, 0);

    /* A software device must be asked for. Cooperative matrices and flash attention take it a minute to compile. */
    static const char *const environment[] = {"GGML_VK_VISIBLE_DEVICES=0", "GGML_VK_DEBUG_MARKERS=1",
                                              "GGML_VK_DISABLE_COOPMAT=1", "GGML_VK_DISABLE_COOPMAT2=1", NULL};
    const char *const *arguments = TEST_LIST(test_format("%s/bin/%s", prefix, program), "-m", model, "-p", "Hello",
                                             "-ngl", "99", "-t", "1", "-c", "64", "-fa", "off", "--no-warmup");
    return (test_command){
        .arguments = test_join(arguments, options), .environment = environment, .driver = &test_conda_lavapipe};
}

static test_command generate_text(void)
{
    return llama("llama-completion", TEST_LIST("-n", "4", "--temp", "0", "--ignore-eos", "-no-cnv"));
}

static void logits_are_the_same_to_the_bit_at_every_detail(void **state)
{
    (void)state;
    test_command command = llama("llama-debug", TEST_LIST("--save-logits", "--logits-output-dir", "."));
    command.folder = test_scratch_folder();
    test_result alone = test_run(&command);
    test_assert_status(&alone, 0);
    size_t expected_bytes = 0;
    const char *expected = test_read_file(test_format("%s/llamacpp-tiny.bin", command.folder), &expected_bytes);
    assert_true(expected_bytes >= 2 * sizeof(float));
    assert_memory_not_equal(expected, expected + sizeof(float), sizeof(float)); /* as zeros and NaNs would be */

    for (const char *const *detail = all_details; *detail; detail++) {
        command.folder = test_scratch_folder();
        record_in_full(&command, *detail);
        size_t size_bytes = 0;
        const char *logits = test_read_file(test_format("%s/llamacpp-tiny.bin", command.folder), &size_bytes);
        assert_int_equal(size_bytes, expected_bytes);
        assert_memory_equal(logits, expected, size_bytes);
    }
}

static bool has_timed_dispatch(const json_t *report, const char *name_start)
{
    const json_t *rows = json_object_get(report, "rows");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        if (strncmp(test_json_string(row, "name"), name_start, strlen(name_start)) == 0 &&
            strcmp(test_json_string(row, "kind"), "dispatch") == 0) {
            return test_json_integer(row, "timed") > 0 && test_json_integer(row, "workgroup_size.0") > 0;
        }
    }
    return false;
}

static void text_is_the_same_and_its_pipelines_are_named(void **state)
{
    (void)state;
    test_command command = generate_text();
    test_result alone = test_run(&command);
    test_assert_status(&alone, 0);
    test_assert_contains(alone.out, "Hello");

    test_capture capture = record_in_full(&command, "dispatch");
    assert_string_equal(capture.run.out, alone.out);
    /* It begins this label for each token, and never ends it. */
    assert_true(test_json_integer(test_row(capture.report, "ggml_backend_vk_graph_compute"), "count") >= 4);
    for (const char *const *name = TEST_LIST("matmul_", "mul_mat_vec_", "rms_norm_", "soft_max_"); *name; name++) {
        if (!has_timed_dispatch(capture.report, *name)) {
            TEST_FAIL("no timed dispatch is named %s...:\n%s", *name, capture.run.err);
        }
    }
}

static void llama_gains_no_validation_message(void **state)
{
    (void)state;
    test_command command = generate_text();
    assert_no_new_validation_message(&command);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(logits_are_the_same_to_the_bit_at_every_detail),
        cmocka_unit_test(text_is_the_same_and_its_pipelines_are_named),
        cmocka_unit_test(llama_gains_no_validation_message),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
