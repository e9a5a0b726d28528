if(NOT TARGET gpulap-example-level-zero)
    gpulap_add_test(test-level-zero SOURCES missing.c)
    return()
endif()

add_library(test_level_zero_driver MODULE
    driver/device.c driver/driver.c driver/empty_tables.c driver/engine.c driver/lists.c driver/objects.c)
target_include_directories(test_level_zero_driver SYSTEM PRIVATE ${GPULAP_LEVEL_ZERO_HEADERS})
target_compile_definitions(test_level_zero_driver PRIVATE _GNU_SOURCE)
target_link_libraries(test_level_zero_driver PRIVATE Threads::Threads)
set_target_properties(test_level_zero_driver PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/tests)

add_library(level_zero_fixture STATIC fixture.c spans.c)
target_link_libraries(level_zero_fixture PUBLIC gpulap_level_zero_backend gpulap_test_support ${GPULAP_LEVEL_ZERO_LOADER})
add_dependencies(level_zero_fixture test_level_zero_driver gpulap)

set(topics clocks faults immediate regular windows)
foreach(topic IN LISTS topics)
    gpulap_add_test(test-level-zero-${topic} SOURCES test_${topic}.c LIBRARIES level_zero_fixture LABELS threads)
endforeach()

# With gpulap compiled out, it needs no library.
add_executable(level-zero-disabled ${PROJECT_SOURCE_DIR}/examples/level_zero/steps.c)
target_compile_definitions(level-zero-disabled PRIVATE GPULAP_DISABLED)
target_include_directories(level-zero-disabled SYSTEM PRIVATE ${GPULAP_LEVEL_ZERO_HEADERS})
target_link_libraries(level-zero-disabled PRIVATE ${GPULAP_LEVEL_ZERO_LOADER})

add_executable(level-zero-probe probe.c)
target_compile_definitions(level-zero-probe PRIVATE _POSIX_C_SOURCE=200809L)
target_link_libraries(level-zero-probe PRIVATE ${CMAKE_DL_LIBS})

list(TRANSFORM topics PREPEND test-level-zero-)
gpulap_add_test(test-level-zero-programs SOURCES test_programs.c LIBRARIES level_zero_fixture
    DEPENDS ${topics} gpulap-example-level-zero level-zero-disabled)
gpulap_add_test(test-level-zero-record SOURCES test_record.c LIBRARIES level_zero_fixture DEPENDS level-zero-probe)
