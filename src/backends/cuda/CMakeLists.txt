add_library(gpulap_cuda_driver STATIC driver.c)
target_link_libraries(gpulap_cuda_driver PUBLIC gpulap_core gpulap_os ${CMAKE_DL_LIBS})

add_library(gpulap_cuda_backend STATIC events.c recorder.c)
target_link_libraries(gpulap_cuda_backend PUBLIC gpulap_cuda_driver gpulap_library)
