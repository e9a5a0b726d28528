foreach(topic tables tracks)
    gpulap_add_test(inspect_${topic}_test SOURCES ${topic}_test.c LIBRARIES gpulap_inspect gpulap_export_scenes
        DEPENDS gpulap)
endforeach()
gpulap_add_test(inspect_view_test SOURCES view_test.c LIBRARIES gpulap_export_scenes DEPENDS gpulap)

add_executable(inspect_sample sample.c)
target_link_libraries(inspect_sample PRIVATE gpulap_analysis_fixture)
set_target_properties(inspect_sample PROPERTIES BUILD_RPATH "$ORIGIN/../lib/tests")
