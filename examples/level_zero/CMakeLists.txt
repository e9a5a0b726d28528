find_library(GPULAP_LEVEL_ZERO_LOADER ze_loader)
find_program(GPULAP_SPIRV_AS spirv-as)
if(NOT TARGET gpulap_level_zero_backend OR NOT GPULAP_LEVEL_ZERO_LOADER OR NOT GPULAP_SPIRV_AS)
    message(STATUS "The Level Zero example is left out: it needs the packages libze-dev and spirv-tools")
    return()
endif()

set(module ${PROJECT_BINARY_DIR}/share/examples/bump.spv)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/examples)
add_custom_command(OUTPUT ${module}
    COMMAND ${GPULAP_SPIRV_AS} --target-env spv1.0 -o ${module} ${CMAKE_CURRENT_SOURCE_DIR}/bump.spvasm
    DEPENDS bump.spvasm
    VERBATIM)
add_executable(gpulap-example-level-zero steps.c ${module})
target_include_directories(gpulap-example-level-zero SYSTEM PRIVATE ${GPULAP_LEVEL_ZERO_HEADERS})
target_link_libraries(gpulap-example-level-zero PRIVATE gpulap::gpulap ${GPULAP_LEVEL_ZERO_LOADER})
