# Injected modules share the pump, and none of the rest.
add_library(gpulap_pump STATIC control_file.c debugger.c last_save.c pump.c pump_life.c say.c)
target_compile_definitions(gpulap_pump PRIVATE _GNU_SOURCE)
target_link_libraries(gpulap_pump PUBLIC gpulap_core gpulap_os ${CMAKE_DL_LIBS})

add_library(gpulap_library STATIC devices.c environment.c errors.c host.c live.c outputs.c session.c)
target_compile_definitions(gpulap_library PRIVATE _POSIX_C_SOURCE=200809L)
target_link_libraries(gpulap_library PUBLIC gpulap_pump gpulap_analysis gpulap_reflect)
