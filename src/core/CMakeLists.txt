add_library(gpulap_core STATIC
    clock.c device.c handles.c paths.c queue.c recording.c recording_life.c replay.c scopes.c session.c sites.c slots.c stamps.c
    text.c)
target_link_libraries(gpulap_core PUBLIC gpulap_capture)
