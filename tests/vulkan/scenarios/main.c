#include "scenario.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *variant = "";

bool variant_is(const char *name)
{
    return strcmp(variant, name) == 0;
}

void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("scenario: ", stdout);
    vprintf(format, arguments);
    putchar('\n');
    fflush(stdout);
    va_end(arguments);
}

void lack(const char *feature)
{
    fprintf(stderr, "the driver lacks %s\n", feature);
    exit(77);
}

int main(int argument_count, char **arguments)
{
    const scenario *tables[] = {basic_scenarios,
                                command_buffer_scenarios,
                                concurrency_scenarios,
                                extension_scenarios,
                                lifetime_scenarios,
                                name_scenarios,
                                query_scenarios,
                                render_pass_scenarios,
                                synchronization_scenarios,
                                window_scenarios,
                                NULL};
    if (argument_count > 2) {
        variant = arguments[2];
    }
    for (size_t i = 0; tables[i]; i++) {
        for (const scenario *entry = tables[i]; entry->name; entry++) {
            if (argument_count < 2) {
                puts(entry->name);
            } else if (strcmp(entry->name, arguments[1]) == 0) {
                entry->run();
                return 0;
            }
        }
    }
    fputs("usage: vulkan_scenario NAME [VARIANT]; without a name it lists them\n", stderr);
    return 2;
}
