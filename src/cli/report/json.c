#include "cli/report/json.h"

#include "analysis/units.h"
#include "json/report.h"

/* Takes over the value. */
static bool print_value(const char *before, json_t *value, FILE *out)
{
    fputs(before, out);
    bool has_memory = value && (json_dumpf(value, out, DUMP_FLAGS) == 0 || ferror(out));
    json_decref(value);
    return has_memory;
}

bool gpulap_report_print_json(const gpulap_view *view, FILE *out)
{
    const gpulap_summary *summary = view->summary;
    json_t *head = gpulap_summary_json(summary);
    bool has_memory = head != NULL;
    const char *opening = "{";
    for (void *item = json_object_iter(head); item; item = json_object_iter_next(head, item), opening = ",") {
        has_memory &= print_value(gpulap_word_printf("%s\n  \"%s\": ", opening, json_object_iter_key(item)).text,
                                  json_incref(json_object_iter_value(item)), out);
    }
    json_decref(head);
    /* Rows are printed one at a time, because 100,000 of them would not fit in memory as one document. */
    fputs(",\n  \"rows\": [", out);
    for (uint32_t i = 0; i < view->line_count && has_memory; i++) {
        has_memory = print_value(i ? ",\n    " : "\n    ", gpulap_row_json(summary, view->lines[i].row), out);
    }
    fputs(view->line_count ? "\n  ]\n}\n" : "]\n}\n", out);
    return has_memory;
}
