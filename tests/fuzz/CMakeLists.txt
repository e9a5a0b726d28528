# With GPULAP_FUZZ, each target is a libFuzzer program bin/fuzz-NAME. Otherwise it is a test, driven by replay.c.

# The parts of the command that no library has.
get_target_property(sources gpulap SOURCES)
list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/src/cli/ REGEX "^[a-z]")
list(FILTER sources INCLUDE REGEX "/cli/(export/|merge/|compare/common|record/request|top/page|top/tallies)")
add_library(gpulap_fuzz_support STATIC checks.c ${sources})
target_link_libraries(gpulap_fuzz_support PUBLIC gpulap_cli_report gpulap_export gpulap_inspect gpulap_core gpulap_reflect)

set(seeds ${PROJECT_BINARY_DIR}/share/tests/fuzz)
add_custom_target(gpulap_fuzz_seeds VERBATIM
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${seeds}
    COMMAND ${CMAKE_COMMAND} -E copy_directory ${CMAKE_CURRENT_SOURCE_DIR}/seeds ${seeds}
    COMMAND ${CMAKE_COMMAND} -E copy_directory ${PROJECT_BINARY_DIR}/share/tests/reflect ${seeds}/spirv
    COMMAND ${CMAKE_COMMAND} -E copy ${PROJECT_SOURCE_DIR}/tests/data/whole.gpulap ${seeds}/captures)
add_dependencies(gpulap_fuzz_seeds gpulap_reflect_shaders)
add_custom_target(gpulap_fuzzers)

# `rounds` is how many changes the test makes to each seed.
function(gpulap_add_fuzz_target name seed_folder rounds)
    set(sources ${name}.c)
    set(definitions FUZZ_SEEDS="${seed_folder}" FUZZ_ROUNDS=${rounds})
    if(seed_folder STREQUAL captures)
        list(APPEND sources mutate_capture.c)
        list(APPEND definitions FUZZ_CAPTURES)
    endif()
    if(GPULAP_FUZZ)
        add_executable(fuzz-${name} ${sources})
        target_link_libraries(fuzz-${name} PRIVATE gpulap_fuzz_support)
        target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
        add_dependencies(gpulap_fuzzers fuzz-${name} gpulap_fuzz_seeds)
    else()
        gpulap_add_test(fuzz_${name}_test SOURCES ${sources} replay.c LIBRARIES gpulap_fuzz_support
            DEPENDS gpulap_fuzz_seeds)
        target_compile_definitions(fuzz_${name}_test PRIVATE ${definitions})
    endif()
endfunction()

gpulap_add_fuzz_target(report captures 100)
gpulap_add_fuzz_target(commands captures 20)
gpulap_add_fuzz_target(inspect captures 50)
gpulap_add_fuzz_target(spirv spirv 2000)
gpulap_add_fuzz_target(wgsl wgsl 2000)
gpulap_add_fuzz_target(options options 2000)
