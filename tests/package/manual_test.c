/* The installed manual page and completions, in man and in the shells themselves. */
#include "fixture.h"

#include <string.h>
#include <sys/stat.h>

static const char *help_of(const char *command)
{
    return package_run(TEST_LIST(test_format("%s/bin/gpulap", package_prefix()), command ? command : "--help",
                                 command ? "--help" : NULL));
}

/* The word after each `start` in the text. */
static const char *const *words_after(const char *text, const char *start)
{
    const char *const *words = NULL;
    while ((text = strstr(text, start))) {
        text += strlen(start);
        words = test_join(words, TEST_LIST(test_format("%.*s", (int)strcspn(text, " \n"), text)));
    }
    assert_non_null(words);
    return words;
}

static const char *const *commands(void)
{
    return words_after(help_of(NULL), "\n  ");
}

static const char *const *options_of(const char *command)
{
    const char *const *options = NULL;
    char *rest = test_keep(strdup(strstr(help_of(command), "\nOptions:\n")));
    for (const char *line; (line = strsep(&rest, "\n"));) {
        if (strstr(line, " --")) {
            options = test_join(options, TEST_LIST(test_format("--%s", *words_after(line, " --"))));
        }
    }
    return options;
}

static void manual_page_has_every_command_and_option(void **state)
{
    (void)state;
    test_result page =
        test_run(TEST_COMMAND(.arguments = TEST_LIST(test_require_program("man"), "--warnings", "gpulap"),
                              .environment = TEST_LIST(test_format("MANPATH=%s/share/man", package_prefix()),
                                                       "LC_ALL=C", "MANWIDTH=200", "MANOPT")));
    test_assert_status(&page, 0);
    assert_string_equal(page.err, "");
    test_assert_lacks(page.out, "@");
    for (const char *const *command = commands(); *command; command++) {
        const char *start = strstr(page.out, test_format("\n   gpulap %s\n", *command));
        if (!start) {
            TEST_FAIL("the page lacks the command %s", *command);
        }
        const char *section = test_format("%.*s", (int)(strstr(start, "show this help") - start), start);
        for (const char *const *option = options_of(*command); *option; option++) {
            test_assert_contains(section, test_format(" %s", *option));
        }
    }
    test_assert_contains(page.out, "record nothing until 'gpulap resume FILE'");
}

/* What the shell in `state` makes of the line, in a folder with a few files. Each word has a newline on both sides. */
static const char *complete(void **state, const char *line)
{
    static const char *home;
    static const char *folder;
    if (!home) {
        home = test_scratch_folder();
        folder = test_scratch_folder();
        assert_int_equal(mkdir(test_format("%s/my runs", folder), 0700), 0);
        for (const char *const *name = TEST_LIST("run.gpulap", "notes.txt", "my runs/old one.gpulap"); *name; name++) {
            test_write_file(test_format("%s/%s", folder, *name), "", 0);
        }
    }
    const char *shell = *state;
    const char *script = test_format("%s/tests/package/shells/complete.%s", SOURCE_FOLDER, shell);
    test_result result = test_run(
        TEST_COMMAND(.arguments = TEST_LIST(test_require_program(shell), script, package_prefix(), line),
                     .environment = TEST_LIST(test_format("HOME=%s", home), "XDG_CONFIG_HOME", "XDG_DATA_HOME"),
                     .folder = folder, .limit_s = 60));
    test_assert_status(&result, 0);
    return test_format("\n%s", result.out);
}

static const char *assert_offers(void **state, const char *line, const char *const *words)
{
    const char *offered = complete(state, line);
    for (; *words; words++) {
        /* zsh puts a = after an option that takes a value, and fish a / after a folder. */
        if (!strstr(offered, test_format("\n%s\n", *words)) && !strstr(offered, test_format("\n%s=\n", *words)) &&
            !strstr(offered, test_format("\n%s/\n", *words))) {
            TEST_FAIL("'%s' does not offer %s, only:%s", line, *words, offered);
        }
    }
    return offered;
}

static void every_command_and_option_completes(void **state)
{
    assert_offers(state, "gpulap ", commands());
    for (const char *const *command = commands(); *command; command++) {
        assert_offers(state, test_format("gpulap %s --", *command), options_of(*command));
    }
    assert_offers(state, "gpulap diff run.gpulap --", TEST_LIST("--old", "--new"));
    test_assert_lacks(complete(state, "gpulap report --"), "--detail");
}

static void values_complete(void **state)
{
    test_assert_lacks(assert_offers(state, "gpulap record --detail ", TEST_LIST("submit", "pass", "dispatch")),
                      "notes");
    assert_offers(state, "gpulap ab --detail=d", TEST_LIST("--detail=dispatch"));
    assert_offers(state, "gpulap record --debugger ", TEST_LIST("renderdoc", "nsight"));
    assert_offers(state, "gpulap report -s ", TEST_LIST("share", "p95", "order"));
    assert_offers(state, "gpulap export --format ", TEST_LIST("perfetto", "chrome", "csv", "sqlite"));
    assert_offers(state, "gpulap doctor --api ", TEST_LIST("vulkan", "level-zero"));
    assert_offers(state, "gpulap export run.gpulap -o no", TEST_LIST("notes.txt"));
    test_assert_lacks(assert_offers(state, "gpulap ab --keep ", TEST_LIST("my runs")), "notes");
    test_assert_lacks(complete(state, "gpulap record --frames "), "notes");
}

static void captures_complete(void **state)
{
    assert_offers(state, "gpulap report ", TEST_LIST("run.gpulap", "my runs"));
    assert_offers(state, "gpulap diff run.gpulap my\\ runs/", TEST_LIST("my runs/old one.gpulap"));
    assert_offers(state, "gpulap top run.", TEST_LIST("run.gpulap"));
}

static void program_completes_with_its_own_options(void **state)
{
    assert_offers(state, "gpulap record --frames 3 unam", TEST_LIST("uname"));
    assert_offers(state, "gpulap record --after reset:2 -o out -- uname --mach", TEST_LIST("--machine"));
    test_assert_lacks(assert_offers(state, "gpulap record uname --", TEST_LIST("--machine")), "--detail");
}

#define IN_SHELL(test, shell) ((struct CMUnitTest){#test " in " shell, test, NULL, NULL, shell})
#define IN_EACH_SHELL(test) IN_SHELL(test, "bash"), IN_SHELL(test, "zsh"), IN_SHELL(test, "fish")

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(manual_page_has_every_command_and_option),
        IN_EACH_SHELL(every_command_and_option_completes),
        IN_EACH_SHELL(values_complete),
        IN_EACH_SHELL(captures_complete),
        IN_EACH_SHELL(program_completes_with_its_own_options),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
