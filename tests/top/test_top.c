/* gpulap top, as a user at a terminal sees it. */
#include "support/support.h"

#include "os/os.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#define GPULAP test_build_path("bin/gpulap")
#define PROGRAM test_build_path("bin/top-program")
#define HOME "\033[H"
#define LEAVE "\033[?1049l"
#define LIMIT_NS INT64_C(120000000000)

enum {
    SEEN_BYTES = 4 << 20
};

typedef struct terminal {
    int master;
    int slave; /* kept open, to read its modes */
    struct termios found_modes;
    const char *folder;
    test_process process;
    char *seen;
    size_t seen_bytes;
} terminal;

static void resize(const terminal *screen, unsigned short columns, unsigned short rows)
{
    assert_int_equal(ioctl(screen->master, TIOCSWINSZ, &(struct winsize){.ws_col = columns, .ws_row = rows}), 0);
}

static terminal start_in_terminal(const char *folder, const char *const *arguments)
{
    terminal screen = {.master = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC), .folder = folder};
    assert_int_equal(unlockpt(screen.master), 0);
    const char *name = test_format("%s", ptsname(screen.master));
    screen.slave = open(name, O_RDWR | O_NOCTTY | O_CLOEXEC);
    screen.seen = test_keep(calloc(SEEN_BYTES, 1));
    assert_int_equal(tcgetattr(screen.slave, &screen.found_modes), 0);
    resize(&screen, 100, 30);
    screen.process = test_start(
        TEST_COMMAND(.arguments = test_join(TEST_LIST("sh", "-c", "exec \"$@\" <>\"$0\" >&0 2>&0", name, GPULAP, "top"),
                                            arguments),
                     .environment = TEST_LIST("TERM=xterm"), .folder = folder, .driver = &test_system_lavapipe,
                     .ignores_leaks = true));
    return screen;
}

static bool read_more(terminal *screen)
{
    if (poll(&(struct pollfd){.fd = screen->master, .events = POLLIN}, 1, 100) <= 0) {
        return false;
    }
    ssize_t count = read(screen->master, screen->seen + screen->seen_bytes, SEEN_BYTES - 1 - screen->seen_bytes);
    assert_true(count > 0);
    screen->seen_bytes += (size_t)count;
    return true;
}

/* The next whole page that has `present`, and lacks `absent` unless that is NULL. */
static const char *wait_for_page(terminal *screen, const char *present, const char *absent)
{
    const char *from = screen->seen + screen->seen_bytes;
    for (int64_t start_ns = gpulap_os_now_ns(); gpulap_os_now_ns() - start_ns < LIMIT_NS; read_more(screen)) {
        for (const char *start, *end; (start = strstr(from, HOME)) && (end = strstr(start + 1, HOME)); from = end) {
            const char *page = test_format("%.*s", (int)(end - start), start);
            if (strstr(page, present) && !(absent && strstr(page, absent))) {
                return page;
            }
        }
    }
    TEST_FAIL("no page has '%s'; the last is:\n%s", present, from);
}

static void press(const terminal *screen, char key)
{
    assert_int_equal(write(screen->master, &key, 1), 1);
}

static void touch(const char *folder, const char *name)
{
    test_write_file(test_format("%s/%s", folder, name), "", 0);
}

/* Returns what came after the table. */
static const char *finish(terminal *screen, int status)
{
    for (int64_t start_ns = gpulap_os_now_ns(); !strstr(screen->seen, LEAVE); read_more(screen)) {
        assert_true(gpulap_os_now_ns() - start_ns < LIMIT_NS);
    }
    test_result result = test_wait(&screen->process);
    while (read_more(screen)) {
    }
    assert_int_equal(result.status, status);
    struct termios modes;
    assert_int_equal(tcgetattr(screen->slave, &modes), 0);
    assert_int_equal(modes.c_lflag, screen->found_modes.c_lflag);
    assert_memory_equal(modes.c_cc, screen->found_modes.c_cc, sizeof modes.c_cc);
    test_assert_contains(screen->seen, "\033[?25h");
    close(screen->master);
    close(screen->slave);
    return strstr(screen->seen, LEAVE);
}

static test_process start_recording(const char *folder)
{
    test_process process =
        test_start(TEST_COMMAND(.arguments = TEST_LIST(GPULAP, "record", "-o", "run.gpulap", PROGRAM, folder),
                                .folder = folder, .driver = &test_system_lavapipe, .ignores_leaks = true));
    test_wait_for_output(&process, "said on stdout");
    return process;
}

static void table_follows_the_program_and_ends_with_its_output_report_and_status(void **state)
{
    (void)state;
    const char *folder = test_scratch_folder();
    terminal screen =
        start_in_terminal(folder, TEST_LIST("--frame-mark", "early", "-o", "run.gpulap", "--", PROGRAM, folder));
    const char *page = wait_for_page(&screen, "a second", NULL);
    test_assert_contains(page, "early");
    test_assert_contains(page, "Busy ");
    test_assert_contains(page, "none lost");
    test_assert_contains(page, "Output  \\x1b[2Jsaid on stdout");
    test_assert_lacks(screen.seen, "\033[2J");

    touch(folder, "late");
    wait_for_page(&screen, "late", "early");
    press(&screen, 'a');
    test_assert_contains(wait_for_page(&screen, ": all ", NULL), "early");
    press(&screen, 's');
    wait_for_page(&screen, "by total", NULL);

    touch(folder, "stop");
    const char *rest = finish(&screen, 3);
    test_assert_contains(rest, "said on stderr\r\n\033[2Jsaid on stdout\r\n");
    test_assert_contains(rest, "early");
    test_assert_contains(rest, "the capture is in run.gpulap");
    test_assert_lacks(test_run(TEST_COMMAND(.arguments = TEST_LIST("ls", folder))).out, ".output");
}

static void page_fits_a_resized_terminal_and_q_ends_the_program(void **state)
{
    (void)state;
    const char *folder = test_scratch_folder();
    terminal screen = start_in_terminal(folder, TEST_LIST(PROGRAM, folder));
    wait_for_page(&screen, "early", NULL);
    resize(&screen, 44, 9);
    press(&screen, 's');
    const char *page = wait_for_page(&screen, "by total", NULL) + strlen(HOME);
    assert_true(test_count_matches(page, "\n") < 9);
    test_assert_contains(page, "q quit");
    for (const char *line = page; *line; line += strspn(line, "\r\n")) {
        size_t length = strcspn(line, "\r");
        assert_true(length <= 44 + strlen("\033[K"));
        line += length;
    }
    press(&screen, 'q');
    test_assert_contains(finish(&screen, 128 + SIGTERM), "said on stdout");
}

static void terminal_is_put_back_however_a_followed_file_is_left(void **state)
{
    (void)state;
    const char *folder = test_scratch_folder();
    test_process recording = start_recording(folder);
    const int signals[] = {0, SIGTERM, SIGHUP};
    for (size_t i = 0; i < sizeof signals / sizeof signals[0]; i++) {
        terminal screen = start_in_terminal(folder, TEST_LIST("run.gpulap", "--sort", "NAME"));
        test_assert_contains(wait_for_page(&screen, "early", NULL), "by name");
        if (signals[i]) {
            kill(screen.process.id, signals[i]);
        } else {
            press(&screen, 'q');
        }
        assert_string_equal(finish(&screen, signals[i] ? 128 + signals[i] : 0), LEAVE);
    }
    terminal screen = start_in_terminal(folder, TEST_LIST("run.gpulap"));
    wait_for_page(&screen, "early", NULL);
    touch(folder, "late");
    touch(folder, "stop");
    const char *report = finish(&screen, 0);
    test_assert_contains(report, "early");
    test_assert_lacks(report, "INCOMPLETE");
    assert_int_equal(test_wait(&recording).status, 3);
}

static void plain_tables_follow_a_file_until_its_writer_is_killed(void **state)
{
    (void)state;
    const char *folder = test_scratch_folder();
    test_process recording = start_recording(folder);
    test_process top = test_start(TEST_COMMAND(.arguments = TEST_LIST(GPULAP, "top", "run.gpulap"), .folder = folder));
    test_wait_for_output(&top, "early");
    kill(-recording.id, SIGKILL);
    test_result result = test_wait(&top);
    test_wait(&recording);
    test_assert_status(&result, 0);
    test_assert_contains(result.out, "top-program");
    test_assert_contains(result.out, "INCOMPLETE");
    test_assert_lacks(result.out, "\033");
}

static void assert_refused(const char *const *arguments, int status, const char *message)
{
    const char *folder = test_scratch_folder();
    test_write_file(test_format("%s/notes.txt", folder), "this is no capture", 18);
    test_result result =
        test_run(TEST_COMMAND(.arguments = test_join(TEST_LIST(GPULAP, "top"), arguments), .folder = folder));
    test_assert_status(&result, status);
    test_assert_contains(result.err, message);
}

static void mistakes_are_named(void **state)
{
    (void)state;
    assert_refused(NULL, 2, "needs a PROGRAM");
    assert_refused(TEST_LIST("absent.gpulap"), 2, "cannot read 'absent.gpulap'");
    assert_refused(TEST_LIST("notes.txt"), 2, "cannot read 'notes.txt'");
    assert_refused(TEST_LIST("--sort", "size", "true"), 2, "--sort 'size'");
    assert_refused(TEST_LIST("--sort", " Calls/frame\r", "absent.gpulap"), 2, "cannot read");
    assert_refused(TEST_LIST("--frames", "3", "run.gpulap"), 2, "--frames is for recording");
    assert_refused(TEST_LIST("--detail", "fine", "true"), 2, "--detail must be");
    assert_refused(TEST_LIST("--", "no-such-program"), 127, "not found on PATH");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(table_follows_the_program_and_ends_with_its_output_report_and_status),
        cmocka_unit_test(page_fits_a_resized_terminal_and_q_ends_the_program),
        cmocka_unit_test(terminal_is_put_back_however_a_followed_file_is_left),
        cmocka_unit_test(plain_tables_follow_a_file_until_its_writer_is_killed),
        cmocka_unit_test(mistakes_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
