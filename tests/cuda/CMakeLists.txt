include_directories(..)
add_compile_definitions(_GNU_SOURCE)

# The simulated libraries have the names of the real ones, in folders that only the tests put on the library path.
function(add_simulated target name major folder)
    add_library(${target} SHARED simulated/${ARGN})
    target_link_libraries(${target} PRIVATE gpulap_os ${CMAKE_DL_LIBS})
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} SOVERSION ${major} SKIP_BUILD_RPATH ON
        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/tests/${folder})
endfunction()

add_simulated(simulated_cuda cuda 1 cuda driver.c)
set(majors 12 13)
set(versions 18 130001)
foreach(major version IN ZIP_LISTS majors versions)
    add_simulated(simulated_cupti_${major} cupti ${major} cupti-${major} cupti.c)
    target_compile_definitions(simulated_cupti_${major} PRIVATE SIMULATED_VERSION=${version})
    target_link_libraries(simulated_cupti_${major} PRIVATE simulated_cuda)
endforeach()

add_library(cuda_save_records MODULE save_records.c)
target_link_libraries(cuda_save_records PRIVATE gpulap_cupti)
set_target_properties(cuda_save_records PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/tests)

add_library(cuda_kit STATIC programs/kit.c)
target_link_libraries(cuda_kit PUBLIC simulated_cuda gpulap_os)
add_custom_target(cuda-test-programs DEPENDS gpulap gpulap_cuda cuda_save_records simulated_cupti_12 simulated_cupti_13)

function(add_program name)
    add_executable(cuda-${name} programs/${name}.c)
    target_link_libraries(cuda-${name} PRIVATE cuda_kit ${ARGN} ${CMAKE_DL_LIBS})
    set_target_properties(cuda-${name} PROPERTIES SKIP_BUILD_RPATH ON)
    add_dependencies(cuda-test-programs cuda-${name})
endfunction()

add_program(plain)
add_program(rounds gpulap_cupti)
add_program(library gpulap_cuda_backend)
add_program(rival gpulap_cuda_driver simulated_cupti_13)
# Its imports are then read-only, as in hardened builds.
target_link_options(cuda-rival PRIVATE LINKER:-z,relro,-z,now)

find_path(GPULAP_NVTX_INCLUDE nvtx3/nvToolsExt.h HINTS ENV GPULAP_TEST_CUDA13_PREFIX ENV CUDA_HOME PATHS /usr/local/cuda
    PATH_SUFFIXES include targets/x86_64-linux/include targets/sbsa-linux/include)
if(GPULAP_NVTX_INCLUDE)
    add_program(nvtx gpulap_cuda_driver)
    target_include_directories(cuda-nvtx SYSTEM PRIVATE ${GPULAP_NVTX_INCLUDE})
endif()
configure_file(programs/pytorch ${PROJECT_BINARY_DIR}/share/tests/cuda/pytorch COPYONLY)

gpulap_add_test(test-kernel-names SOURCES test_kernel_names.c LIBRARIES gpulap_kernel_names)
gpulap_add_test(test-cuda-records SOURCES test_records.c LIBRARIES gpulap_cupti)
target_compile_definitions(test-cuda-records PRIVATE SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
foreach(subject module library windows faults)
    gpulap_add_test(test-cuda-${subject} SOURCES test_${subject}.c harness.c LABELS threads DEPENDS cuda-test-programs)
endforeach()
foreach(subject module library windows pytorch)
    gpulap_add_test(test-cuda-${subject}-gpu SOURCES test_${subject}.c harness.c LABELS gpu DEPENDS cuda-test-programs)
endforeach()
