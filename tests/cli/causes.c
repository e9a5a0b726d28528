/* When nothing is captured, `gpulap record` says why. */
#include "common.h"

#include "capture/writer.h"
#include "os/os.h"

#include <signal.h>

static void program_without_a_gpu_api_is_told_so(void **state)
{
    (void)state;
    test_result result = RUN_GPULAP(NULL, "record", "true");
    assert_says(result, 0, "nothing was captured: true never started Vulkan or CUDA, and made no OpenCL queue");
    assert_says(result, 0, "if it does use one");
}

static void early_failure_or_crash_is_pointed_out(void **state)
{
    (void)state;
    assert_says(RUN_GPULAP(NULL, "record", PROBE, "fail"), 3, "it failed with exit status 3");
    assert_says(RUN_GPULAP(NULL, "record", PROBE, "crash"), 137, "it was ended by signal 9 (Killed)");
}

static void instance_without_a_device_is_told_from_a_device_without_work(void **state)
{
    (void)state;
    assert_says(RUN_GPULAP(NULL, "record", PROBE, "instance"), 0, "created a Vulkan instance, but no device");
    assert_says(RUN_GPULAP(NULL, "record", PROBE, "device"), 0, "created a Vulkan device, but submitted no work");
}

static test_result record_work_with(const char *setting)
{
    return test_run(TEST_COMMAND(.arguments = TEST_LIST(GPULAP, "record", PROBE, "work"),
                                 .driver = &test_conda_lavapipe, .environment = TEST_LIST(setting)));
}

static void variable_that_disables_the_layer_is_named(void **state)
{
    (void)state;
    assert_says(record_work_with("VK_LOADER_LAYERS_DISABLE=~implicit~"), 0, "VK_LOADER_LAYERS_DISABLE switches");
    assert_says(record_work_with("VK_LOADER_LAYERS_DISABLE=other,*gpulap*"), 0, "VK_LOADER_LAYERS_DISABLE switches");
    assert_says(record_work_with("GPULAP_VULKAN_DISABLE=1"), 0, "GPULAP_VULKAN_DISABLE switches");
    test_assert_lacks(run_script(NULL, "VK_LOADER_LAYERS_DISABLE='*steam*' \"$0\" record true").err, "switches");
}

static void program_that_finds_no_driver_is_pointed_to_doctor(void **state)
{
    (void)state;
    assert_says(run_script(NULL, "VK_ICD_FILENAMES=absent VK_DRIVER_FILES=absent \"$0\" record \"$1\" work"), 1,
                "it may have found no driver; gpulap doctor");
}

static void cleared_environment_is_named(void **state)
{
    (void)state;
    assert_says(RUN_GPULAP(NULL, "record", "env", "-i", PROBE), 0,
                "with a cleared environment, where gpulap's modules");
}

static void setuid_program_is_named(void **state)
{
    (void)state;
    assert_says(run_script(NULL, "cp \"$1\" app; chmod u+s app; PATH=:$PATH \"$0\" record app"), 0, "app is setuid");
}

static void program_of_32_bits_is_named(void **state)
{
    (void)state;
    /* Only the start of the file is 32-bit ELF, so that the test needs no such compiler. The shell runs the rest. */
    assert_says(run_script(NULL, "printf '\\177ELF\\001\\n' >app; chmod +x app; "
                                 "\"$0\" record ./app || true"),
                0, "./app is a 32-bit program");
}

static void gpulap_without_its_layer_says_so(void **state)
{
    (void)state;
    test_result result = run_script(NULL, "mkdir bin; cp \"$0\" bin; bin/gpulap record \"$1\" work");
    assert_says(result, 0, "the layer is not in");
    test_assert_lacks(result.err, "never started");
    assert_string_equal(result.out, "probe done\n");
}

static void modules_notes_are_printed_once(void **state)
{
    (void)state;
    const char *path = test_scratch_path("run.gpulap");
    test_process process = test_start(GPULAP_COMMAND(NULL, "record", "-o", path, PROBE, "signals"));
    test_wait_for_output(&process, "ready");

    const gpulap_stream_info stream = {.id = 1, .program = "app", .producer = "vulkan layer", .version = "1"};
    const gpulap_note note = {.id = "example", .message = "no \x1b[1mtimestamps"};
    gpulap_os_file *file = gpulap_os_file_append(path);
    gpulap_writer *writer = gpulap_writer_create(
        &(gpulap_writer_desc){.write = gpulap_os_file_write, .user = file, .appends = true, .stream = &stream});
    gpulap_writer_note(writer, &note);
    gpulap_writer_note(writer, &note);
    assert_int_equal(gpulap_writer_end(writer, 1), GPULAP_OK);
    gpulap_writer_destroy(writer);
    gpulap_os_file_close(file);

    kill(process.id, SIGTERM);
    assert_int_equal(test_count_matches(test_wait(&process).err, "note: no \\x1b[1mtimestamps\n"), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(program_without_a_gpu_api_is_told_so),
        cmocka_unit_test(early_failure_or_crash_is_pointed_out),
        cmocka_unit_test(instance_without_a_device_is_told_from_a_device_without_work),
        cmocka_unit_test(variable_that_disables_the_layer_is_named),
        cmocka_unit_test(program_that_finds_no_driver_is_pointed_to_doctor),
        cmocka_unit_test(cleared_environment_is_named),
        cmocka_unit_test(setuid_program_is_named),
        cmocka_unit_test(program_of_32_bits_is_named),
        cmocka_unit_test(gpulap_without_its_layer_says_so),
        cmocka_unit_test(modules_notes_are_printed_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
