add_library(gpulap_window_script STATIC script.c)
target_link_libraries(gpulap_window_script PUBLIC gpulap_library_rig)

add_executable(gpulap-test-script-player player.c)
target_link_libraries(gpulap-test-script-player PRIVATE gpulap_window_script)
set_target_properties(gpulap-test-script-player PROPERTIES BUILD_RPATH "$ORIGIN/../lib/tests")

add_executable(gpulap-test-exit-on-error exit_on_error.c)
target_link_libraries(gpulap-test-exit-on-error PRIVATE gpulap_library)

foreach(topic options edges random processes)
    gpulap_add_test(windows_${topic}_test SOURCES ${topic}_test.c LIBRARIES gpulap_window_script
        DEPENDS gpulap gpulap-test-script-player)
endforeach()
add_dependencies(windows_processes_test gpulap-test-exit-on-error)
