add_executable(gpulap-example-vulkan galaxy.c)
gpulap_add_shaders(gpulap-example-vulkan FILES
    shaders/blur.comp shaders/orbit.comp shaders/sprite.frag shaders/sprite.vert shaders/tone_map.comp)
target_link_libraries(gpulap-example-vulkan PRIVATE gpulap_vulkan_kit m)
