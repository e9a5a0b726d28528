/* The frames in which something took longest, and what it took while the program warmed up. */
#ifndef GPULAP_ANALYSIS_PEAKS_H
#define GPULAP_ANALYSIS_PEAKS_H

#include "analysis/numbers.h"

#define GPULAP_WARM_UP_FRAMES 3
#define GPULAP_PEAK_COUNT 2

typedef struct gpulap_peak {
    uint64_t frame;
    int64_t time;
} gpulap_peak;

/* All zero is empty. */
typedef struct gpulap_peaks {
    gpulap_peak latest;
    gpulap_peak highest[GPULAP_PEAK_COUNT]; /* of the frames after warm-up and before the latest, in falling order */
    int64_t warm_up_time;
} gpulap_peaks;

static inline void gpulap_peaks_turn(gpulap_peaks *peaks, uint64_t next_frame)
{
    gpulap_peak ended = peaks->latest;
    if (ended.frame <= GPULAP_WARM_UP_FRAMES) {
        gpulap_add_known_time(&peaks->warm_up_time, ended.time);
    } else if (ended.time > peaks->highest[0].time) {
        peaks->highest[1] = peaks->highest[0];
        peaks->highest[0] = ended;
    } else if (ended.time > peaks->highest[1].time) {
        peaks->highest[1] = ended;
    }
    peaks->latest = (gpulap_peak){next_frame, 0};
}

static inline void gpulap_peaks_add(gpulap_peaks *peaks, uint64_t frame, int64_t time)
{
    if (frame != peaks->latest.frame) {
        gpulap_peaks_turn(peaks, frame);
    }
    gpulap_add_known_time(&peaks->latest.time, time);
}

#endif
