/* FILE.control, beside a capture: the memory through which its streams share their window, and `gpulap pause` reaches
 * them. It exists while any of them runs. */
#ifndef GPULAP_LIBRARY_CONTROL_FILE_H
#define GPULAP_LIBRARY_CONTROL_FILE_H

#include "core/window.h"
#include "os/shared.h"

/* Joins the streams of the capture, whose rules then hold, or else starts them off with `rules`. With NULL `rules` it
 * only joins. Returns NULL, with the cause in errno, if it cannot: EPROTO if they are of another version of gpulap. */
gpulap_control *gpulap_control_file_open(const char *capture_path, const gpulap_rules *rules,
                                         gpulap_os_shared **shared);

/* A stream that was killed cannot say that its frames no longer count, so the others look, now and then. Each claims
 * its id in the file before its first frame. Takes a NULL `shared`. */
void gpulap_control_file_forget_killed(const gpulap_os_shared *shared, uint64_t own_stream_id);

#endif
