add_library(gpulap_json STATIC diff.c report.c)
target_link_libraries(gpulap_json PUBLIC gpulap_analysis)
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL wasm32)
    # Static, so that the command needs only the C library.
    find_library(GPULAP_JANSSON_STATIC ${CMAKE_STATIC_LIBRARY_PREFIX}jansson${CMAKE_STATIC_LIBRARY_SUFFIX} REQUIRED)
    target_link_libraries(gpulap_json PUBLIC ${GPULAP_JANSSON_STATIC})
endif()
