/* `gpulap view`, from a copy of the command with a stand-in for its page and one for xdg-open. */
#include "cli/common.h"
#include "export/scenes.h"

#define PAGE "<!doctype html>the page\n"

/* Runs a bash script in a folder with the capture run.gpulap. What xdg-open is given goes to the file `opened`. */
static test_result run_installed(const char *script)
{
    static const char setup[] = "set -e; mkdir -p bin share/gpulap; cp \"$0\" bin; cp \"$1\" run.gpulap\n"
                                "printf '" PAGE "' >share/gpulap/inspector.html\n"
                                "printf '#!/bin/sh\\necho \"$1\" >opened; exit ${OPEN_STATUS:-0}' >bin/xdg-open\n"
                                "chmod +x bin/xdg-open; PATH=$PWD/bin:$PATH\n"
                                "inside() { sed -n 's/^<script[^>]*>\\(.*\\)<.script>$/\\1/p' \"$1\" | base64 -d; }\n"
                                "names() { sed -n 's/.*data-capture=\"\\(.*\\)\">$/\\1/p' \"$1\" | base64 -d; }\n";
    return test_run(TEST_COMMAND(.arguments = TEST_LIST("bash", "-c", test_format("%s%s", setup, script), GPULAP,
                                                        scene_of_everything())));
}

static void assert_prints(test_result result, const char *out)
{
    test_assert_status(&result, 0);
    assert_string_equal(result.out, out);
}

static void a_page_holds_every_byte_and_opens_nothing(void **state)
{
    (void)state;
    /* Each length modulo 3, over several pieces. */
    assert_prints(run_installed("seq 300000 >>run.gpulap; for i in 1 2 3; do printf x >>run.gpulap\n"
                                "gpulap view \"$PWD/run.gpulap\" -o p.html; inside p.html | cmp - run.gpulap; done\n"
                                "test ! -e opened; head -n 1 p.html; names p.html"),
                  PAGE "run.gpulap");
    assert_prints(run_installed("gpulap view -o -"), PAGE);
}

static void a_name_is_never_markup(void **state)
{
    (void)state;
    assert_prints(run_installed("mv run.gpulap '\"><img src=x> é'; gpulap view -o p.html '\"><img src=x> é'\n"
                                "test \"$(grep -c '<img' p.html)\" = 0; names p.html"),
                  "\"><img src=x> é");
}

static void captures_of_one_name_keep_their_folders(void **state)
{
    (void)state;
    assert_prints(run_installed("mkdir new; cp run.gpulap new; gpulap view run.gpulap new/run.gpulap\n"
                                "names new/run.gpulap.view.html"),
                  "run.gpulapnew/run.gpulap");
}

static void the_browser_gets_a_page_beside_the_capture(void **state)
{
    (void)state;
    assert_prints(run_installed("gpulap view run.gpulap; test \"$(cat opened)\" = \"$(pwd -P)/run.gpulap.view.html\"\n"
                                "inside run.gpulap.view.html | cmp - run.gpulap; gpulap view; cat \"$(cat opened)\""),
                  PAGE);
    assert_says(run_installed("OPEN_STATUS=3 gpulap view run.gpulap"), 1, "run.gpulap.view.html' in one");
}

static void a_capture_is_never_replaced(void **state)
{
    (void)state;
    test_result result =
        run_installed("cp run.gpulap b; ln -s b link; for out in run.gpulap link; do\n"
                      "gpulap view run.gpulap -o $out || echo $?; done; cmp run.gpulap b; cmp b \"$1\"");
    assert_prints(result, "2\n2\n");
    test_assert_contains(result.err, "'link' is a capture");
}

static void bad_input_is_named_and_leaves_an_earlier_page(void **state)
{
    (void)state;
    test_result result =
        run_installed("echo earlier >p.html; seq 100 >notes; gpulap view run.gpulap notes -o p.html || cat p.html");
    assert_prints(result, "earlier\n");
    test_assert_contains(result.err, "'notes': not a gpulap capture");
    assert_says(run_installed("gpulap view absent.gpulap"), 2, "'absent.gpulap': No such file");
    assert_says(run_installed("gpulap view <(cat run.gpulap)"), 2, "not a pipe");
    assert_says(run_installed("gpulap view a b c"), 2, "'c' is a third");
    assert_says(run_installed("gpulap view run.gpulap -o /dev/full"), 2, "No space left");
    assert_says(run_installed("rm -r share; gpulap view run.gpulap"), 2, "built without the inspector");
}

static void a_huge_capture_is_left_to_be_dropped(void **state)
{
    (void)state;
    test_result result = run_installed("truncate -s 300M run.gpulap; gpulap view run.gpulap; cat \"$(cat opened)\"");
    assert_prints(result, PAGE);
    test_assert_contains(result.err, "drop the file on the empty page");
    assert_says(run_installed("truncate -s 300M run.gpulap; gpulap view run.gpulap -o p.html"), 2, "315 MB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_page_holds_every_byte_and_opens_nothing),
        cmocka_unit_test(a_name_is_never_markup),
        cmocka_unit_test(captures_of_one_name_keep_their_folders),
        cmocka_unit_test(the_browser_gets_a_page_beside_the_capture),
        cmocka_unit_test(a_capture_is_never_replaced),
        cmocka_unit_test(bad_input_is_named_and_leaves_an_earlier_page),
        cmocka_unit_test(a_huge_capture_is_left_to_be_dropped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
