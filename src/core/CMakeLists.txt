add_library(gpulap_core STATIC
    session.c device.c messages.c sites.c slots.c
    # On the program's threads
    recording.c recording_include.c recording_life.c recording_scopes.c recording_slots.c scope_stack.c
    queue_commands.c queue_submit.c
    # Windows
    budget.c choices.c options.c queue_select.c ring.c rules.c typed.c unopened.c window.c
    # On both sides
    lanes.c parents.c
    # On the pump
    clock.c members.c paths.c queue.c queue_replay.c replay.c scopes.c spans.c stamps.c
    # Containers
    handles.c pool.c text.c)
target_link_libraries(gpulap_core PUBLIC gpulap_capture)
