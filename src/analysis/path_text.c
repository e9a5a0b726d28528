#include "analysis/path_text.h"

void gpulap_text_add_path(gpulap_text *text, const gpulap_path_info *path)
{
    if (path->parent) {
        gpulap_text_add_path(text, path->parent);
        gpulap_text_add(text, "/");
    }
    gpulap_text_add(text, path->site->name);
}

void gpulap_text_add_row_path(gpulap_text *text, const gpulap_summary *summary, const gpulap_row *row)
{
    if (row->parent != GPULAP_NO_INDEX) {
        gpulap_text_add_row_path(text, summary, &summary->rows[row->parent]);
        gpulap_text_add(text, "/");
    }
    gpulap_text_add(text, row->site->name);
}
