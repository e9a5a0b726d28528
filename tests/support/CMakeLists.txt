find_library(GPULAP_CMOCKA cmocka REQUIRED)
find_library(GPULAP_JANSSON jansson REQUIRED)

add_library(gpulap_test_support STATIC files.c report.c run.c text.c)
target_sources(gpulap_test_support PRIVATE "$<IF:$<BOOL:${WIN32}>,windows.c,drivers.c;posix.c>")
target_include_directories(gpulap_test_support PUBLIC ..)
target_compile_definitions(gpulap_test_support PUBLIC _GNU_SOURCE)
target_link_libraries(gpulap_test_support PUBLIC gpulap_os_process ${GPULAP_CMOCKA} ${GPULAP_JANSSON} ${CMAKE_DL_LIBS} m)

# The build folder must work when it is copied to a machine that has a GPU and no packages.
file(COPY ${GPULAP_CMOCKA} ${GPULAP_JANSSON} DESTINATION ${PROJECT_BINARY_DIR}/lib/tests FOLLOW_SYMLINK_CHAIN)
file(WRITE ${PROJECT_BINARY_DIR}/share/tests/gpu-tests.txt "")

if(GPULAP_SANITIZE)
    add_library(gpulap_keep_loaded MODULE keep_loaded.c)
    add_dependencies(gpulap_test_support gpulap_keep_loaded)
    configure_file(driver-leaks.supp ${PROJECT_BINARY_DIR}/share/tests/ COPYONLY)
endif()

add_custom_target(gpulap_threads_tests)

# gpulap_add_test(NAME SOURCES ... [LIBRARIES ...] [LABELS ...] [DEPENDS targets that it runs...])
#
# Builds the cmocka program bin/NAME. With the label gpu, GPULAP_TEST_GPU is defined and only `scripts/test --gpu`
# runs it. With the label threads, `scripts/test --threads` also runs it under ThreadSanitizer.
function(gpulap_add_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;LABELS;DEPENDS")
    add_executable(${name} ${arg_SOURCES})
    target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} gpulap_test_support)
    set_target_properties(${name} PROPERTIES BUILD_RPATH "$ORIGIN/../lib/tests")
    if(arg_DEPENDS)
        add_dependencies(${name} ${arg_DEPENDS})
    endif()
    if(gpu IN_LIST arg_LABELS)
        target_compile_definitions(${name} PRIVATE GPULAP_TEST_GPU)
        file(APPEND ${PROJECT_BINARY_DIR}/share/tests/gpu-tests.txt "${name}\n")
    endif()
    if(threads IN_LIST arg_LABELS)
        add_dependencies(gpulap_threads_tests ${name})
    endif()
    if(WIN32 AND NOT name IN_LIST gpulap_wine_tests)
        return()
    endif()
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES LABELS "${arg_LABELS}" TIMEOUT 1200)
endfunction()
