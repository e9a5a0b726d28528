#include "core/typed.h"

#include "core/text.h"

#include <ctype.h>
#include <string.h>

typedef struct unit {
    const char *name;
    double factor;
} unit;

static bool is_digit(char character)
{
    return isdigit((unsigned char)character);
}

/* Only between thousands, so that the "1,5" of some countries is refused and not read as 15. */
static bool is_separator(const char *text)
{
    return (*text == ',' || *text == '_') && strspn(text + 1, "0123456789") == 3;
}

/* Returns what follows the number, or NULL if there is none. */
static const char *read_number(const char *text, double *number)
{
    text += strspn(text, GPULAP_BLANKS);
    text += *text == '+';
    if (!is_digit(*text) && !(*text == '.' && is_digit(text[1]))) {
        return NULL;
    }
    for (*number = 0; is_digit(*text) || (*number > 0 && is_separator(text)); text++) {
        *number = is_digit(*text) ? *number * 10 + (*text - '0') : *number;
    }
    double scale = 1;
    if (*text == '.') {
        for (text++; is_digit(*text); text++) {
            *number = *number * 10 + (*text - '0');
            scale *= 10;
        }
    }
    *number /= scale;
    return text + strspn(text, GPULAP_BLANKS);
}

static bool read_amount(const char *text, const unit *units, double bare_factor, double *amount)
{
    const char *rest = read_number(text, amount);
    if (!rest) {
        return false;
    }
    while (units && units->name && !gpulap_text_is_same_name(units->name, rest)) {
        units++;
    }
    double factor = !*rest ? bare_factor : (units ? units->factor : 0);
    *amount *= factor;
    return factor > 0 && *amount < 0x1p62;
}

bool gpulap_typed_count(const char *text, uint64_t *count)
{
    double amount;
    if (!read_amount(text, NULL, 1, &amount)) {
        return false;
    }
    *count = (uint64_t)amount;
    return (double)*count == amount;
}

bool gpulap_typed_bytes(const char *text, uint64_t *size_bytes)
{
    static const unit units[] = {
        {"b", 1},        {"k", 0x1p10}, {"kb", 0x1p10}, {"kib", 0x1p10}, {"m", 0x1p20}, {"mb", 0x1p20},
        {"mib", 0x1p20}, {"g", 0x1p30}, {"gb", 0x1p30}, {"gib", 0x1p30}, {NULL, 0},
    };
    double amount;
    if (!read_amount(text, units, 1, &amount)) {
        return false;
    }
    *size_bytes = (uint64_t)amount;
    return *size_bytes > 0 || amount == 0;
}

bool gpulap_typed_duration(const char *text, int64_t bare_unit_ns, int64_t *duration_ns)
{
    static const unit units[] = {
        {"ns", 1},        {"us", 1e3},    {"\xc2\xb5s", 1e3}, {"\xce\xbcs", 1e3}, {"ms", 1e6},   {"s", 1e9},
        {"sec", 1e9},     {"m", 60e9},    {"min", 60e9},      {"h", 3600e9},      {"secs", 1e9}, {"second", 1e9},
        {"seconds", 1e9}, {"mins", 60e9}, {"minute", 60e9},   {"minutes", 60e9},  {NULL, 0},
    };
    double amount;
    if (!read_amount(text, units, (double)bare_unit_ns, &amount)) {
        return false;
    }
    *duration_ns = (int64_t)(amount + 0.5);
    return true;
}

bool gpulap_typed_percent(const char *text, double *share)
{
    static const unit units[] = {{"%", 0.01}, {NULL, 0}};
    return read_amount(text, units, 0, share);
}
