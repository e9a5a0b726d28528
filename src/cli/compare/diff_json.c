#include "cli/compare/diff_json.h"

#include "cli/compare/common.h"

int gpulap_compare_print_json(json_t *document)
{
    if (!document) {
        return gpulap_compare_out_of_memory();
    }
    json_dumpf(document, stdout, DUMP_FLAGS | JSON_INDENT(2));
    putchar('\n');
    json_decref(document);
    return GPULAP_EXIT_OK;
}
