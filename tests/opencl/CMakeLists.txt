if(NOT TARGET gpulap_opencl_kit)
    gpulap_add_test(test-opencl SOURCES missing.c)
    return()
endif()

add_library(gpulap_opencl_mock MODULE mock/commands.c mock/driver.c)
target_compile_definitions(gpulap_opencl_mock PRIVATE _GNU_SOURCE)
target_link_libraries(gpulap_opencl_mock PRIVATE gpulap_opencl_headers gpulap_os)
target_link_options(gpulap_opencl_mock PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic)

add_executable(gpulap-opencl-scenarios
    scenarios/commands.c scenarios/library.c scenarios/lifetime.c scenarios/main.c scenarios/queries.c)
target_compile_definitions(gpulap-opencl-scenarios PRIVATE _GNU_SOURCE)
target_link_libraries(gpulap-opencl-scenarios PRIVATE gpulap_opencl_kit gpulap::gpulap gpulap_os)

add_executable(gpulap-opencl-dlopen dlopen.c)
target_compile_definitions(gpulap-opencl-dlopen PRIVATE _GNU_SOURCE)
target_link_libraries(gpulap-opencl-dlopen PRIVATE gpulap_opencl_headers ${CMAKE_DL_LIBS})

set(programs gpulap gpulap_opencl gpulap_opencl_mock gpulap-opencl-scenarios gpulap-opencl-dlopen gpulap-example-opencl)
gpulap_add_test(test-opencl-faults SOURCES test_faults.c harness.c LABELS threads DEPENDS ${programs})
foreach(subject record library loaders programs)
    gpulap_add_test(test-opencl-${subject} SOURCES test_${subject}.c harness.c DEPENDS ${programs})
endforeach()
foreach(subject record library)
    gpulap_add_test(test-opencl-${subject}-gpu SOURCES test_${subject}.c harness.c LABELS gpu DEPENDS ${programs})
endforeach()
