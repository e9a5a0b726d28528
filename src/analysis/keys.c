#include "analysis/keys.h"

#include "capture/hash.h"

#include <string.h>

uint64_t gpulap_key_join(uint64_t key, uint64_t part)
{
    return gpulap_hash(&part, sizeof part, key);
}

uint64_t gpulap_pair_key(uint32_t first, uint32_t second)
{
    return gpulap_key_join(0, (uint64_t)first << 32 | second);
}

uint64_t gpulap_process_key(const gpulap_stream_info *stream)
{
    return gpulap_pair_key(stream->process_id, stream->process_id ? 0 : stream->index);
}

uint64_t gpulap_uuid_key(const gpulap_device_info *device)
{
    return gpulap_hash(device->uuid, sizeof device->uuid, 0);
}

uint64_t gpulap_site_key(const gpulap_site_info *site)
{
    const uint64_t identity[] = {site->kind, site->code_hash, site->specialization_hash};
    uint64_t key = gpulap_hash(identity, sizeof identity, 0);
    key = gpulap_hash(site->api, strlen(site->api), key);
    key = *site->full_name ? gpulap_hash(site->full_name, strlen(site->full_name), key) : key;
    return gpulap_hash(site->name, strlen(site->name), key);
}

uint64_t gpulap_path_key(const gpulap_path_info *path)
{
    uint64_t key = 0;
    for (; path; path = path->parent) {
        key = gpulap_key_join(key, gpulap_site_key(path->site));
    }
    return key;
}

uint64_t gpulap_flat_key(const gpulap_site_info *site)
{
    return gpulap_path_key(&(gpulap_path_info){.site = site});
}

uint64_t gpulap_workload_key(const gpulap_workload *workload, uint64_t seed)
{
    return gpulap_hash(workload, sizeof *workload, seed);
}

bool gpulap_path_holds(const gpulap_path_info *outer, const gpulap_path_info *path)
{
    while (path && path != outer) {
        path = path->parent;
    }
    return path != NULL;
}

bool gpulap_is_same_process(const gpulap_stream_info *a, const gpulap_stream_info *b)
{
    return a == b || (a->process_id && a->process_id == b->process_id);
}

bool gpulap_is_library(const gpulap_stream_info *stream)
{
    return strcmp(stream->producer, "library") == 0;
}

bool gpulap_has_uuid(const gpulap_device_info *device)
{
    static const uint8_t unknown[sizeof device->uuid] = {0};
    return memcmp(device->uuid, unknown, sizeof unknown) != 0;
}

bool gpulap_is_same_device(const gpulap_device_info *a, const gpulap_device_info *b)
{
    return a == b || (gpulap_has_uuid(a) && memcmp(a->uuid, b->uuid, sizeof a->uuid) == 0);
}
