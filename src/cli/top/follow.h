/* Tells whether a capture file may still grow. */
#ifndef GPULAP_CLI_TOP_FOLLOW_H
#define GPULAP_CLI_TOP_FOLLOW_H

#include <gpulap/reader.h>

/* `descriptor` has been read to its end. `capture` is NULL until the file has a header. `has_seen_writer` starts
 * as false, and is kept between calls. */
bool gpulap_top_may_grow(int descriptor, const gpulap_capture_info *capture, bool *has_seen_writer);

#endif
