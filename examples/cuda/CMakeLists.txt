# Only with the tests, so that an nvcc that dislikes the host's compiler cannot fail a plain build.
if(NOT GPULAP_BUILD_TESTS OR GPULAP_SANITIZE)
    return()
endif()
configure_file(train.py ${PROJECT_BINARY_DIR}/share/tests/cuda/train.py COPYONLY)

find_program(GPULAP_NVCC nvcc HINTS ENV CUDA_HOME PATHS /usr/local/cuda PATH_SUFFIXES bin)
if(NOT GPULAP_NVCC)
    message(STATUS "The CUDA example saxpy is left out: it needs nvcc")
    return()
endif()
set(program ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/gpulap-example-saxpy)
add_custom_command(OUTPUT ${program}
    COMMAND ${GPULAP_NVCC} -I${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR}/saxpy.cu -o ${program}
        -Xlinker $<TARGET_LINKER_FILE:gpulap::static>
    DEPENDS saxpy.cu gpulap::static VERBATIM)
add_custom_target(gpulap-cuda-example ALL DEPENDS ${program})
