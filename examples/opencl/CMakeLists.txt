if(NOT GPULAP_OPENCL_LOADER OR NOT TARGET gpulap_opencl_headers)
    message(STATUS "The OpenCL example is left out: no loader was found (Debian: ocl-icd-opencl-dev)")
    return()
endif()

add_library(gpulap_opencl_kit STATIC opencl_kit.c)
target_include_directories(gpulap_opencl_kit PUBLIC .)
target_link_libraries(gpulap_opencl_kit PUBLIC gpulap_opencl_headers ${GPULAP_OPENCL_LOADER})

add_executable(gpulap-example-opencl heat.c)
target_link_libraries(gpulap-example-opencl PRIVATE gpulap_opencl_kit gpulap::gpulap)
