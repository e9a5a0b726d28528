#include "library_rig.h"

#include "os/os.h"
#include "os/thread.h"

#include <stdlib.h>

enum {
    MAX_ERRORS = 64
};

static gpulap_mutex errors_lock = GPULAP_MUTEX_INITIALIZER;
static struct kept_error {
    gpulap_status status;
    char message[256];
} errors[MAX_ERRORS];
static uint32_t error_count;

void library_keep_error(void *user, gpulap_status status, const char *message)
{
    (void)user;
    gpulap_mutex_lock(&errors_lock);
    if (error_count < MAX_ERRORS) {
        errors[error_count].status = status;
        snprintf(errors[error_count++].message, sizeof errors->message, "%s", message);
    }
    gpulap_mutex_unlock(&errors_lock);
}

static struct kept_error take_error(void)
{
    struct kept_error oldest = {0};
    gpulap_mutex_lock(&errors_lock);
    if (error_count > 0) {
        oldest = errors[0];
        memmove(errors, errors + 1, --error_count * sizeof *errors);
    }
    gpulap_mutex_unlock(&errors_lock);
    return oldest;
}

void assert_error(gpulap_status status, const char *text)
{
    struct kept_error oldest = take_error();
    test_assert_contains(oldest.message, text);
    assert_int_equal(oldest.status, status);
}

void assert_no_error(void)
{
    struct kept_error oldest = take_error();
    assert_string_equal(oldest.message, "");
}

void library_forget_errors(void)
{
    while (take_error().status != GPULAP_OK) {
    }
}

test_rig *library_open(const gpulap_session_desc *session, const simulated_device_desc *device)
{
    library_forget_errors(); /* of a test that failed */
    test_rig *rig = test_keep(calloc(1, sizeof *rig));
    gpulap_session_desc own = session ? *session : GPULAP_SESSION_DESC(.path = NULL);
    own.path = own.path ? own.path : test_scratch_path("run.gpulap");
    own.on_error = library_keep_error;
    rig->path = own.path;
    assert_ok(gpulap_session_start(&own, &rig->session));

    simulated_device_desc clocked = device ? *device : (simulated_device_desc){0};
    clocked.now_ns = gpulap_host_now_ns;
    rig->device = simulated_device_create(&clocked);
    simulated_device_attach(rig->device, rig->session);
    gpulap_device_attach(simulated_handle(rig->device), &GPULAP_ATTACH_DESC(.user = NULL));
    return rig;
}

void library_close(test_rig *rig)
{
    rig->end_status = gpulap_session_stop(rig->session);
    gpulap_device_detach(simulated_handle(rig->device));
    gpulap_session_destroy(rig->session);
    simulated_device_destroy(rig->device);
    assert_no_error();
    rig_read(rig);
    assert_true(test_json_boolean(rig->report, "complete"));
}

test_rig *library_read(const char *path)
{
    test_rig *rig = test_keep(calloc(1, sizeof *rig));
    rig->path = path;
    rig_read(rig);
    return rig;
}

void library_scope(simulated_commands *commands, const gpulap_scope_desc *desc, int64_t duration_ns)
{
    gpulap_scope scope = simulated_begin(commands, desc);
    simulated_work(commands, "kernel", duration_ns);
    simulated_end(commands, scope);
}

simulated_commands *library_commands(const test_rig *rig, const gpulap_scope_desc *desc, int64_t duration_ns)
{
    simulated_commands *commands = simulated_commands_create(rig->device);
    library_scope(commands, desc, duration_ns);
    return commands;
}

void library_submit(const test_rig *rig, simulated_commands *commands, uint32_t queue, int64_t late_ns)
{
    simulated_submit_batch(rig->device, SIMULATED_BATCH(.parts = {commands}, .queue = queue, .late_ns = late_ns));
    simulated_commands_free(commands);
}

void library_frame(const test_rig *rig, const char *name, int64_t duration_ns)
{
    simulated_submit(library_commands(rig, GPULAP_NAMED(name), duration_ns));
    assert_ok(gpulap_frame(rig->session));
}

static void pause_within_limit(int64_t *waited_ns)
{
    assert_true(*waited_ns < 60 * SECOND);
    gpulap_os_sleep_ns(MS);
    *waited_ns += MS;
}

void library_await_idle(const test_rig *rig)
{
    for (int64_t waited_ns = 0; simulated_count(rig->device).batches_held > 0;) {
        pause_within_limit(&waited_ns);
    }
}

void library_await_end(const gpulap_session *session)
{
    for (int64_t waited_ns = 0; !gpulap_session_has_ended(session);) {
        pause_within_limit(&waited_ns);
    }
}

const gpulap_frame_tree *library_await_tree(gpulap_session *session)
{
    const gpulap_frame_tree *tree = gpulap_session_poll(session);
    for (int64_t waited_ns = 0; !tree; tree = gpulap_session_poll(session)) {
        pause_within_limit(&waited_ns);
    }
    return tree;
}
