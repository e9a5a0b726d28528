/* Starts and stops a frame debugger's capture of each window, and tells the user's own callback. */
#ifndef GPULAP_LIBRARY_DEBUGGER_H
#define GPULAP_LIBRARY_DEBUGGER_H

#include <gpulap/gpulap.h>

typedef struct gpulap_debugger_link gpulap_debugger_link;

/* RenderDoc's files go beside `capture_path`. That and `on_window` may be NULL. Returns NULL without memory. */
gpulap_debugger_link *gpulap_debugger_link_create(gpulap_debugger debugger, const char *capture_path,
                                                  bool (*on_window)(void *user, bool is_open), void *user);
/* A session's on_window, with the link as its user. It blocks while the debugger saves its state or its file. */
bool gpulap_debugger_link_switch(void *link, bool is_open);
/* Call before a device goes, or the process exits: RenderDoc can save nothing afterwards. These two take NULL. */
void gpulap_debugger_link_save(gpulap_debugger_link *link);
void gpulap_debugger_link_destroy(gpulap_debugger_link *link);

#endif
