add_library(gpulap_vulkan_library STATIC buffers.c link.c pipelines.c recorder.c scopes.c submit.c)
target_link_libraries(gpulap_vulkan_library PUBLIC gpulap_vulkan gpulap_library)
