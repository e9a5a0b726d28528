/* A program's work on the simulated device, written as words with spaces between them.
 *
 * In a command buffer:  NAME a dispatch    [NAME ] a label    (NAME ) a scope with stamps    #NAME a tag
 *                       @NAME a mark       {NAME } a user's pass, whose dispatches have no stamps
 * On the host, after submitting that buffer:
 *                       ; nothing    | a frame's end    !NAME a mark    <NAME > a queue label    ~ 100 ms pass
 *                       -- a pause   ++ a resume        $NAME $ a CPU scope
 *                       ^NAME ^ a parent, of the scopes in between      =NAME a kernel that goes straight to the queue
 * % throws the buffer away instead. */
#ifndef GPULAP_TESTS_SCRIPT_H
#define GPULAP_TESTS_SCRIPT_H

#include "library/library_rig.h"

#define WINDOW(...) (&GPULAP_WINDOW_DESC(__VA_ARGS__))

/* A batch that the window does not want is skipped as the Vulkan layer does if `plans`, else submitted. */
void script_play(const test_rig *rig, const char *script, bool has_real_clock, bool plans);
/* Plays it in a session of its own, on the simulated clock, and reads the capture. */
test_rig *script_run(gpulap_core_desc core, const char *script, bool plans);
/* The paths of the spans, as they were written: "post/blur post:outside_window". */
const char *script_spans(const test_rig *rig);
/* Both with plans and without. */
void assert_selects(const gpulap_window_desc *window, const char *script, const char *spans);

#endif
