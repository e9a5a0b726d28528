/* Fails each allocation and thread of gpulap's in turn: once, and then for good. */
#include "subjects.h"

#include <stdio.h>
#include <string.h>

static bool admits_loss(const tally *left, const tally *whole, const test_result *result)
{
    return left->untimed > whole->untimed || left->names_dropped > 0 || strstr(left->notes, "memory") ||
           strstr(left->notes, "uncounted_loss") || strstr(result->err, "memory");
}

/* NULL if the program was unharmed, and all that is missing is owned up to. */
static const char *find_fault(const trial *run, const tally *whole, int *sabotaged_count)
{
    test_result result = test_wait(&run->process);
    tally left = trial_tally(run);
    *sabotaged_count += strstr(result.out, "sabotaged") != NULL;
    if (result.status != 0 || !strstr(result.out, "done")) {
        return test_format("the program ended with status %d\n%s", result.status, result.err);
    }
    if (left.requested != left.timed + left.untimed) {
        return "the spans do not add up";
    }
    bool has_loss = !left.is_complete || left.timed < whole->timed || left.timed_work < whole->timed_work;
    if (has_loss && !admits_loss(&left, whole, &result)) {
        return test_format("%d of %d spans are timed%s, and nothing says why", (int)left.timed, (int)whole->timed,
                           left.is_complete ? "" : " in an incomplete capture");
    }
    return NULL;
}

/* One a line, from a run in which nothing fails. */
static char *list_sites(const subject *chosen, const char *const *options, tally *whole)
{
    trial first = trial_prepare(chosen);
    const char *list = test_format("%s/sites", first.folder);
    trial_start(&first, "varied", test_join(options, TEST_LIST(test_format("FAULT_SITES=%s", list))));
    trial_finish(&first);
    *whole = trial_tally(&first);
    assert_int_equal(whole->timed_work, 10);
    return test_read_file(list, NULL);
}

/* With options, only the sites that those add. */
static void sweep(const subject *chosen, const char *const *options)
{
    tally whole;
    const char *plain_sites = options ? list_sites(chosen, NULL, &whole) : "";
    const char *faults = "";
    int site_count = 0;
    int sabotaged_count = 0;
    char *rest = list_sites(chosen, options, &whole);
    for (const char *site; (site = strsep(&rest, "\n")) && *site;) {
        if (strstr(plain_sites, site)) {
            continue;
        }
        site_count++;
        trial runs[2];
        for (int lasts = 0; lasts < 2; lasts++) {
            runs[lasts] = trial_prepare(chosen);
            const char *const *sabotage = TEST_LIST(test_format("FAULT_SITE=%s", site), lasts ? "FAULT_LASTS=1" : NULL);
            trial_start(&runs[lasts], "varied", test_join(options, sabotage));
        }
        for (int lasts = 0; lasts < 2; lasts++) {
            const char *fault = find_fault(&runs[lasts], &whole, &sabotaged_count);
            if (fault) {
                faults = test_format("%sFAULT_SITE=%s%s: %s\n", faults, site, lasts ? " FAULT_LASTS=1" : "", fault);
            }
        }
    }
    printf("%d sites\n%s", site_count, faults);
    assert_true(*faults == '\0');
    /* Which thread gets to some of them first is a matter of timing. */
    assert_true(site_count > 4 && sabotaged_count > site_count);
}

static void failed_allocation_harms_no_program_and_its_loss_is_told(void **state)
{
    sweep(*state, NULL);
}

static void so_it_is_with_a_window_and_a_ring(void **state)
{
    sweep(*state, TEST_LIST("GPULAP_RING=1h", "GPULAP_UNTIL=never"));
}

int main(int argument_count, char **arguments)
{
    const struct CMUnitTest tests[] = {
        ON_EACH_SUBJECT(failed_allocation_harms_no_program_and_its_loss_is_told),
        ON(failed_allocation_harms_no_program_and_its_loss_is_told, webgpu_library),
        ON(failed_allocation_harms_no_program_and_its_loss_is_told, level_zero_library),
        ON(so_it_is_with_a_window_and_a_ring, vulkan_layer),
    };
    cmocka_set_test_filter(argument_count > 1 ? arguments[1] : "*");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
