#include "analysis/units.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#define UNITS(...) ((const char *const[]){__VA_ARGS__, NULL})

gpulap_word gpulap_word_printf(const char *format, ...)
{
    gpulap_word word;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(word.text, sizeof word.text, format, arguments);
    va_end(arguments);
    return word;
}

/* Three significant digits, in the largest unit that leaves a digit before the point. */
static gpulap_word scaled(double value, double step, const char *const *units)
{
    if (value < 0) {
        return (gpulap_word){"-"};
    }
    int unit = 0;
    for (; units[unit + 1] && value >= 999.5; unit++) {
        value /= step;
    }
    int decimals = value >= 99.95 || (!unit && value == floor(value)) ? 0 : value >= 9.995 ? 1 : 2;
    return gpulap_word_printf("%.*f%s", decimals, value, units[unit]);
}

gpulap_word gpulap_word_time(int64_t time_ns)
{
    return scaled((double)time_ns, 1000, UNITS("ns", "us", "ms", "s"));
}

gpulap_word gpulap_word_milliseconds(int64_t time_ns)
{
    if (time_ns < 0 || (time_ns > 0 && time_ns < 500)) {
        return gpulap_word_printf("%s", time_ns < 0 ? "-" : "<0.001");
    }
    return gpulap_word_printf("%.3f", (double)time_ns / 1e6);
}

gpulap_word gpulap_word_share(double ratio)
{
    if (ratio < 0 || (ratio > 0 && ratio < 0.0005)) {
        return gpulap_word_printf("%s", ratio < 0 ? "-" : "<0.1%");
    }
    return gpulap_word_printf("%.*f%%", ratio < 0.9995, ratio * 100);
}

gpulap_word gpulap_word_amount(double value)
{
    if (value > 0 && value < 0.005) {
        return (gpulap_word){"<0.01"};
    }
    if (value >= 999.5 && value < 10000) {
        return gpulap_word_printf("%.0f", value);
    }
    return scaled(value, 1000, UNITS("", "k", "M", "G", "T"));
}

gpulap_word gpulap_word_bytes(double bytes)
{
    return scaled(bytes, 1024, UNITS(" B", " KiB", " MiB", " GiB"));
}

gpulap_word gpulap_word_rate(double per_s, const char *unit)
{
    return gpulap_word_printf("%s%s/s", scaled(per_s, 1000, UNITS(" ", " k", " M", " G", " T", " P")).text, unit);
}

gpulap_word gpulap_word_count(uint64_t count)
{
    if (count < 1000) {
        return gpulap_word_printf("%" PRIu64, count);
    }
    return gpulap_word_printf("%s,%03u", gpulap_word_count(count / 1000).text, (unsigned)(count % 1000));
}

gpulap_word gpulap_word_counted(uint64_t count, const char *noun)
{
    return gpulap_word_printf("%s %s%s", gpulap_word_count(count).text, noun, count == 1 ? "" : "s");
}
