find_library(GPULAP_WGPU_LIBRARY wgpu_native HINTS ENV GPULAP_TEST_WGPU_PREFIX PATH_SUFFIXES lib)
find_path(GPULAP_WGPU_HEADERS wgpu.h HINTS ENV GPULAP_TEST_WGPU_PREFIX PATH_SUFFIXES include include/webgpu)
find_path(GPULAP_WEBGPU_HEADERS webgpu.h HINTS ${GPULAP_WGPU_HEADERS} ENV GPULAP_TEST_WEBGPU_2024_PREFIX
    PATH_SUFFIXES include)
if(NOT (GPULAP_WGPU_LIBRARY AND GPULAP_WGPU_HEADERS AND GPULAP_WEBGPU_HEADERS))
    message(STATUS "wgpu-native was not found: the WebGPU examples, tests and benchmark are left out")
    return()
endif()

# A copy, so that the build folder works on another machine, and no other library is taken from wgpu-native's folder.
file(COPY ${GPULAP_WGPU_LIBRARY} DESTINATION ${PROJECT_BINARY_DIR}/lib/wgpu FOLLOW_SYMLINK_CHAIN)
get_filename_component(library_name ${GPULAP_WGPU_LIBRARY} NAME)

add_library(gpulap_webgpu_kit STATIC webgpu_kit.c)
target_include_directories(gpulap_webgpu_kit PUBLIC .)
target_include_directories(gpulap_webgpu_kit SYSTEM PUBLIC ${GPULAP_WGPU_HEADERS} ${GPULAP_WEBGPU_HEADERS})
target_link_libraries(gpulap_webgpu_kit PUBLIC ${PROJECT_BINARY_DIR}/lib/wgpu/${library_name})

add_executable(webgpu-quick-start quick_start.c)
target_link_libraries(webgpu-quick-start PRIVATE gpulap::webgpu gpulap_webgpu_kit)

add_executable(webgpu-convolution convolution.c)
target_link_libraries(webgpu-convolution PRIVATE gpulap::webgpu gpulap_webgpu_kit)
