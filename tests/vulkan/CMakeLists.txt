find_package(Threads REQUIRED)

add_executable(vulkan_scenario
    scenarios/basics.c scenarios/command_buffers.c scenarios/concurrency.c scenarios/devices.c scenarios/extensions.c
    scenarios/lifetime.c scenarios/main.c scenarios/names.c scenarios/queries.c scenarios/render_passes.c
    scenarios/synchronization.c scenarios/windows.c scenarios/work.c)
target_compile_definitions(vulkan_scenario PRIVATE _POSIX_C_SOURCE=200809L)
target_link_libraries(vulkan_scenario PRIVATE gpulap_vulkan_kit Threads::Threads)
gpulap_add_shaders(vulkan_scenario FILES shaders/count.frag shaders/cover.vert shaders/sized.comp shaders/spin.comp)
gpulap_add_shaders(vulkan_scenario TARGET_ENV vulkan1.3
    FILES shaders/count.rgen shaders/cover.mesh shaders/sized_by_id.comp)

set(fault_folder ${PROJECT_BINARY_DIR}/lib/tests/faults)
add_library(test_fault_layer MODULE
    fault_layer/clocks.c fault_layer/failures.c fault_layer/fault_layer.c fault_layer/queues.c fault_layer/spy.c)
target_link_libraries(test_fault_layer PRIVATE Threads::Threads)
set_target_properties(test_fault_layer PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${fault_folder})
configure_file(fault_layer/fault_layer.json ${fault_folder}/fault_layer.json COPYONLY)

add_library(vulkan_test_harness STATIC assertions.c harness.c)
target_link_libraries(vulkan_test_harness PUBLIC gpulap_test_support)
add_dependencies(vulkan_test_harness gpulap vulkan_scenario test_fault_layer)
if(TARGET gpulap_vulkan_layer)
    add_dependencies(vulkan_test_harness gpulap_vulkan_layer)
endif()

foreach(topic command_buffers detail faults graphics names programs windows)
    set(parts SOURCES test_${topic}.c LIBRARIES vulkan_test_harness)
    gpulap_add_test(test_vulkan_${topic} ${parts})
    gpulap_add_test(test_vulkan_${topic}_gpu ${parts} LABELS gpu)
endforeach()

gpulap_add_test(test_vulkan_quirks SOURCES test_quirks.c)

add_library(test_mock_cuda SHARED debuggers/mock_cuda.c)
set_target_properties(test_mock_cuda PROPERTIES
    OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/tests/mock_cuda)
add_executable(debugged_program debuggers/program.c)
target_link_libraries(debugged_program PRIVATE gpulap_library gpulap_vulkan_kit ${CMAKE_DL_LIBS})
gpulap_add_test(test_vulkan_debuggers
    SOURCES test_debuggers.c LIBRARIES vulkan_test_harness DEPENDS debugged_program test_mock_cuda)
