include_directories(..)
add_compile_definitions(_GNU_SOURCE)

add_library(saboteur MODULE saboteur.c)
target_link_libraries(saboteur PRIVATE ${CMAKE_DL_LIBS})
# It runs before a sanitizer has started.
target_compile_options(saboteur PRIVATE -fno-sanitize=all)
target_link_options(saboteur PRIVATE -fno-sanitize=all)
set_target_properties(saboteur PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/tests)

add_executable(fault-unload programs/unload.c)
target_include_directories(fault-unload PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(fault-unload PRIVATE ${CMAKE_DL_LIBS})
add_custom_target(fault-programs
    DEPENDS gpulap gpulap_shared saboteur fault-unload simulated_cupti_13 gpulap_cuda gpulap_vulkan_layer)

# The library is shared, so that the saboteur can tell its calls from the program's.
function(add_program api kit)
    add_executable(fault-${api} programs/main.c programs/${api}.c)
    target_link_libraries(fault-${api} PRIVATE ${kit} gpulap::shared)
    add_dependencies(fault-programs fault-${api})
endfunction()

add_program(vulkan gpulap_vulkan_kit)
gpulap_add_shaders(fault-vulkan FILES ../vulkan/shaders/spin.comp)
add_program(cuda cuda_kit)
if(TARGET gpulap_opencl_kit)
    add_program(opencl gpulap_opencl_kit)
    add_dependencies(fault-programs gpulap_opencl)
endif()
if(TARGET gpulap_webgpu_kit)
    # The back end that programs compile themselves, in a library that the saboteur takes for gpulap's.
    add_library(gpulap_webgpu_apart SHARED $<TARGET_PROPERTY:gpulap_webgpu,INTERFACE_SOURCES>)
    target_link_libraries(gpulap_webgpu_apart PUBLIC gpulap_webgpu_kit gpulap::shared)
    set_target_properties(gpulap_webgpu_apart PROPERTIES
        C_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/tests)
    add_program(webgpu gpulap_webgpu_apart)
endif()
if(TARGET test_level_zero_driver)
    add_program(level_zero ${GPULAP_LEVEL_ZERO_LOADER})
    target_include_directories(fault-level_zero SYSTEM PRIVATE ${GPULAP_LEVEL_ZERO_HEADERS})
    add_dependencies(fault-programs test_level_zero_driver)
endif()

add_library(fault_subjects STATIC subjects.c ../cuda/harness.c ../opencl/harness.c)
target_link_libraries(fault_subjects PUBLIC gpulap_test_support)
foreach(topic memory process)
    gpulap_add_test(faults_${topic}_test SOURCES ${topic}_test.c LIBRARIES fault_subjects DEPENDS fault-programs)
endforeach()
