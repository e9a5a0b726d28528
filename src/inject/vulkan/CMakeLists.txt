add_library(gpulap_vulkan_layer MODULE
    binding.c buffers.c device.c exit.c flow.c generic.c identity.c instance.c layer.c loss.c objects.c passes.c
    pipelines.c queues.c work.c)
target_compile_definitions(gpulap_vulkan_layer PRIVATE _POSIX_C_SOURCE=200809L)
target_link_libraries(gpulap_vulkan_layer PRIVATE gpulap_vulkan gpulap_inject gpulap_reflect)
# The loader unloads a layer with its instance, but our exit and fork handlers outlive that.
target_link_options(gpulap_vulkan_layer PRIVATE LINKER:-z,nodelete LINKER:--exclude-libs,ALL)

configure_file(manifest.json.in ${PROJECT_BINARY_DIR}/share/gpulap/vulkan/implicit_layer.d/gpulap.json @ONLY)
