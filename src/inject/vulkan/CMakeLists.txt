add_library(gpulap_vulkan_layer MODULE
    binding.c buffers.c device.c exit.c flow.c generic.c identity.c instance.c layer.c loss.c objects.c passes.c
    pipelines.c queues.c work.c)
target_compile_definitions(gpulap_vulkan_layer PRIVATE _POSIX_C_SOURCE=200809L)
target_link_libraries(gpulap_vulkan_layer PRIVATE gpulap_vulkan gpulap_inject gpulap_reflect)
# The loader unloads a layer with its instance, but our exit and fork handlers outlive that.
# On Windows and macOS, src/os sees to that.
if(WIN32)
    gpulap_export_only(gpulap_vulkan_layer vkNegotiateLoaderLayerInterfaceVersion)
elseif(APPLE)
    set_target_properties(gpulap_vulkan_layer PROPERTIES SUFFIX .dylib)
else()
    target_link_options(gpulap_vulkan_layer PRIVATE LINKER:-z,nodelete LINKER:--exclude-libs,ALL)
endif()

set(library_path ../../../../lib/$<TARGET_FILE_NAME:gpulap_vulkan_layer>)
if(WIN32)
    # There the loader takes a name without a backslash for one to search for.
    string(REPLACE / \\\\ library_path ${library_path})
endif()
configure_file(manifest.json.in manifest.json @ONLY)
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/share/gpulap/vulkan/implicit_layer.d/gpulap.json
    INPUT ${CMAKE_CURRENT_BINARY_DIR}/manifest.json)
