if(NOT TARGET gpulap_opencl_backend)
    return()
endif()

add_library(gpulap_opencl MODULE
    collector.c commands.c entry.c events.c extensions.c kernels.c lanes.c patch.c programs.c queues.c sampled_out.c
    transfers.c vendors.c)
target_compile_definitions(gpulap_opencl PRIVATE _GNU_SOURCE)
target_link_libraries(gpulap_opencl PRIVATE gpulap_opencl_backend gpulap_inject gpulap_kernel_names)
# Loaders unload layers, and drivers without a platform, but our thread, exit handlers and patches outlive that.
target_link_options(gpulap_opencl PRIVATE LINKER:-z,nodelete LINKER:--exclude-libs,ALL LINKER:-Bsymbolic)
