# Static, so that the command needs only the C library.
find_library(GPULAP_JANSSON_STATIC ${CMAKE_STATIC_LIBRARY_PREFIX}jansson${CMAKE_STATIC_LIBRARY_SUFFIX} REQUIRED)

add_library(gpulap_cli_report STATIC check.c input.c json.c options.c relay.c report.c)
target_link_libraries(gpulap_cli_report PUBLIC gpulap_analysis gpulap_cli gpulap_os ${GPULAP_JANSSON_STATIC})
