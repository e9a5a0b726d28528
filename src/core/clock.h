/* Places a queue's ticks on the host clock, and checks them against it. Pump only. */
#ifndef GPULAP_CORE_CLOCK_H
#define GPULAP_CORE_CLOCK_H

#include <gpulap/reader.h>

/* A stretch of ticks that is known to lie between two host times. */
typedef struct gpulap_sighting {
    uint64_t first_ticks;
    uint64_t last_ticks;
    int64_t after_ns;
    int64_t before_ns;
} gpulap_sighting;

typedef struct gpulap_rate_check {
    bool has_anchor;
    gpulap_sighting anchor;
    int strikes; /* in a row: positive for too fast, negative for too slow */
} gpulap_rate_check;

typedef struct gpulap_clock {
    gpulap_queue_info *queue; /* whose calibration and clock rate this keeps */
    bool (*calibrate)(void *user, uint64_t *ticks, int64_t *host_ns);
    void *user;

    bool has_new_counter; /* the calibration, if any, is that of an earlier queue */
    bool has_sample;
    bool is_sample_new;
    bool is_unaligned; /* the driver's calibration contradicts what the host saw */
    uint64_t sample_ticks;
    int64_t sample_ns;
    int64_t next_sample_ns;
    int64_t sample_interval_ns;

    int64_t last_elapsed_ticks; /* of the previous batch's end */
    int64_t last_seen_ns;
    gpulap_rate_check sample_rate;
    gpulap_rate_check batch_rate;
    int suspicion;
} gpulap_clock;

/* Takes a calibration if one is due. */
void gpulap_clock_sample(gpulap_clock *clock, int64_t now_ns);

/* Whether the calibration so far puts a stamp, seen at `before_ns`, no earlier than `after_ns`. */
bool gpulap_clock_is_after(const gpulap_clock *clock, uint64_t ticks, int64_t after_ns, int64_t before_ns);

/* Updates the queue's calibration for a batch, submitted at `after_ns` and seen complete at `before_ns`. `held_ns` is
 * how long the host saw it occupy the queue with nothing to wait for. Returns the flags that its spans get. */
uint32_t gpulap_clock_place(gpulap_clock *clock, const gpulap_sighting *batch, int64_t held_ns);

#endif
