# The tests of the Windows build: those of the other folders that need no Linux, and its own.
set(gpulap_wine_tests
    capture_round_trip_test capture_damage_test capture_conformance_test
    reflect_spirv_test reflect_wgsl_module_test reflect_wgsl_expression_test
    core_stamps_test core_clocks_test core_recordings_test core_losses_test core_mixed_test
    analysis_statistics_test analysis_rows_test analysis_command_test analysis_check_test analysis_views_test
    library_sessions_test library_live_test library_scopes_test library_misuse_test library_threads_test
    library_example_test
    export_perfetto_test export_tables_test export_merge_test
    windows_options_test windows_edges_test ring_test
    wine_command_test wine_record_test)

foreach(folder support capture reflect core analysis library export windows ring)
    add_subdirectory(../${folder} ${folder} EXCLUDE_FROM_ALL)
endforeach()

target_link_libraries(analysis_command_test PRIVATE gpulap_analysis)

# The names in Vulkan's core, which are what a loader exports, less those that loader.c writes out.
file(READ ${GPULAP_VULKAN_HEADERS}/vulkan/vulkan_core.h header)
string(REGEX MATCHALL "VKAPI_CALL vk[A-Za-z0-9]*[a-z0-9]\\(" exports "${header}")
list(TRANSFORM exports REPLACE "VKAPI_CALL |\\(" "")
set(passed_on ${exports})
list(REMOVE_ITEM passed_on
    vkCreateDevice vkCreateInstance vkDestroyInstance vkEnumerateInstanceExtensionProperties vkGetInstanceProcAddr)
list(JOIN passed_on ")\nFUNCTION(" lines)
file(CONFIGURE OUTPUT loader_functions.inc CONTENT "FUNCTION(${lines})\n")

add_library(vulkan-1 MODULE loader.c)
gpulap_export_only(vulkan-1 ${exports})
target_include_directories(vulkan-1 PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(vulkan-1 PRIVATE gpulap_os ${GPULAP_JANSSON})
# Windows looks beside the program before it looks in system32.
set_target_properties(vulkan-1 PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_custom_command(TARGET vulkan-1 POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:vulkan-1> $<TARGET_FILE_DIR:gpulap_probe>)

add_executable(wine-program program.c)
target_link_libraries(wine-program PRIVATE gpulap_vulkan_kit gpulap_os_process)

foreach(topic command record)
    gpulap_add_test(wine_${topic}_test SOURCES ${topic}_test.c LIBRARIES gpulap_analysis)
endforeach()

add_custom_target(gpulap_wine_tests ALL)
add_dependencies(gpulap_wine_tests ${gpulap_wine_tests})
