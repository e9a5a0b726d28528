/* The labels and passes that are open on a queue, and the writing of spans under them. Pump only. */
#ifndef GPULAP_CORE_SCOPES_H
#define GPULAP_CORE_SCOPES_H

#include "core/session.h"

/* A timestamp of one execution, or the reason why there is none. */
typedef struct gpulap_reading {
    uint64_t ticks;
    gpulap_timing timing;
} gpulap_reading;

/* Each type nests in itself, but one may begin or end in the middle of another. */
typedef enum gpulap_scope_type {
    GPULAP_SCOPE_LABEL,
    GPULAP_SCOPE_QUEUE_LABEL,
    GPULAP_SCOPE_STAMPED,
    GPULAP_SCOPE_TYPE_COUNT
} gpulap_scope_type;

typedef struct gpulap_open_scope {
    gpulap_scope_type type;
    const gpulap_site *site;
    gpulap_path *path;
    uint32_t link;
    uint32_t flags;
    bool is_ending; /* a label that ended inside a pass, and so ends with it */
    bool has_child;
    gpulap_reading begin; /* of a label, the first child's; */
    gpulap_reading end;   /* and the last one's */
    int64_t submit_ns;
    uint64_t frame;
    gpulap_workload workload;
} gpulap_open_scope;

typedef struct gpulap_scopes {
    gpulap_session *session;
    const gpulap_queue_info *queue; /* NULL for work that never ran */

    /* Of the batch at hand */
    int64_t submit_ns;
    uint64_t frame;
    uint32_t flags;

    uint32_t depth;
    uint32_t lowest_depth; /* the fewest scopes that stayed open since the caller last set this */
    uint64_t too_deep[GPULAP_SCOPE_TYPE_COUNT];
    gpulap_open_scope open[GPULAP_MAX_DEPTH - 1];
} gpulap_scopes;

/* A span without children. */
typedef struct gpulap_leaf {
    const gpulap_site *site;
    gpulap_reading begin;
    gpulap_reading end;
    uint32_t flags;
    const gpulap_workload *workload;
    const gpulap_member *members;
    uint32_t member_count;
} gpulap_leaf;

/* The path of `site` under the outermost `depth` open scopes. */
gpulap_path *gpulap_scopes_path(gpulap_scopes *scopes, uint32_t depth, const gpulap_site *site);
/* Writes a span under the outermost `depth` open scopes. */
void gpulap_scopes_write(gpulap_scopes *scopes, uint32_t depth, const gpulap_leaf *leaf);

/* The reading matters only to a stamped scope. */
void gpulap_scopes_begin(gpulap_scopes *scopes, gpulap_scope_type type, const gpulap_site *site, gpulap_reading begin,
                         uint32_t flags);
/* Ends the innermost scope of the type, if there is one. `cuts_group` says that the group at hand goes on after it. */
void gpulap_scopes_end(gpulap_scopes *scopes, gpulap_scope_type type, gpulap_reading end, bool cuts_group);
/* Ends them all. A label keeps the time of the work that it has seen unless `reason` is a loss. */
void gpulap_scopes_end_all(gpulap_scopes *scopes, gpulap_timing reason);

/* Adds work to the innermost scope. It will be timed by a span directly under the outermost `owner_depth` scopes, so
 * the labels further in share that span with other work. */
void gpulap_scopes_add_work(gpulap_scopes *scopes, const gpulap_workload *workload, uint32_t owner_depth);
/* The depth just inside the innermost stamped scope, or 0. */
uint32_t gpulap_scopes_stamped_depth(const gpulap_scopes *scopes);

#endif
