if(NOT TARGET gpulap_webgpu_kit)
    gpulap_add_test(webgpu_test SOURCES missing_test.c)
    return()
endif()

set(faults wgpuCommandEncoderBeginComputePass wgpuCommandEncoderPopDebugGroup wgpuCommandEncoderPushDebugGroup
    wgpuBufferMapAsync wgpuDeviceCreateQuerySet wgpuDevicePopErrorScope wgpuQueueSubmit)
list(TRANSFORM faults PREPEND LINKER:--wrap=)
add_library(gpulap_webgpu_scenes OBJECT scenes/faults.c scenes/losses.c scenes/main.c scenes/sessions.c scenes/timing.c)
target_link_libraries(gpulap_webgpu_scenes PUBLIC gpulap_webgpu_kit gpulap::gpulap)
target_link_options(gpulap_webgpu_scenes INTERFACE ${faults})

# The second has the back end as it is built where there is no wgpu.h.
foreach(program webgpu-scenes webgpu-standard-scenes)
    add_executable(${program})
    target_link_libraries(${program} PRIVATE gpulap_webgpu_scenes gpulap::webgpu)
endforeach()
target_compile_definitions(webgpu-standard-scenes PRIVATE GPULAP_WGPU_STANDARD)

enable_language(CXX)
add_executable(webgpu-guards guards.cpp)
set_target_properties(webgpu-guards PROPERTIES CXX_STANDARD 17 CXX_EXTENSIONS OFF)
target_link_libraries(webgpu-guards PRIVATE gpulap::webgpu gpulap_webgpu_kit)

# It links no gpulap library.
add_executable(webgpu-disabled-quick-start ${PROJECT_SOURCE_DIR}/examples/webgpu/quick_start.c)
target_compile_definitions(webgpu-disabled-quick-start PRIVATE GPULAP_DISABLED)
target_link_libraries(webgpu-disabled-quick-start PRIVATE gpulap_webgpu_kit)

# No package has the current webgpu.h. Given a folder with it, the back end is compiled against that too.
find_path(GPULAP_WEBGPU_CURRENT_HEADERS webgpu.h HINTS ENV GPULAP_TEST_WEBGPU_CURRENT_HEADERS NO_DEFAULT_PATH)
if(GPULAP_WEBGPU_CURRENT_HEADERS)
    add_library(gpulap_webgpu_current OBJECT)
    target_include_directories(gpulap_webgpu_current SYSTEM PRIVATE ${GPULAP_WEBGPU_CURRENT_HEADERS})
    target_link_libraries(gpulap_webgpu_current PRIVATE gpulap::webgpu)
endif()

set(programs gpulap gpulap_vulkan_layer webgpu-scenes webgpu-standard-scenes webgpu-quick-start
    webgpu-disabled-quick-start webgpu-convolution webgpu-guards)
foreach(name timing losses sessions)
    gpulap_add_test(webgpu_${name}_test SOURCES ${name}_test.c fixture.c DEPENDS ${programs})
    gpulap_add_test(webgpu_${name}_gpu_test SOURCES ${name}_test.c fixture.c LABELS gpu DEPENDS ${programs})
endforeach()
gpulap_add_test(webgpu_threads_test SOURCES threads_test.c fixture.c LABELS threads DEPENDS gpulap webgpu-scenes)
gpulap_add_test(webgpu_threads_gpu_test SOURCES threads_test.c fixture.c LABELS gpu DEPENDS gpulap webgpu-scenes)
