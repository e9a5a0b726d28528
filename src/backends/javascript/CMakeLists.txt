set(sources commands.c flights.c live.c pipelines.c session.c)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL wasm32)
    gpulap_add_wasm_module(gpulap_javascript recorder ${sources})
    target_link_libraries(gpulap_javascript PRIVATE gpulap_core gpulap_reflect gpulap_analysis)
else()
    # Natively it is only linted.
    add_library(gpulap_javascript OBJECT EXCLUDE_FROM_ALL ${sources})
endif()
