/* The labels, scopes and passes that are open on a queue. Pump only. */
#ifndef GPULAP_CORE_SCOPES_H
#define GPULAP_CORE_SCOPES_H

#include "core/members.h"
#include "core/parents.h"

/* Each type nests in itself, but one may begin or end in the middle of another. */
typedef enum gpulap_scope_type {
    GPULAP_SCOPE_LABEL,
    GPULAP_SCOPE_QUEUE_LABEL,
    GPULAP_SCOPE_STAMPED,
    GPULAP_SCOPE_TYPE_COUNT
} gpulap_scope_type;

/* What a user can give a scope besides its name. */
typedef struct gpulap_scope_extras {
    gpulap_parent_state *parent;
    bool owns_claim; /* the claim and the reference on the parent are given up with the scope */
    gpulap_user_amounts amounts;
} gpulap_scope_extras;

typedef struct gpulap_open_scope {
    gpulap_open_span span;
    gpulap_scope_type type;
    bool is_ending; /* a label that ended inside a pass, and so ends with it */
    gpulap_scope_extras extras;
} gpulap_open_scope;

typedef struct gpulap_scopes {
    gpulap_session *session;
    const gpulap_queue_info *queue; /* NULL for work that never ran */

    /* Of the batch at hand */
    int64_t submit_ns;
    uint64_t frame;
    uint32_t flags;
    bool hides;              /* the span at hand is outside the window */
    uint64_t unseen_amounts; /* of the recording at hand */

    gpulap_scope_extras next_extras; /* the next scope to begin takes these */
    gpulap_members pass_members;

    uint32_t depth;
    uint32_t lowest_depth; /* the fewest scopes that stayed open since the caller last set this */
    uint64_t too_deep[GPULAP_SCOPE_TYPE_COUNT];
    gpulap_open_scope open[GPULAP_MAX_DEPTH - 1];
} gpulap_scopes;

/* A span without children. */
typedef struct gpulap_leaf {
    const gpulap_site *site;
    gpulap_parent_state *parent; /* if set, in place of the open scopes */
    gpulap_reading begin;
    gpulap_reading end;
    const uint64_t *queue_ticks; /* NULL, or when it was queued and flushed */
    uint32_t flags;
    const gpulap_workload *workload; /* NULL for none */
    const gpulap_members *members;
} gpulap_leaf;

/* The path of `site` under the outermost `depth` open scopes. */
gpulap_path *gpulap_scopes_path(gpulap_scopes *scopes, uint32_t depth, const gpulap_site *site);
/* Writes a span under the outermost `depth` open scopes. */
void gpulap_scopes_write(gpulap_scopes *scopes, uint32_t depth, const gpulap_leaf *leaf);

/* The reading matters only to a stamped scope. */
void gpulap_scopes_begin(gpulap_scopes *scopes, gpulap_scope_type type, const gpulap_site *site, gpulap_reading begin,
                         uint32_t flags);
/* Ends the innermost scope of the type, if there is one. A label takes from `end` only a reason to be untimed.
 * `cuts_group` says that the group at hand goes on after it. */
void gpulap_scopes_end(gpulap_scopes *scopes, gpulap_scope_type type, gpulap_reading end, bool cuts_group);
/* Work under the open labels was lost, so each is untimed unless it has timed work on both sides of that. */
void gpulap_scopes_lose_work(gpulap_scopes *scopes, gpulap_timing reason);
/* Ends them all. A label keeps the time of the work that it has seen unless `reason` is a loss. */
void gpulap_scopes_end_all(gpulap_scopes *scopes, gpulap_timing reason);

/* Adds work to the innermost scope. It will be timed by a span directly under the outermost `owner_depth` scopes, so
 * the labels further in share that span with other work. */
void gpulap_scopes_add_work(gpulap_scopes *scopes, const gpulap_workload *workload, uint32_t owner_depth);
/* The depth just inside the innermost stamped scope, or 0. */
uint32_t gpulap_scopes_stamped_depth(const gpulap_scopes *scopes);

#endif
