add_library(gpulap_kernel_names STATIC ../kernel_names.c)
target_compile_definitions(gpulap_kernel_names PRIVATE _POSIX_C_SOURCE=200809L)
target_link_libraries(gpulap_kernel_names PUBLIC gpulap_inject ${CMAKE_DL_LIBS})
