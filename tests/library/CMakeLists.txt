add_library(gpulap_library_rig STATIC library_rig.c)
target_link_libraries(gpulap_library_rig PUBLIC gpulap_core_rig gpulap_library)

add_executable(gpulap-test-library-probe probe.c)
target_link_libraries(gpulap-test-library-probe PRIVATE gpulap_library_rig)
set_target_properties(gpulap-test-library-probe PROPERTIES BUILD_RPATH "$ORIGIN/../lib/tests")

# One program, with no session and with no library. Unoptimised, since that keeps the most references.
add_executable(gpulap-test-library-off off.c)
target_link_libraries(gpulap-test-library-off PRIVATE gpulap_library)
target_link_options(gpulap-test-library-off PRIVATE LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc)
add_executable(gpulap-test-library-disabled off.c)
target_compile_definitions(gpulap-test-library-disabled PRIVATE GPULAP_DISABLED)
target_compile_options(gpulap-test-library-disabled PRIVATE -O0)

foreach(topic sessions live scopes parents commands misuse faults mixed)
    gpulap_add_test(library_${topic}_test SOURCES ${topic}_test.c LIBRARIES gpulap_library_rig DEPENDS gpulap)
endforeach()
gpulap_add_test(library_process_test SOURCES process_test.c LIBRARIES gpulap_library_rig
    DEPENDS gpulap gpulap-test-library-probe gpulap-test-library-off gpulap-test-library-disabled)
gpulap_add_test(library_threads_test SOURCES threads_test.c LIBRARIES gpulap_library_rig LABELS threads DEPENDS gpulap)
gpulap_add_test(library_example_test SOURCES example_test.c LIBRARIES gpulap_library_rig LABELS threads
    DEPENDS gpulap gpulap-example-custom-backend)
