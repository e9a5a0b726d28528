add_executable(gpulap-example-vulkan-quick-start quick_start.c)
target_link_libraries(gpulap-example-vulkan-quick-start PRIVATE gpulap::gpulap gpulap_vulkan_kit)

add_executable(gpulap-example-vulkan-frame-graph frame_graph.c)
gpulap_add_shaders(gpulap-example-vulkan-frame-graph FILES ../vulkan/shaders/blur.comp)
target_link_libraries(gpulap-example-vulkan-frame-graph PRIVATE gpulap::gpulap gpulap_vulkan_kit)
