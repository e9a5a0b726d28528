# For OpenCL and Level Zero too, which a build may lack.
add_library(gpulap_kernel_names STATIC ../kernel_names.c)
target_compile_definitions(gpulap_kernel_names PRIVATE _POSIX_C_SOURCE=200809L)
target_link_libraries(gpulap_kernel_names PUBLIC gpulap_core gpulap_os ${CMAKE_DL_LIBS})

add_library(gpulap_cuda_driver STATIC driver.c)
target_link_libraries(gpulap_cuda_driver PUBLIC gpulap_core gpulap_os ${CMAKE_DL_LIBS})

add_library(gpulap_cuda_backend STATIC events.c recorder.c)
target_link_libraries(gpulap_cuda_backend PUBLIC gpulap_cuda_driver gpulap_library)
