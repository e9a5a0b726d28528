gpulap_add_test(compare_statistics_test SOURCES statistics_test.c LIBRARIES gpulap_analysis)

add_library(gpulap_compare_runs STATIC runs.c)
target_link_libraries(gpulap_compare_runs PUBLIC gpulap_analysis_fixture)
foreach(topic matching verdicts partial output ab)
    gpulap_add_test(compare_${topic}_test SOURCES ${topic}_test.c LIBRARIES gpulap_compare_runs DEPENDS gpulap)
endforeach()

add_executable(compare_player player.c)
target_link_libraries(compare_player PRIVATE gpulap_compare_runs)
set_target_properties(compare_player PROPERTIES BUILD_RPATH "$ORIGIN/../lib/tests")
add_dependencies(compare_ab_test compare_player gpulap-bench-twenty-kernels gpulap_vulkan_layer)
