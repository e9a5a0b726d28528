add_compile_definitions(_GNU_SOURCE)
set(mock_folder ${PROJECT_BINARY_DIR}/lib/tests/doctor)

# The simulated CUDA driver, with two of its functions behind faults.
add_library(doctor_simulated_cuda OBJECT ../cuda/simulated/driver.c)
target_compile_definitions(doctor_simulated_cuda PRIVATE
    cuEventElapsedTime=sound_elapsed_time cuModuleLoadData=sound_load_data)
target_include_directories(doctor_simulated_cuda PRIVATE ..)
add_library(doctor_mock_cuda SHARED mock_cuda.c)
target_link_libraries(doctor_mock_cuda PRIVATE doctor_simulated_cuda gpulap_os ${CMAKE_DL_LIBS})
set_target_properties(doctor_mock_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${mock_folder})

add_library(doctor_mock_nvml SHARED mock_nvml.c)
set_target_properties(doctor_mock_nvml PROPERTIES
    OUTPUT_NAME nvidia-ml SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${mock_folder})

set(needs gpulap gpulap_vulkan_layer gpulap_cuda doctor_mock_cuda simulated_cupti_13)
gpulap_add_test(test-clocks SOURCES test_clocks.c DEPENDS ${needs} doctor_mock_nvml)
foreach(optional gpulap_opencl test_level_zero_driver)
    if(TARGET ${optional})
        list(APPEND needs ${optional})
    endif()
endforeach()
gpulap_add_test(test-doctor SOURCES test_doctor.c DEPENDS ${needs} test_fault_layer)
