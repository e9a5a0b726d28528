/* The rules as text: one table for the flags of `gpulap record` and the GPULAP_* variables. */
#ifndef GPULAP_CORE_OPTIONS_H
#define GPULAP_CORE_OPTIONS_H

#include "core/rules.h"

typedef struct gpulap_option {
    const char *name; /* the flag, without its dashes */
    const char *variable;
    const char *value_name; /* NULL for a switch; in brackets if the flag can do without */
    const char *help;
    const char *expected; /* follows "must be" */
    bool (*parse)(gpulap_rules *rules, const char *text);
} gpulap_option;

enum {
    GPULAP_OPTION_COUNT = 15
};
extern const gpulap_option gpulap_options[GPULAP_OPTION_COUNT];

/* `flags`, if not NULL, has each option's value or NULL, and overrides the variables. A blank variable is unset.
 * On failure `problem` names the flag or variable. */
bool gpulap_options_read(gpulap_rules *rules, const char *const *flags, char *(*read_variable)(const char *name),
                         char problem[GPULAP_RULE_PROBLEM_BYTES]);

#endif
