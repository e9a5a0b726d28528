#include "core/options.h"

#include "core/text.h"
#include "core/typed.h"

#include <stdio.h>
#include <string.h>

static const int64_t second_ns = 1000000000;

static bool read_positive(const char *text, uint64_t *count)
{
    return gpulap_typed_count(text, count) && *count > 0;
}

static bool read_span_of_time(const char *text, int64_t *duration_ns)
{
    return gpulap_typed_duration(text, second_ns, duration_ns) && *duration_ns > 0;
}

/* Of the text before `end`. */
static bool read_name(const char *text, const char *end, char *name)
{
    text += strspn(text, GPULAP_BLANKS);
    while (end > text && strchr(GPULAP_BLANKS, end[-1])) {
        end--;
    }
    if (end <= text || end - text >= GPULAP_RULE_NAME_BYTES) {
        return false;
    }
    memcpy(name, text, (size_t)(end - text));
    name[end - text] = '\0';
    return true;
}

/* A colon that no number follows is part of the name, as in at::native::add. */
static bool read_counted_name(const char *text, char *name, uint64_t *count)
{
    const char *colon = strrchr(text, ':');
    if (colon && !colon[1 + strspn(colon + 1, "0123456789+-.,_" GPULAP_BLANKS)]) {
        return read_name(text, colon, name) && read_positive(colon + 1, count);
    }
    return read_name(text, text + strlen(text), name);
}

static bool is_one_of(const char *text, const char *const *words)
{
    while (*words && !gpulap_text_is_same_name(*words, text)) {
        words++;
    }
    return *words != NULL;
}

static bool parse_skip_frames(gpulap_rules *rules, const char *text)
{
    return gpulap_typed_count(text, &rules->skip_frames);
}

static bool parse_delay(gpulap_rules *rules, const char *text)
{
    return gpulap_typed_duration(text, second_ns, &rules->delay_ns);
}

static bool parse_after(gpulap_rules *rules, const char *text)
{
    return read_counted_name(text, rules->after, &rules->after_count);
}

static bool parse_frames(gpulap_rules *rules, const char *text)
{
    return read_positive(text, &rules->frames);
}

static bool parse_duration(gpulap_rules *rules, const char *text)
{
    return read_span_of_time(text, &rules->duration_ns);
}

static bool parse_until(gpulap_rules *rules, const char *text)
{
    return read_name(text, text + strlen(text), rules->until);
}

static bool parse_limit(gpulap_rules *rules, const char *text)
{
    return read_positive(text, &rules->limit);
}

static bool parse_kernel(gpulap_rules *rules, const char *text)
{
    return read_counted_name(text, rules->kernel, &rules->kernel_number);
}

static bool parse_repeat(gpulap_rules *rules, const char *text)
{
    rules->repeat = GPULAP_FOREVER;
    return is_one_of(text, (const char *[]){"forever", "repeat", "true", "yes", "on", NULL}) ||
           read_positive(text, &rules->repeat);
}

static bool parse_paused(gpulap_rules *rules, const char *text)
{
    rules->paused = is_one_of(text, (const char *[]){"paused", "1", "true", "yes", "on", NULL});
    return rules->paused || is_one_of(text, (const char *[]){"0", "false", "no", "off", NULL});
}

static bool parse_debugger(gpulap_rules *rules, const char *text)
{
    if (gpulap_text_is_same_name("renderdoc", text)) {
        rules->debugger = GPULAP_DEBUGGER_RENDERDOC;
    } else if (gpulap_text_is_same_name("nsight", text)) {
        rules->debugger = GPULAP_DEBUGGER_NSIGHT;
    }
    return rules->debugger || gpulap_text_is_same_name("none", text);
}

static bool parse_ring(gpulap_rules *rules, const char *text)
{
    return read_span_of_time(text, &rules->ring_ns);
}

static bool parse_ring_bytes(gpulap_rules *rules, const char *text)
{
    return gpulap_typed_bytes(text, &rules->ring_bytes) && rules->ring_bytes > 0;
}

/* As in frame:20ms, which taken for a name would never fire. */
static bool ends_in_time(const char *text)
{
    int64_t duration_ns;
    while ((text = strpbrk(text, "<=: "))) {
        if (gpulap_typed_duration(++text, 0, &duration_ns)) {
            return true;
        }
    }
    return false;
}

static bool parse_trigger(gpulap_rules *rules, const char *text)
{
    const char *sign = strrchr(text, '>');
    if (!sign) {
        return !ends_in_time(text) && read_name(text, text + strlen(text), rules->trigger);
    }
    return read_name(text, sign, rules->trigger) &&
           gpulap_typed_duration(sign + 1 + (sign[1] == '='), 0, &rules->trigger_ns);
}

static bool parse_budget(gpulap_rules *rules, const char *text)
{
    return gpulap_typed_percent(text, &rules->budget) && rules->budget > 0 && rules->budget < 1;
}

#define COUNT "a whole number from 1"
#define TIME "a time, such as 500ms, 10s or 2min"
#define COUNTED_NAME "a name of up to 255 bytes, or NAME:N with N from 1"

const gpulap_option gpulap_options[GPULAP_OPTION_COUNT] = {
    {"skip-frames", "GPULAP_SKIP_FRAMES", "N", "open the window after N frames", "a whole number", parse_skip_frames},
    {"delay", "GPULAP_DELAY", "TIME", "open it after so long", TIME, parse_delay},
    {"after", "GPULAP_AFTER", "MARK[:N]", "open it after the Nth mark, label, range or kernel of that name",
     COUNTED_NAME, parse_after},
    {"frames", "GPULAP_FRAMES", "N", "close it after N frames", COUNT, parse_frames},
    {"duration", "GPULAP_DURATION", "TIME", "close it after so long", TIME, parse_duration},
    {"until", "GPULAP_UNTIL", "MARK", "close it at the next mark of that name", "a name of up to 255 bytes",
     parse_until},
    {"limit", "GPULAP_LIMIT", "N", "close it after N dispatches", COUNT, parse_limit},
    {"kernel", "GPULAP_KERNEL", "GLOB[:N]", "record only the dispatches that match, or only the Nth", COUNTED_NAME,
     parse_kernel},
    {"repeat", "GPULAP_REPEAT", "[N]", "record N such windows, or all of them", COUNT ", or forever", parse_repeat},
    {"paused", "GPULAP_PAUSED", NULL, "record nothing until 'gpulap resume FILE'", "1 or 0", parse_paused},
    {"debugger", "GPULAP_DEBUGGER", "NAME", "have renderdoc or nsight capture each window too",
     "renderdoc, nsight or none", parse_debugger},
    {"ring", "GPULAP_RING", "TIME", "keep only the latest stretch, in memory, until it is saved", TIME, parse_ring},
    {"ring-bytes", "GPULAP_RING_BYTES", "SIZE", "the most memory for the ring", "a size, such as 64M",
     parse_ring_bytes},
    {"trigger", "GPULAP_TRIGGER", "NAME[>TIME]", "save the ring when a frame or scope takes longer, or a mark comes",
     "a name and a time with its unit, such as 'frame>20ms', or a name alone", parse_trigger},
    {"budget", "GPULAP_BUDGET", "PERCENT", "time in detail only as many submissions as this overhead allows",
     "a percentage between 0% and 100%, such as 1%", parse_budget},
};

bool gpulap_options_read(gpulap_rules *rules, const char *const *flags, char *(*read_variable)(const char *name),
                         char problem[GPULAP_RULE_PROBLEM_BYTES])
{
    *rules = (gpulap_rules){0};
    for (size_t i = 0; i < GPULAP_OPTION_COUNT; i++) {
        const gpulap_option *option = &gpulap_options[i];
        const char *flag = flags ? flags[i] : NULL;
        const char *text = flag ? flag : gpulap_typed_skip_bom(read_variable(option->variable));
        bool is_given = flag || (text && text[strspn(text, GPULAP_BLANKS)]);
        if (is_given && !option->parse(rules, text)) {
            snprintf(problem, GPULAP_RULE_PROBLEM_BYTES, "%s%s must be %s, not '%.*s'", flag ? "--" : "",
                     flag ? option->name : option->variable, option->expected,
                     (int)gpulap_text_length_within(text, GPULAP_RULE_NAME_BYTES), text);
            return false;
        }
    }
    return gpulap_rules_check(rules, problem);
}
