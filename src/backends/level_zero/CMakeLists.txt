find_path(GPULAP_LEVEL_ZERO_HEADERS level_zero/ze_api.h)
if(NOT GPULAP_LEVEL_ZERO_HEADERS)
    message(STATUS "Level Zero is left out: level_zero/ze_api.h was not found (package libze-dev)")
    return()
endif()

add_library(gpulap_level_zero_backend STATIC
    append.c clock.c courier.c execute.c immediate.c lane.c list.c loader.c readback.c recorder.c slots.c tape.c
    tape_replay.c)
target_include_directories(gpulap_level_zero_backend SYSTEM PUBLIC ${GPULAP_LEVEL_ZERO_HEADERS})
target_compile_definitions(gpulap_level_zero_backend PRIVATE _GNU_SOURCE)
target_link_libraries(gpulap_level_zero_backend PUBLIC gpulap_library gpulap_kernel_names ${CMAKE_DL_LIBS})
