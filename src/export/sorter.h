/* Puts items in the order that a timeline needs: by track, then by start, with parents before their children. A
 * parent can come any time after its children, so what does not fit a few megabytes waits in temporary files. */
#ifndef GPULAP_EXPORT_SORTER_H
#define GPULAP_EXPORT_SORTER_H

#include "export/source.h"

typedef struct gpulap_sorter gpulap_sorter;

/* On failure these return NULL or false, with the cause in the source. */
gpulap_sorter *gpulap_sorter_create(gpulap_source *source);
bool gpulap_sorter_add(gpulap_sorter *sorter, int64_t track, const gpulap_item *item);
bool gpulap_sorter_drain(gpulap_sorter *sorter, bool (*take)(void *user, int64_t track, const gpulap_item *item),
                         void *user);
void gpulap_sorter_destroy(gpulap_sorter *sorter);

#endif
