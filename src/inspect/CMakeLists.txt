set(sources
    input.c plain.c
    # Tables
    study.c tables.c comparison.c
    # The timeline
    tracks.c shapes.c arrange.c lanes.c slices.c search.c details.c)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL wasm32)
    gpulap_add_wasm_module(gpulap_inspect inspector ${sources} wasm_libc.c)
else()
    # Natively it serves only the tests.
    add_library(gpulap_inspect STATIC EXCLUDE_FROM_ALL ${sources})
endif()
target_link_libraries(gpulap_inspect PUBLIC gpulap_json)
