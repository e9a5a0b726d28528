if(NOT TARGET gpulap_webgpu_kit)
    return()
endif()

# Allocations are counted, and WebGPU's calls left out, at the link: so gpulap must be the static library.
set(wrapped calloc malloc realloc wgpuCommandEncoderPopDebugGroup wgpuCommandEncoderPushDebugGroup
    wgpuCommandEncoderWriteTimestamp)
list(TRANSFORM wrapped PREPEND LINKER:--wrap=)
add_executable(gpulap-bench-webgpu main.c wrapped.c)
target_link_libraries(gpulap-bench-webgpu PRIVATE gpulap_bench_common gpulap::webgpu gpulap_webgpu_kit)
target_link_options(gpulap-bench-webgpu PRIVATE ${wrapped})
