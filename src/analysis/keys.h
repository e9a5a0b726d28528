/* What makes two sites, paths or devices the same, across streams and across runs. */
#ifndef GPULAP_ANALYSIS_KEYS_H
#define GPULAP_ANALYSIS_KEYS_H

#include <gpulap/reader.h>

/* From the names, kind, API, code and specialization. */
uint64_t gpulap_site_key(const gpulap_site_info *site);
uint64_t gpulap_path_key(const gpulap_path_info *path);
/* Of a site's row in a flat table. */
uint64_t gpulap_flat_key(const gpulap_site_info *site);
uint64_t gpulap_workload_key(const gpulap_workload *workload, uint64_t seed);
/* Equal for the streams of one process. */
uint64_t gpulap_process_key(const gpulap_stream_info *stream);
uint64_t gpulap_uuid_key(const gpulap_device_info *device);
uint64_t gpulap_pair_key(uint32_t first, uint32_t second);
uint64_t gpulap_key_join(uint64_t key, uint64_t part);

/* Whether `path`, which may be NULL, is `outer` or lies inside it. Both belong to one stream. */
bool gpulap_path_holds(const gpulap_path_info *outer, const gpulap_path_info *path);
bool gpulap_is_same_process(const gpulap_stream_info *a, const gpulap_stream_info *b);
/* Whether the stream holds a program's own scopes, and not what an injected module saw. */
bool gpulap_is_library(const gpulap_stream_info *stream);
bool gpulap_has_uuid(const gpulap_device_info *device);
/* As far as their UUIDs tell. */
bool gpulap_is_same_device(const gpulap_device_info *a, const gpulap_device_info *b);

#endif
