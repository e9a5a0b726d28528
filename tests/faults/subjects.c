#include "subjects.h"

#include "cuda/harness.h"
#include "opencl/harness.h"
#include "os/os.h"

#include <string.h>
#include <unistd.h>

static const char *const *simulated_cuda(void)
{
    return cuda_command("plain", NULL, NULL).environment;
}

static const char *const *simulated_level_zero(void)
{
    const char *path = test_build_path("lib/tests/libtest_level_zero_driver.so");
    return test_join(TEST_LIST(test_format("ZE_ENABLE_ALT_DRIVERS=%s", path)), NULL);
}

static const test_driver cuda_driver = {"simulated", simulated_cuda};
static const test_driver level_zero_driver = {"simulated", simulated_level_zero};

const subject vulkan_layer = {"vulkan", false, "vkCmdFillBuffer", &test_system_lavapipe};
const subject vulkan_library = {"vulkan", true, "work", &test_system_lavapipe};
const subject opencl_layer = {"opencl", false, "clEnqueueFillBuffer", &test_pocl};
const subject opencl_library = {"opencl", true, "work", &test_pocl};
const subject cuda_module = {"cuda", false, "spin", &cuda_driver};
const subject cuda_library = {"cuda", true, "work", &cuda_driver};
const subject webgpu_library = {"webgpu", true, "work", &test_conda_lavapipe};
const subject level_zero_library = {"level_zero", true, "work", &level_zero_driver};

trial trial_prepare(const subject *chosen)
{
    const char *folder = test_scratch_folder();
    return (trial){.subject = chosen, .folder = folder, .path = test_format("%s/run.gpulap", folder)};
}

/* The saboteur must come before a sanitizer's allocator. */
static const char *const *preload(void)
{
    const char *saboteur = test_format("LD_PRELOAD=%s", test_build_path("lib/tests/libsaboteur.so"));
    const char *runtime = test_sanitizer_runtime();
    if (!runtime) {
        return test_join(TEST_LIST(saboteur), NULL);
    }
    return test_join(TEST_LIST(test_format("%s:%s", saboteur, runtime),
                               "ASAN_OPTIONS=verify_asan_link_order=0:detect_leaks=0:alloc_dealloc_mismatch=0:"
                               "new_delete_type_mismatch=0:intercept_tls_get_addr=0"),
                     NULL);
}

void trial_start(trial *run, const char *scenario, const char *const *environment)
{
    const subject *chosen = run->subject;
    const char *program = test_build_path(test_format("bin/fault-%s", chosen->api));
    if (!test_file_exists(program)) {
        test_missing(test_format("the headers or the loader of %s, when CMake ran", chosen->api));
    }
    const char *const *own =
        TEST_LIST(test_format("FAULT_DISK=%s", run->folder), test_format("GPULAP_OUTPUT=%s", run->path));
    test_command command = {
        .arguments = TEST_LIST(program, chosen->is_library ? "library" : "module", scenario),
        .environment = test_join(test_join(preload(), own), environment),
        .driver = chosen->driver,
        .folder = run->folder,
    };
    if (!chosen->is_library) {
        command = test_under_record(&command, run->path, NULL);
    }
    run->process = test_start(&command);
}

void trial_set(const trial *run, const char *name, bool exists)
{
    const char *path = test_format("%s/%s", run->folder, name);
    if (exists) {
        test_write_file(path, "", 0);
    } else {
        assert_int_equal(unlink(path), 0);
    }
}

tally trial_tally(const trial *run)
{
    tally found = {.notes = ""};
    gpulap_reader *reader;
    if (gpulap_reader_open_file(run->path, &reader) != GPULAP_OK) {
        return found;
    }
    for (const gpulap_event *event; gpulap_reader_next(reader, &event) == GPULAP_OK;) {
        const gpulap_span *span = event->span;
        if (span) {
            bool is_timed = span->timing == GPULAP_TIMED;
            found.timed += is_timed;
            found.untimed += !is_timed;
            found.timed_work += is_timed && strcmp(span->path->site->name, run->subject->work) == 0;
        } else if (event->note) {
            found.notes = test_format("%s%s: %s\n", found.notes, event->note->id, event->note->message);
        }
    }
    const gpulap_capture_info *capture = gpulap_reader_capture(reader);
    found.is_complete = capture->complete;
    found.queues = capture->queue_count;
    for (uint32_t i = 0; i < capture->stream_count; i++) {
        found.requested += (int64_t)capture->streams[i]->requested;
        found.names_dropped += (int64_t)capture->streams[i]->names_dropped;
        for (size_t reason = 0; reason < GPULAP_TIMING_CAPACITY; reason++) {
            found.untimed += (int64_t)capture->streams[i]->missing[reason];
        }
    }
    gpulap_reader_close(reader);
    return found;
}

void trial_await_work(const trial *run, int64_t count)
{
    test_wait_for_output(&run->process, "waiting");
    for (int tries = 0; trial_tally(run).timed_work < count; tries++) {
        if (tries == 6000) {
            TEST_FAIL("the capture never had %d pieces of work", (int)count);
        }
        gpulap_os_sleep_ns(10000000);
    }
}

test_result trial_finish(const trial *run)
{
    test_result result = test_wait(&run->process);
    test_assert_status(&result, 0);
    test_assert_contains(result.out, "done");
    return result;
}
