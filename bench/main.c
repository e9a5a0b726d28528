#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/bench.h"
#include "os/os.h"
#include "sections.h"

#define EXIT_USAGE 2
#define MAX_ROUNDS 200
#define MAX_LENGTH 1000000000
#define DEFAULT_LENGTH 1000

typedef struct section {
    const char *name;
    const char *subject;
    void (*run)(uint32_t rounds);
} section;

static const section sections[] = {
    {"vulkan-gpu", "GPU time that the layer adds", bench_vulkan_gpu},
    {"vulkan-cpu", "CPU time that it adds to recording and submitting", bench_vulkan_cpu},
    {"vulkan-null", "the same on a null driver, without a real one's noise", bench_vulkan_null},
    {"vulkan-window", "GPU and CPU time that it adds outside a window", bench_vulkan_window},
    {"vulkan-budget", "GPU time under --budget 1%, and how right the estimates are", bench_vulkan_budget},
    {"vulkan-footprint", "bytes a span, and added memory", bench_vulkan_footprint},
    {"vulkan-kill", "finished work lost to kill -9", bench_vulkan_kill},
};

typedef struct options {
    uint32_t rounds;
    uint32_t length;
    bool keeps_files;
    uint32_t chosen_sections; /* a bit for each; none means all */
    const char *const *program;
} options;

static void print_help(void)
{
    puts("usage: gpulap-bench [--rounds N] [--keep] [SECTION...]\n"
         "       gpulap-bench [--length N] [--keep] -- PROGRAM ARGUMENTS...\n\n"
         "The first form runs these sections, or those that you name:");
    for (size_t i = 0; i < BENCH_COUNT(sections); i++) {
        printf("  %-18s%s\n", sections[i].name, sections[i].subject);
    }
    puts("The second measures bytes a span and added memory on a program of yours.\n\n"
         "  --rounds N        samples of each figure\n"
         "  --length N        {} in the arguments is N in a short run, and 10 N in a long one (default 1000)\n"
         "  --keep            keep the captures and logs, and say where they are");
}

static _Noreturn void refuse(const char *message)
{
    fprintf(stderr, "gpulap-bench: %s; see --help\n", message);
    exit(EXIT_USAGE);
}

static uint32_t parse_count(const char *option, const char *text, long limit)
{
    char *end = NULL;
    long count = strtol(text, &end, 10);
    if (end[strspn(end, " \t\r\n")] || count < 1 || count > limit) {
        refuse(bench_text("%s takes a whole number from 1 to %ld, not \"%s\"", option, limit, text));
    }
    return (uint32_t)count;
}

static uint32_t section_bit(const char *name)
{
    for (size_t i = 0; i < BENCH_COUNT(sections); i++) {
        if (strcasecmp(name, sections[i].name) == 0) {
            return 1U << i;
        }
    }
    refuse(bench_text("there is no section \"%s\" (a program goes after --)", name));
}

static options parse_options(int argument_count, char **arguments)
{
    static const struct option table[] = {{"rounds", required_argument, NULL, 'r'},
                                          {"length", required_argument, NULL, 'l'},
                                          {"keep", no_argument, NULL, 'k'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    options chosen = {.length = DEFAULT_LENGTH};
    /* The leading "-" delivers sections in order, as option 1, so that only a program is left over. */
    for (int option = 0; (option = getopt_long(argument_count, arguments, "-h", table, NULL)) != -1;) {
        switch (option) {
        case 1:
            chosen.chosen_sections |= section_bit(optarg);
            break;
        case 'r':
            chosen.rounds = parse_count("--rounds", optarg, MAX_ROUNDS);
            break;
        case 'l':
            chosen.length = parse_count("--length", optarg, MAX_LENGTH);
            break;
        case 'k':
            chosen.keeps_files = true;
            break;
        case 'h':
            print_help();
            exit(EXIT_SUCCESS);
        default:
            exit(EXIT_USAGE); /* getopt has named the option */
        }
    }
    if (optind < argument_count) {
        chosen.program = (const char *const *)arguments + optind;
    }
    return chosen;
}

int main(int argument_count, char **arguments)
{
    options chosen = parse_options(argument_count, arguments);
    setvbuf(stdout, NULL, _IOLBF, 0);
    if (chosen.keeps_files) {
        printf("Captures and logs are kept in %s\n\n", bench_keep_scratch());
    }
    bool runs_all = !chosen.chosen_sections && !chosen.program;
    for (size_t i = 0; i < BENCH_COUNT(sections); i++) {
        if (runs_all || (chosen.chosen_sections >> i & 1U)) {
            int64_t start_ns = gpulap_os_now_ns();
            printf("== %s: %s\n", sections[i].name, sections[i].subject);
            sections[i].run(chosen.rounds);
            printf("\n(%.1f s)\n\n", (double)(gpulap_os_now_ns() - start_ns) / 1e9);
        }
    }
    if (chosen.program) {
        printf("== %s: bytes a span, and added memory\n", chosen.program[0]);
        bench_footprint(chosen.program, chosen.length);
        putchar('\n');
    }
    bench_print_verdicts();
    return 0;
}
