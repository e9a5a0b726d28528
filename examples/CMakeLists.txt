add_subdirectory(vulkan_kit)
add_subdirectory(vulkan)
