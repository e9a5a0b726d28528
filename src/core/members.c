#include "core/members.h"

#include "capture/hash.h"

#include <stdio.h>

enum {
    MEMBERS_IN_A_NAME = 3
};

void gpulap_members_add(gpulap_members *members, gpulap_session *session, gpulap_path *path, uint64_t command_count)
{
    bool is_listed = path->member_index < members->count && members->list[path->member_index].path == &path->info;
    if (!is_listed && members->count >= GPULAP_MAX_MEMBERS - 1) {
        gpulap_site_desc others =
            GPULAP_SITE_DESC(.kind = GPULAP_KIND_GROUP, .name = "(other members)", .api = path->info.site->api);
        path = gpulap_paths_find(&session->paths, NULL, gpulap_sites_intern(&session->sites, &others));
        is_listed = members->count == GPULAP_MAX_MEMBERS;
        path->member_index = GPULAP_MAX_MEMBERS - 1;
    }
    if (!is_listed) {
        path->member_index = members->count++;
        members->list[path->member_index] = (gpulap_member){.path = &path->info};
        members->hash = gpulap_hash(&path->hash, sizeof path->hash, members->hash);
    }
    members->list[path->member_index].count += command_count;
    members->command_count += command_count;
}

/* Where a label cuts through the group. */
static bool has_label(const gpulap_path_info *member, const gpulap_path_info *owner)
{
    return member->parent && member->parent != owner;
}

/* "group of a, label/b, c and 4 more" */
const gpulap_site *gpulap_members_site(const gpulap_members *members, gpulap_session *session,
                                       const gpulap_path_info *owner)
{
    char name[GPULAP_MAX_NAME_BYTES + 2];
    size_t length = 0;
    for (uint32_t i = 0; i < members->count && i <= MEMBERS_IN_A_NAME && length < sizeof name; i++) {
        const gpulap_path_info *path = members->list[i].path;
        bool is_labelled = has_label(path, owner);
        int added =
            i == MEMBERS_IN_A_NAME
                ? snprintf(name + length, sizeof name - length, " and %u more", members->count - i)
                : snprintf(name + length, sizeof name - length, "%s%s%s%s", i ? ", " : "group of ",
                           is_labelled ? path->parent->site->name : "", is_labelled ? "/" : "", path->site->name);
        length += (size_t)added;
    }
    bool is_named = false;
    for (uint32_t i = 0; i < members->count && !is_named; i++) {
        const gpulap_path_info *path = members->list[i].path;
        is_named = (path->site->is_named && path->site->kind != GPULAP_KIND_GROUP) || has_label(path, owner);
    }
    return gpulap_sites_intern(&session->sites, &GPULAP_SITE_DESC(.kind = GPULAP_KIND_GROUP, .name = name,
                                                                  .api = members->list[0].path->site->api,
                                                                  .is_unnamed = !is_named, .code_hash = members->hash));
}
