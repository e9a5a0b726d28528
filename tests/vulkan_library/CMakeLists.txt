find_package(Threads REQUIRED)

add_executable(vulkan_library_scenario scenario.c scenario_misuse.c scenario_sessions.c scenario_work.c)
target_link_libraries(vulkan_library_scenario PRIVATE gpulap::static gpulap_vulkan_kit Threads::Threads)
gpulap_add_shaders(vulkan_library_scenario FILES
    ../vulkan/shaders/count.frag ../vulkan/shaders/cover.vert ../vulkan/shaders/spin.comp)

# It links no gpulap, and must not need the optimiser for that.
add_executable(vulkan_library_disabled ../../examples/vulkan_library/quick_start.c)
target_compile_definitions(vulkan_library_disabled PRIVATE GPULAP_DISABLED)
target_compile_options(vulkan_library_disabled PRIVATE -O0)
target_link_libraries(vulkan_library_disabled PRIVATE gpulap_vulkan_kit)

set(parts SOURCES harness.c test_library.c DEPENDS gpulap gpulap_vulkan_layer test_fault_layer vulkan_library_scenario
    vulkan_library_disabled gpulap-example-vulkan-quick-start gpulap-example-vulkan-frame-graph)
gpulap_add_test(test_vulkan_library ${parts})
gpulap_add_test(test_vulkan_library_gpu ${parts} LABELS gpu)

# These link no loader.
add_library(gpulap_vulkan_null_driver STATIC null_driver.c)
target_include_directories(gpulap_vulkan_null_driver PUBLIC .)
target_include_directories(gpulap_vulkan_null_driver SYSTEM PUBLIC ${GPULAP_VULKAN_HEADERS})
target_compile_definitions(gpulap_vulkan_null_driver PUBLIC VK_NO_PROTOTYPES)
target_link_libraries(gpulap_vulkan_null_driver PUBLIC gpulap::static)
gpulap_add_test(test_vulkan_library_threads SOURCES test_threads.c LIBRARIES gpulap_vulkan_null_driver LABELS threads)

enable_language(CXX)
gpulap_add_test(test_vulkan_library_descriptions SOURCES guards.cpp test_descriptions.c
    LIBRARIES gpulap_vulkan_null_driver DEPENDS gpulap)
set_target_properties(test_vulkan_library_descriptions PROPERTIES CXX_STANDARD 17 CXX_EXTENSIONS OFF)
