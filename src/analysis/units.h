/* Numbers as a report writes them. Each result lasts to the end of the statement: pass its `.text` to printf. */
#ifndef GPULAP_ANALYSIS_UNITS_H
#define GPULAP_ANALYSIS_UNITS_H

#include <stdint.h>

typedef struct gpulap_word {
    char text[48];
} gpulap_word;

gpulap_word gpulap_word_printf(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* These give "-" for a negative value, which is unknown. */
gpulap_word gpulap_word_time(int64_t time_ns); /* 1.25ms */
gpulap_word gpulap_word_milliseconds(int64_t time_ns);
gpulap_word gpulap_word_share(double ratio);  /* 12.5% */
gpulap_word gpulap_word_amount(double value); /* 2.5, 300, 12.3k */
gpulap_word gpulap_word_bytes(double bytes);

gpulap_word gpulap_word_rate(double per_s, const char *unit); /* 1.25 GB/s */
gpulap_word gpulap_word_count(uint64_t count);                /* 12,345 */
/* "1 span", "2 spans" */
gpulap_word gpulap_word_counted(uint64_t count, const char *noun);

#endif
