/* Captures that the tests of several formats share. Each function returns a path. */
#ifndef GPULAP_TESTS_EXPORT_SCENES_H
#define GPULAP_TESTS_EXPORT_SCENES_H

#include "analysis/fixture.h"

#define ODD_NAME "a \"b\"\\\n\x1b[2J \xff \xc3\xa9 \xf0\x9f\x98\x80"
#define ODD_NAME_AS_UTF8 "a \"b\"\\\n\x1b[2J \xef\xbf\xbd \xc3\xa9 \xf0\x9f\x98\x80"
#define SCENE_BATCHES 300

/* One of everything: nesting, overlap, a batch, a tag, a CPU scope, untimed, excluded and lost spans, marks, frames. */
const char *scene_of_everything(void);
/* SCENE_BATCHES labels, each filled exactly by two dispatches, in ticks that are no whole nanoseconds. */
const char *scene_of_shared_edges(void);
/* 20 frames of vkcube. */
const char *scene_of_vkcube(const test_driver *driver);
/* Exports it, which must succeed, to a new file with this name. */
const char *scene_export(const char *capture, const char *name);

#endif
