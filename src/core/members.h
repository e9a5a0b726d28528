/* The distinct work in a group or pass. Pump only. */
#ifndef GPULAP_CORE_MEMBERS_H
#define GPULAP_CORE_MEMBERS_H

#include "core/session.h"

typedef struct gpulap_members {
    uint64_t command_count;
    uint64_t hash;
    uint32_t count;
    gpulap_member list[GPULAP_MAX_MEMBERS];
} gpulap_members;

static inline void gpulap_members_clear(gpulap_members *members)
{
    members->command_count = 0;
    members->hash = 0;
    members->count = 0;
}

void gpulap_members_add(gpulap_members *members, gpulap_session *session, gpulap_path *path, uint64_t command_count);
/* The site of a group of these, under `owner`, which may be NULL. */
const gpulap_site *gpulap_members_site(const gpulap_members *members, gpulap_session *session,
                                       const gpulap_path_info *owner);

#endif
