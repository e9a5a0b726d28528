/* Strings that need no freeing, and ways for a test to end. */
#include "support/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct kept_block {
    struct kept_block *next;
    void *block;
} kept_block;

/* Volatile, so that the list stays where the leak checker can see it. */
static kept_block *volatile kept_blocks;

void *test_keep(void *block)
{
    kept_block *kept = malloc(sizeof *kept);
    if (!block || !kept) {
        abort();
    }
    *kept = (kept_block){.next = kept_blocks, .block = block};
    kept_blocks = kept;
    return block;
}

const char *test_format(const char *format, ...)
{
    char *text = NULL;
    va_list values;
    va_start(values, format);
    int length = vasprintf(&text, format, values);
    va_end(values);
    return test_keep(length < 0 ? NULL : text);
}

static size_t list_length(const char *const *list)
{
    size_t length = 0;
    while (list && list[length]) {
        length++;
    }
    return length;
}

const char *const *test_join(const char *const *first, const char *const *second)
{
    size_t first_length = list_length(first);
    size_t length = first_length + list_length(second);
    const char **joined = test_keep(calloc(length + 1, sizeof *joined));
    for (size_t i = 0; i < length; i++) {
        joined[i] = i < first_length ? first[i] : second[i - first_length];
    }
    return joined;
}

void test_stop(const char *message)
{
    fflush(stdout);
    fprintf(stderr, "%s\n", message); /* cmocka's own printing cuts long messages */
    fail();
    abort();
}

void test_missing(const char *dependency)
{
    const char *ci = getenv("CI");
    if (ci && *ci && strcasecmp(ci, "false") != 0 && strcmp(ci, "0") != 0) {
        TEST_FAIL("CI must run every test, but this is missing: %s", dependency);
    }
    print_message("Skipped for want of %s\n", dependency); /* scripts/test lists these lines */
    skip();
    abort();
}

void test_assert_contains(const char *text, const char *part)
{
    if (!strstr(text, part)) {
        TEST_FAIL("expected \"%s\" in:\n%s", part, text);
    }
}

void test_assert_lacks(const char *text, const char *part)
{
    if (strstr(text, part)) {
        TEST_FAIL("expected no \"%s\" in:\n%s", part, text);
    }
}

size_t test_count_matches(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text += strlen(part)) {
        count++;
    }
    return count;
}
