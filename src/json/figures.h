/* The values that reports are made of. What is unknown becomes null. */
#ifndef GPULAP_JSON_FIGURES_H
#define GPULAP_JSON_FIGURES_H

#include "analysis/units.h"
#include "json/values.h"

#include <gpulap/reader.h>
#include <inttypes.h>

/* No real count is past jansson's 63 bits. */
static inline json_t *count_json(uint64_t count)
{
    return count <= INT64_MAX ? json_integer((json_int_t)count) : json_null();
}

static inline json_t *nonzero_json(uint64_t count)
{
    return count ? count_json(count) : json_null();
}

static inline json_t *time_json(int64_t time_ns)
{
    return time_ns >= 0 ? json_integer(time_ns) : json_null();
}

static inline json_t *real_json(double value)
{
    return value >= 0 && value < 1e300 ? json_real(value) : json_null();
}

static inline json_t *hash_json(uint64_t hash)
{
    return hash ? json_string(gpulap_word_printf("%016" PRIx64, hash).text) : json_null();
}

static inline json_t *triple_json(uint64_t x, uint64_t y, uint64_t z)
{
    return x || y || z ? LIST(count_json(x), count_json(y), count_json(z)) : json_null();
}

static inline json_t *size_json(const uint32_t size[3])
{
    return triple_json(size[0], size[1], size[2]);
}

static inline json_t *view_json(bool is_library)
{
    return json_string(is_library ? "library" : "module");
}

static inline json_t *full_name_json(const gpulap_site_info *site)
{
    return string_json(*site->full_name ? site->full_name : site->name);
}

static inline json_t *path_json(const gpulap_path_info *path)
{
    return appended(path->parent ? path_json(path->parent) : json_array(), string_json(path->site->name));
}

#endif
