/* What `gpulap doctor` and its probe agree on.
 *
 *   probe API list                 the devices
 *   probe API measure INDEX        checks of that device's own timestamps
 *   probe API work INDEX ROUNDS    pairs of a short and a long job with no timestamps, for gpulap to record
 *
 * The probe writes JSON objects to a descriptor, one a line and as it goes, so that a crash loses only the rest. */
#ifndef GPULAP_DOCTOR_PROTOCOL_H
#define GPULAP_DOCTOR_PROTOCOL_H

#include "json/values.h"

#include <math.h>

enum {
    GPULAP_PROBE_RESULTS = 3,          /* the descriptor; drivers print on stdout and stderr */
    GPULAP_PROBE_SCALE = 4,            /* the long job over the short one */
    GPULAP_PROBE_SHORTEST_NS = 100000, /* a fifth of what the short job is sized to take */
    GPULAP_PROBE_MAX_PAIRS = 24
};

/* The least that each was seen to take. Other load on the machine only ever adds time. */
typedef struct gpulap_pair_times {
    double short_ns;
    double long_ns;
    double both_ns;
    double host_ns; /* from submitting both to seeing them done */
} gpulap_pair_times;
#define GPULAP_NO_PAIR_TIMES ((gpulap_pair_times){INFINITY, INFINITY, INFINITY, INFINITY})

static inline void gpulap_keep_least(double *least, double value)
{
    *least = value < *least ? value : *least;
}

static inline void gpulap_pair_times_add(gpulap_pair_times *times, double short_ns, double long_ns)
{
    gpulap_keep_least(&times->short_ns, short_ns);
    gpulap_keep_least(&times->long_ns, long_ns);
    gpulap_keep_least(&times->both_ns, short_ns + long_ns);
}

/* Between "right" and "wrong" lies what a busy machine can do to a sound driver. */
static inline const char *gpulap_pair_times_judge(const gpulap_pair_times *times, bool has_scale)
{
    double share = times->both_ns / times->host_ns;
    if (share < 0.2 || share > 1.25 || (has_scale && times->long_ns < 1.4 * times->short_ns)) {
        return "wrong";
    }
    /* Under load the long job is interrupted every time and the short one is not, so their ratio has no upper bound. */
    bool scales = times->long_ns >= 2 * times->short_ns && times->short_ns >= GPULAP_PROBE_SHORTEST_NS;
    return share >= 0.5 && (scales || !has_scale) ? "right" : "unclear";
}

static inline json_t *gpulap_pair_times_json(const gpulap_pair_times *times, bool has_scale)
{
    return OBJECT(
        {"verdict", json_string(gpulap_pair_times_judge(times, has_scale))},
        {"device_ns", json_integer((json_int_t)times->both_ns)}, {"host_ns", json_integer((json_int_t)times->host_ns)},
        {"scale", has_scale && times->short_ns > 0 ? json_real(times->long_ns / times->short_ns) : json_null()});
}

#endif
