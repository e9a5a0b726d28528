find_path(GPULAP_OPENCL_HEADERS CL/cl_layer.h)
if(NOT GPULAP_OPENCL_HEADERS)
    message(STATUS "OpenCL is left out: CL/cl_layer.h was not found (Debian: opencl-c-headers)")
    return()
endif()

add_library(gpulap_opencl_headers INTERFACE)
target_include_directories(gpulap_opencl_headers SYSTEM INTERFACE ${GPULAP_OPENCL_HEADERS})
target_compile_definitions(gpulap_opencl_headers INTERFACE CL_TARGET_OPENCL_VERSION=300
    CL_USE_DEPRECATED_OPENCL_1_0_APIS CL_USE_DEPRECATED_OPENCL_1_1_APIS CL_USE_DEPRECATED_OPENCL_1_2_APIS)

add_library(gpulap_opencl_backend STATIC clock.c device.c event.c recorder.c)
target_link_libraries(gpulap_opencl_backend PUBLIC gpulap_opencl_headers gpulap_core gpulap_os ${CMAKE_DL_LIBS})

# Only the examples, tests and benchmarks link a loader.
find_library(GPULAP_OPENCL_LOADER NAMES OpenCL libOpenCL.so.1)
