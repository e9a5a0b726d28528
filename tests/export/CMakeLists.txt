add_library(gpulap_export_scenes STATIC scenes.c)
target_link_libraries(gpulap_export_scenes PUBLIC gpulap_analysis_fixture)

foreach(topic devtools perfetto tables files merge)
    gpulap_add_test(export_${topic}_test SOURCES ${topic}_test.c LIBRARIES gpulap_export_scenes
        DEPENDS gpulap gpulap_vulkan_layer)
endforeach()
target_compile_definitions(export_devtools_test PRIVATE "WEB_FOLDER=\"${PROJECT_SOURCE_DIR}/web\"")
target_link_libraries(export_tables_test PRIVATE ${GPULAP_SQLITE_STATIC} Threads::Threads)
