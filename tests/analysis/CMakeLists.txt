gpulap_add_test(analysis_statistics_test SOURCES statistics_test.c LIBRARIES gpulap_analysis)
gpulap_add_test(analysis_frame_test SOURCES frame_test.c LIBRARIES gpulap_analysis)
target_link_options(analysis_frame_test PRIVATE LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc)

add_library(gpulap_analysis_fixture STATIC fixture.c)
target_link_libraries(gpulap_analysis_fixture PUBLIC gpulap_test_support)
foreach(topic rows trust command check compute views)
    gpulap_add_test(analysis_${topic}_test SOURCES ${topic}_test.c LIBRARIES gpulap_analysis_fixture DEPENDS gpulap)
endforeach()
